"""`gates check`."""

import argparse
from pathlib import Path

from pytest_gates.code.flags import add_report_flags, add_scan_flags, run_from
from pytest_gates.code.scan.monorepo import projects_below
from pytest_gates.core import console
from pytest_gates.core.config.loading import Config, load_config, read_config, relative
from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import Verdict, unchecked
from pytest_gates.report.formats import render
from pytest_gates.tools.check.project import Project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "gates",
        nargs="*",
        metavar="GATE",
        help="what to run; `code` is every code gate (default: all)",
    )
    parser.add_argument(
        "--all", action="store_true", help="in text, list every failure and every warning"
    )
    add_scan_flags(parser)
    add_report_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    config, verdicts = results(arguments)
    colour = console.wants_colour(arguments.output)
    report = render(arguments.format, verdicts, config, colour=colour, brief=not arguments.all)
    console.emit(report, arguments.output)
    return console.exit_code(verdicts)


def results(arguments: argparse.Namespace) -> tuple[Config, list[Verdict]]:
    """Run the gates, for all that a report is made from."""
    here = Path.cwd()
    config = Config(here)
    try:
        files = projects_below(here)
        if files:
            found = [result for file in files for result in _check_below(here, file, arguments)]
        else:
            config = load_config(here)
            found = _check(config, arguments)
    except GatesError as error:
        found = [unchecked("config", error.problems)]
    return config, found


def _check(config: Config, arguments: argparse.Namespace) -> list[Verdict]:
    project = Project(run_from(config, arguments))
    with console.prints_to_stderr():
        checks = project.select(arguments.gates)
        verdicts = {check: check.run() for check in checks}
    if arguments.format == "html":
        return [check.exhibit(verdict) for check, verdict in verdicts.items()]
    return list(verdicts.values())


def _check_below(top: Path, file: Path, arguments: argparse.Namespace) -> list[Verdict]:
    """One project of a monorepo. Its broken config does not keep the others from being checked."""
    from pytest_gates.tools.check.from_top import from_top

    try:
        results = _check(read_config(file), arguments)
    except GatesError as error:
        results = [unchecked("config", error.problems)]
    return [from_top(relative(file.parent, top), result) for result in results]
