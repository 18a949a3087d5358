import asyncio
import inspect
import json
import multiprocessing
import random
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from operator import add

import pytest

from pytest_gates.replay import (
    CircuitBreaker,
    EpisodeSpec,
    Friction,
    GatesError,
    ReplayRunner,
    read_log,
)

EPISODES = [
    EpisodeSpec(f"e{n}", n, lambda total: total % 3 > 0, features={"size": n}) for n in range(4)
]


async def async_add(input, seed):
    await asyncio.sleep(random.random() / 1000)
    return input + seed


def test_replay_i_gets_seed_plus_i():
    records = ReplayRunner(k=3, seed=42).run(add, EPISODES).results["e1"]
    assert [(record.replay, record.seed, record.actions) for record in records] == [
        (0, 42, (43,)),
        (1, 43, (44,)),
        (2, 44, (45,)),
    ]


@pytest.mark.parametrize("agent", [add, async_add, lambda input, seed: async_add(input, seed)])
@pytest.mark.parametrize("keywords", [{}, {"concurrency": 5}, {"timeout": 60}])
def test_the_order_of_completion_changes_nothing(agent, keywords):
    assert ReplayRunner(**keywords).run(agent, EPISODES) == ReplayRunner().run(add, EPISODES)


def test_any_executor_will_do():
    with (
        ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as processes,
        ThreadPoolExecutor(3) as threads,
    ):
        for executor in (processes, threads):
            report = ReplayRunner(executor=executor).run(add, EPISODES)
            assert report == ReplayRunner().run(add, EPISODES)
        with pytest.raises(GatesError, match="the executor could not run the agent"):
            ReplayRunner(executor=processes).run(lambda input, seed: 1, EPISODES)


def test_it_runs_within_an_event_loop():
    async def main():
        async def agent(input, seed):
            return asyncio.get_running_loop() is loop

        loop = asyncio.get_running_loop()
        episodes = [EpisodeSpec("e", expected=True)]
        on_this_loop = await ReplayRunner().run_async(agent, episodes)
        on_another = ReplayRunner().run(agent, episodes)
        return on_this_loop.error, on_another.error

    assert asyncio.run(main()) == (0, 1)


def test_an_async_agent_may_run_replays_of_its_own():
    async def judge(input, seed):
        return ReplayRunner(k=2).run(async_add, EPISODES).replay_count

    assert ReplayRunner(k=2).run(judge, [EpisodeSpec("e", expected=8)]).error == 0


def test_two_tests_cannot_resume_the_same_replays(tree, pytester):
    test = """
        import pytest
        from pytest_gates.replay import EpisodeSpec

        @pytest.mark.parametrize("answer", [1, 2])
        def test_it(replay, answer):
            episodes = [EpisodeSpec("e", expected=1)]
            replay(lambda *_: answer, episodes, log="l", run_id="r", resume=True, max_error=0)
    """
    tree.write({"test_it.py": test})
    result = pytester.runpytest()
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*give each test its own run_id"])


def test_concurrency_is_reached_and_not_passed():
    barrier, running, most = threading.Barrier(4, timeout=30), set(), []

    def agent(input, seed):
        running.add((input, seed))
        most.append(len(running))
        barrier.wait()
        running.remove((input, seed))
        return 1

    assert ReplayRunner(concurrency=4).run(agent, EPISODES).crashes == 0
    assert max(most) == 4


def test_a_time_out_or_an_exit_loses_no_other_replay():
    released = threading.Event()

    def agent(input, seed):
        if seed == 0:
            return released.wait(60)
        if seed == 1:
            return asyncio.sleep(60)
        if seed == 2:
            raise SystemExit(3)
        return "in time"

    records = ReplayRunner(k=4, timeout=0.3).run(agent, EPISODES[:1]).results["e0"]
    released.set()
    assert [record.error for record in records] == [
        "TimeoutError",
        "TimeoutError",
        "SystemExit",
        None,
    ]


def test_an_async_agent_may_hang_block_exit_or_be_cancelled():
    async def agent(input, seed):
        if seed == 0:
            raise SystemExit
        if seed == 1:
            raise asyncio.CancelledError
        if seed == 2:
            await asyncio.sleep(60)
        if seed == 3:
            time.sleep(0.3)

    records = ReplayRunner(k=5, timeout=0.3).run(agent, EPISODES[:1]).results["e0"]
    assert [record.error for record in records] == [
        "SystemExit",
        "CancelledError",
        "TimeoutError",
        "TimeoutError",
        None,
    ]


