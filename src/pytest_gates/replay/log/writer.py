"""Appending to a replay log as results arrive."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path

from pytest_gates.core.documents.json_reader import parse_json
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import sniff_encoding
from pytest_gates.core.files.writing import locked

_OUR_START = '{"version":'
_BLOCK_BYTES = 65536


@contextmanager
def appending(path: Path, label: str) -> Iterator[Callable[[str], None]]:
    """Open a log, and give a function that appends a line to it.

    Each line is one unbuffered write at the end, so a kill can cut only the last, and two writers
    do not mix.
    """
    with locked(path, label), _reported(label):
        file = FileIO(path, "a+")
    with file:
        with locked(path, label), _reported(label):
            encoding = _prepare(file, label)

        def append(line: str) -> None:
            data = line.encode(encoding)
            with _reported(label):
                while data:
                    written = file.write(data)
                    data = data[written:]

        yield append


def _prepare(file: FileIO, label: str) -> str:
    """Give the file's encoding. End a last line that is whole, or drop one that a kill cut off."""
    file.seek(0)
    start = file.read(4096)
    mark, encoding = sniff_encoding(start)
    opening = start[len(mark) :].decode(encoding, "replace").lstrip()
    if opening and not opening.startswith(("{", "/")):
        message = "is not a plain JSON Lines log, so nothing is appended to it"
        raise GatesError(Problem(message, label))

    newline = "\n".encode(encoding)
    offset = file.seek(_last_line_start(file, newline) or len(mark))
    last = file.readall().decode(encoding, "replace").strip()
    try:
        if last:
            parse_json(last, label)
            file.write(newline)
    except GatesError:
        if not last.replace(" ", "").startswith(_OUR_START[: len(last)]):
            message = "its last line is cut off, and is not from a replay; remove that line"
            raise GatesError(Problem(message, label)) from None
        file.truncate(offset)
    return encoding


def _last_line_start(file: FileIO, newline: bytes) -> int:
    """The offset after the last line end, or 0. A log can be huge, so it is searched backwards."""
    size = file.seek(0, os.SEEK_END)
    for block_end in range(size, 0, -_BLOCK_BYTES):
        start = file.seek(max(0, block_end - _BLOCK_BYTES))
        # Blocks overlap, since a line end of several bytes may lie across two.
        found = file.read(_BLOCK_BYTES + len(newline)).rfind(newline)
        if found >= 0:
            return start + found + len(newline)
    return 0


@contextmanager
def _reported(label: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GatesError(Problem(f"cannot be written: {error.strerror or error}", label)) from error
