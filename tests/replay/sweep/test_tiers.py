import csv
import random
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from pytest_gates.core import extras
from pytest_gates.core.intervals import ratio_interval
from pytest_gates.replay import run_sweep

# pytester unloads what a test imported, and numpy cannot be loaded twice.
with suppress(ImportError):
    import numpy  # noqa: F401

SCENARIO = """\
agent: maze.py:agent
factory: maze.py:make_episode
episodes: 6
k: 4
base: {branching: 4}
tiers:
  horizon: [3, 6]
  noise: [0, 0.9]
"""


@pytest.fixture
def maze(tree):
    shutil.copy(Path(__file__).parents[3] / "examples/maze/maze.py", tree.root)
    return tree.write({"s.yaml": SCENARIO})


def sweep(maze, extra="", *flags):
    return maze.write({"s.yaml": SCENARIO + extra}).gates("sweep", "s.yaml", "--no-plots", *flags)


def rows(maze):
    return list(csv.DictReader(maze.read("sweep/sweep.csv").splitlines()))


def test_one_factor_varies_at_a_time_and_the_same_seed_gives_the_same_bytes(maze):
    assert sweep(maze).code == 0
    first, found = maze.read("sweep/sweep.csv"), rows(maze)
    assert ",".join(found[0]) == (
        "version,scenario,lever,factor,level,horizon,branching,noise,episodes,replays,"
        "error,error_low,error_high,disagreement,disagreement_low,disagreement_high,"
        "incoherence,incoherence_low,incoherence_high,variance_share,abstention"
    )
    assert [(row["factor"], row["horizon"], row["branching"], row["noise"]) for row in found] == [
        ("horizon", "3", "4", "0.0"),
        ("horizon", "6", "4", "0.0"),
        ("noise", "3", "4", "0.0"),
        ("noise", "3", "4", "0.9"),
    ]
    assert float(found[2]["error_high"]) < float(found[3]["error_low"]) < float(found[3]["error"])
    sweep(maze, "concurrency: 3\n")
    assert maze.read("sweep/sweep.csv") == first
    assert run_sweep("s.yaml").report.episode_count == 18


@pytest.mark.parametrize("name", ["sweep/sweep.csv", "sweep/forecaster.json"])
def test_a_users_file_of_the_same_name_is_left_alone(maze, name):
    outcome = sweep(maze.write({name: "rate,loss"}))
    assert "gates did not write it" in outcome.text
    assert (outcome.code, maze.read(name)) == (2, "rate,loss")


def test_the_scenario_cannot_be_the_log(maze):
    sweep(maze)
    assert "this run uses that file" in maze.gates("sweep", "s.yaml", "--log", "s.yaml").text


def test_a_plot_replaces_only_an_earlier_plot(maze):
    pytest.importorskip("matplotlib")
    sweep(maze)
    assert [maze.gates("sweep", "s.yaml").code for _ in range(2)] == [0, 0]
    assert maze.write({"sweep/sweep.png": "a photo"}).gates("sweep", "s.yaml").code == 2


def test_levers_are_compared_on_the_page_and_in_json(maze):
    levers = (
        "levers:\n"
        "  Ensemble: {samples: 3}\n"
        "  friction: off\n"
        "  decomposition: {verify: 'maze.py:verify'}\n"
    )
    report = sweep(maze, levers, "--format=json").json
    assert [(lever["name"], lever["calls"] > 72) for lever in report["levers"]] == [
        ("none", False),
        ("decomposition", True),
        ("ensemble", True),
        ("combined", True),
    ]
    page = sweep(maze, levers, "--format=html").out
    assert all(
        title in page
        for title in (
            "Incoherence over steps",
            "Error against disagreement",
            "Error by noise",
            "Levers",
        )
    )


def test_it_takes_limits_and_resumes(maze):
    flags = ["--log=log.jsonl", "--run-id=r", "--resume", "--max-error=0.01"]
    assert sweep(maze, "", *flags).code == 1
    assert "reused 72 of 72 replays" in sweep(maze, "", *flags).out


@pytest.mark.parametrize(
    ("name", "cell"), [("=1+1", "'=1+1"), ("@x;-2", "'@x;'-2"), ("\\t+1", "\\t+1")]
)
def test_cells_cannot_become_formulas(maze, name, cell):
    sweep(maze, f'name: "{name}"\n')
    assert rows(maze)[0]["scenario"] == cell


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.9]", "9]", "s.yaml:8: error: noise is '9': expected a number from 0 to 1"),
        (
            "horizon",
            "horizons",
            "s.yaml:7: error: unknown key 'horizons' in tiers; did you mean 'horizon'?",
        ),
        ("k: 4", "levers: [decomposition]", "s.yaml:4: error: decomposition needs 'verify'"),
        (
            "make_episode",
            "verify",
            "s.yaml: error: factory(horizon=3, branching=4, noise=0.0, seed=0) raised TypeError",
        ),
        ("maze.py:agent", "gone.py:agent", "s.yaml: error: cannot import gone.py"),
        ("episodes: 6", "episodes: 99999", "over 100,000 episodes"),
    ],
)
def test_a_bad_scenario_is_explained(maze, old, new, message):
    outcome = maze.edit("s.yaml", old, new).gates("sweep", "s.yaml", "--no-plots")
    assert (outcome.code, message in outcome.text) == (2, True), outcome.text


def test_the_plots_are_drawn(maze):
    pytest.importorskip("matplotlib")
    assert maze.write({"s.yaml": SCENARIO + "name: $\\oops$\n"}).gates("sweep", "s.yaml").code == 0
    assert (maze.root / "sweep/sweep.png").read_bytes().startswith(b"\x89PNG")


def test_a_missing_extra_costs_the_plots_and_stops_a_forecast_before_any_call(maze, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    outcome = maze.gates("sweep", "s.yaml")
    assert (outcome.code, "[analysis]" in outcome.err, len(rows(maze))) == (0, True, 4)
    outcome = sweep(maze, "forecast: true\n", "--log=log.jsonl")
    assert (outcome.code, "[analysis]" in outcome.out, (maze.root / "log.jsonl").exists()) == (
        2,
        True,
        False,
    )


def test_an_interval_for_a_ratio_covers_the_truth_about_as_often_as_it_says():
    rng, covered = random.Random(1), 0
    for _ in range(400):
        pairs = [(bottom * rng.random(), bottom) for bottom in (rng.random() for _ in range(40))]
        low, high = ratio_interval(
            sum(top for top, _ in pairs) / sum(bottom for _, bottom in pairs), pairs
        )
        covered += low <= 0.5 <= high
    assert 0.91 < covered / 400 < 0.98
