"""Reading a Jupyter notebook: its Python as one module, and where that stands in the file.

IPython's own syntax is set aside, and no line of a cell moves.
"""

import json
import re
from typing import Any, NamedTuple

from pytest_gates.code.parse.unit import Cell, Cells
from pytest_gates.code.scan.kinds import NotPythonError
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import MAX_FILE_BYTES, MEGABYTE
from pytest_gates.core.words import LINE_END

# Two lines, so that Python takes no comment in the first cell for the module's encoding.
_CELL_HEADING = ("", "# %%")

# The cell magics whose body is still Python.
_PYTHON_CELL_MAGICS = frozenset(
    {"capture", "debug", "memit", "prun", "px", "pypy", "python", "python3", "time", "timeit"}
)
_CELL_MAGIC = re.compile(r"\s*%%(\w*)")
# IPython also takes these without their `%`, unless Python could mean something by the line.
_BARE_MAGICS = (
    "autoreload|cat|cd|conda|cp|env|history|ll|load|load_ext|ls|man|matplotlib|mkdir|mv|pip|pwd"
    "|pylab|reload_ext|rm|rmdir|run|time|timeit|uv|who|whos"
)
_MAGIC = re.compile(
    rf"""[%!?]
    | [\w.*\[\]]+ \?\??\s*$
    | (?:{_BARE_MAGICS}) [ ]+ (?!(?:and|or|if|in|is|not)\b) (?:[\w~$"']|[-./]+(?:[a-zA-Z~]|$))
    """,
    re.VERBOSE,
)
_ASSIGNED_MAGIC = re.compile(r"""([\w.,*\[\]()"' ]+=)\s*(?:!|%[a-zA-Z])""")
# What decides whether a statement goes on in the next line.
_TOKEN = re.compile(r"""\\.?|\"\"\"|'''|["'#()\[\]{}]""")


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


def python_lines(source: str) -> list[str]:
    """A cell's lines, with `pass` or a comment for each magic. Another language gives none."""
    cell_magic = _CELL_MAGIC.match(source)
    if not source.strip() or (cell_magic and cell_magic[1] not in _PYTHON_CELL_MAGICS):
        return []
    lines = []
    statement = _Statement()
    magic = ""
    for line in _without_margin(LINE_END.split(source.rstrip())):
        if magic:
            python = f"# {line}"
        elif statement.is_open:
            python = line
        else:
            python = _without_magic(line)
        if python != line:
            magic = magic + line if _goes_on(magic + line) else ""
        statement.read(python)
        lines.append(python)
    return lines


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


class _Statement:
    """Whether a string, a bracket or a backslash is open. There, `%` and `!=` are operators."""

    def __init__(self) -> None:
        self._quote = ""
        self._depth = 0
        self._is_continued = False

    @property
    def is_open(self) -> bool:
        return not self.is_outermost or self._is_continued

    @property
    def is_outermost(self) -> bool:
        return not self._quote and self._depth <= 0

    def read(self, line: str) -> None:
        self._is_continued = False
        for token in _TOKEN.findall(line):
            if token == "#" and not self._quote:
                break
            self._take(token)
        if len(self._quote) == 1 and not self._is_continued:
            self._quote = ""

    def _take(self, token: str) -> None:
        if token == "\\":
            self._is_continued = True
        elif self._quote:
            if token.startswith(self._quote):
                self._quote = ""
        elif token[0] in "\"'":
            self._quote = token
        elif token in "([{":
            self._depth += 1
        elif token in ")]}":
            self._depth -= 1


def _goes_on(magic: str) -> bool:
    """Whether a magic takes in the next line, as a wrapped `%timeit f(a,` does."""
    is_in_call = magic.count("(") > magic.count(")")
    return magic.endswith("\\") or (is_in_call and magic.endswith((",", "(")))


def _without_margin(lines: list[str]) -> list[str]:
    """IPython takes the first line's indentation off every line."""
    first = next(line for line in lines if line.strip())
    margin = first.removesuffix(first.lstrip())
    return [line.removeprefix(margin) for line in lines]


def _without_magic(line: str) -> str:
    text = line.lstrip()
    indent = line.removesuffix(text)
    if _MAGIC.match(text):
        return f"{indent}pass  # {text}" if indent else f"# {text}"
    assigned = _ASSIGNED_MAGIC.match(text)
    if assigned and _is_complete(assigned[1]):
        return f"{indent}{assigned[1]} ...  #{text[assigned.end(1) :]}"
    return line


def _is_complete(target: str) -> bool:
    """Whether an `=` after this assigns, unlike those in `print("a=%s" % a)`."""
    statement = _Statement()
    statement.read(target + "\\")  # The backslash keeps a one-line string open.
    return statement.is_outermost
