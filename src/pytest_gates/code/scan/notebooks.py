"""Reading a Jupyter notebook: its Python as one module."""

import json
from typing import Any, NamedTuple

from pytest_gates.code.parse.unit import Cell, Cells
from pytest_gates.code.scan.kinds import NotPythonError
from pytest_gates.code.scan.magics import python_lines
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import MAX_FILE_BYTES, MEGABYTE

# Two lines, so that Python takes no comment in the first cell for the module's encoding.
_CELL_HEADING = ("", "# %%")


class Notebook(NamedTuple):
    python: bytes
    cells: Cells


def read_notebook(data: bytes, path: str) -> Notebook:
    """Raises NotPythonError for another kernel, and GatesError for what is no notebook."""
    lines: list[str] = []
    cells = []
    for number, cell in enumerate(_cells_in(data, path), 1):
        own_lines = python_lines(_source(cell, path, number))
        if own_lines:
            lines += _CELL_HEADING
            cells.append(Cell(number, len(lines), len(own_lines)))
            lines += own_lines
    python = "".join(f"{line}\n" for line in lines).encode(errors="replace")
    if len(python) > MAX_FILE_BYTES:
        limit = MAX_FILE_BYTES // MEGABYTE
        raise GatesError(Problem(f"holds more code than the limit of {limit} MB", path))
    return Notebook(python, Cells(tuple(cells)))


def _cells_in(data: bytes, path: str) -> list[Any]:
    if not data.strip():
        raise GatesError(Problem("is empty, and so not a notebook", path))
    document = _load(data, path)
    language = _language(document)
    if "python" not in language.lower():
        raise NotPythonError(Problem(f"is a notebook in {language}, not in Python", path))
    if _at(document, "worksheets") is not None:
        cause = "is a notebook of format 3; open and save it in Jupyter to get format 4"
        raise GatesError(Problem(cause, path))
    cells = _at(document, "cells")
    if not isinstance(cells, list):
        raise GatesError(Problem("is not a notebook: it has no list of cells", path))
    return cells


def _load(data: bytes, path: str) -> object:
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        cause = f"is not a notebook: its JSON is broken ({error.msg})"
        raise GatesError(Problem(cause, path, error.lineno)) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise GatesError(Problem("is not UTF-8, as a notebook must be", path, line)) from None
    except (RecursionError, ValueError):
        cause = "is not a notebook: its JSON is nested too deeply, or holds a huge number"
        raise GatesError(Problem(cause, path)) from None


def _language(document: object) -> str:
    of_kernel = _at(document, "metadata", "kernelspec", "language")
    return str(of_kernel or _at(document, "metadata", "language_info", "name") or "python")


def _source(cell: object, path: str, number: int) -> str:
    """A code cell's text, or "" for any other cell."""
    kind = _at(cell, "cell_type")
    if kind in ("markdown", "raw"):
        return ""
    if _at(cell, "metadata", "vscode", "languageId") not in (None, "python"):
        return ""
    source = _at(cell, "source")
    pieces = source if isinstance(source, list) else [source]
    if kind != "code" or not all(isinstance(piece, str) for piece in pieces):
        cause = f"cell {number} needs a cell_type of code, markdown or raw, and text as its source"
        raise GatesError(Problem(cause, path))
    return "".join(pieces)


def _at(value: object, *keys: str) -> Any:
    """What lies under the keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
