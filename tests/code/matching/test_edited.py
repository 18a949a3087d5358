from fractions import Fraction
from itertools import combinations
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_gates.code.matching.edited import likeness
from pytest_gates.code.matching.edited_join import edited_join
from pytest_gates.code.parse.unit import functions_in

TO_PYTHON = """
def to_python(self, value):
    if value in self.empty_values:
        return None
    if self.localize:
        value = formats.sanitize_separators(value)
    try:
        value = float(value)
    except (ValueError, TypeError):
        raise ValidationError(self.error_messages["invalid"], code="invalid")
    return value
"""
TOTAL = """
def total(items, rate):
    total = 0
    for item in items:
        if item.price > 0:
            total += item.price * rate
    return round(total, 2)
"""


def like(one, other):
    return likeness(functions_in(one)[0], functions_in(other)[0])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("float(value)", "int(value)"),
        ("separators(value)", "separators(value, strict=True)"),
        ("self.localize", "self.config.localize"),
        (
            "    if self.localize:",
            "    if not self.enabled:\n        return 0\n    if self.localize:",
        ),
    ],
)
def test_a_small_edit_leaves_a_strong_match(old, new):
    assert like(TO_PYTHON, TO_PYTHON.replace(old, new)).match == "strong"


@pytest.mark.parametrize("added", ["assert items is not None", "assert rate, 'no rate'"])
def test_an_added_assert_leaves_a_match_however_few_the_words(added):
    assert (
        like(TOTAL, TOTAL.replace("    total = 0", f"    {added}\n    total = 0")).match != "none"
    )


def test_so_it_does_in_code_with_no_words_of_its_own():
    search = "def f(a, b):\n    low, high = 0, len(a)\n    while low < high:\n"
    search += "        at = (low + high) // 2\n"
    search += "        low, high = (at + 1, high) if a[at] < b else (low, at)\n"
    assert like(search, search + "    assert low\n").match == "strong"


def test_renamed_locals_change_nothing():
    assert like(TO_PYTHON, TO_PYTHON.replace("self", "field")).score == 1


def test_the_same_structure_in_other_words_is_no_match():
    other = TO_PYTHON
    for word in ("empty_values", "localize", "formats", "sanitize", "error_messages", "invalid"):
        other = other.replace(word, word[::-1])
    assert like(TO_PYTHON, other).match == "none"


def test_the_score_is_the_mean_of_the_tokens_and_the_words_in_common():
    # Each has 5 tokens, of which 4 are in common, and 2 words, of which 1 is.
    found = like("def f(a):\n    return g(a.x)", "def f(a):\n    return g(a.y)")
    assert (found.score, found.shared_words) == ((Fraction(4, 5) + Fraction(1, 2)) / 2, 1)


STATEMENTS = [
    "a = {0}(a.{1})",
    "a.{0}(b, {1}=3)",
    "if a.{0}: return len(b)",
    "b = [str(c) for c in a.{0}]",
    "assert a",
    "a = [b + len(a) for b in a if b > a[0] - 1]",
]
WORDS = st.sampled_from([f"w{number}" for number in range(14)])
statements = st.builds(str.format, st.sampled_from(STATEMENTS), WORDS, WORDS)


@st.composite
def variations(draw):
    """Edits of one body, so that many pairs lie near a line."""
    base = draw(st.lists(statements, min_size=2, max_size=12))
    sources = []
    for _ in range(draw(st.integers(2, 14))):
        start = draw(st.integers(0, len(base) - 1))
        end = start + draw(st.integers(0, 4))
        body = base[:start] + draw(st.lists(statements, max_size=4)) + base[end:]
        sources.append("def f(a, b):\n" + "".join(f"    {line}\n" for line in body or ["pass"]))
    return list({unit.wording: unit for unit in functions_in("".join(sources))}.values())


@settings(max_examples=150)
@given(variations(), st.integers(0, 12), st.sampled_from([1, 3, 8192]))
def test_the_search_equals_brute_force(functions, known_count, batch):
    known = {function.wording for function in functions[:known_count]}
    expected = {}
    for one, other in combinations(functions, 2):
        found = likeness(one, other)
        if found.match != "none" and not {one.wording, other.wording} <= known:
            expected[frozenset((one.wording, other.wording))] = found.score
    with patch("pytest_gates.code.matching.edited_join._BATCH", batch):
        matches = list(edited_join(functions, known))
    assert {frozenset(match[:2]): match.score for match in matches} == expected
    assert len(matches) == len(expected)
