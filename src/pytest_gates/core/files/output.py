"""The one writer of reports, and the guard of every path that a command writes its results to."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import FILES_READ
from pytest_gates.core.files.writing import write_file

STANDARD_OUTPUT = "-"

# How the names of the files that gates and pytest read end.
_INPUT_ENDINGS = (
    *(".py", ".pyi", ".pyw", ".ipynb"),
    *(".toml", ".yaml", ".yml", ".ini", ".cfg", ".gitignore", ".gitattributes"),
    *(".lock", ".score", ".jsonl", ".ndjson", ".csv", ".gz", ".traj"),
)
_HEAD_BYTES = 4096


def write_output(name: str, text: str, folder: Path = Path()) -> None:
    """Write a report as UTF-8. A file is replaced in one step, and an open stream is added to."""
    data = text.encode(errors="backslashreplace")
    try:
        if name == STANDARD_OUTPUT:
            _write_standard_output(data)
        elif (descriptor := _descriptor_of(folder / name)) is not None:
            with open(descriptor, "wb", closefd=False) as stream:
                stream.write(data)
        else:
            guard_output(name, folder)
            write_file(folder / name, data, name)
    except BrokenPipeError:
        pass  # A reader that stops early, as `head` does, is no failure.
    except OSError as error:
        raise GatesError(f"the report cannot be written: {error.strerror}") from error


def guard_output(name: str, folder: Path = Path(), inputs: Iterable[str | Path] = ()) -> None:
    """Refuse a path that the user named, if it is an input or a file of a kind that gates read."""
    if is_stream(name, folder):
        return
    target = os.path.realpath(folder / name)
    has_input_name = any(path.lower().endswith(_INPUT_ENDINGS) for path in (name, target))
    if os.path.isfile(target) and (has_input_name or _head(target).startswith(b"#!")):
        _refuse(name, "that file exists and is no report")
    guard_inputs(folder / name, name, [folder / path for path in inputs])


def guard_inputs(path: Path, label: str, others: Iterable[Path] = ()) -> None:
    """Refuse to replace a file that the command has read so far, or one of `others`."""
    target = os.path.realpath(path)
    is_used = target in map(os.path.realpath, others)
    if os.path.isfile(target):
        # By identity, since some disks take a name in another case for the same file.
        present = filter(os.path.exists, FILES_READ)
        is_used |= any(os.path.samefile(file, target) for file in present)
    if is_used:
        _refuse(label, "this run uses that file")


def guard_unnamed(path: Path, label: str, mark: bytes) -> None:
    """Refuse to replace a file whose name we chose, unless `mark` shows that we wrote it."""
    if os.path.isfile(path) and os.path.getsize(path) and mark not in _head(path):
        _refuse(label, "that file exists and gates did not write it")


def is_stream(name: str, folder: Path = Path()) -> bool:
    """Whether the name stands for something that this process already has open."""
    return name == STANDARD_OUTPUT or _descriptor_of(folder / name) is not None


def _refuse(label: str, reason: str) -> None:
    raise GatesError(Problem(f"{reason}, so it will not be overwritten", label))


def _head(path: str | Path) -> bytes:
    """How a file starts, less the NULs with which UTF-16 pads its letters."""
    with suppress(OSError), open(path, "rb") as file:
        return file.read(_HEAD_BYTES).replace(b"\0", b"")
    return b""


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
    except OSError:
        # Python flushes again as it exits, and would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise
