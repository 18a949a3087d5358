"""Where a report goes: the one writer and the one guard of `--output` and `--gates-report`."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.writing import write_file

STANDARD_OUTPUT = "-"

# How the names of the files that gates and pytest read end.
_INPUT_ENDINGS = (
    *(".py", ".pyi", ".pyw", ".ipynb"),
    *(".toml", ".yaml", ".yml", ".ini", ".cfg", ".gitignore", ".gitattributes"),
    *(".lock", ".score", ".jsonl", ".ndjson", ".csv", ".gz", ".traj"),
)


class OutputRefusedError(GatesError):
    """The report would replace an input. Unlike other errors, it cannot go into the report."""


def write_output(name: str, text: str, folder: Path = Path()) -> None:
    """Write a report as UTF-8. A file is replaced in one step, and an open stream is added to."""
    data = text.encode(errors="backslashreplace")
    if name == STANDARD_OUTPUT:
        _write_standard_output(data)
        return
    descriptor = _descriptor_of(folder / name)
    if descriptor is None:
        guard_output(name, folder)
        write_file(folder / name, data, name)
        return
    try:
        with open(descriptor, "wb", closefd=False) as stream:
            stream.write(data)
    except OSError as error:
        _fail_unless_reader_left(error)


def guard_output(name: str, folder: Path = Path(), inputs: Iterable[str | Path] = ()) -> None:
    """Refuse a report that would replace one of `inputs`, or a file of a kind that gates read."""
    if is_stream(name, folder):
        return
    target = os.path.realpath(folder / name)
    has_input_name = any(path.lower().endswith(_INPUT_ENDINGS) for path in (name, target))
    if has_input_name and os.path.isfile(target):
        message = "that file exists and is no report, so it will not be overwritten"
        raise OutputRefusedError(Problem(message, name))
    if any(os.path.realpath(folder / path) == target for path in inputs):
        message = "this run uses that file, so it will not be overwritten"
        raise OutputRefusedError(Problem(message, name))


def is_stream(name: str, folder: Path = Path()) -> bool:
    """Whether the name stands for something that this process already has open."""
    return name == STANDARD_OUTPUT or _descriptor_of(folder / name) is not None


def _descriptor_of(path: Path) -> int | None:
    """The descriptor behind `/dev/stdout`, `/dev/fd/3` or the file that output is redirected to."""
    if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
        return int(path.name) if os.path.exists(path) else None
    for descriptor in (1, 2):
        with suppress(OSError):
            status = os.fstat(descriptor)
            # Windows gives every console and pipe the number 0, which identifies nothing.
            if status.st_ino and os.path.samestat(status, os.stat(path)):
                return descriptor
    return None


def _write_standard_output(data: bytes) -> None:
    stream = sys.stdout
    if stream is None or stream.closed:
        raise GatesError("the report cannot be written: standard output is closed")
    try:
        if stream.isatty() or not hasattr(stream, "buffer"):
            stream.write(data.decode())
        else:
            stream.flush()
            # An unbuffered stream, as under `python -u`, may take only a part at a time.
            unwritten = memoryview(data)
            while unwritten:
                unwritten = unwritten[stream.buffer.write(unwritten) :]
        stream.flush()
    except OSError as error:
        # Python flushes again as it exits, and would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        _fail_unless_reader_left(error)


def _fail_unless_reader_left(error: OSError) -> None:
    """A reader that stops early, as `head` does, is no failure."""
    if not isinstance(error, BrokenPipeError):
        raise GatesError(f"the report cannot be written: {error.strerror}") from error