@pytest.mark.parametrize("concurrency", [1, 3])
def test_an_interrupt_or_a_skip_within_an_async_agent_ends_the_run(concurrency):
    for stop in (KeyboardInterrupt, pytest.skip.Exception):

        async def agent(input, seed, stop=stop):
            raise stop

        with pytest.raises(stop):
            ReplayRunner(concurrency=concurrency).run(agent, EPISODES)


def test_an_agent_cannot_change_the_next_replays_input():
    def agent(chat, seed):
        chat["messages"].append("hello")
        return chat

    episode = EpisodeSpec("e", {"messages": []}, expected={"messages": ["hello"]})
    assert ReplayRunner().run(agent, [episode]).error == 0


def test_progress_counts_every_replay():
    seen = []
    ReplayRunner(k=2, progress=lambda *counts: seen.append(counts)).run(add, EPISODES[:1])
    assert seen == [(0, 2), (1, 2), (2, 2)]


@pytest.mark.parametrize("concurrency", [1, 3])
def test_a_fault_between_async_calls_ends_the_run(concurrency):
    def progress(done, total):
        if done == 5:
            raise OSError("the terminal is gone")

    runner = ReplayRunner(concurrency=concurrency, progress=progress)
    with pytest.raises(OSError, match="the terminal is gone"):
        runner.run(async_add, [EpisodeSpec("e", 1, expected=1)])


def test_the_keywords_of_the_runner_are_typed_and_serve_for_one_run_too():
    keywords = inspect.signature(ReplayRunner).parameters.values()
    defaults = {one.name: one.default for one in keywords if one.kind is one.KEYWORD_ONLY}
    assert {"key", "agent_type", "executor", "log", "resume"} <= defaults.keys()
    assert ReplayRunner().run(add, EPISODES, **defaults) == ReplayRunner().run(add, EPISODES)


def test_the_logged_state_of_levers_holds_only_numbers(tmp_path):
    agent = CircuitBreaker(Friction(lambda input, seed: f"{input} {seed % 2}", budget=99))
    episodes = [EpisodeSpec(name, "private", features={"owner": "private"}) for name in "ab"]
    ReplayRunner(k=2, log=tmp_path / "log.jsonl").run(agent, episodes)
    for line in (tmp_path / "log.jsonl").read_text().splitlines():
        state = json.loads(line)["state"]
        assert state.keys() == {"CircuitBreaker1", "Friction0"}
        assert not any(map(str.isalpha, json.dumps(list(state.values()))))


@pytest.mark.parametrize(
    ("episodes", "keywords", "cause"),
    [
        ([], {}, "no episode"),
        (EPISODES * 2, {}, "repeated: 'e0'"),
        ([EpisodeSpec(" ")], {}, "must not be blank"),
        (["text"], {}, "must be an EpisodeSpec"),
        (EPISODES, {"k": 0}, "k is 0"),
        (EPISODES, {"k": 10**9}, "at most 10,000,000"),
        (EPISODES, {"resume": True, "log": "log.jsonl"}, "needs the log, and the run id"),
        (EPISODES, {"sead": 1}, "did you mean 'seed'"),
    ],
)
def test_mistakes_are_named(episodes, keywords, cause):
    with pytest.raises(GatesError, match=cause):
        ReplayRunner().run(add, episodes, **keywords)


@pytest.mark.parametrize("flags", [[], ["-n2"]], ids=["plain", "xdist"])
def test_the_fixture_takes_config_and_tells_what_it_reused(tree, pytester, flags):
    if flags:
        pytest.importorskip("xdist")
    test = """
        import pytest
        from pytest_gates.replay import EpisodeSpec

        @pytest.mark.parametrize("name", "ab")
        def test_shared(replay, name):
            episodes = [EpisodeSpec("e", expected=1)]
            replay(lambda input, seed: 1, episodes, log="shared.jsonl").assert_within()

        def test_resumed(replay):
            episodes = [EpisodeSpec("e", expected=1)]
            for _ in range(2):
                replay(lambda input, seed: 1, episodes, log="log.jsonl", run_id="r", resume=True)

        def test_wrong(replay):
            replay(lambda input, seed: seed, [EpisodeSpec("e", expected=0)], max_disagreement=1)
    """
    tree.write({"gates.toml": "[replay]\nk = 3\nmax-error = 0.5\n", "test_it.py": test})
    result = pytester.runpytest_subprocess(*flags)
    result.assert_outcomes(passed=3, failed=1)
    result.stdout.fnmatch_lines(
        ["*error 0.667 is over the limit of 0.50", "gates: *test_resumed: *reused 3 of 3 replays*"]
    )
    assert read_log("shared.jsonl").replay_count == 6
