"""An episode that used to work cannot break unseen."""

import json
import random
from fractions import Fraction
from itertools import product
from math import comb

import pytest

from pytest_gates.replay import EpisodeSpec, GatesError, ReplayRunner, read_log
from pytest_gates.replay.baseline import Record, chance_of, is_worse, replays_needed

EPISODES = [EpisodeSpec(f"e{number}", number, "ok") for number in range(20)]
SUITE = """
import os
import pytest
from pytest_gates.replay import EpisodeSpec

@pytest.mark.parametrize("part", "abcd")
def test_it(replay, part, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    broken = os.environ.get("BROKEN") == part
    episodes = [EpisodeSpec("e", expected="ok")]
    replay(lambda input, seed: "ok", episodes).assert_within(baseline="good.json")
    report = replay(lambda input, seed: "no" if broken else "ok", episodes)
    report.assert_within(baseline="good.json")
"""


def run(broken=None, episodes=EPISODES, **keywords):
    def agent(number, seed):
        return "bad" if number == broken else "ok"

    return ReplayRunner(**keywords).run(agent, episodes)


def messages(verdict):
    return [remark.message for remark in verdict.remarks]


@pytest.fixture
def baseline(tmp_path):
    run().save_baseline(tmp_path / "good.json")
    return tmp_path / "good.json"


def test_each_episode_can_be_held_to_a_limit(tmp_path):
    report = run(broken=7, log=tmp_path / "log")
    assert report.check(max_error=0.1).passed
    assert report.check(max_episode_error=1).passed
    over = "1 episode has an error over the limit of 0.50"
    assert messages(report.check(max_episode_error=0.5)) == [f"{over}: e7 1.000"]
    unlisted = read_log(tmp_path / "log", max_episodes=0)
    assert messages(unlisted.check(max_episode_error=0.5)) == [over]


def test_an_episode_that_only_abstains_is_not_within_its_limit():
    report = ReplayRunner().run(lambda number, seed: "ok" if number else None, EPISODES)
    verdict = report.check(max_episode_error=0.5, max_abstention=0.1)
    assert messages(verdict) == ["every replay of episode 'e0' abstained"]


def test_a_fall_is_named_and_nothing_is_written(baseline):
    before = baseline.read_bytes()
    assert run().check(baseline=baseline).passed
    assert messages(run(broken=7).check(baseline=baseline)) == [
        "e7 is worse than its baseline: it passed 8 of 8 replays, and now 0 of 8 (p = 7.8e-05)"
    ]
    assert baseline.read_bytes() == before


def test_renaming_the_episode_that_broke_does_not_help(baseline):
    renamed = [EpisodeSpec("new", 0, "ok"), *EPISODES[1:]]
    assert messages(run(0, renamed).check(baseline=baseline)) == [
        "1 episode is not in the baseline: new",
        "1 episode is in the baseline, but not replayed: e0",
    ]


def test_what_cannot_fail_does_not_pass(baseline):
    with pytest.raises(GatesError, match=r"too few replays.*use k=6"):
        run(k=2).assert_within(baseline=baseline)
    with pytest.raises(GatesError, match="does not exist"):
        run().check(baseline=baseline.with_name("other.json"))
    with pytest.raises(GatesError, match="has no benchmark"):
        run(episodes=[EpisodeSpec("e")]).save_baseline(baseline)
    assert (replays_needed(643), replays_needed(644)) == (8, 9)


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ('"version": 1', '"version": 2', "upgrade pytest-gates"),
        ('"passes": 8', '"passes": 9', ":5: passes is 9"),
        ('"e1"', '"e0"', ":6: episode 'e0' is listed twice"),
        ("pytest-gates", "another", "is not a replay baseline"),
    ],
)
def test_a_file_that_is_not_understood_is_never_replaced(baseline, old, new, error):
    text = baseline.read_text().replace(old, new, 1)
    baseline.write_text(text)
    with pytest.raises(GatesError, match=error):
        run().save_baseline(baseline)
    assert baseline.read_text() == text


def test_the_chance_is_fishers():
    for before, now in product(range(8), range(6)):
        passes = before + now
        ways = sum(comb(passes, some) * comb(12 - passes, 5 - some) for some in range(now + 1))
        assert chance_of(Record(before, 7), Record(now, 5)) == Fraction(ways, comb(12, 5))


def test_an_unchanged_suite_seldom_fails():
    draws = random.Random(0)

    def coin_tosses():
        return Record(draws.getrandbits(30).bit_count(), 30)

    suites = [
        any(is_worse(coin_tosses(), coin_tosses(), 20) for _ in range(20)) for _ in range(1000)
    ]
    assert 0 < sum(suites) <= 50


def test_a_log_has_a_baseline_too(tree):
    command = ["consistency", "log.jsonl", "--baseline=good.json"]
    run(log="log.jsonl")
    assert tree.gates(*command).code == 2
    assert "recorded 20 episodes" in tree.gates(*command, "--update-baseline").out
    assert tree.gates(*command).code == 0
    run(broken=3, log="log.jsonl")
    assert tree.gates(*command, "--update-baseline", "--max-error=0").code == 1
    assert "e3 is worse than its baseline" in tree.gates(*command).out
    assert "now lower: e3 (8 of 8 to 0 of 8)" in tree.gates(*command, "--update-baseline").out


@pytest.mark.parametrize("workers", [[], pytest.param(["-n2"], marks=pytest.mark.slow)])
def test_pytest_records_only_on_request_and_keeps_other_tests(pytester, monkeypatch, workers):
    pytester.makepyfile(SUITE)
    pytester.runpytest("-x").stdout.fnmatch_lines(["*record it with `pytest --gates-update-b*"])
    assert not (pytester.path / "good.json").exists()
    pytester.runpytest("--gates-update-baseline", *workers).assert_outcomes(passed=4)
    pytester.runpytest("--gates-update-baseline", "-k", "[a]").assert_outcomes(passed=1)
    assert len(json.loads((pytester.path / "good.json").read_text())["episodes"]) == 8
    monkeypatch.setenv("BROKEN", "c")
    result = pytester.runpytest(*workers)
    result.assert_outcomes(passed=3, failed=1)
    result.stdout.fnmatch_lines(["*e is worse than its baseline*"])
