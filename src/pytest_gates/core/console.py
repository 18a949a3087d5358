"""What every command does with the terminal, its flags and its exit code."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, redirect_stdout
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NoReturn, TextIO, TypeVar

from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.output import STANDARD_OUTPUT, guard_output, is_stream, write_output
from pytest_gates.core.files.reading import FILES_READ
from pytest_gates.core.masking import mask
from pytest_gates.core.verdict import Verdict, overall_status
from pytest_gates.core.words import printable

T = TypeVar("T")

PASSED, FAILED, COULD_NOT_CHECK, INTERRUPTED = 0, 1, 2, 130
_NOT_PATHS = ("output", "format", "gates", "changed_since", "since", "run_id")


def run_command(command: Callable[[], int]) -> int:
    """Run a command for its exit code. Whatever it raises becomes a message and a code."""
    _prepare_streams()
    # Python's last collection, as it exits, would take a twentieth of a cached run.
    atexit.register(gc.freeze)
    try:
        return command()
    except GatesError as error:
        for problem in error.problems:
            tell(f"error: {problem}")
        return COULD_NOT_CHECK
    except KeyboardInterrupt:
        tell("interrupted")
        return INTERRUPTED
    except Exception:
        # Python's own exit code for a crash is 1, which here means a verdict.
        from traceback import format_exc

        sys.stderr.write(mask(format_exc(), spare_code=True))
        return COULD_NOT_CHECK


def prints_to_stderr() -> AbstractContextManager[object]:
    """Keep what a user's own code prints out of the report, which may be JSON."""
    return redirect_stdout(sys.stderr)


def exit_code(verdicts: Iterable[Verdict]) -> int:
    """The exit code for a run's verdicts. What could not be checked wins over a failure."""
    status = overall_status(verdicts)
    if status == "error":
        return COULD_NOT_CHECK
    return FAILED if status == "failed" else PASSED


def emit(text: str, output: str | None = None) -> None:
    """Write a report to a file, or to standard output."""
    write_output(output or STANDARD_OUTPUT, text)


def run_with_output(arguments: argparse.Namespace, command: Callable[[], int]) -> int:
    """Run a command that may have --output. A CI log must not show an exit code and no cause."""
    FILES_READ.clear()
    output = getattr(arguments, "output", "")
    if output:
        # Before any work, refuse to replace an input or another argument.
        given = [value for name, value in vars(arguments).items() if name not in _NOT_PATHS]
        words = chain.from_iterable(one if isinstance(one, list) else [one] for one in given)
        guard_output(output, inputs=[word for word in words if isinstance(word, str | Path)])

    code = command()
    if code != PASSED and output and os.path.isfile(output) and not is_stream(output):
        tell(f"{'failed' if code == FAILED else 'could not check'}: the report is in {output}")
    return code


def say(*lines: str) -> None:
    """Write lines to standard output, with their control characters spelt out."""
    emit("".join(printable(line) + "\n" for line in lines))


def tell(line: str) -> None:
    """Write a message that is not part of the report to standard error."""
    sys.stderr.write(printable(line) + "\n")


def wants_colour(output: str | None) -> bool:
    """Whether to colour a report, given the value of --output."""
    if output or os.environ.get("NO_COLOR"):
        return False
    return _is_capable_terminal(sys.stdout)


def progress_line(noun: str) -> Callable[[int, int], None] | None:
    """A callback that keeps one line up to date and clears it at the end, on a terminal only."""
    if not _is_capable_terminal(sys.stderr):
        return None

    def show(done: int, total: int) -> None:
        line = f"{done:,}/{total:,} {noun}"
        if done < total:
            sys.stderr.write(f"\r{line}")
        else:
            blank = " " * len(line)
            sys.stderr.write(f"\r{blank}\r")
        sys.stderr.flush()

    return show


class Parser(argparse.ArgumentParser):
    """The parser of every command, whose errors repeat no secret from the command line.

    Abbreviated flags are off, since a later flag could make one ambiguous.
    """

    def __init__(
        self, *, formatter: type[argparse.HelpFormatter] = argparse.HelpFormatter, **settings: Any
    ) -> None:
        sized_formatter = partial(formatter, width=_help_width())
        super().__init__(allow_abbrev=False, formatter_class=sized_formatter, **settings)

    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


def add_command(commands: "argparse._SubParsersAction[Any]", name: str, summary: str) -> Parser:
    """Add a subcommand, with one summary for its own help and for the list of commands."""
    parser: Parser = commands.add_parser(name, help=summary, description=summary)
    return parser


def add_output_flags(parser: argparse.ArgumentParser, formats: Sequence[str]) -> None:
    """Add --format and --output. The first of `formats` is the default."""
    parser.add_argument(
        "--format", choices=formats, type=str.lower, default=formats[0], help="default: %(default)s"
    )
    parser.add_argument(
        "--output", metavar="FILE", help="write the report here; - is standard output"
    )


def typed(parse: Callable[[object], T]) -> Callable[[str], T]:
    """Let argparse report what one of our value parsers expected."""

    def convert(text: str) -> T:
        try:
            return parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(f"{text!r}: {error}") from None

    return convert


def _prepare_streams() -> None:
    """See that no text can fail to print, and that what is redirected is UTF-8."""
    if sys.stderr is None:
        sys.stderr = io.StringIO()  # It was closed, so nobody wants the messages.
    for stream in (sys.stdout, sys.stderr):
        if not isinstance(stream, io.TextIOWrapper):
            continue
        # A bare container's locale says ASCII, and its terminal shows UTF-8 all the same.
        is_ascii = stream.encoding.lower() in ("ascii", "ansi_x3.4-1968")
        encoding = stream.encoding if stream.isatty() and not is_ascii else "utf-8"
        stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _help_width() -> int:
    # Left to find the width, argparse would import shutil and its compressors on every run.
    try:
        return os.get_terminal_size().columns - 2
    except OSError:
        return 100


def _is_capable_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"
