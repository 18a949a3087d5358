"""The search by shape misses no pair."""

from collections import Counter
from fractions import Fraction
from itertools import combinations
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_gates.code.matching import bulk
from pytest_gates.code.matching.jaccard import Bounds
from pytest_gates.code.matching.join import join
from pytest_gates.code.parse.unit import functions_in

from helpers import calls

ALL = 10**6
STATEMENTS = [
    "g()",
    "h(a)",
    "a = b",
    "a.x = g(b, 1)",
    "pass",
    "return a",
    "if a: g()",
    "a = [b, b, b, b]",
]


statements = st.lists(st.sampled_from(STATEMENTS), max_size=4)


thresholds = st.fractions(Fraction(1, 10), 1, max_denominator=20)


@st.composite
def families(draw):
    """Variations on one body, so that many scores lie near any threshold."""
    base = draw(st.lists(st.sampled_from(STATEMENTS), min_size=1, max_size=12))
    edits = draw(st.lists(st.tuples(st.integers(0, 3), statements), min_size=2, max_size=14))
    bodies = [(base[cut:] + extra) or ["pass"] for cut, extra in edits]
    return functions_in(
        "".join("def f(a):\n" + "".join(f"    {s}\n" for s in body) for body in bodies)
    )


SLOTS = ["{}()", "a.{} = g(b)", "if a: h({}, 1)", "a = {0}({0})"]


@st.composite
def crowds(draw, common_words=0):
    """A few variants of a template, filled with names of which some are shared, and strays."""
    random = draw(st.randoms(use_true_random=True))
    template = draw(statements) + draw(st.lists(st.sampled_from(SLOTS), min_size=1, max_size=4))
    template += [f"w{word}(a)" for word in range(common_words)]
    variants = draw(st.lists(statements, min_size=1, max_size=2))
    choices = [random.choice([2, 5, 12, 1000]) for _ in template]

    def body(extra):
        names = [f"n{random.randrange(number)}" for number in choices]
        return [*map(str.format, template, names), *extra]

    bodies = [body(random.choice(variants)) for _ in range(random.randint(20, 45))]
    bodies += [body(extra) for extra in draw(st.lists(statements, max_size=3))]
    return functions_in(
        "".join("def f(a):\n" + "".join(f"    {s}\n" for s in body) for body in bodies)
    )


projects = families() | crowds()


def by_shape(functions):
    return {function.shape: function for function in functions}


def by_counting(one, other):
    ours, theirs = Counter(one.fingerprints), Counter(other.fingerprints)
    return Fraction((ours & theirs).total(), (ours | theirs).total())


def brute_force(shapes, threshold):
    pairs = combinations(shapes.values(), 2)
    scores = {frozenset((a.shape, b.shape)): by_counting(a, b) for a, b in pairs}
    return {pair: score for pair, score in scores.items() if score >= threshold}


def scored(matches):
    matches = list(matches)
    found = {
        frozenset((match.first, match.second)): Fraction(match.shared, match.total)
        for match in matches
    }
    assert len(found) == len(matches)
    return found


@settings(max_examples=150)
@given(projects, thresholds)
def test_the_join_equals_brute_force(functions, threshold):
    shapes = by_shape(functions)
    assert scored(join(shapes.values(), threshold, ALL)) == brute_force(shapes, threshold)


@given(projects, thresholds, st.integers(1, 20), st.randoms(use_true_random=True))
def test_counting_in_bulk_equals_brute_force(functions, threshold, batch, random):
    shapes = by_shape(functions)
    ordered = sorted(shapes.values(), key=lambda unit: unit.size)
    start = random.randrange(len(ordered))
    early = {unit.shape for unit in ordered[:start]}
    known = set(random.sample(list(shapes), random.randrange(len(shapes))))
    with patch.object(bulk, "_BATCH", batch):
        found = scored(bulk.bulk_join(ordered, start, Bounds(threshold), known, ALL))
    assert found == {
        pair: score
        for pair, score in brute_force(shapes, threshold).items()
        if not pair <= early and not pair <= known
    }


@pytest.mark.parametrize("known", [0, 1])
@pytest.mark.parametrize("length", [5, 8])
def test_a_new_shape_meets_a_known_one_whose_size_is_just_within_reach(known, length):
    small, large = functions = functions_in(calls("f", 4) + calls("g", length))
    assert list(join(functions, Fraction(4, length), ALL, {functions[known].shape})) == [
        (small.shape, large.shape, 12, 3 * length)
    ]


def test_the_join_stays_exact_for_functions_of_thousands_of_nodes():
    sizes = [(family, 2000 + 600 * family) for family in range(4)]
    bodies = [
        [f"f{family}_{n}()" for n in range(size + extra)]
        for family, size in sizes
        for extra in (0, 1, 2)
    ]
    shapes = by_shape(
        functions_in("".join(f"def f():\n    {'; '.join(body)}\n" for body in bodies))
    )
    assert scored(join(shapes.values(), Fraction(9, 10), ALL)) == brute_force(
        shapes, Fraction(9, 10)
    )
