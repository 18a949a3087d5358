"""`gates trace`: look for loops in recorded runs."""

import argparse
import os
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from pytest_gates.core import console
from pytest_gates.core.checks import guarded
from pytest_gates.core.config.declaring import override
from pytest_gates.core.config.loading import load_config
from pytest_gates.core.config.tables import StagnationOptions
from pytest_gates.core.documents import json_lines
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.listing import matching_files
from pytest_gates.core.files.reading import MEGABYTE
from pytest_gates.core.verdict import Verdict, combine, unchecked
from pytest_gates.loop.traces.checks import SUFFIXES, is_trace_file
from pytest_gates.loop.traces.formats.offered import Formats, project_formats
from pytest_gates.loop.traces.gate import trace_verdict
from pytest_gates.loop.traces.reading import NoToolCallError, Recording
from pytest_gates.report import json_report, terminal

_STANDARD_INPUT = "<stdin>"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="recorded runs, plain or gzipped, or folders of them; - or none is standard input",
    )
    parser.add_argument(
        "--ignore-tool",
        action="append",
        default=[],
        metavar="NAME",
        help="leave out this tool's steps",
    )
    parser.add_argument(
        "--ignore-pattern",
        action="append",
        default=[],
        metavar="REGEX",
        help="cut this out of results first",
    )
    parser.add_argument(
        "--ignore-argument",
        action="append",
        default=[],
        metavar="NAME",
        help="compare calls without this argument",
    )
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
    checker = _Checker(options, project_formats(config.root))
    verdicts = [verdict for name in arguments.files or ["-"] for verdict in checker.check(name)]
    if arguments.format == "json":
        text = json_report.single_report(combine("stagnation", verdicts, "runs"))
    else:
        text = terminal.gate_report(verdicts, colour=console.wants_colour(arguments.output))
    console.emit(text, arguments.output)
    return console.exit_code(verdicts)


@dataclass(frozen=True)
class _Checker:
    options: StagnationOptions
    formats: Formats

    def check(self, name: str) -> list[Verdict]:
        if name in ("-", "/dev/stdin"):
            return [guarded(_STANDARD_INPUT, self._standard_input)]
        if os.path.isdir(name):
            return self._folder(name)
        return [guarded(name, partial(self._file, name, name))]

    def _file(self, path: str | Path, label: str) -> Verdict:
        return trace_verdict(Recording(Path(path), label, self.formats), self.options)

    def _standard_input(self) -> Verdict:
        """By way of a file, since telling the encoding and the packing takes a second reading."""
        with TemporaryDirectory() as folder:
            path = Path(folder, "trace")
            with path.open("wb") as file:
                # The reader refuses what is over its limit, so the rest need not be copied.
                while file.tell() <= json_lines.MAX_UNPACKED_BYTES and (
                    chunk := sys.stdin.buffer.read(MEGABYTE)
                ):
                    file.write(chunk)
            return self._file(path, _STANDARD_INPUT)

    def _folder(self, name: str) -> list[Verdict]:
        labels = [path.as_posix() for path in matching_files(Path(), name, is_trace_file)]
        verdicts = [guarded(label, partial(self._file_in_folder, label)) for label in labels]
        if not all(verdict.skipped for verdict in verdicts):
            return verdicts
        lacking = "tool call" if labels else f"file ending in {', '.join(SUFFIXES)}"
        problem = Problem(f"holds no {lacking}, so there is nothing to check", name)
        return [unchecked(name, (problem,))]

    def _file_in_folder(self, label: str) -> Verdict:
        """A folder of sessions has some in which the agent only talked."""
        try:
            return self._file(label, label)
        except NoToolCallError:
            return Verdict(label, "no tool call", skipped=True)
