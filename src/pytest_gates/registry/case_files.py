"""A gate's cases, from its entry or from a YAML, JSON Lines or CSV file."""

import csv
import hashlib
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple

from pytest_gates.core.config.loading import relative
from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import Fields, fold_key
from pytest_gates.core.documents.json_lines import read_records
from pytest_gates.core.documents.json_reader import canonical, json_tree
from pytest_gates.core.documents.loading import load_document
from pytest_gates.core.documents.nodes import Node, from_python
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import read_text, without_fence
from pytest_gates.core.words import composed, shorten

# On which side of a gate a case stands: the gate should fire on the first.
SIDES = ("positive", "negative")

# The names of the two sides, and what spreadsheets write for TRUE and FALSE in other languages.
_TRUE = {"positive", "pos", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro", "истина"}
_FALSE = {"negative", "neg", "falsch", "faux", "falso", "onwaar", "ложь"}
_COLUMNS = ("text", "label")
_DELIMITERS = ",;\t|"
_MAX_TITLE_ROWS = 20


class Case(NamedTuple):
    """One input for a gate, its side, and where it stands."""

    input: Any
    side: str = ""
    file: str = ""
    line: int | None = None

    @property
    def place(self) -> str:
        """The start of a line about the case."""
        return f"{self.file}:{self.line}: " if self.line else ""

    @property
    def spelling(self) -> str:
        """The text that equal cases share."""
        if isinstance(self.input, str):
            return composed(self.input.strip())
        return canonical(self.input)

    @property
    def hash(self) -> str:
        """What identifies a case in a lock, whatever its file, line, format or line ends."""
        text = self.spelling.replace("\r\n", "\n")
        return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]


def read_cases(node: Node, label: str, folder: Path, structured: bool) -> list[Case]:
    """Read an entry's `cases`: the cases themselves, or the path of their file from `folder`.

    `structured` cases are data, and not text. A repeat counts once, and positives come first.
    """
    if isinstance(node.value, str | Path):
        path = shown = folder / str(node.value).strip().replace("\\", "/").replace("\0", "")
        if path.is_relative_to(folder):
            shown = Path(label).parent / relative(path, folder)
        label = shown.as_posix()
        node = _load(path, label, structured)

    reader = Fields(label)
    # By a spelling that equal cases share.
    cases: dict[str, Case] = {}
    for item, side in _labelled(node, reader):
        if not (structured or isinstance(item.value, str)):
            message = "a case must be text: put it in quotes, or give the gate `input: json`"
            reader.complain(item.line, message)
            continue

        case = Case(item.to_python() if structured else item.as_prose.value, side, label, item.line)
        spelling = canonical(case.input) if structured else case.spelling
        first = cases.setdefault(spelling, case)
        if first.side != side:
            hint = f" (see line {first.line})" if first.line else ""
            message = f"the case {shorten(spelling)!r} is both positive and negative{hint}"
            reader.complain(item.line, message)

    reader.finish()
    return sorted(cases.values(), key=lambda case: case.side == "negative")


def _load(path: Path, label: str, structured: bool) -> Node:
    """A file of cases as a document, from the format that its suffix names."""
    match path.suffix.lower():
        case ".yaml" | ".yml" | ".json":
            return load_document(path, label)
        case ".jsonl" | ".ndjson":
            records = read_records(path, label, unique_keys=True)
            return Node(list(starmap(_record_node, records)))
        case ".csv" | ".tsv":
            return Node(list(_table_rows(path, label, structured)))
    raise GatesError(Problem("a cases file must be .yaml, .jsonl or .csv", label))


def _record_node(line: int, record: object) -> Node:
    return from_python(record, lambda keys: line)


def _labelled(node: Node, reader: Fields) -> Iterator[tuple[Node, str]]:
    """Each case with its side, from a list of rows or a list for each side."""
    if isinstance(node.value, list):
        for row in node.value:
            found = reader.mapping(row, "a case", _COLUMNS, required=_COLUMNS, ignore_others=True)
            side = reader.get(found, "label", _parse_side, "")
            if side and "text" in found:
                yield found["text"], side
        return

    reader.version(node, 1)
    found = reader.mapping(node, "cases", (*SIDES, "version"))
    for side in SIDES:
        for item in reader.items(found.get(side), side):
            yield item, side


def _parse_side(label: object) -> str:
    word = values.word(label)
    fires = word in _TRUE or (word not in _FALSE and values.flag(label))
    return "positive" if fires else "negative"


def _table_rows(path: Path, label: str, structured: bool) -> Iterator[Node]:
    """The rows of a table, but for blank ones and repeats of the header."""
    lines = io.StringIO(without_fence(read_text(path, label).text), newline="").readlines()
    header_line, delimiter, names = _find_header(lines, label)
    rows = csv.reader(lines[header_line:], delimiter=delimiter, skipinitialspace=True, strict=True)
    line = header_line + 1
    try:
        for cells in rows:
            if "".join(cells[len(names) :]).strip():
                advice = f"put text that holds {delimiter!r} in quotes"
                raise GatesError(Problem(f"has more cells than the header; {advice}", label, line))

            row = dict(zip(names, cells, strict=False))
            text, answer = row.get("text", ""), row.get("label", "").strip()
            if (text + answer).strip() and (fold_key(text), fold_key(answer)) != _COLUMNS:
                case = json_tree(text, label, line) if structured else Node(text.strip(), line)
                yield Node({"text": case, "label": Node(answer or None, line)}, line)
            # A quoted cell may run over several lines.
            line = header_line + rows.line_num + 1
    except csv.Error as error:
        message = f"is not valid CSV: {error}; check the quotes"
        raise GatesError(Problem(message, label, line)) from error


def _find_header(lines: list[str], label: str) -> tuple[int, str, list[str]]:
    """The header's line, delimiter and names. Titles and Excel's `sep=` may stand above it."""
    for number, line in enumerate(lines[:_MAX_TITLE_ROWS], 1):
        for delimiter in _DELIMITERS:
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                names = [values.word(cell.strip().strip("\"'\ufeff")) for cell in cells]
                if names.count("text") == names.count("label") == 1:
                    return number, delimiter, names
    message = "needs a header row with one column `text` and one column `label`"
    raise GatesError(Problem(message, label, 1))
