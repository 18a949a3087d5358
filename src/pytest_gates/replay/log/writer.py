"""Appending to a replay log as results arrive."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from io import FileIO
from pathlib import Path

from pytest_gates.core.documents.json_reader import parse_json
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import sniff_encoding
from pytest_gates.core.files.writing import locked

_OUR_START = '{"version":'


@contextmanager
def appending(path: Path) -> Iterator[Callable[[str], None]]:
    """Open a log, and give a function that appends a line to it.

    Each line is one unbuffered write at the end, so a kill can cut only the last, and two writers
    do not mix.
    """
    label = str(path)
    with ExitStack() as stack:
        with locked(path, label), _reported(label):
            file = stack.enter_context(FileIO(path, "a+"))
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
    offset = size = file.seek(0, os.SEEK_END)
    tail = b""
    # A log can be huge, so only as much of its end is read as holds the last line.
    while newline not in tail and offset:
        offset = file.seek(max(0, offset - len(tail) - 4096))
        tail = file.read(size - offset)
    unended = tail.rpartition(newline)[2].removeprefix(mark)
    last = unended.decode(encoding, "replace").strip()
    try:
        if last:
            parse_json(last, label)
            file.write(newline)
    except GatesError:
        if not last.replace(" ", "").startswith(_OUR_START[: len(last)]):
            message = "its last line is cut off, and is not from a replay; remove that line"
            raise GatesError(Problem(message, label)) from None
        file.truncate(size - len(unended))
    return encoding


@contextmanager
def _reported(label: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GatesError(Problem(f"cannot be written: {error.strerror or error}", label)) from error
