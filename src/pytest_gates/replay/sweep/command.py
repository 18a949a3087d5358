"""`gates sweep`: replay an agent over a scenario's tiers, and write the CSV and the plots."""

import argparse
import os
from dataclasses import replace
from pathlib import Path

from pytest_gates.core import console
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.extras import require_extra
from pytest_gates.core.files.output import guard_inputs, guard_unnamed
from pytest_gates.core.files.writing import locked, write_file
from pytest_gates.core.verdict import error_remark, unchecked
from pytest_gates.replay.command_parts import (
    REPLAY_FORMATS,
    add_limit_flags,
    conclude,
    replay_settings,
)
from pytest_gates.replay.metrics.limits import judge_limits
from pytest_gates.replay.sweep.files import MARKS, sweep_csv, sweep_png
from pytest_gates.replay.sweep.scenario import Scenario
from pytest_gates.replay.sweep.tiers import Sweep, sweep_scenario

_CONTENT = {"sweep.csv": sweep_csv, "sweep.png": sweep_png}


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
        scenario = Scenario(Path(arguments.scenario))
        # What can stop the writing comes out before any call is paid for.
        files = {name: Path(arguments.output_dir, name) for name in MARKS}
        if arguments.no_plots or not _can_plot():
            del files["sweep.png"]
        with locked(files["sweep.csv"], arguments.output_dir):
            if not os.access(arguments.output_dir, os.W_OK):
                raise GatesError(Problem("cannot be written to", arguments.output_dir))
        _guard(files, arguments)
        if arguments.log:
            guard_inputs(Path(arguments.log), arguments.log)

        keywords = replay_settings(arguments, **scenario.settings) | {
            "log": arguments.log,
            "run_id": arguments.run_id,
            "resume": arguments.resume,
            "progress": console.progress_line("replays"),
        }
        with console.prints_to_stderr():
            sweep = sweep_scenario(scenario, keywords)
    except GatesError as error:
        return conclude(arguments, unchecked(arguments.scenario, error.problems))

    # A file that cannot be written is an error in the verdict, beside the results.
    problems = []
    if sweep.no_forecast:
        problems.append(Problem(f"no forecast: {sweep.no_forecast}", arguments.scenario))
    try:
        _guard(files, arguments)  # The agent may have read or written one since.
        _write(sweep, files)
    except GatesError as error:
        problems += error.problems

    verdict = judge_limits(sweep.report, sweep.report._options)
    remarks = (*verdict.remarks, *map(error_remark, problems))
    verdict = replace(verdict, gate=arguments.scenario, remarks=remarks)
    return conclude(arguments, verdict, sweep.report, sweep)


def _can_plot() -> bool:
    try:
        require_extra("matplotlib", "sweep.png is left out: it")
    except GatesError as error:
        console.tell(str(error))
        return False
    return True


def _guard(files: dict[str, Path], arguments: argparse.Namespace) -> None:
    """The user names only the folder, and may keep files of their own in it."""
    named = [Path(name) for name in (arguments.log, arguments.output) if name]
    for name, path in files.items():
        guard_inputs(path, str(path), named)
        guard_unnamed(path, str(path), MARKS[name])


def _write(sweep: Sweep, files: dict[str, Path]) -> None:
    for name, path in files.items():
        if name in _CONTENT:
            write_file(path, _CONTENT[name](sweep), str(path))
        elif sweep.forecaster:
            sweep.forecaster.save(path)
        else:
            continue
        console.tell(f"wrote {path}")
