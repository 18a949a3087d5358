"""The `.eval` file of inspect_ai: a zip with a header, and a JSON document for each sample."""

import os
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Any

from pytest_gates.core.documents.json_lines import MAX_UNPACKED_BYTES
from pytest_gates.core.documents.json_reader import parse_json
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import MEGABYTE
from pytest_gates.loop.traces.formats.inspect_ai import is_log, is_sample

if TYPE_CHECKING:
    from zipfile import ZipFile

_ZIP_START = b"PK\x03\x04"
# inspect_ai compresses with Zstandard, which `zipfile` reads from Python 3.14.
_ZIPFILE = "zipfile" if sys.version_info >= (3, 14) else "backports.zstd.zipfile"
# Samples are read one at a time, so a large log is fine. A small file may not take hours, though.
_MAX_EXPANSION = 1000
# A run that has not finished has only the second.
_HEADERS = ("header.json", "_journal/start.json")


def is_archive(path: str | os.PathLike[str]) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        return file.read(len(_ZIP_START)) == _ZIP_START


def read_archive(path: str | os.PathLike[str], label: str) -> Iterator[tuple[None, Any]]:
    """The header, and then one sample at a time. They have no line."""
    try:
        with import_module(_ZIPFILE).ZipFile(path) as archive:
            for name in _members(archive, os.path.getsize(path)):
                yield None, _document(archive, name)
    except GatesError as error:
        raise GatesError(Problem(error.problems[0].message, label)) from None
    except MemoryError:
        raise
    except Exception as error:  # Each kind of compression has errors of its own.
        raise GatesError(Problem(f"is a zip that is damaged or cut off: {error}", label)) from error


def _members(archive: "ZipFile", packed_size: int) -> list[str]:
    """The names of the header and the samples, if they unpack within the limits."""
    # A sample that was run again is there twice, and its name gives the later one.
    held = set(archive.namelist())
    headers = [name for name in _HEADERS if name in held]
    if not headers:
        raise GatesError("is a zip, but no inspect_ai log: it has no header.json")
    samples = [name for name in held if name.startswith("samples/") and name.endswith(".json")]
    names = [headers[0], *sorted(samples, key=_numbers_in_order)]

    too_large = f"is over the limit of {MAX_UNPACKED_BYTES // MEGABYTE} MB unpacked"
    total = 0
    for name in names:
        size = archive.getinfo(name).file_size
        if size > MAX_UNPACKED_BYTES:
            raise GatesError(f"{name} {too_large}")
        total += size
    if total > max(MAX_UNPACKED_BYTES, _MAX_EXPANSION * packed_size):
        raise GatesError(f"{too_large}, and of {_MAX_EXPANSION:,} times its own size")
    return names


def _numbers_in_order(name: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name


def _document(archive: "ZipFile", name: str) -> Any:
    with archive.open(name) as member:
        data = member.read(archive.getinfo(name).file_size)
    try:
        document = parse_json(data.decode("utf-8-sig"), name)
    except UnicodeDecodeError:
        raise GatesError(f"{name} is not text in UTF-8") from None
    except GatesError as error:
        [problem] = error.problems
        raise GatesError(f"{name}, line {problem.line}, {problem.message}") from None
    is_valid = is_log if name in _HEADERS else is_sample
    if not (isinstance(document, dict) and is_valid(document)):
        raise GatesError(f"is a zip like an inspect_ai log, but its {name} lacks the usual keys")
    return document
