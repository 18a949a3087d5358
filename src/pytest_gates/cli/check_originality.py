"""`check-originality`: the advisory report on near-copies."""

import argparse
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pytest_gates import __version__
from pytest_gates.base import values
from pytest_gates.base.config import Config, load_config
from pytest_gates.base.settings import override
from pytest_gates.base.verdict import Verdict
from pytest_gates.cli import console
from pytest_gates.cli.console import typed
from pytest_gates.cli.scanning import add_scan_flags, open_codebase
from pytest_gates.code.originality_gate import View, check_originality
from pytest_gates.report import json_report, terminal
from pytest_gates.run.check import guarded

_NOTHING_SCANNED = {"files": 0, "functions": 0, "findings": [], "stale": []}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_intermixed_args(argv)
    return console.run_command(lambda: _report(arguments))


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="check-originality",
        description="Report functions that are near-copies of each other.",
        epilog="Exits 0 whatever it finds, 1 with --strict where the gate would fail, 2 if it could not check.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add(
        "paths",
        nargs="*",
        metavar="PATH",
        help="what to scan; where config gives the tree, what to report on",
    )
    add("--strict", action="store_true", help="exit 1 where the gate would fail, and print the ways out")
    add("--threshold", type=typed(values.positive_ratio), metavar="J", help="report down to this score")
    add("--top", type=typed(values.whole(1)), metavar="N", help="show only the first N findings")
    add("--cross-module", action="store_true", help="only pairs in different files")
    add("--min-nodes", type=typed(values.whole(1)), metavar="N", help="leave out smaller functions")
    add("--include-tests", action="store_true", help="scan tests too")
    add(
        "--exclude",
        action="append",
        type=typed(values.text),
        metavar="PATTERN",
        help="skip (gitignore syntax)",
    )
    add("--allowlist", metavar="FILE", help="the allowlist to use")
    add_scan_flags(parser)
    console.add_output_flags(parser, ("text", "json"))
    add("--version", action="version", version=f"%(prog)s {__version__}")
    return parser


def _report(arguments: argparse.Namespace) -> int:
    verdict = guarded("originality", lambda: _check(arguments))
    if arguments.format == "json":
        text = json_report.single_report(replace(verdict, data={**_NOTHING_SCANNED, **verdict.data}))
    else:
        text = terminal.advisory_report(verdict, advice=arguments.strict, colour=console.wants_colour(arguments.output))
    console.emit(text, arguments.output)
    code = console.exit_code([verdict])
    return console.PASSED if code == console.FAILED and not arguments.strict else code


def _check(arguments: argparse.Namespace) -> Verdict:
    code = open_codebase(_config(arguments), arguments, arguments.paths)
    return check_originality(code, View(arguments.threshold, arguments.top, arguments.cross_module))


def _config(arguments: argparse.Namespace) -> Config:
    config = load_config(Path.cwd())
    return replace(
        config,
        exclude=(*config.exclude, *(arguments.exclude or ())),
        include_tests=config.include_tests or arguments.include_tests,
        allowlist=os.path.abspath(arguments.allowlist) if arguments.allowlist else config.allowlist,
        originality=override(config.originality, min_nodes=arguments.min_nodes),
    )
