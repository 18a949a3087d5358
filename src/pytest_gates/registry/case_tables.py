"""The rows of a CSV cases file, as spreadsheets save it."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import fold_key
from pytest_gates.core.documents.repairs import without_fence
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import read_text

_DELIMITERS = ",;\t|"
_MAX_TITLE_ROWS = 20


class Row(NamedTuple):
    """The two cells that make a case, and the line that their row starts on."""

    line: int
    text: str
    label: str


class _Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def read_rows(path: Path, label: str) -> Iterator[Row]:
    """Read the rows under the header, except blank ones and repeats of the header."""
    text = without_fence(read_text(path, label).text)
    lines = io.StringIO(text, newline="").readlines()
    header = _find_header(lines, label)
    for line, cells in _rows_under(header, lines, label):
        if any(cell.strip() for cell in cells[len(header.names) :]):
            advice = f"put text that holds {header.delimiter!r} in quotes"
            raise GatesError(Problem(f"has more cells than the header; {advice}", label, line))
        by_name = dict(zip(header.names, cells, strict=False))
        row = Row(line, by_name.get("text", ""), by_name.get("label", ""))
        is_blank = not (row.text + row.label).strip()
        is_header = fold_key(row.text) == "text" and fold_key(row.label) == "label"
        if not (is_blank or is_header):
            yield row


def _find_header(lines: list[str], label: str) -> _Header:
    """Find the header, which tells the delimiter. Titles and Excel's `sep=` may stand above it."""
    for number, line in enumerate(lines[:_MAX_TITLE_ROWS], 1):
        for delimiter in _DELIMITERS:
            names = _column_names(line, delimiter)
            if names.count("text") == names.count("label") == 1:
                return _Header(number, delimiter, names)
    message = "needs a header row with one column `text` and one column `label`"
    raise GatesError(Problem(message, label, 1))


def _column_names(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []
    return [values.word(cell.strip().strip("\"'\ufeff")) for cell in cells]


def _rows_under(header: _Header, lines: list[str], label: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line and cells. A quoted cell may run over several lines."""
    body = lines[header.line :]
    rows = csv.reader(body, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    line = header.line + 1
    try:
        for cells in rows:
            yield line, cells
            line = header.line + rows.line_num + 1
    except csv.Error as error:
        message = f"is not valid CSV: {error}; check the quotes"
        raise GatesError(Problem(message, label, line)) from error
