"""Where the lines of a notebook's cells stand in its JSON, which is all that git and CI know."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from pytest_gates.core.documents.json_reader import with_lines
from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.reading import MEGABYTE, read_bytes
from pytest_gates.core.verdict import Place

# Most of a large notebook is its outputs.
MAX_NOTEBOOK_BYTES = 200 * MEGABYTE

_JSON_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*:)?|[\[\]{}]')
# The keys that lead to a cell's source. An item of a list has none.
_SOURCE_KEYS = (["cells", None, "source"], ["cells", None, "source", None])


def place_in_file(place: Place, cell_lines: dict[int, list[int]]) -> Place:
    """A place in a cell, by the lines of the file. `cell_lines` come from `lines_in_file`."""
    first = place.line or 1
    of_cell = cell_lines.get(place.cell or 0, [])
    lines = of_cell[first - 1 : place.end_line or first] or [1]
    return Place(place.path, lines[0], lines[-1], place.name)


def lines_in_file(notebook: Path) -> dict[int, list[int]]:
    """By a cell's number, the line of the file on which each of its own lines starts."""
    try:
        data = read_bytes(notebook, notebook.name, MAX_NOTEBOOK_BYTES)
        json.loads(data)
    except (GatesError, ValueError, RecursionError):
        return {}  # The file has changed since the scan. Its first line is the best there is.

    text = data.decode(json.detect_encoding(data), errors="replace")
    found: dict[int, list[int]] = {}
    unfinished = set()
    for number, string, file_line in _source_strings(text):
        for piece in string.encode(errors="replace").splitlines(keepends=True):
            if number not in unfinished:
                found.setdefault(number, []).append(file_line)
            unfinished.add(number)
            if piece.endswith((b"\n", b"\r")):
                unfinished.remove(number)
    return found


def _source_strings(text: str) -> Iterator[tuple[int, str, int]]:
    """The strings of each cell's source, each with the cell's number and its line in the file."""
    keys: list[str | None] = []
    number = 0
    for token, line in with_lines(_JSON_TOKEN, text):
        if token[2]:
            keys[-1] = token[1].strip('"')
        elif token[1]:
            if keys in _SOURCE_KEYS:
                yield number, json.loads(token[1]), line
        elif token[0] in "]}":
            keys.pop()
        else:
            if keys == ["cells", None]:
                number += 1
            keys.append(None)
