"""A real project that the last release adopted stays green, and keeps all that it stored."""

import json
import os
import re
import shutil
import subprocess
import sys
import venv
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from pytest_gates.spec import Ledger

pytestmark = pytest.mark.slow

RELEASE = "797239e"
REPOSITORY = Path(__file__).parents[2]
STORED = Path(__file__).with_name("stored")
GATES = ("originality", "complexity", "cognitive")
PROJECTS = ("django==5.2", "rich==13.9.4", "werkzeug==3.1.3")
# What a user writes. Every other file in the project is written by the release.
INPUTS = ("callables.py", "cases.csv", "registry.yaml", "specs/tasks.yaml")
MORE_CONFIG = """
[tool.gates.registry]

[tool.gates.spec]
files = ["specs/*.yaml"]
scorer = "callables.py:scorer"
sections = ["goal", "constraints"]
"""
DECISIONS = [
    ("goal", "purpose", "List the open tasks", "user_goal"),
    ("constraints", "storage", "SQLite", "assumption"),
    ("constraints", "storage", "One JSON file, named café.json", "repo_fact"),
]
REPLAY_TEST = """
from pytest_gates.replay import EpisodeSpec


def agent(request, seed):
    with open("calls.txt", "a") as calls:
        print(request, seed, file=calls)
    return "escalate" if seed == 1 else "refund"


def test_triage(replay):
    episodes = [EpisodeSpec(name, name, "refund") for name in ("late", "broken")]
    report = replay(agent, episodes, k=4, log="replays.jsonl", run_id="v1", resume=True)
    report.assert_within(max_error=0.25)
"""


@dataclass
class Installation:
    """One version of pytest-gates, by the Python that has it."""

    python: Path

    def run(self, *arguments):
        done = subprocess.run(
            [self.python, *map(str, arguments)], capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def gates(self, *arguments):
        return self.run(shutil.which("gates", path=self.python.parent), *arguments)

    def pytest(self):
        return self.run("-m", "pytest", "-q", "-rp", "-p", "no:cacheprovider")


TODAY = Installation(Path(sys.executable))


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    archive = folder / "release.zip"
    export = ["git", "-C", REPOSITORY, "archive", f"--output={archive}", RELEASE]
    if not shutil.which("git") or subprocess.run(export, capture_output=True).returncode:
        pytest.skip(f"needs git, and a clone that has commit {RELEASE}")
    venv.create(folder / "venv")
    python = folder / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    TODAY.run("-m", "pip", "--python", python, "install", "--no-compile", archive)
    return Installation(python)


@pytest.fixture(params=PROJECTS)
def adopted(request, release, tmp_path, monkeypatch):
    """The current folder: a project with each kind of file that the release writes."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    TODAY.run("-m", "pip", "install", "--no-deps", "--no-compile", "--target=src", request.param)
    config = Path("pyproject.toml")
    config.write_text('[tool.pytest.ini_options]\ntestpaths = ["test_triage.py"]\n', "utf-8")
    release.gates("init")
    config.write_text(config.read_text("utf-8") + MORE_CONFIG, "utf-8")
    Path("specs").mkdir()
    for name in INPUTS:
        shutil.copy(STORED / name, name)
    Path("test_triage.py").write_text(REPLAY_TEST, "utf-8")

    release.gates("registry", "lock")
    for section, key, value, source in DECISIONS:
        release.gates("ledger", "add", section, key, value, f"--source={source}")
    release.gates("spec", "score")
    release.pytest()


@pytest.mark.usefixtures("adopted")
def test_an_upgrade_keeps_a_project_green_and_its_files_whole(release):
    written = ("pyproject.toml", "registry.lock", "ledger.yaml", "specs/tasks.yaml.score")
    before = {name: Path(name).read_bytes() for name in written}
    entries = allowlist_entries()
    assert entries["originality"]
    assert entries["cognitive"]
    calls = Path("calls.txt").read_text("utf-8")
    assert len(calls.splitlines()) == 8

    TODAY.gates("allow", "--all", "--reason", "Found by the new release.")
    upgraded = allowlist_entries()
    assert notes(entries) <= notes(upgraded)
    assert_green()
    assert {name: Path(name).read_bytes() for name in written} == before
    ledger = Ledger.load("ledger.yaml").entries
    assert [(entry.section, entry.key, entry.value, entry.source) for entry in ledger] == DECISIONS
    assert [entry.status for entry in ledger] == ["confirmed", "weak", "confirmed"]
    figures = ("consistency", "replays.jsonl", "--format=json")
    assert json.loads(TODAY.gates(*figures))["error"] == 0.25
    assert json.loads(release.gates(*figures))["error"] == 0.25
    assert Path("calls.txt").read_text("utf-8") == calls, "a logged replay was run again"


def allowlist_entries():
    return yaml.safe_load(Path("allowlist.yaml").read_bytes())


def notes(allowlist):
    """What people decided: each reason with its date, for each function."""
    found = set()
    for gate in GATES:
        for entry in allowlist.get(gate) or []:
            for name in entry.get("functions") or [entry["function"]]:
                found |= {(gate, name, entry["date"], why) for why in entry["reason"].split(" | ")}
    return found


def assert_green():
    report = TODAY.gates("check")
    assert "stale" not in report
    assert "2 gates locked" in report
    assert "ambiguity 0.19 (pinned); 2 criteria; 2 decisions in force" in report
    outcome = TODAY.pytest()
    assert "reused 8 of 8 replays" in outcome
    for gate in (*GATES, "lock", "spec"):
        assert re.search(rf"(?m)^PASSED .*\b{gate}\b", outcome), outcome
