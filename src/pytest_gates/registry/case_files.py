"""A gate's cases, from its entry or from a YAML, JSON Lines or CSV file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import Fields
from pytest_gates.core.documents.json_lines import read_records
from pytest_gates.core.documents.json_reader import canonical
from pytest_gates.core.documents.loading import json_tree, load_document
from pytest_gates.core.documents.nodes import Node, from_python
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.words import composed, shorten
from pytest_gates.registry.case_tables import read_rows

# The names of the two sides, and what spreadsheets write for TRUE and FALSE in other languages.
_POSITIVE_LABELS = frozenset(
    {"positive", "pos", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro", "истина"}
)
_NEGATIVE_LABELS = frozenset({"negative", "neg", "falsch", "faux", "falso", "onwaar", "ложь"})


@dataclass(frozen=True)
class Case:
    """One input for a gate, and the line that it stands on."""

    input: Any
    line: int | None

    @property
    def spelling(self) -> str:
        """The text that equal cases share."""
        return (
            composed(self.input.strip()) if isinstance(self.input, str) else canonical(self.input)
        )


@dataclass(frozen=True)
class Cases:
    """The distinct cases of one gate. `label` names the file that their lines are in."""

    label: str
    positive: tuple[Case, ...]
    negative: tuple[Case, ...]


def read_cases(node: Node, label: str, *, structured: bool) -> Cases:
    """Read the cases that stand in a gate's entry. `structured` ones are data, not text."""
    reader = _CaseReader(label, structured)
    reader.add_document(node)
    return reader.finish()


def load_cases(path: Path, label: str, *, structured: bool) -> Cases:
    """Read a cases file, in the format that its suffix names."""
    reader = _CaseReader(label, structured)
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv"):
        for row in read_rows(path, label):
            reader.add_cells(row.text, row.label, row.line)
    elif suffix in (".jsonl", ".ndjson"):
        for line, record in read_records(path, label, unique_keys=True):
            reader.add_record(record, line)
    elif suffix in (".yaml", ".yml", ".json"):
        reader.add_document(load_document(path, label))
    else:
        raise GatesError(Problem("a cases file must be .yaml, .jsonl or .csv", label))
    return reader.finish()


class _CaseReader:
    """Gathers the cases of one file, and every problem with them."""

    def __init__(self, label: str, structured: bool) -> None:
        self._label = label
        self._structured = structured
        self._fields = Fields(label)
        # By whether the gate should fire, then by a spelling that equal cases share.
        self._sides: dict[bool, dict[str, Case]] = {True: {}, False: {}}

    def add_document(self, node: Node) -> None:
        """Add a list of labelled cases, or a mapping with a list for each side."""
        if isinstance(node.value, list):
            for labelled in node.value:
                self._add_labelled(labelled)
            return
        self._fields.version(node, 1)
        found = self._fields.mapping(node, "cases", ("positive", "negative", "version"))
        for side, fires in (("positive", True), ("negative", False)):
            for item in self._fields.items(found.get(side), side):
                self._add(item, fires)

    def add_record(self, record: object, line: int) -> None:
        """Add one line of a JSON Lines file."""
        try:
            self._add_labelled(from_python(record, lambda keys: line))
        except RecursionError:
            raise GatesError(Problem("is nested too deeply", self._label, line)) from None

    def add_cells(self, text: str, label: str, line: int) -> None:
        """Add one row of a table."""
        case = json_tree(text, self._label, line) if self._structured else Node(text.strip(), line)
        cells = {"text": case, "label": Node(label.strip() or None, line)}
        self._add_labelled(Node(cells, line))

    def finish(self) -> Cases:
        self._fields.finish()
        positive = tuple(self._sides[True].values())
        negative = tuple(self._sides[False].values())
        return Cases(self._label, positive, negative)

    def _add_labelled(self, node: Node) -> None:
        keys = ("text", "label")
        found = self._fields.mapping(node, "a case", keys, required=keys, ignore_others=True)
        fires = self._fields.get(found, "label", _parse_label, None)
        if fires is not None and "text" in found:
            self._add(found["text"], fires)

    def _add(self, node: Node, fires: bool) -> None:
        if self._structured:
            value = node.to_python()
            spelling = canonical(value)
        elif isinstance(node.value, str):
            value = node.as_prose.value
            spelling = composed(value.strip())
        else:
            message = "a case must be text: put it in quotes, or give the gate `input: json`"
            self._fields.complain(node.line, message)
            return

        opposite = self._sides[not fires].get(spelling)
        if opposite:
            message = f"the case {shorten(spelling)!r} is both positive and negative"
            if opposite.line:
                message += f" (see line {opposite.line})"
            self._fields.complain(node.line, message)
        self._sides[fires].setdefault(spelling, Case(value, node.line))


def _parse_label(value: object) -> bool:
    """Whether a case with this label should make its gate fire."""
    word = values.word(value)
    if word in _POSITIVE_LABELS:
        return True
    if word in _NEGATIVE_LABELS:
        return False
    return values.flag(value)
