"""Reading and adding to a ledger's file: our own, as YAML or JSON, or Ouroboros's.

Entries are only ever appended, in the form that the file has, so comments stay and merges are easy.

Ouroboros believes each stored status, while we work today's out from the one first recorded. So
its file holds today's status, and the first one is noted as evidence: it refuses an unknown key.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from pytest_gates.core.documents.fields import Fields
from pytest_gates.core.documents.loading import is_json, parse_document
from pytest_gates.core.documents.nodes import Node, from_python
from pytest_gates.core.documents.yaml_edit import YamlEditor
from pytest_gates.core.documents.yaml_lists import append_items, flow_text, top_node
from pytest_gates.core.documents.yaml_reader import indented_with_spaces
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import MAX_FILE_BYTES, MEGABYTE, TextFile, read_text
from pytest_gates.core.files.writing import write_file
from pytest_gates.core.masking import find_credentials
from pytest_gates.core.verdict import Place, Remark
from pytest_gates.spec.ledger.contest import standings
from pytest_gates.spec.ledger.entry import (
    FIRST_STATUS,
    PARSERS,
    TEXT_FIELDS,
    Entry,
    Status,
    key_of,
    new_entry,
)
from pytest_gates.spec.ledger.gate import credential_remark

LEDGER_VERSION = 1
MAX_YAML_BYTES = MAX_FILE_BYTES
MAX_JSON_BYTES = 100 * MEGABYTE

_HEADER = "# Decisions, oldest first. `gates ledger show` gives those in force.\n"
_ENTRY_KEYS = (*TEXT_FIELDS, *PARSERS)
# What we add to the evidence of an Ouroboros entry.
_SETTLED = "settled by a person"
_FIRST_RECORDED = {status: f"first recorded as {status}" for status in Status}


class LedgerFile(Fields):
    """A ledger's file as it is now. Without `must_exist`, a missing one is empty."""

    label: str

    def __init__(self, path: Path, label: str, *, must_exist: bool) -> None:
        super().__init__(label)
        self.path = path
        self._content = TextFile()
        if must_exist or path.exists():
            self._content = read_text(path, label, MAX_JSON_BYTES)

        text = self._content.text
        self._is_json = is_json(text) if text.strip() else path.suffix.lower() == ".json"
        if not (self._is_json or self._fits_yaml(text)):
            self._refuse(f"is over the limit of {MAX_YAML_BYTES // MEGABYTE} MB for YAML")

        self.entries: list[Entry] = []
        self._entry_nodes: list[Node] = []
        # The text nodes of each entry that holds a credential, with what should replace them.
        self._to_mask: list[tuple[Node, str]] = []
        # Only a ledger of Ouroboros has these.
        self._sections: Node | None = None
        self._root = parse_document(text, label)
        self._read(self._root)
        self.finish()

    def comment_remarks(self) -> Iterator[Remark]:
        """A failure for each credential in a comment, which a save does not mask."""
        if self._is_json:
            return
        for number, line in enumerate(self._content.text.splitlines(), 1):
            for kind, _, _ in find_credentials(line.partition("#")[2]):
                yield credential_remark(Place(self.label, number), kind)

    def append(self, entries: list[Entry]) -> None:
        """Write the file with `entries` added, and any credential that was typed into it masked."""
        self.entries += entries
        if self._sections:
            text = self._as_ouroboros(self._sections.value, entries)
        elif self._is_json:
            text = self._as_json()
        else:
            text = self._as_yaml(entries)

        data = self._content.encode(text)
        if len(data) > MAX_JSON_BYTES:
            limit = MAX_JSON_BYTES // MEGABYTE
            self._refuse(f"would pass the limit of {limit} MB, and is unchanged")
        write_file(self.path, data, self.label)

    def _read(self, root: Node) -> None:
        """Read `entries` in our form, or `sections` in Ouroboros's."""
        top = self.mapping(root, "a ledger", ("entries", "sections", "ledger"), ignore_others=True)
        if "ledger" in top:  # Ouroboros keeps it inside the state of a run.
            keys = ("sections",)
            top = self.mapping(top["ledger"], "ledger", keys, required=keys, ignore_others=True)

        if "sections" in top and "entries" not in top:
            self._sections = top["sections"]
            self._read_sections(self._sections)
        elif isinstance(root.value, dict):
            # In our own form, an unknown key is a mistake.
            self.version(root, LEDGER_VERSION)
            top = self.mapping(root, "a ledger", ("version", "entries"))
            for node in self.items(top.get("entries"), "entries"):
                self._read_entry(node, None)

    def _read_sections(self, sections: Node) -> None:
        if not isinstance(sections.value, dict):
            self.complain(sections.line, "sections must map each name to its entries")
            return

        for name, section in sections.value.items():
            parts = self.mapping(section, f"section '{name}'", ("entries",), ignore_others=True)
            for node in self.items(parts.get("entries"), "entries"):
                self._read_entry(node, name)

        # Where the first statuses no longer lead to the stored ones, Ouroboros has decided since,
        # and its word stands.
        stored = self.entries
        first = list(map(_as_first_recorded, stored, self._entry_nodes))
        decided_since = set()
        for entry, theirs, ours in zip(stored, _statuses(stored), _statuses(first), strict=True):
            if theirs is not ours:
                decided_since.add(key_of(entry))
        for position, entry in enumerate(first):
            if key_of(entry) not in decided_since:
                stored[position] = entry

    def _read_entry(self, node: Node, section: str | None) -> None:
        """Add one entry, or complain about it. In Ouroboros's form it stands in a `section`."""
        problems_before = len(self.problems)
        required = ("key", "source") if section else ("section", "key", "source")
        parts = self.mapping(
            node, "an entry", _ENTRY_KEYS, required=required, ignore_others=bool(section)
        )
        # Unlike the required keys, it may be blank.
        if parts and "value" not in parts:
            self.complain(node.line, "an entry needs 'value'")

        given = {"section": section} | {name: self._field(parts, name) for name in parts}
        if len(self.problems) > problems_before:
            return
        if section and _SETTLED in _evidence_of(node):
            given["settled"] = True
        try:
            entry = new_entry(node.line, **given)
        except GatesError as error:
            self.complain(node.line, str(error))
            return

        self.entries.append(entry)
        self._entry_nodes.append(node)
        if entry.masked:
            for key in parts.keys() & TEXT_FIELDS:
                self._to_mask.append((parts[key], getattr(entry, key)))

    def _field(self, parts: dict[str, Node], name: str) -> Any:
        """A field as it was typed. Text is left for `new_entry` to check and mask."""
        if name in PARSERS:
            return self.get(parts, name, PARSERS[name], None)
        node = parts[name]
        if isinstance(node.value, str):
            return node.as_prose.value
        return "" if node.value is None else node.to_python()

    def _as_ouroboros(self, sections: dict[str, Node], entries: list[Entry]) -> str:
        """The file in Ouroboros's own form, with all that we do not read left in."""
        if not self._is_json:
            self._refuse(
                "is an Ouroboros ledger in YAML, which we only read; save under another name"
            )
        for node, masked_text in self._to_mask:
            node.value = masked_text

        for entry in entries:
            fields = _fields(entry) | {"status": entry.status}
            if fields.pop("settled", False):
                fields["evidence"] = [_SETTLED]
            section = sections.setdefault(fields.pop("section"), Node({}))
            # A section, or its list of entries, may be null.
            section.value = section.value or {}
            section.value.setdefault("name", Node(entry.section))
            listed = section.value.setdefault("entries", Node([]))
            listed.value = listed.value or []
            node = from_python(fields)
            listed.value.append(node)
            self._entry_nodes.append(node)
        self._write_standings()

        document = self._root.to_python()
        document.get("ledger", document).setdefault("question_history", [])
        text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        return text.replace("\n", self._content.newline)

    def _write_standings(self) -> None:
        """Give the node of each entry the status that the entry has today."""
        today = _statuses(self.entries)
        for entry, node, status in zip(self.entries, self._entry_nodes, today, strict=True):
            stored = node.value.get("status", Node(None)).value
            if entry.status is Status.OBSERVED and stored not in (Status.OBSERVED, Status.WEAK):
                # Ouroboros recorded this fact itself, and its run builds on it.
                continue
            node.value["status"] = Node(status)
            evidence = [item for item in _evidence_of(node) if item not in _FIRST_RECORDED.values()]
            if status is not entry.status:
                evidence.append(_FIRST_RECORDED[entry.status])
            if evidence != _evidence_of(node):
                node.value["evidence"] = from_python(evidence)

    def _as_json(self) -> str:
        lines = ",\n".join(f"  {flow_text(_fields(entry))}" for entry in self.entries)
        text = f'{{"version": {LEDGER_VERSION}, "entries": [\n{lines}\n]}}\n'
        return text.replace("\n", self._content.newline)

    def _as_yaml(self, entries: list[Entry]) -> str:
        """The file's text with the entries inserted, and all else as it was typed."""
        is_new = not self._content.text.strip()
        text = _HEADER if is_new else indented_with_spaces(self._content.text)
        editor = YamlEditor(text, self._content.newline, self._root)
        for node, masked_text in self._to_mask:
            editor.replace_prose(node, masked_text)
        if entries or is_new:
            append_items(editor, "entries", list(map(_fields, entries)), LEDGER_VERSION)
        text = editor.result()

        if is_new:
            # JSON may be longer, and a new file has no comment to lose.
            return text if self._fits_yaml(text) else self._as_json()
        if not self._fits_yaml(text):
            limit = f"{MAX_YAML_BYTES // MEGABYTE} MB for YAML"
            self._refuse(f"would pass the limit of {limit}; save the ledger as a .json file")

        # An edit that would not read back whole is never saved.
        listed = top_node(parse_document(text, self.label), "entries")
        read_back = len(self.items(listed, "entries"))
        if read_back != len(self.entries):
            cause = f"is laid out so that entries cannot be added ({read_back} read back)"
            self._refuse(f"{cause}, and is unchanged")
        return text

    def _fits_yaml(self, text: str) -> bool:
        return len(self._content.encode(text)) <= MAX_YAML_BYTES

    def _refuse(self, message: str) -> NoReturn:
        raise GatesError(Problem(message, self.label))


def _fields(entry: Entry) -> dict[str, Any]:
    """What is saved of an entry. The last three fields are left out where they say nothing."""
    always = ("section", "key", "value", "source", "provenance", "confidence")
    fields = {name: getattr(entry, name) for name in always}
    if entry.rationale:
        fields["rationale"] = entry.rationale
    if entry.status is not FIRST_STATUS[entry.source]:
        fields["status"] = entry.status
    if entry.settled:
        fields["settled"] = True
    return fields


def _evidence_of(entry: Node) -> list[object]:
    evidence = entry.value.get("evidence", Node(None)).to_python()
    if evidence is None:
        return []
    return evidence if isinstance(evidence, list) else [evidence]


def _statuses(entries: list[Entry]) -> list[Status]:
    """Today's statuses. Ouroboros has none for an observation, so that is weak."""
    return [
        Status.WEAK if entry.status is Status.OBSERVED else entry.status
        for entry in standings(entries)
    ]


def _as_first_recorded(entry: Entry, node: Node) -> Entry:
    evidence = _evidence_of(node)
    for status, note in _FIRST_RECORDED.items():
        if note in evidence:
            return replace(entry, status=status)
    return entry
