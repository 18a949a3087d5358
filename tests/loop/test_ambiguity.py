from itertools import product

import pytest

from pytest_gates.loop import score_ambiguity

CLEAR = {"goal": 0.9, "constraint": 0.8, "success": 0.7}


@pytest.mark.parametrize(
    ("scores", "score", "ready", "blocking"),
    [
        ((0.9, 0.8, 0.7), 0.19, True, ()),
        ((1, 1, 0.55), 0.135, False, ("success",)),
        ((0.75, 0.65, 0.7), 0.295, False, ()),
        ((0.74, 0.64, 0.69), 0.305, False, ("goal", "constraint", "success")),
        ((0.9, 0.8, 0.7, 0.6), 0.22, False, ()),
        ((1, 1, 1, 0.59), 0.0615, False, ("context",)),
    ],
)
def test_weights_and_floors(scores, score, ready, blocking):
    clarities = dict(zip([*CLEAR, "context"], scores, strict=False))
    result = score_ambiguity(clarities, brownfield="context" in clarities)
    assert (result.score, result.ready, result.blocking_dimensions) == (score, ready, blocking)
    assert result.clarity == pytest.approx(1 - score)


def test_every_two_decimal_case_on_the_limit_is_ready():
    above_floors = product(range(75, 101), range(65, 101), range(70, 101))
    on_the_limit = [
        {"goal": goal / 100, "constraint": constraint / 100, "success": success / 100}
        for goal, constraint, success in above_floors
        if 4 * goal + 3 * (constraint + success) == 800
    ]
    assert len(on_the_limit) == 128
    assert [scores for scores in on_the_limit if not score_ambiguity(scores).ready] == []


@pytest.mark.parametrize(
    ("limit", "headline"),
    [
        (0.18, "not ready: ambiguity 0.190 is over the limit of 0.18"),
        (0.19, "ready: ambiguity 0.190 is within the limit of 0.19"),
        (0.2, "ready: ambiguity 0.190 is within the limit of 0.20"),
    ],
)
def test_the_explanation_says_on_which_side_of_the_limit_the_score_is(limit, headline):
    assert score_ambiguity(CLEAR, max=limit).explain().splitlines()[0] == headline


def test_context_is_unused_in_greenfield():
    assert score_ambiguity(CLEAR | {"context": 0}).ready


@pytest.mark.parametrize("wrong", [1.01, -0.1, float("nan"), None, True, "0.9"])
def test_a_bad_score_is_named(wrong):
    with pytest.raises(ValueError, match="'success'"):
        score_ambiguity(CLEAR | {"success": wrong})


@pytest.mark.parametrize(
    ("extra", "keywords", "named"),
    [
        ({"gaol": 1}, {}, "'gaol'"),
        ({}, {"brownfield": True}, "'context' is missing"),
        ({}, {"maks": 1}, "'maks'"),
    ],
)
def test_a_missing_or_unknown_name_is_named(extra, keywords, named):
    with pytest.raises(ValueError, match=named):
        score_ambiguity(CLEAR | extra, **keywords)


def test_the_fixture_says_what_to_clarify_first(ambiguity):
    assert ambiguity.assert_blocked(**CLEAR, context=0.5).blocking_dimensions == ("context",)
    with pytest.raises(
        AssertionError, match=r"(?s)success +0.55 +0.70 .*under its floor.*Clarify success first"
    ):
        ambiguity.assert_ready(goal=0.76, constraint=1, success=0.55)
    with pytest.raises(AssertionError, match="expected the request to be blocked"):
        ambiguity.assert_blocked(CLEAR)


def test_config_sets_the_fixtures_defaults_and_keywords_override_them(tree, pytester):
    tree.write(
        {"gates.toml": "ambiguity.max = 0.1\nconvergence.window = 2\nstagnation.repeats = 2"}
    )
    pytester.makepyfile("""
        def test_all(ambiguity, convergence, stagnation):
            ambiguity.assert_blocked(goal=.9, constraint=.8, success=.7)
            ambiguity.assert_ready(goal=.9, constraint=.8, success=.6, max=.3, success_floor=.6)
            actions = [convergence.record({"id": int}) for _ in range(3)]
            assert actions == ["continue", "continue", "converged"]
            assert convergence.record({"id": int}, window=9) == "continue"
            assert [stagnation.record("a"), stagnation.record("a")] == [None, "spinning"]
            stagnation.assert_progressing(repeats=3)
    """)
    pytester.runpytest().assert_outcomes(passed=1)
