from dataclasses import dataclass

import pytest

from pytest_gates.loop import ConvergenceTracker

A, B = {"a": "int"}, {"b": "int"}


@pytest.fixture
def convergence():
    """A tracker that may end in failure, which the plugin's own would hold against the test."""
    return ConvergenceTracker()


@pytest.mark.parametrize(
    ("generations", "last_two"),
    [
        ([(A, True), (A, True)], ["continue", "converged"]),
        ([(A, False), (A, None), (A, False)], ["continue", "stagnated"]),
        ([(B, False), (A, False), (A, False)], ["continue", "continue"]),
        ([(A, True), (A, False), (A, False)], ["continue", "continue"]),
        ([(A, False), (A, False), (A, True)], ["continue", "converged"]),
        ([(A, True), (B, True)] * 2, ["continue", "stagnated"]),
        ([(A, True)] * 4, ["converged", "converged"]),
        ([({f"f{n}": "int"}, True) for n in range(30)], ["continue", "capped"]),
    ],
)
def test_recording_a_loop(convergence, generations, last_two):
    actions = [convergence.record(schema, {"tests": state}) for schema, state in generations]
    assert actions[-2:] == last_two


def test_a_failing_criterion_cannot_be_dropped(convergence):
    convergence.record(A, criteria={"tests": False})
    assert convergence.record(A) == "continue"


def test_a_failure_shows_the_generations(convergence):
    for schema in (A, B, B, B):
        convergence.record(schema)
    convergence.assert_converged(within=3)
    with pytest.raises(
        AssertionError, match=r"(?s)at generation 3, not within 2.*\n2 +0.00 +continue +\+b, -a"
    ):
        convergence.assert_converged(within=2)
    convergence.record(A)
    with pytest.raises(AssertionError, match=r"similarity 0\.00 is under 0\.95"):
        convergence.assert_converged()


def test_a_regression_says_when_and_for_how_long_and_a_rewind_keeps_the_history(convergence):
    for state in (True, True, False, None):
        convergence.record(A, criteria={"tests": state, "never": False})
    with pytest.raises(
        AssertionError,
        match=r"^regression: 'tests' last passed in generation 2, .* 2 generations\ngen",
    ):
        convergence.assert_no_regression()
    convergence.rewind(2)
    convergence.record(A, criteria={"tests": True, "never": True})
    convergence.assert_no_regression()
    assert [generation.parent for generation in convergence.history] == [None, 1, 2, 3, 2]
    with pytest.raises(ValueError, match="1 to 5"):
        convergence.rewind(0)


@pytest.mark.parametrize("assertion", ["assert_converged", "assert_no_regression"])
def test_nothing_recorded_is_no_pass(convergence, assertion):
    with pytest.raises(AssertionError, match="no generation was recorded"):
        getattr(convergence, assertion)()


@pytest.mark.parametrize(
    ("schemas", "passing", "last"),
    [
        ([A] * 5, [0, 1, 2, 3, 4], "continue"),
        ([A] * 3, [1, 2, 2], "continue"),
        ([A] * 4, [1, 2, 2, 2], "stagnated"),
        ([A] * 4, [1, 2, 1, 2], "stagnated"),
        ([A] * 3, [3, 2, 1], "stagnated"),
        ([A, B] * 2, [0, 1, 2, 3], "continue"),
        ([A, B] * 2, [1, 2, 1, 2], "stagnated"),
    ],
)
def test_more_criteria_passing_is_progress(convergence, schemas, passing, last):
    for schema, number in zip(schemas, passing, strict=True):
        action = convergence.record(schema, {f"t{test}": test < number for test in range(5)})
    assert action == last


@dataclass
class Draft:
    text: str


def test_instances_that_differ_do_not_converge(convergence):
    draft = Draft("An essay on cats")
    convergence.record(draft)
    draft.text = "Notes on tax law"
    assert convergence.record(draft) == "continue"
    with pytest.raises(AssertionError, match="the instances differ"):
        convergence.assert_converged()
    assert convergence.record(draft) == "converged"


@pytest.mark.parametrize(
    ("old", "new", "similarity"),
    [
        ("a b c d", "a  b\nc e", 0.75),
        ("", "a", 0),
        ("我喜欢猫", "我喜欢狗", 0.75),
        (0.95, 1, 0.95),
        (-1, 1, 0),
        (0, 0.0, 1),
        (True, 1, 0),
        (float("nan"), float("nan"), 0),
        ({"id": 1, "text": "a b"}, {"text": "a c", "id": 1}, 0.5),
        ({"id": 1}, {"key": 1}, 0),
        ([1, 2, 3], [1, 2], 0.8),
        ([10, 20], [10, 16], 0.8),
        (Draft("a b"), Draft("a c"), 0.5),
    ],
)
def test_the_similarity_of_values(convergence, old, new, similarity):
    convergence.record_value(old)
    assert (convergence.record_value(new) == "converged") == (similarity >= 0.95)
    assert convergence.history[-1].similarity == similarity


def test_values_that_flip_stagnate(convergence):
    assert [convergence.record_value(text) for text in "abab"][-2:] == ["continue", "stagnated"]


def test_a_similarity_of_ones_own_gets_copies_and_is_checked(convergence):
    def overlap(old, new):
        return len(old & new) / len(old | new)

    state = {1}
    convergence.record_value(state, similarity=overlap)
    state.add(2)
    convergence.record_value(state, similarity=overlap)
    with pytest.raises(ValueError, match="expected a number from 0 to 1"):
        convergence.record_value(state, similarity=lambda old, new: 95)
    with pytest.raises(ValueError, match="record them all in one way"):
        convergence.record(A)
    assert [generation.similarity for generation in convergence.history] == [None, 0.5]


@pytest.mark.parametrize("value", [None, " ", [], Draft(""), OSError(), "Error: quota used up"])
def test_nothing_does_not_converge_and_a_result_after_it_does(convergence, value):
    assert [convergence.record_value(value) for _ in range(3)][1:] == ["continue", "stagnated"]
    with pytest.raises(AssertionError, match="not passing: has a result"):
        convergence.assert_converged()
    assert [convergence.record_value(0) for _ in range(2)] == ["continue", "converged"]


def test_the_values_of_a_dict_count(convergence):
    actions = [convergence.record({"cart": {"total": total}}) for total in (5, 80, 80)]
    assert actions == ["continue", "continue", "converged"]


@pytest.mark.parametrize(
    ("pair", "last"),
    [(["word " * 50 + "yes", "word " * 50 + "no"], "stagnated"), ([0.3, 0.1 + 0.2], "converged")],
)
def test_a_small_flip_is_a_flip_unless_it_is_rounding(convergence, pair, last):
    assert [convergence.record_value(value) for value in pair * 2][-1] == last


def test_a_regression_that_was_mended_is_still_found(convergence):
    for state in (True, False, True):
        convergence.record(A, {"tests": state})
    with pytest.raises(AssertionError, match="last passed in generation 1"):
        convergence.assert_no_regression()
