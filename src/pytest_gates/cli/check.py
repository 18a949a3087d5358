"""`gates check`."""

import argparse
from pathlib import Path

from pytest_gates.base.config import load_config
from pytest_gates.base.errors import GatesError
from pytest_gates.base.verdict import Verdict
from pytest_gates.cli import console
from pytest_gates.cli.scanning import add_scan_flags, open_codebase
from pytest_gates.report import json_report, terminal
from pytest_gates.run.project import Project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "gates", nargs="*", metavar="GATE", help="what to run; `code` is both code gates (default: all)"
    )
    add_scan_flags(parser)
    console.add_output_flags(parser, ("text", "json"))


def run(arguments: argparse.Namespace) -> int:
    try:
        config = load_config(Path.cwd())
        project = Project(config, open_codebase(config, arguments))
        with console.prints_to_stderr():
            verdicts = [check.run() for check in project.select(arguments.gates)]
    except GatesError as error:
        verdicts = [Verdict.of_problems("config", error.problems)]
    if arguments.format == "json":
        text = json_report.gates_report(verdicts)
    else:
        text = terminal.gate_report(verdicts, colour=console.wants_colour(arguments.output))
    console.emit(text, arguments.output)
    return console.exit_code(verdicts)
