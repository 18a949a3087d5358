import json
import shutil
import subprocess
import sysconfig
from operator import add

import pytest

from pytest_gates.replay import EpisodeSpec, GatesError, ReplayRunner, Step, Steps, read_log

EPISODES = [
    EpisodeSpec(f"e{n}", n, lambda total: total % 3 > 0, features={"size": n}) for n in range(4)
]


class Counting:
    """Adds its input and seed, and is interrupted at call `dies_at`."""

    def __init__(self, dies_at=None):
        self.calls, self.dies_at = 0, dies_at

    def __call__(self, input, seed):
        self.calls += 1
        if self.calls == self.dies_at:
            raise KeyboardInterrupt
        return input + seed


class TestResuming:
    @pytest.fixture
    def log(self, tmp_path):
        return tmp_path / "new folder" / "log.jsonl"

    @pytest.fixture
    def runner(self, log):
        """Of a run that was killed after 10 of its 32 replays."""
        runner = ReplayRunner(log=log, run_id="v1")
        with pytest.raises(KeyboardInterrupt):
            runner.run(Counting(dies_at=11), EPISODES)
        return runner

    def test_nothing_is_paid_for_twice(self, runner, log):
        agent = Counting()
        report = runner.run(agent, EPISODES, resume=True)
        assert (agent.calls, report.reused) == (22, 10)
        assert "reused 10 of 32 replays of run 'v1'" in report.notices[0]
        assert report == ReplayRunner().run(add, EPISODES)
        assert read_log(log).episodes == report.episodes

    @pytest.mark.parametrize(
        "changes", [{"resume": False}, {"run_id": "v2"}, {"seed": 1}, {"agent_type": "other"}]
    )
    def test_only_the_same_run_is_reused_and_only_on_request(self, runner, changes):
        assert runner.run(Counting(), EPISODES, **{"resume": True, **changes}).reused == 0

    def test_a_changed_input_is_run_again_and_a_changed_benchmark_judges_again(self, runner):
        report = runner.run(
            Counting(), [EpisodeSpec("e0", 0, expected=5), EpisodeSpec("e1", 99, 0)], resume=True
        )
        assert report.reused == 8
        assert [record.outcome for record in report.results["e0"]].count("pass") == 1

    def test_the_log_of_the_killed_run_passes_no_limit(self, runner, log):
        with pytest.raises(GatesError, match="did not finish: 22 of its 32 replays"):
            read_log(log).assert_within(max_error=1)
        runner.run(Counting(), EPISODES, resume=True)
        log.write_text(log.read_text()[:-5])
        assert read_log(log).check(max_error=1)

    def test_answers_from_before_a_fresh_start_are_not_reused(self, runner):
        with pytest.raises(KeyboardInterrupt):
            runner.run(Counting(dies_at=4), EPISODES)
        assert runner.run(Counting(), EPISODES, resume=True).reused == 3

    @pytest.mark.parametrize(
        ("expected", "error", "reused"),
        [({(1, 2)}, 0, 8), ({(3, 4)}, 0.5, 8), (lambda pair: pair == (1, 2), 0, 0)],
    )
    def test_no_verdict_goes_stale_or_is_lost_to_json(self, log, expected, error, reused):
        def agent(input, seed):
            return Steps([Step("a", expected="a"), (1, 2)])

        runner = ReplayRunner(log=log, run_id="r", resume=True)
        runner.run(agent, [EpisodeSpec("e", None, {(1, 2)})])
        report = runner.run(agent, [EpisodeSpec("e", None, expected)])
        assert (report.error, report.reused, read_log(log).error) == (error, reused, error)

    @pytest.mark.parametrize(("cut", "reused"), [(1, 10), (2, 9), (40, 9)])
    @pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
    def test_a_cut_off_last_line_is_recovered_from(self, runner, log, cut, reused, encoding):
        log.write_text(log.read_text()[:-cut], encoding)
        assert runner.run(Counting(), EPISODES, resume=True).reused == reused
        assert len(list(map(json.loads, log.read_text(encoding).splitlines()))) == 32

    @pytest.mark.parametrize("text", ["my notes\n", '{"mine": 1'])
    def test_another_file_is_left_alone(self, tmp_path, text):
        (tmp_path / "notes").write_text(text)
        with pytest.raises(GatesError, match="notes: "):
            ReplayRunner(log=tmp_path / "notes").run(add, EPISODES)
        assert (tmp_path / "notes").read_text() == text

    def test_a_log_that_was_killed_in_its_first_line_resumes(self, runner, log):
        log.write_text('{"version":1,')
        assert runner.run(Counting(), EPISODES, resume=True).reused == 0
        assert read_log(log).replay_count == 32

    @pytest.mark.parametrize(("resume", "reused"), [(True, 0), ("any-code", 10)])
    def test_the_answers_of_other_code_are_reused_only_on_request(self, runner, resume, reused):
        report = runner.run(add, EPISODES, resume=resume)
        assert report.reused == reused
        assert ("code has changed" in report.notices[0]) == (not reused)

    def test_names_are_masked_and_still_match(self, log, tmp_path):
        episodes = [EpisodeSpec(f"password=hunter2{n}", 0, 0) for n in range(2)]
        runner = ReplayRunner(log=log, run_id="password=hunter29", resume=True)
        first = runner.run(add, episodes)
        first.save_baseline(tmp_path / "baseline.json")
        resumed = runner.run(add, episodes)
        assert (resumed.reused, resumed) == (16, first)
        logged = read_log(log, run_id="password=hunter29")
        assert logged.check(baseline=tmp_path / "baseline.json").passed
        assert "hunter" not in log.read_text() + (tmp_path / "baseline.json").read_text()


@pytest.mark.parametrize(("flag", "code"), [("--resume", 1), ("--resume-any-code", 0)])
def test_a_sweep_sees_an_edit_to_a_module_that_the_agent_imports(tree, flag, code):
    agent = """
        from pytest_gates.replay import EpisodeSpec
        from wording import WORD

        def agent(input, seed):
            return WORD

        def episode(**levels):
            return EpisodeSpec("e", expected="yes")
    """
    scenario = "agent: bot.py:agent\nfactory: bot.py:episode\ntiers: {horizon: 1}\n"
    tree.write({"bot.py": agent, "wording.py": "WORD = 'yes'", "s.yaml": scenario})
    sweep = [
        shutil.which("gates", path=sysconfig.get_path("scripts")),
        "sweep",
        "s.yaml",
        "--no-plots",
        "--log=log",
    ]
    sweep += ["--run-id=r", "--max-error=0", flag]
    assert subprocess.run(sweep, capture_output=True).returncode == 0
    tree.write({"wording.py": "WORD = 'no'"})
    assert subprocess.run(sweep, capture_output=True).returncode == code
