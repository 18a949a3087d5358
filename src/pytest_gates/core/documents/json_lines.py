"""The one JSON Lines reader: large files, plain or gzipped, as a stream of records."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from typing import IO, Any

from pytest_gates.core.documents.json_reader import json_tree, parse_json, split_json, with_lines
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import (
    FENCE,
    FILES_READ,
    HEAD_BYTES,
    MEGABYTE,
    decode,
    sniff_encoding,
    unreadable,
)

MAX_UNPACKED_BYTES = 512 * MEGABYTE
# In a log that is larger than that.
MAX_LINE_BYTES = 10 * MEGABYTE

_GZIP_START = b"\x1f\x8b"
_OTHER_PACKINGS = {b"\x28\xb5\x2f\xfd": "Zstandard", b"\xfd7zXZ": "xz", b"PK\x03\x04": "zip"}
_DAMAGE = (EOFError, zlib.error, OSError, UnicodeError)
_UP_TO_OBJECT = re.compile(r'(?:[^{"]++|"(?:[^"\\]++|\\.)*+"?)*+(\{)?')
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


def read_records(
    path: str | os.PathLike[str],
    label: str,
    *,
    cut_off: list[Problem] | None = None,
    unique_keys: bool = False,
    joined: bool = False,
    positions: dict[int, int] | None = None,
) -> Iterator[tuple[int, Any]]:
    """Each line's value with its number; or, for one JSON document, that document.

    Given `cut_off`, the file is a growing log. A broken last line that has no line end is noted
    there, and is no error. Unless it is gzipped, a log may be of any size. With `joined`, values
    may follow each other with no line end between them, as when two programs append at once.
    `positions` is filled with the line of each object in a document, by its `id`.
    """
    parse = partial(_parse, label=label, unique_keys=unique_keys, joined=joined)
    with _open_text(path, label, is_log=cut_off is not None) as file:
        lines = _numbered_lines(file, label)
        is_first = True
        for number, line in lines:
            if line.isspace() or line.startswith((FENCE, "//")):
                continue

            try:
                record = _decoded(line, label, number).strip("\ufeff").rstrip().removesuffix(",")
                values = parse(record, number)
            except GatesError as error:
                # With no line end, an object is all that a log got to write before a kill.
                is_cut = cut_off is not None and line[0] == "{" and not line.endswith("\n")
                if is_first and _starts_a_document(line) and not is_cut:
                    document = _document(chain([(number, line)], lines), label)
                    values = parse(document, number)
                    _note_object_lines(positions, document, values)
                elif cut_off is None or line.endswith("\n"):
                    raise
                else:
                    cut_off += error.problems
                    return

            is_first = False
            yield from values


def _parse(
    text: str, line: int, *, label: str, unique_keys: bool, joined: bool
) -> list[tuple[int, Any]]:
    try:
        if unique_keys:
            return [(line, json_tree(text, label, line).to_python())]
        return [(line, parse_json(text, label, line))]
    except GatesError:
        if joined and (values := split_json(text, line)):
            return values
        raise


def _note_object_lines(
    positions: dict[int, int] | None, text: str, values: list[tuple[int, Any]]
) -> None:
    """Note the line of each dict that was parsed from `text`, which the decoder does not tell."""
    if positions is None:
        return
    ids = []
    waiting = [value for _, value in reversed(values)]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            ids.append(id(value))
            waiting += reversed(value.values())
        elif isinstance(value, list):
            waiting += reversed(value)
    stretches = with_lines(_UP_TO_OBJECT, text, values[0][0])
    lines = [line for found, line in stretches if found[1]]
    # A repeated key or a brace in a comment puts them out of step, and no line beats a wrong one.
    if len(lines) == len(ids):
        positions.update(zip(ids, lines, strict=True))


def _starts_a_document(line: str) -> bool:
    text = line.strip()
    return text.startswith("[") or (text.startswith("{") and text.endswith(("{", "[", ",")))


def _numbered_lines(file: IO[str], label: str) -> Iterator[tuple[int, str]]:
    number = 0
    try:
        for number, line in enumerate(file, 1):
            yield number, line
    except _DAMAGE as error:
        cause = "is cut off" if isinstance(error, EOFError) else f"is damaged: {error}"
        raise GatesError(Problem(cause, label, number + 1)) from error


def _document(lines: Iterable[tuple[int, str]], label: str) -> str:
    """The lines as one text, with each in its place."""
    text = io.StringIO()
    for number, line in lines:
        text.write("\n" if line.startswith(FENCE) else _decoded(line, label, number))
    return text.getvalue()


def _decoded(line: str, label: str, number: int) -> str:
    """Several programs append to a log, so a line may have an encoding of its own."""
    if line.isascii() or not _UNDECODED_BYTE.search(line):
        return line
    return decode(line.encode(errors="surrogateescape"), label, number).text


@contextmanager
def _open_text(path: str | os.PathLike[str], label: str, *, is_log: bool) -> Iterator[IO[str]]:
    if os.path.exists(path) and not os.path.isfile(path):
        raise GatesError(Problem("is not a regular file", label))
    FILES_READ.add(os.path.abspath(path))
    try:
        raw = open(path, "rb")  # noqa: SIM115 - closed below, where an OSError has another cause
    except OSError as error:
        raise unreadable(error, label) from error

    with raw:
        stream: Any = raw
        if raw.peek(2).startswith(_GZIP_START):
            stream = gzip.GzipFile(fileobj=raw)
            head, size = _measure(stream)
        else:
            head, size = raw.read(HEAD_BYTES), os.fstat(raw.fileno()).st_size
        for start, name in _OTHER_PACKINGS.items():
            if head.startswith(start):
                raise GatesError(Problem(f"is packed with {name}; unpack it first", label))
        mark, encoding = sniff_encoding(head)
        may_be_any_size = is_log and stream is raw
        if size > MAX_UNPACKED_BYTES and not (may_be_any_size and _has_short_lines(raw, len(mark))):
            limit = MAX_UNPACKED_BYTES // MEGABYTE
            raise GatesError(Problem(f"is over the limit of {limit} MB unpacked", label))
        stream.seek(len(mark))
        errors = "surrogateescape" if encoding == "utf_8" else "strict"
        with io.TextIOWrapper(stream, encoding, errors) as text:
            yield text


def _has_short_lines(file: IO[bytes], start: int) -> bool:
    """Whether it is JSON Lines, and no line could fill the memory."""
    file.seek(start)
    # Only the brackets matter here, and they are ASCII in every encoding.
    first_line = file.readline(MAX_LINE_BYTES).decode("ascii", "ignore").replace("\0", "")
    if _starts_a_document(first_line):
        return False
    while chunk := file.read(MAX_LINE_BYTES):
        if len(chunk) == MAX_LINE_BYTES and b"\n" not in chunk:
            return False
    return True


def _measure(packed: gzip.GzipFile) -> tuple[bytes, int]:
    """The first bytes and the unpacked size. Nothing else is kept, so a bomb takes no memory."""
    head, size = b"", 0
    # Reading the lines meets the same damage, and can name its line.
    with suppress(*_DAMAGE):
        while size <= MAX_UNPACKED_BYTES and (chunk := packed.read1(MEGABYTE)):
            head += chunk[: HEAD_BYTES - len(head)]
            size += len(chunk)
    return head, size
