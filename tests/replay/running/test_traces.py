"""A right answer does not hide how it was reached."""

import pytest

from pytest_gates.replay import (
    Decomposition,
    Ensemble,
    EpisodeSpec,
    GatesError,
    ReplayRunner,
    Steps,
    Traced,
    read_log,
)

EPISODES = [EpisodeSpec("e", expected="ok")]
CALL = {"tool": "search", "arguments": {"query": "x"}, "result": "nothing"}


def spins_once_in_four(input, seed):
    return Traced("ok", [CALL] * (6 if seed % 4 == 1 else 1))


def messages(report, **limits):
    return [remark.message for remark in report.check(**limits).remarks if remark.is_failure]


def test_steps_and_loops_are_limited_also_from_the_log(tmp_path):
    runner = ReplayRunner(log=tmp_path / "log", run_id="one")
    fresh = runner.run(spins_once_in_four, EPISODES)
    resumed = runner.run(spins_once_in_four, EPISODES, resume=True)
    assert resumed.reused == 8
    for report in (fresh, resumed, read_log(tmp_path / "log")):
        assert (report.error, report.stuck) == (0, 0.25)
        assert report.most_steps == 6
        assert report.check(max_steps=6, max_stuck=0.25).passed
        assert messages(report, max_steps=5, max_stuck=0.2) == [
            "a replay took 6 steps, over the limit of 5: e took 6 (replay 1, seed 1)",
            "0.250 of the replays are stuck, over the limit of 0.20: "
            "e has spinning at step 3 (replay 1, seed 1)",
        ]


def test_the_command_takes_the_limits(tree):
    ReplayRunner(log="log.jsonl").run(spins_once_in_four, EPISODES)
    limits = ["--max-stuck=0.25", "--max-steps=5", "--max-stuck=0.2", "--max-error=0"]
    assert [tree.gates("consistency", "log.jsonl", limit).code for limit in limits] == [0, 1, 1, 1]


@pytest.mark.parametrize(
    ("agent", "why"),
    [
        (lambda input, seed: "ok", "no replay has a trace"),
        (lambda input, seed: Traced("ok", [CALL]) if seed else "ok", "1 replay has no trace"),
        (lambda input, seed: Traced("ok", []), "no trace holds a tool call"),
        (lambda input, seed: Traced("ok", None), "the trace of episode 'e': is None"),
        (lambda input, seed: Traced("ok", [{"what": 1}]), "in no known trace format"),
    ],
)
def test_no_limit_passes_without_traces(agent, why):
    with pytest.raises(GatesError, match=why):
        ReplayRunner().run(agent, EPISODES).assert_within(max_stuck=0.5)


def test_a_crash_counts_as_stuck():
    report = ReplayRunner(k=2).run(lambda input, seed: Traced(1 / seed, [CALL]), EPISODES)
    assert report.stuck == 0.5


def test_a_replay_that_was_logged_without_a_trace_is_run_again_once_the_agent_gives_one(tmp_path):
    runner = ReplayRunner(log=tmp_path / "log", run_id="one")
    runner.run(lambda input, seed: "ok", EPISODES)
    report = runner.run(spins_once_in_four, EPISODES, resume=True, max_stuck=0)
    assert (report.reused, report.stuck, read_log(tmp_path / "log").stuck) == (0, 0.25, 0.25)


@pytest.mark.parametrize(
    "lever",
    [
        Ensemble,
        lambda agent: Decomposition(agent, verify=lambda input, steps: steps[0].action == 1),
    ],
)
def test_a_lever_looks_at_the_answer_and_keeps_the_trace(lever):
    agent = lever(lambda input, seed: Traced(Steps([1, 2]), [CALL] * 6))
    report = ReplayRunner(k=2).run(agent, [EpisodeSpec("e", expected=[1, 2])])
    assert (report.error, report.stuck, len(report.by_step)) == (0, 1, 2)


def test_the_search_takes_the_settings_of_the_project_and_of_the_call(pytester):
    pytester.makepyprojecttoml('[tool.gates.stagnation]\nignore-tools = ["search"]')
    pytester.makepyfile(f"""
        from pytest_gates.replay import EpisodeSpec, Traced
        def test_it(replay):
            run = (lambda input, seed: Traced(1, [{CALL}] * 6), [EpisodeSpec("e")])
            assert replay(*run).stuck == 0
            assert replay(*run, stagnation=dict(ignore_tools=["other"])).stuck == 1
    """)
    pytester.runpytest().assert_outcomes(passed=1)
