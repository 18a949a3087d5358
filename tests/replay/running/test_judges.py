"""A judge's no is a no, however it is put."""

import asyncio
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from enum import Enum
from types import SimpleNamespace

import pytest

from pytest_gates.replay import (
    Decomposition,
    EpisodeSpec,
    GatesError,
    ReplayRunner,
    Step,
    Steps,
    Verdict,
    read_log,
)


def echo(input, seed):
    return seed


async def async_echo(input, seed):
    return seed


async def is_even(number):
    await asyncio.sleep(0)
    return {"key": "even", "score": number % 2 == 0, "comment": None}


def reason(value):
    return SimpleNamespace(value=value, reason="because")


def judged(ruling, **keywords):
    return ReplayRunner(k=1, **keywords).run(echo, [EpisodeSpec("e", expected=lambda _: ruling)])


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        (True, False),
        ({"score": True}, {"score": False, "comment": "wrong"}),
        ([{"score": True}], [{"score": True}, {"score": False}]),
        (reason(True), reason(False)),
        ({"judge": reason(True)}, {"one": reason(True), "other": reason(False)}),
        (SimpleNamespace(pass_=True, score=0.2), SimpleNamespace(pass_=False, score=1.0)),
        (Verdict("gate", "fine", ()), False),
    ],
)
def test_a_ruling_is_read_by_what_it_says(yes, no):
    assert (judged(yes).error, judged(no).error) == (0, 1)


@pytest.mark.parametrize(
    "ruling",
    [
        "no",
        None,
        "",
        [],
        ["is rude"],
        re.match("a", "a"),
        object(),
        Enum("Grade", "PASS FAIL").FAIL,
        [False],
        {"passed": False},
        {"score": None},
        {"score": "bad"},
        {"score": 1, "passed": False},
        reason("wrong"),
        float("nan"),
    ],
)
def test_an_unclear_ruling_is_an_error(ruling):
    with pytest.raises(GatesError, match="episode 'e': a judge"):
        judged(ruling, min_score=0.5)


@pytest.mark.parametrize("score", [0.1, Decimal("0.1"), {"score": 0.1}, reason(0.1)])
def test_a_score_needs_a_threshold_and_may_equal_it(score):
    with pytest.raises(GatesError, match="give min_score"):
        judged(score)
    assert (judged(score, min_score=0.1).error, judged(score, min_score=0.11).error) == (0, 1)


@pytest.mark.parametrize("mark", [0, 1, 5, {"score": 1.0}])
def test_a_whole_number_needs_a_threshold_too(mark):
    with pytest.raises(GatesError, match="a count or a mark; give min_score"):
        judged(mark)
    assert judged(mark, min_score=4).error == (mark != 5)


def test_a_failed_assert_is_a_no():
    def is_zero(*arguments):
        assert arguments[-1] == 0
        return True

    assert ReplayRunner(k=2).run(echo, [EpisodeSpec("e", expected=is_zero)]).error == 0.5
    agent = Decomposition(lambda input, seed: 1, verify=is_zero, retries=2)
    assert ReplayRunner(k=1).run(agent, [EpisodeSpec("e")]).results["e"][0].calls == 3


def test_numpy_scalars_are_read():
    numpy = pytest.importorskip("numpy")
    assert (judged(numpy.True_).error, judged({"score": numpy.False_}).error) == (0, 1)
    assert judged(numpy.float32(0.7), min_score=0.7).error == 0
    for unclear in (numpy.array([0.1]), numpy.array([True, False])):
        with pytest.raises(GatesError):
            judged(unclear)


@pytest.mark.parametrize("agent", [echo, async_echo])
@pytest.mark.parametrize("way", ["serial", "concurrency", "executor"])
def test_a_judge_may_be_async(agent, way, tmp_path):
    log = tmp_path / "log.jsonl"
    with ThreadPoolExecutor(2) as pool:
        ways = {"serial": {}, "concurrency": {"concurrency": 3}, "executor": {"executor": pool}}
        runner = ReplayRunner(k=4, log=log, run_id="one", **ways[way])
        episodes = [EpisodeSpec("e", expected=is_even)]
        report = runner.run(agent, episodes)
        assert [record.correct for record in report.results["e"]] == [(True,), (False,)] * 2
        assert read_log(log).error == 0.5
        assert runner.run(agent, episodes, resume=True).reused == 4


