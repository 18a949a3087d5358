"""A gate's cases, from its entry or from a YAML, JSON Lines or CSV file."""

import csv
import hashlib
import io
from collections.abc import Iterator
from contextlib import suppress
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
_POSITIVE_LABELS = frozenset(
    {"positive", "pos", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro", "истина"}
)
_NEGATIVE_LABELS = frozenset({"negative", "neg", "falsch", "faux", "falso", "onwaar", "ложь"})
_COLUMNS = ("text", "label")
_DELIMITERS = ",;\t|"
_MAX_TITLE_ROWS = 20


class Case(NamedTuple):
    """One input for a gate, and the line that it stands on."""

    input: Any
    line: int | None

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


class Cases(NamedTuple):
    """The distinct cases of one gate. `label` names the file that their lines are in."""

    label: str
    positive: tuple[Case, ...]
    negative: tuple[Case, ...]


def read_cases(node: Node, label: str, folder: Path, structured: bool) -> Cases:
    """Read an entry's `cases`: the cases themselves, or the path of their file from `folder`.

    `structured` cases are data, and not text.
    """
    if isinstance(node.value, str | Path):
        path = folder / str(node.value).strip().replace("\\", "/").replace("\0", "")
        shown = path
        if path.is_relative_to(folder):
            shown = Path(label).parent / relative(path, folder)
        reader = _CaseReader(shown.as_posix(), structured)
        reader.add_file(path)
    else:
        reader = _CaseReader(label, structured)
        reader.add_document(node)
    reader.finish()
    positive = tuple(reader.sides[True].values())
    negative = tuple(reader.sides[False].values())
    return Cases(reader.label, positive, negative)


class _CaseReader(Fields):
    """Gathers the cases of one file, and every problem with them."""

    label: str

    def __init__(self, label: str, structured: bool) -> None:
        super().__init__(label)
        self._structured = structured
        # By whether the gate should fire, then by a spelling that equal cases share.
        self.sides: dict[bool, dict[str, Case]] = {True: {}, False: {}}

    def add_file(self, path: Path) -> None:
        """Add a file's cases, in the format that its suffix names."""
        match path.suffix.lower():
            case ".yaml" | ".yml" | ".json":
                self.add_document(load_document(path, self.label))
            case ".jsonl" | ".ndjson":
                for line, record in read_records(path, self.label, unique_keys=True):
                    self._add_record(record, line)
            case ".csv" | ".tsv":
                for line, text, label in _table_rows(path, self.label):
                    self._add_row(text, label, line)
            case _:
                self.complain(None, "a cases file must be .yaml, .jsonl or .csv")

    def add_document(self, node: Node) -> None:
        """Add a list of labelled cases, or a mapping with a list for each side."""
        if isinstance(node.value, list):
            for labelled in node.value:
                self._add_labelled(labelled)
            return
        self.version(node, 1)
        found = self.mapping(node, "cases", (*SIDES, "version"))
        for side in SIDES:
            for item in self.items(found.get(side), side):
                self._add(item, fires=side == "positive")

    def _add_record(self, record: object, line: int) -> None:
        try:
            self._add_labelled(from_python(record, lambda keys: line))
        except RecursionError:
            self.complain(line, "is nested too deeply")

    def _add_row(self, text: str, label: str, line: int) -> None:
        case = json_tree(text, self.label, line) if self._structured else Node(text.strip(), line)
        self._add_labelled(Node({"text": case, "label": Node(label.strip() or None, line)}, line))

    def _add_labelled(self, node: Node) -> None:
        found = self.mapping(node, "a case", _COLUMNS, required=_COLUMNS, ignore_others=True)
        fires = self.get(found, "label", _parse_label, None)
        if fires is not None and "text" in found:
            self._add(found["text"], fires)

    def _add(self, node: Node, fires: bool) -> None:
        """Add one case. One that is repeated counts once, and one on both sides is an error."""
        if self._structured:
            case = Case(node.to_python(), node.line)
            spelling = canonical(case.input)
        elif isinstance(node.value, str):
            case = Case(node.as_prose.value, node.line)
            spelling = case.spelling
        else:
            message = "a case must be text: put it in quotes, or give the gate `input: json`"
            self.complain(node.line, message)
            return

        if opposite := self.sides[not fires].get(spelling):
            hint = f" (see line {opposite.line})" if opposite.line else ""
            message = f"the case {shorten(spelling)!r} is both positive and negative{hint}"
            self.complain(node.line, message)
        self.sides[fires].setdefault(spelling, case)


def _parse_label(value: object) -> bool:
    """Whether a case with this label should make its gate fire."""
    word = values.word(value)
    if word in _POSITIVE_LABELS:
        return True
    if word in _NEGATIVE_LABELS:
        return False
    return values.flag(value)


def _table_rows(path: Path, label: str) -> Iterator[tuple[int, str, str]]:
    """The first line, text and label of each row, but for blank ones and repeats of the header."""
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
            text, answer = row.get("text", ""), row.get("label", "")
            if (text + answer).strip() and (fold_key(text), fold_key(answer)) != _COLUMNS:
                yield line, text, answer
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
