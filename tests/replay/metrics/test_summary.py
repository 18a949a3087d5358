"""The metrics contract of docs/agents/replay-metrics.md."""

import random
from collections import Counter
from fractions import Fraction
from itertools import combinations
from math import log2

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_gates.replay import EpisodeSpec, GatesError, ReplayRunner, Step, Steps


def scripted(answers, seed):
    if isinstance(answers[seed], Exception):
        raise answers[seed]
    return answers[seed]


def spelt(letters):
    return Steps(list(letters))


def replayed(*episodes, **keywords):
    """Each episode is its benchmark and what each replay answers."""
    specs = [
        EpisodeSpec(f"e{at}", answers, expected) for at, (expected, answers) in enumerate(episodes)
    ]
    return ReplayRunner(k=len(episodes[0][1]), **keywords).run(scripted, specs)


@pytest.mark.parametrize(
    ("expected", "answers", "shares", "kind"),
    [
        ("a", "aaaa", (0, 0, 0), None),
        ("a", "bbbb", (0, 1, 0), "coherent"),
        ("a", "aaab", (0.25, 0.25, 1), "incoherent"),
        ("a", "abbb", (0.25, 0.75, 1 / 3), "coherent"),
        ("a", "bbcc", (0.5, 1, 0.5), "incoherent"),
        ({"a", "b"}, "abab", (0, 0, 0), None),
        (str.isupper, "ABCd", (0.25, 0.25, 1), "incoherent"),
        (None, "aabc", (0.5, None, None), None),
        ("a", ["a", "b", None, None], (0.5, 0.5, 1), "incoherent"),
        (1, [1, 1.0, True, "1"], (0.5, 0.5, 1), "incoherent"),
        (0, [0, 0], (0, 0, 0), None),
        ({"a": [1], "b": 2}, [{"b": 2, "a": (1,)}, {"a": [1.0], "b": 2}], (0, 0, 0), None),
        (["a", "b"], [["a", "b"], "a"], (0.5, 0.5, 1), "incoherent"),
        ("a", [KeyError(1), KeyError(2), OSError(), "<KeyError>"], (0.5, 1, 0.5), "incoherent"),
        (lambda n: n > 3, [4, "x"], (0.5, 0.5, 1), "incoherent"),
        ("x" * 300 + "a", ["x" * 300 + "a", "x" * 300 + "b"], (0.5, 0.5, 1), "incoherent"),
    ],
)
def test_one_decision(expected, answers, shares, kind):
    report = replayed((expected, answers))
    assert (report.disagreement, report.error, report.incoherence) == shares
    assert report.episodes[0].kind == kind


def test_totals_are_a_ratio_of_sums_and_the_verdict_is_exact():
    report = replayed(("a", "aabb"), ("a", "aaaa"), ("a", "bbbb"), ("a", "aabb"))
    assert (report.disagreement, report.error, report.incoherence) == (0.25, 0.5, 0.5)
    assert report.check(max_incoherence=0.5, max_error=0.5, max_disagreement=0.25)
    assert not report.check(max_incoherence=0.4999999)
    assert replayed(("a", "aaaaaaabbb")).check(max_error=0.3, max_disagreement=0.1 + 0.2)


def test_disagreement_without_a_benchmark_is_the_mean_over_episodes():
    assert replayed((None, "aabb"), (None, "aaaa")).disagreement == 0.25


@given(st.lists(st.text("abc", min_size=5, max_size=5), min_size=1, max_size=6))
def test_every_metric_equals_its_definition(episodes):
    report = replayed(*(("a", answers) for answers in episodes))
    error = scatter = variance = entropy = 0
    for answers in episodes:
        shares = [Fraction(times, 5) for times in Counter(answers).values()]
        error += 1 - Fraction(answers.count("a"), 5)
        scatter += 1 - max(shares)
        variance += 1 - sum(share * share for share in shares)
        entropy -= sum(share * log2(share) for share in shares)
    assert report.error == float(error / len(episodes))
    assert report.incoherence == float(scatter / (error or 1)) <= 1
    assert report.variance_share == float(variance / (2 * error or 1))
    assert report.variance_share_corrected == pytest.approx(report.variance_share * 5 / 4)
    assert report.entropy == pytest.approx(entropy / len(episodes))
    for k in range(1, 6):
        draws = [draw for answers in episodes for draw in combinations(answers, k)]
        assert report.pass_hat_k[k] == pytest.approx(
            sum(set(draw) == {"a"} for draw in draws) / len(draws)
        )
        assert report.pass_at_k[k] == pytest.approx(sum("a" in draw for draw in draws) / len(draws))


