"""`gates sweep`: replay an agent over a scenario's tiers, and write the CSV and the plots."""

import argparse
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from pytest_gates.core import console
from pytest_gates.core.config.loading import load_config
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.extras import require_extra
from pytest_gates.core.files.output import guard_inputs, guard_unnamed
from pytest_gates.core.files.writing import locked, write_file
from pytest_gates.core.verdict import Verdict, error_remark, unchecked
from pytest_gates.replay.command_parts import (
    REPLAY_FORMATS,
    add_limit_flags,
    conclude,
    given_limits,
)
from pytest_gates.replay.metrics.limits import judge_limits
from pytest_gates.replay.sweep.files import MARKS, sweep_csv, sweep_png
from pytest_gates.replay.sweep.scenario import Scenario, load_scenario
from pytest_gates.replay.sweep.tiers import Sweep, sweep_scenario


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "scenario",
        metavar="SCENARIO",
        help="a YAML file that names the agent, the episode factory and the tiers",
    )
    add(
        "--output-dir",
        default="sweep",
        metavar="DIR",
        help="where the CSV and plots go (default: %(default)s)",
    )
    add("--no-plots", action="store_true", help="draw no PNG, which needs the analysis extra")
    add("--log", metavar="FILE", help="append each replay to this log")
    add("--run-id", metavar="ID", help="the run's name in the log")
    add("--resume", action="store_true", help="reuse the logged replays of this run id")
    add(
        "--resume-any-code",
        action="store_const",
        const="any-code",
        dest="resume",
        help="resume even if the agent's code has changed",
    )
    add_limit_flags(parser)
    console.add_output_flags(parser, REPLAY_FORMATS)


def run(arguments: argparse.Namespace) -> int:
    try:
        scenario = load_scenario(Path(arguments.scenario))
        # What can stop the writing comes out before any call is paid for.
        plots = not arguments.no_plots and _can_plot()
        with locked(Path(arguments.output_dir, "sweep.csv"), arguments.output_dir):
            if not os.access(arguments.output_dir, os.W_OK):
                raise GatesError(Problem("cannot be written to", arguments.output_dir))
        _guard_files(arguments, plots=plots)
        if arguments.log:
            guard_inputs(Path(arguments.log), arguments.log)
        settings = _settings(scenario, arguments)
        with console.prints_to_stderr():
            sweep = sweep_scenario(scenario, settings)
        verdict = _save_and_judge(sweep, arguments, plots=plots)
    except GatesError as error:
        return conclude(arguments, unchecked(arguments.scenario, error.problems))
    return conclude(arguments, verdict, sweep.report, sweep)


def _can_plot() -> bool:
    try:
        require_extra("matplotlib", "sweep.png is left out: it")
    except GatesError as error:
        console.tell(str(error))
        return False
    return True


def _guard_files(arguments: argparse.Namespace, *, plots: bool) -> None:
    """The user names only the folder, and may keep files of their own in it."""
    named = [Path(name) for name in (arguments.log, arguments.output) if name]
    for name, mark in MARKS.items():
        if plots or name != "sweep.png":
            path = Path(arguments.output_dir, name)
            guard_inputs(path, str(path), named)
            guard_unnamed(path, str(path), mark)


def _settings(scenario: Scenario, arguments: argparse.Namespace) -> dict[str, Any]:
    """The runner's keywords. A flag wins over the scenario, and the scenario over the config."""
    return {
        **vars(load_config(Path.cwd()).replay),
        **scenario.settings,
        **given_limits(arguments),
        "log": arguments.log,
        "run_id": arguments.run_id,
        "resume": arguments.resume,
        "progress": console.progress_line("replays"),
    }


def _save_and_judge(sweep: Sweep, arguments: argparse.Namespace, *, plots: bool) -> Verdict:
    """Write the sweep's files. One that fails is an error in the verdict, beside the results."""
    problems = []
    if sweep.no_forecast:
        problems.append(Problem(f"no forecast: {sweep.no_forecast}", arguments.scenario))
    try:
        _guard_files(arguments, plots=plots)  # The agent may have read or written one since.
        _write(sweep, Path(arguments.output_dir), plots=plots)
    except GatesError as error:
        problems += error.problems
    verdict = judge_limits(sweep.report, sweep.report._options)
    remarks = (*verdict.remarks, *map(error_remark, problems))
    return replace(verdict, gate=arguments.scenario, remarks=remarks)


def _write(sweep: Sweep, folder: Path, *, plots: bool) -> None:
    files = {folder / "sweep.csv": sweep_csv(sweep).encode()}
    if plots:
        files[folder / "sweep.png"] = sweep_png(sweep)
    for path, data in files.items():
        write_file(path, data, str(path))
        console.tell(f"wrote {path}")
    if sweep.forecaster:
        path = folder / "forecaster.json"
        sweep.forecaster.save(path)
        console.tell(f"wrote {path}")