def test_async_judges_run_together_on_the_loop_of_the_caller():
    async def main():
        loop = asyncio.get_running_loop()
        barrier = asyncio.Barrier(3)

        async def judge(action):
            await barrier.wait()
            return asyncio.get_running_loop() is loop

        runner = ReplayRunner(k=3, concurrency=3, timeout=10)
        return await runner.run_async(async_echo, [EpisodeSpec("e", expected=judge)])

    assert asyncio.run(main()).error == 0


def test_a_step_may_have_an_async_judge_of_its_own():
    answer = Steps([Step(1, expected=is_even), Step(2, expected=is_even), Step(3, expected=3)])
    report = ReplayRunner(k=1).run(lambda input, seed: answer, [EpisodeSpec("e")])
    assert report.results["e"][0].correct == (False, True, True)


@pytest.mark.parametrize(("seconds", "cause"), [(0, "no API key"), (60, "no answer within")])
def test_a_judge_that_breaks_or_hangs_says_no_and_why(seconds, cause):
    async def judge(action):
        await asyncio.sleep(seconds)
        raise RuntimeError("no API key")

    runner = ReplayRunner(k=1, timeout=0.5 if seconds else None)
    with pytest.raises(AssertionError, match=f"the judge failed.*{cause}"):
        runner.run(echo, [EpisodeSpec("e", expected=judge)]).assert_within(max_error=0)


def test_the_verifier_of_a_lever_is_read_like_a_judge():
    agent = Decomposition(echo, verify=lambda input, answer: {"score": False}, retries=2)
    assert ReplayRunner(k=1).run(agent, [EpisodeSpec("e")]).results["e"][0].calls == 3


@pytest.mark.slow
@pytest.mark.parametrize("is_right", [True, False])
def test_the_real_libraries(is_right):
    match = pytest.importorskip("agentevals.trajectory.match")
    exact = pytest.importorskip("openevals.exact")
    json_match = pytest.importorskip("openevals.json")
    evaluators = pytest.importorskip("pydantic_evals.evaluators")
    grading = pytest.importorskip("pydantic_evals.evaluators.llm_as_a_judge")

    def called(name):
        call = {"function": {"name": name, "arguments": "{}"}}
        return [{"role": "assistant", "content": "", "tool_calls": [call]}]

    tool = "refund" if is_right else "close"
    runs = {"outputs": called(tool), "reference_outputs": called("refund")}
    answers = {"outputs": {"a": 1, "b": tool}, "reference_outputs": {"a": 1, "b": "refund"}}
    rulings = [
        match.create_trajectory_match_evaluator()(**runs),
        match.create_async_trajectory_match_evaluator()(**runs),
        exact.exact_match(**answers),
        exact.exact_match_async(**answers),
        json_match.create_json_match_evaluator()(**answers),
        evaluators.EvaluationReason(value=is_right, reason="why"),
        evaluators.Contains("refund").evaluate(SimpleNamespace(output=tool)),
        grading.GradingOutput(reason="why", pass_=is_right, score=0.5),
    ]
    assert [judged(ruling, min_score=1).error for ruling in rulings] == [
        0 if is_right else 1
    ] * len(rulings)


def test_a_judge_that_blocks_makes_no_async_call_late():
    judging, answered = threading.Event(), threading.Event()
    both_started = asyncio.Barrier(2)

    async def agent(input, seed):
        await both_started.wait()
        if seed:
            await asyncio.to_thread(judging.wait, 10)
            answered.set()
        return seed

    def judge(action):
        judging.set()
        return answered.wait(10)

    report = ReplayRunner(k=2, concurrency=2).run(agent, [EpisodeSpec("e", expected=judge)])
    assert report.error == 0


def test_a_judge_may_start_a_loop_of_its_own_beside_an_async_agent():
    episode = EpisodeSpec("e", expected=lambda action: asyncio.run(is_even(action)))
    assert ReplayRunner(k=2).run(async_echo, [episode]).error == 0.5


@pytest.mark.parametrize("concurrency", [1, 3])
def test_a_judge_that_a_late_answer_brings_runs_in_the_runners_thread(concurrency):
    runner_thread = threading.current_thread()

    async def agent(input, seed):
        if seed < 4:
            return Step(1, expected=1)
        return Step(1, expected=lambda action: threading.current_thread() is runner_thread)

    report = ReplayRunner(k=8, concurrency=concurrency).run(agent, [EpisodeSpec("e")])
    assert (report.replay_count, report.error) == (8, 0)


def test_a_key_may_start_a_loop_of_its_own_beside_an_async_agent():
    runner = ReplayRunner(k=2, key=lambda action: asyncio.run(is_even(action))["score"])
    assert runner.run(async_echo, [EpisodeSpec("e", expected=True)]).error == 0.5
