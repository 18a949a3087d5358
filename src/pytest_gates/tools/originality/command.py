"""`check-originality`: the advisory report on near-copies."""

import argparse
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pytest_gates import __version__
from pytest_gates.code.checks import for_the_page
from pytest_gates.code.flags import add_report_flags, add_scan_flags, run_from
from pytest_gates.code.originality.copies import View
from pytest_gates.code.originality.gate import OriginalityGate
from pytest_gates.core import console
from pytest_gates.core.checks import guarded
from pytest_gates.core.config.declaring import override
from pytest_gates.core.config.loading import Config, load_config
from pytest_gates.core.console import typed
from pytest_gates.core.documents import values
from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import Verdict, unchecked
from pytest_gates.report.formats import render
from pytest_gates.report.terminal import advisory_report

_NOTHING_SCANNED = {
    "files": 0,
    "functions": 0,
    "findings": [],
    "stale": [],
    "skipped": {},
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_intermixed_args(argv)
    return console.run_command(lambda: _run(arguments))


def build_parser() -> argparse.ArgumentParser:
    parser = console.Parser(
        prog="check-originality",
        description="Report functions that are near-copies of each other.",
        epilog="Exits 0 whatever it finds, 1 with --strict where the gate would fail, "
        "2 if it could not check.",
    )
    add = parser.add_argument
    add(
        "paths",
        nargs="*",
        metavar="PATH",
        help="what to scan; where config gives the tree, what to report on",
    )
    add(
        "--strict",
        action="store_true",
        help="exit 1 where the gate would fail, and print the ways out",
    )
    add(
        "--explain",
        nargs="+",
        metavar="ID",
        help="show the shared form of one function's findings, or of two functions: "
        "ids, unique names or path:line",
    )
    add(
        "--threshold",
        type=typed(values.positive_ratio),
        metavar="J",
        help="report down to this score",
    )
    add(
        "--top",
        type=typed(values.whole(1)),
        metavar="N",
        help="show the first N findings (in text: 20)",
    )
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
    add_report_flags(parser)
    add("--version", action="version", version=f"%(prog)s {__version__}", help="show the version")
    return parser


def _report(arguments: argparse.Namespace) -> int:
    config = Config(Path.cwd())
    try:
        config = _config(arguments)
        code = run_from(config, arguments, arguments.paths)
        hints: Literal["first", "all"] = "first" if arguments.format == "text" else "all"
        view = View(arguments.threshold, arguments.top, arguments.cross_module, hints)
        gate = OriginalityGate(config, view)
        code.gates[gate.name] = gate
        verdict = guarded(gate.name, lambda: code.verdict(gate.name))
        if arguments.format == "html":
            verdict = for_the_page(code, verdict)
    except GatesError as error:
        verdict = unchecked("originality", error.problems)
    console.emit(_rendered(verdict, config, arguments), arguments.output)
    outcome = console.exit_code([verdict])
    if outcome == console.FAILED and not arguments.strict:
        return console.PASSED
    return outcome


def _rendered(verdict: Verdict, config: Config, arguments: argparse.Namespace) -> str:
    if arguments.format == "text":
        colour = console.wants_colour(arguments.output)
        brief = arguments.top is None  # Otherwise the gate has made the cut.
        return advisory_report(verdict, advice=arguments.strict, brief=brief, colour=colour)
    if arguments.format == "json":
        from pytest_gates.report.json_report import single_report

        return single_report(replace(verdict, data={**_NOTHING_SCANNED, **verdict.data}))
    return render(arguments.format, [verdict], config)


def _run(arguments: argparse.Namespace) -> int:
    if not arguments.explain:
        return console.run_with_output(arguments, lambda: _report(arguments))
    from pytest_gates.tools.originality.explain import explain

    return console.run_with_output(arguments, lambda: explain(_config(arguments), arguments))


def _config(arguments: argparse.Namespace) -> Config:
    config = load_config(Path.cwd())
    return replace(
        config,
        exclude=(*config.exclude, *(arguments.exclude or ())),
        include_tests=config.include_tests or arguments.include_tests,
        allowlist=os.path.abspath(arguments.allowlist) if arguments.allowlist else config.allowlist,
        originality=override(config.originality, min_nodes=arguments.min_nodes),
    )
