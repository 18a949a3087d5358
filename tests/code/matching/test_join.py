from fractions import Fraction
from itertools import combinations, product
from random import Random
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_gates.code.matching import bulk
from pytest_gates.code.matching.bounds import Bounds
from pytest_gates.code.matching.edited import likeness
from pytest_gates.code.matching.groups import find_groups
from pytest_gates.code.matching.jaccard import by_shape as classes_of
from pytest_gates.code.matching.jaccard import jaccard
from pytest_gates.code.matching.join import join
from pytest_gates.code.matching.match import FamilyMatch, keys_of
from pytest_gates.code.matching.search import best_by_shape, closest_score, find_matches
from pytest_gates.code.matching.wordings import by_wording, find_edited_matches, strong_matches
from pytest_gates.code.parse.unit import functions_in
from pytest_gates.code.scan.cache import Cache

from helpers import calls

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


def generated(number, *names, common=30):
    """Functions of one template, in which each of `names` gives the name of one call."""
    source = "".join(
        calls("f", common)
        + "".join(f"    v{slot}_{name(n)}()\n" for slot, name in enumerate(names))
        for n in range(number)
    )
    return functions_in(source)


def by_shape(functions):
    return {function.shape: function for function in functions}


def brute_force(shapes, threshold):
    scores = {
        frozenset((a.shape, b.shape)): jaccard(a, b) for a, b in combinations(shapes.values(), 2)
    }
    return {pair: score for pair, score in scores.items() if score >= threshold}


def scored(matches):
    matches = list(matches)
    found = {frozenset((match.first, match.second)): match.score for match in matches}
    assert len(found) == len(matches)
    return found


def best_of_each_pair(matches):
    best = {}
    for match in matches:
        for pair in map(frozenset, product(keys_of(match.first), keys_of(match.second))):
            if len(pair) == 2:
                best[pair] = max(match.score, best.get(pair, 0))
    return best


@settings(max_examples=150)
@given(projects, thresholds)
def test_the_join_equals_brute_force(functions, threshold):
    shapes = by_shape(functions)
    assert scored(join(shapes.values(), threshold)) == brute_force(shapes, threshold)


@given(projects, thresholds, st.integers(1, 20), st.randoms(use_true_random=True))
def test_counting_in_bulk_equals_brute_force(functions, threshold, batch, random):
    shapes = by_shape(functions)
    ordered = sorted(shapes.values(), key=lambda unit: unit.size)
    start = random.randrange(len(ordered))
    early = {unit.shape for unit in ordered[:start]}
    known = set(random.sample(list(shapes), random.randrange(len(shapes))))
    with patch.object(bulk, "_BATCH", batch):
        found = scored(bulk.bulk_join(ordered, start, Bounds(threshold), known))
    assert found == {
        pair: score
        for pair, score in brute_force(shapes, threshold).items()
        if not pair <= early and not pair <= known
    }


@settings(max_examples=60)
@given(crowds(), thresholds)
def test_the_search_by_families_equals_brute_force(functions, threshold):
    matches = list(find_matches(functions, threshold))
    expected = brute_force(by_shape(functions), threshold)
    assert best_of_each_pair(matches) == expected
    nearest = {}
    for pair, score in sorted(expected.items(), key=lambda item: item[1]):
        nearest.update(dict.fromkeys(pair, score))
    nearest |= {shape: 1 for shape, units in classes_of(functions).items() if len(units) > 1}
    assert {shape: match.score for shape, match in best_by_shape(matches).items()} == nearest


