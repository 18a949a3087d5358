"""Files that a released version wrote, or read, still open whole."""

import shutil
from pathlib import Path

import pytest

from pytest_gates.replay import EpisodeSpec, Forecaster, ReplayRunner
from pytest_gates.spec import Ledger


@pytest.fixture
def stored(tree):
    shutil.copytree(Path(__file__).with_name("stored"), tree.root, dirs_exist_ok=True)
    return tree


def test_a_stored_project_is_green(stored):
    outcome = stored.gates("check")
    assert outcome.code == 0, outcome.text
    assert outcome.out.splitlines()[-1] == (
        "specs/tasks.yaml: passed: ambiguity 0.19 (pinned); 2 criteria; "
        "2 decisions in force, 0 of them from a model or a timeout"
    )
    assert "originality: passed: 1 allowed" in outcome.out
    assert "complexity: passed: 1 allowed" in outcome.out
    assert "2 gates locked" in outcome.out


def test_a_stored_lock_of_version_2_holds_its_cases(stored):
    shutil.copy("registry-2.lock", "registry.lock")
    assert stored.gates("check", "registry").code == 0
    rows = stored.gates("registry", "list", "--format=json").json["gates"]
    assert [row["since_lock"] for row in rows] == [[], []]


def test_a_stored_shape_still_follows_a_rename(stored):
    stored.edit("src/shop.py", "sign", "direction")
    assert "is now src/shop.py::direction" in stored.gates("check", "--all", "code").out


@pytest.mark.parametrize("name", ["ledger.yaml", "ledger.json"])
def test_a_stored_ledger_opens_whole(stored, name):
    statuses = [entry.status for entry in Ledger.load(name).entries]
    assert statuses == ["confirmed", "weak", "weak", "confirmed", "observed"]


def test_a_stored_forecaster_gives_the_same_risk(stored):
    assert Forecaster.load("forecaster.json").risk({"horizon": 1, "noise": 0.25}) == 0.5


def test_a_stored_log_resumes(stored):
    resuming = ["--log=replays.jsonl", "--run-id=v1", "--resume"]
    resumed = stored.gates("sweep", "scenario.yaml", "--no-plots", *resuming)
    assert "reused 24 of 24 replays" in resumed.out
    report = stored.gates("consistency", "replays.jsonl", "--format=json").json
    assert report["by_agent_type"]["none"]["error"] == 0.3125


def test_a_stored_baseline_still_names_what_fell(stored):
    episodes = [EpisodeSpec(name, name, "ok") for name in ("refund", "return")]
    report = ReplayRunner().run(lambda name, seed: "ok" if name == "return" else "no", episodes)
    [remark] = report.check(baseline="replay-baseline.json").remarks
    assert remark.message.startswith("refund is worse than its baseline: it passed 8 of 8")


def test_a_stored_trace_is_read(stored):
    assert stored.gates("trace", "trace.jsonl").code == 1