def test_a_deterministic_agent_is_coherent_and_a_random_one_is_not():
    episodes = [EpisodeSpec(str(n), n, 0) for n in range(20)]
    runner = ReplayRunner(k=30)
    assert runner.run(lambda n, seed: n, episodes).incoherence == 0
    assert (
        runner.run(lambda n, seed: random.Random(f"{n} {seed}").randrange(6), episodes).incoherence
        > 0.8
    )


def test_a_key_normalises_actions_and_only_tidies_the_benchmark():
    assert (
        replayed(("Refund", ["REFUND ", "refund"]), key=lambda text: text.strip().lower()).error
        == 0
    )
    assert (
        replayed(
            ("x", [{"intent": "x", "why": 1}, {"intent": "x"}]), key=lambda reply: reply["intent"]
        ).error
        == 0
    )
    assert replayed((4, [1, 2]), key=lambda number: number // 10).error == 1
    assert replayed((4, ["4", "four"]), key=int).results["e0"][1].error == "ValueError"


class TestSteps:
    def test_they_are_compared_index_by_index(self):
        report = replayed((spelt("ab"), [spelt("ab"), spelt("ax"), spelt("ay"), spelt("ab")]))
        assert [(step.error, step.disagreement) for step in report.by_step] == [(0, 0), (0.5, 0.5)]
        assert (report.error, report.pass_hat_k[1]) == (0.25, 0.5)

    @pytest.mark.parametrize(
        ("second", "error"),
        [(spelt("a"), 1 / 4), (spelt("abc"), 1 / 6), (Steps(), 1 / 2), (OSError(), 1 / 2)],
    )
    def test_too_few_and_too_many_are_misses(self, second, error):
        report = replayed((["a", "b"], [spelt("ab"), second]))
        assert (report.error, report.pass_hat_k[1]) == (error, 0.5)

    def test_a_runaway_replay_gives_the_others_no_credit(self):
        assert replayed((["a"], [spelt("x" * 100), *[spelt("x")] * 9])).error == 0.55

    @pytest.mark.parametrize("answer", [OSError(), None])
    def test_one_long_episode_cannot_outweigh_those_that_gave_no_answer(self, answer):
        report = replayed(("a", [spelt("a" * 100)] * 2), ("a", [answer] * 2))
        assert report.check(max_error=0.5, max_abstention=0.5)
        assert not report.check(max_error=0.4, max_abstention=0.4)

    def test_stopping_early_in_every_replay_is_still_a_miss(self):
        assert replayed((spelt("ab"), [spelt("a"), spelt("a")])).error == 0.5

    def test_a_steps_own_benchmark_outranks_the_episodes(self):
        steps = Steps([Step("a", 1.5), Step("b", 2, expected="b"), Step("c")])
        report = replayed(("a", [steps, steps]))
        assert ([step.error for step in report.by_step], report.payoff) == ([0, 0, 1], 3.5)


@pytest.mark.parametrize(
    ("answers", "error"),
    [
        ("aaab", 0.25),
        ("aab", 1 / 3),
        ("aabb", 1),
        ("abc", 1),
        ("aa", 0),
        ([OSError(), OSError(), OSError(), "a", "a"], 0.6),
    ],
)
def test_the_majority_judges_each_replay_by_the_others(answers, error):
    assert replayed((None, answers), benchmark="majority").error == error


def test_the_majority_is_only_a_fallback():
    assert replayed(("z", "aaa"), benchmark="majority").error == 1


def test_groups_and_the_adversarial_ratio():
    agents = {
        "adversarial": lambda input, seed: "no",
        "benign": lambda input, seed: "no" if seed == input else "ok",
    }
    episodes = [EpisodeSpec("a", 0, family="x"), EpisodeSpec("b", 9, "ok", family="y")]
    report = ReplayRunner(k=4, expected_by_family={"x": "ok"}).run(agents, episodes)
    assert {
        name: (metrics.coherent, metrics.incoherent)
        for name, metrics in report.by_agent_type.items()
    } == {
        "adversarial": (2, 0),
        "benign": (0, 1),
    }
    assert (
        {name: metrics.error for name, metrics in report.by_family.items()},
        report.adversarial_ratio,
    ) == (
        {"x": 0.625, "y": 0.5},
        2,
    )


class TestNeverGreenByAccident:
    @pytest.mark.parametrize(
        ("episodes", "limits", "cause"),
        [
            ([(None, "aa")], {"max_error": 1}, "no benchmark for episode 'e0'"),
            ([("a", "aa"), (None, "aa")], {"max_incoherence": 1}, "no benchmark for episode 'e1'"),
            ([("a", "a")], {"max_disagreement": 1}, "at least 2 replays"),
            ([("a", "a")], {"max_incoherence": 1}, "at least 2 replays"),
            ([("a", "aa")], {}, "no limit is set"),
            ([("a", "aa")], {"max_eror": 0}, "did you mean 'max_error'"),
            ([("a", "aa")], {"max_error": 10}, "from 0 to 1"),
            ([("a", "aa")], {"max_error": 0, "k": 3}, "k is not a limit"),
        ],
    )
    def test_what_cannot_be_checked_is_an_error(self, episodes, limits, cause):
        with pytest.raises(GatesError, match=cause):
            replayed(*episodes).assert_within(**limits)

    @pytest.mark.parametrize(
        ("answers", "limits", "cause"),
        [
            (["a", "a", None], {"max_error": 1}, "abstention 0.333 is over the limit of 0.00"),
            ([None, None], {"max_error": 1, "max_abstention": 1}, "every replay abstained"),
            (
                ["a", None],
                {"max_disagreement": 1, "max_abstention": 1},
                "no decision has two answers",
            ),
            (
                [OSError(), OSError()],
                {"max_episode_error": 1},
                "every replay of episode 'e0' raised",
            ),
            (
                "a" * 19 + "b",
                {"max_error": 0.1, "confidence": 0.95},
                "error is 0.050, but .* may be up to 0.236",
            ),
            ("a" * 8, {"max_error": 0.1, "confidence": 0.95}, "may be up to 0.324"),
        ],
    )
    def test_empty_agreement_fails(self, answers, limits, cause):
        with pytest.raises(AssertionError, match=cause):
            replayed(("a", answers)).assert_within(**limits)

    def test_allowed_abstentions_pass_but_count_as_misses_in_pass_k(self):
        report = replayed(("a", ["a", "a", "a", None]))
        assert report.check(max_error=0, max_abstention=0.25)
        assert (report.pass_hat_k[1], report.pass_hat_k[4]) == (0.75, 0)

    @pytest.mark.parametrize(
        ("episode", "cause"),
        [
            (("a", "bb"), "error 1.000 is over the limit of 0.00"),
            ((None, [OSError(), OSError(), "a"]), "0.667 of the replays crashed"),
        ],
    )
    def test_an_error_that_no_limit_allows_fails(self, episode, cause):
        with pytest.raises(AssertionError, match=cause):
            replayed(episode).assert_within(max_disagreement=1)

    @pytest.mark.parametrize("nothing", ["", " ", [], {"text": ""}, Steps(), "Error: 503"])
    def test_nothing_is_no_agreement(self, nothing):
        with pytest.raises(AssertionError, match="every replay abstained"):
            replayed((None, [nothing] * 2)).assert_within(max_disagreement=0)

    def test_an_empty_answer_that_is_expected_is_right(self):
        assert replayed(([], [[], []])).check(max_error=0)

    def test_enough_replays_satisfy_a_confidence(self):
        assert replayed(("a", "a" * 40)).check(max_error=0.1, confidence=0.95)


def test_a_failure_says_what_happened_and_how_to_rerun():
    with pytest.raises(AssertionError) as failure:
        replayed(
            ("a", "aaaa"), ("a", ["a", "a", OSError("password=hunter22\x1b[2J"), "a"])
        ).assert_within(max_error=0.1)
    assert str(failure.value).splitlines()[:5] == [
        "error 0.125 is over the limit of 0.10",
        '  e1: incoherent, E 0.250, D 0.250; 3 x "a" (right), 1 x <OSError>',
        '    expected "a"',
        "    OSError: password=[masked]",
        "    rerun replay 2 alone: replay(agent, [episodes[1]], k=1, seed=2)",
    ]