@settings(max_examples=60)
@given(projects, thresholds, st.randoms(use_true_random=True))
def test_the_search_after_edits_equals_brute_force(tmp_path_factory, functions, threshold, random):
    cache = Cache(tmp_path_factory.mktemp("cache"))
    expected = brute_force(by_shape(functions), threshold)
    for _ in range(5):
        left_out = random.choice([0, 1, 2, len(functions) // 2, len(functions) - 1])
        present = random.sample(functions, len(functions) - left_out)
        shapes = {function.shape for function in present}
        assert best_of_each_pair(find_matches(present, threshold, cache)) == {
            pair: score for pair, score in expected.items() if pair <= shapes
        }


@settings(max_examples=60)
@given(st.integers(1, 12).flatmap(crowds), st.randoms(use_true_random=True))
def test_edited_families_and_their_strength_equal_brute_force(tmp_path_factory, functions, random):
    cache = Cache(tmp_path_factory.mktemp("cache"))
    distinct = [units[0] for units in by_wording(functions).values()]
    pairs = {
        frozenset((a.wording, b.wording)): likeness(a, b) for a, b in combinations(distinct, 2)
    }
    for left_out in (1, 0, len(distinct) // 2, 0):
        classes = by_wording(random.sample(distinct, len(distinct) - left_out))
        matches = list(find_edited_matches(classes, cache))
        present = {pair: found for pair, found in pairs.items() if pair <= classes.keys()}
        assert best_of_each_pair(matches) == {
            pair: found.score for pair, found in present.items() if found.match != "none"
        }
        assert best_of_each_pair(strong_matches(matches, classes)) == {
            pair: found.score for pair, found in present.items() if found.match == "strong"
        }


def test_one_strong_pair_does_not_make_its_family_strong():
    names = [0, *range(1, 30), 0]
    functions = functions_in(
        "".join(
            f"def f(a):\n    a = abs(len(str(list(x(y(z(a)))))))\n    a = v{name}(a, u{n})\n"
            "    return [a, a, a, a, a] + [a, a, a, a, a] if a else a\n"
            for n, name in enumerate(names)
        )
    )
    classes = by_wording(functions)
    matches = list(find_edited_matches(classes))
    assert any(isinstance(match, FamilyMatch) for match in matches)
    assert list(best_of_each_pair(strong_matches(matches, classes))) == [
        {functions[0].wording, functions[-1].wording}
    ]


@pytest.mark.parametrize(
    "names",
    [
        [lambda n: n],
        [lambda n: n, lambda n: n // 3],
        [lambda n: n, lambda n: n % 2, lambda n: n % 10],
        [lambda n: n // 20, lambda n: n % 20],
    ],
)
def test_a_generated_family_has_matches_in_proportion_to_its_size(tmp_path, names):
    functions = generated(400, *names)
    for present in (functions[:200], functions, functions):
        matches = list(find_matches(present, Fraction(1, 2), Cache(tmp_path)))
        assert any(isinstance(match, FamilyMatch) for match in matches)
        assert len(matches) < 2 * len(present)
        edited = list(find_edited_matches(by_wording(present), Cache(tmp_path)))
        assert 0 < len(edited) < 2 * len(present)
    assert 400 in [len(group.functions) for group in groups_of(functions)]


@pytest.mark.parametrize(("values", "slots"), [(5, 12), (30, 30)])
def test_the_search_stays_exact_when_too_many_names_are_shared_to_plan_for(values, slots):
    random = Random(1)
    functions = generated(80, *[lambda _: random.randrange(values)] * slots, common=7 * slots)
    expected = brute_force(by_shape(functions), Fraction(79, 100))
    assert 0 < len(expected) < 80 * 79 / 2
    assert best_of_each_pair(find_matches(functions, Fraction(79, 100))) == expected


@pytest.mark.parametrize("known", [0, 1])
@pytest.mark.parametrize("length", [5, 8])
def test_a_new_shape_meets_a_known_one_whose_size_is_just_within_reach(known, length):
    small, large = functions = functions_in(calls("f", 4) + calls("g", length))
    assert list(join(functions, Fraction(4, length), {functions[known].shape})) == [
        (small.shape, large.shape, 12, 3 * length)
    ]


def test_the_join_stays_exact_when_it_renumbers_its_bits():
    sizes = [(family, 2000 + 600 * family) for family in range(4)]
    bodies = [
        [f"f{family}_{n}()" for n in range(size + extra)]
        for family, size in sizes
        for extra in (0, 1, 2)
    ]
    shapes = by_shape(
        functions_in("".join(f"def f():\n    {'; '.join(body)}\n" for body in bodies))
    )
    assert scored(join(shapes.values(), Fraction(9, 10))) == brute_force(shapes, Fraction(9, 10))


@settings(max_examples=60)
@given(projects)
def test_the_closest_score_is_the_best_of_all_pairs(functions):
    assert closest_score(functions) == max(jaccard(a, b) for a, b in combinations(functions, 2))


LINES = [("fail", Fraction(4, 5)), ("warn", Fraction(2, 3)), ("info", Fraction(1, 2))]


@settings(max_examples=200)
@given(projects, st.integers(0, 2), st.randoms(use_true_random=True))
def test_groups_are_the_connected_pairs_of_one_status(functions, most_excuses, random):
    excuses = {
        function: frozenset(random.sample(range(3), random.randint(0, most_excuses)))
        for function in functions
    }
    expected = set()
    for a, b in combinations(functions, 2):
        score = jaccard(a, b)
        statuses = [status for status, line in LINES if score >= line]
        if statuses and not excuses[a] & excuses[b]:
            joined = {group for group in expected if group[0] == statuses[0] and group[2] & {a, b}}
            best = max([score, *(group[1] for group in joined)])
            members = frozenset({a, b}.union(*(group[2] for group in joined)))
            expected = expected - joined | {(statuses[0], best, members)}

    found = groups_of(functions, excuses)
    assert {(group.status, group.score, frozenset(group.functions)) for group in found} == expected


def groups_of(functions, excuses=None):
    matches = find_matches(functions, LINES[-1][1])
    return find_groups(classes_of(functions), matches, excuses or {}, LINES)


@pytest.mark.parametrize("names", [("walk", "pasted"), ("pasted", "walk")])
def test_a_copy_that_still_calls_the_recursive_original_is_one_failing_group(names):
    functions = functions_in("".join(calls(name, 3, ["walk"]) for name in names))
    assert [group[:3] for group in groups_of(functions)] == [("fail", 1, tuple(functions))]


def test_a_group_saves_the_nodes_of_all_but_its_largest_function():
    (group,) = groups_of(functions_in(calls("f", 20) + calls("g", 21) + calls("h", 22)))
    assert group.savings == 3 * (20 + 21)
