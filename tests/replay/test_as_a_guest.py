"""Replay costs nothing where it is not used, and leaves its host as it found it."""

import gc
import os
import subprocess
import sys
import warnings
from operator import add

import pytest

from pytest_gates.replay import (
    Ensemble,
    EpisodeSpec,
    ReplayRunner,
    compare_levers,
    read_log,
    run_sweep,
)

LATE_IMPORTER = """
from pytest_gates.replay import EpisodeSpec

def agent(input, seed):
    import beside_the_scenario
    return beside_the_scenario.ANSWER

def episode(**levels):
    return EpisodeSpec("e", expected=7)
"""


def process_settings():
    return {
        "collecting": gc.isenabled(),
        "recursion limit": sys.getrecursionlimit(),
        "warnings": list(warnings.filters),
        "import path": list(sys.path),
        "folder": os.getcwd(),
    }


def modules_after(code):
    script = f"{code}\nimport sys\nprint(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    return done.stdout.split()


@pytest.mark.parametrize("keywords", [{}, {"concurrency": 4, "timeout": 60}])
def test_public_calls_leave_the_settings_of_the_process_alone(tmp_path, keywords):
    episodes = [EpisodeSpec("e", 1, expected=1)]
    log = tmp_path / "log.jsonl"
    before = process_settings()
    ReplayRunner(log=log, **keywords).run(add, episodes)
    read_log(log)
    compare_levers(add, {"ensemble": Ensemble(add)}, episodes, **keywords)
    assert process_settings() == before


def test_a_sweeps_folder_is_importable_only_while_it_runs(tmp_path):
    (tmp_path / "beside_the_scenario.py").write_text("ANSWER = 7\n")
    (tmp_path / "late.py").write_text(LATE_IMPORTER)
    scenario = tmp_path / "scenario.yaml"
    scenario.write_text("agent: late.py:agent\nfactory: late.py:episode\ntiers: {horizon: 1}\n")
    before = process_settings()
    assert run_sweep(scenario).report.error == 0
    assert process_settings() == before


def test_the_plugin_starts_without_it():
    modules = modules_after("import pytest_gates.plugin")
    assert "pytest_gates.plugin" in modules
    assert "pytest_gates.replay" not in modules


def test_importing_it_does_not_load_the_analysis_extra():
    modules = modules_after("import pytest_gates.replay")
    assert "pytest_gates.replay.levers.forecaster" in modules
    assert not {"sklearn", "numpy"} & set(modules)
