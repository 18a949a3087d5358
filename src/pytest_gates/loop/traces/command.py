"""`gates trace`: look for loops in recorded runs."""

import argparse
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from pytest_gates.core import console
from pytest_gates.core.checks import guarded
from pytest_gates.core.config.declaring import override
from pytest_gates.core.config.loading import load_config
from pytest_gates.core.documents import json_lines
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.listing import matching_files
from pytest_gates.core.files.reading import MEGABYTE
from pytest_gates.core.verdict import Verdict, combine, unchecked
from pytest_gates.loop.traces.checks import SUFFIXES, is_trace_file
from pytest_gates.loop.traces.formats.table import project_formats
from pytest_gates.loop.traces.gate import trace_verdict
from pytest_gates.loop.traces.reading import NoToolCallError
from pytest_gates.report import json_report, terminal

_STANDARD_INPUT = "<stdin>"
_Judge = Callable[..., Verdict]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="recorded runs, plain or gzipped, or folders of them; - or none is standard input",
    )
    for flag, metavar, text in (
        ("--ignore-tool", "NAME", "leave out this tool's steps"),
        ("--ignore-pattern", "REGEX", "cut this out of results first"),
        ("--ignore-argument", "NAME", "compare calls without this argument"),
    ):
        parser.add_argument(flag, action="append", default=[], metavar=metavar, help=text)
    parser.add_argument("--max-steps", type=int, metavar="N", help="fail a run with more steps")
    console.add_output_flags(parser, ("text", "json"))


def run(arguments: argparse.Namespace) -> int:
    config = load_config(Path.cwd())
    configured = config.stagnation
    options = override(
        configured,
        ignore_tools=[*configured.ignore_tools, *arguments.ignore_tool],
        ignore_patterns=[*configured.ignore_patterns, *arguments.ignore_pattern],
        ignore_arguments=[*configured.ignore_arguments, *arguments.ignore_argument],
        max_steps=arguments.max_steps,
    )
    if not arguments.files and sys.stdin.isatty():
        raise GatesError("name a trace or a folder of traces, or pipe one in")

    judge = partial(trace_verdict, options=options, formats=project_formats(config.root))
    verdicts = []
    for name in arguments.files or ["-"]:
        if name in ("-", "/dev/stdin"):
            verdicts.append(guarded(_STANDARD_INPUT, partial(_judge_standard_input, judge)))
        elif os.path.isdir(name):
            verdicts += _judge_folder(judge, name)
        else:
            verdicts.append(guarded(name, partial(judge, name, label=name)))

    if arguments.format == "json":
        text = json_report.single_report(combine("stagnation", verdicts, "runs"))
    else:
        text = terminal.gate_report(verdicts, colour=console.wants_colour(arguments.output))
    console.emit(text, arguments.output)
    return console.exit_code(verdicts)


def _judge_standard_input(judge: _Judge) -> Verdict:
    """By way of a file, since telling the encoding and the packing takes a second reading."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "trace")
        with path.open("wb") as file:
            # The reader refuses what is over its limit, so the rest need not be copied.
            while file.tell() <= json_lines.MAX_UNPACKED_BYTES and (
                chunk := sys.stdin.buffer.read(MEGABYTE)
            ):
                file.write(chunk)
        return judge(path, label=_STANDARD_INPUT)


def _judge_folder(judge: _Judge, folder: str) -> list[Verdict]:
    def judge_file(name: str) -> Verdict:
        try:
            return judge(name, label=name)
        except NoToolCallError:  # In some sessions the agent only talked.
            return Verdict(name, "no tool call", skipped=True)

    names = [path.as_posix() for path in matching_files(Path(), folder, is_trace_file)]
    verdicts = [guarded(name, partial(judge_file, name)) for name in names]
    if not all(verdict.skipped for verdict in verdicts):
        return verdicts
    lacking = "tool call" if names else f"file ending in {', '.join(SUFFIXES)}"
    problem = Problem(f"holds no {lacking}, so there is nothing to check", folder)
    return [unchecked(folder, (problem,))]
