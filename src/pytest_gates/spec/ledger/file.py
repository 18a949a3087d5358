"""Reading a ledger's file: our own, as YAML or JSON, or Ouroboros's."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_gates.core.documents.fields import Fields
from pytest_gates.core.documents.loading import is_json, parse_document
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import MAX_FILE_BYTES, MEGABYTE, TextFile, read_text
from pytest_gates.core.masking import find_credentials
from pytest_gates.spec.ledger.entry import PARSERS, Entry, new_entry
from pytest_gates.spec.ledger.ouroboros import SETTLED_EVIDENCE, as_recorded, evidence_of

LEDGER_VERSION = 1
MAX_YAML_BYTES = MAX_FILE_BYTES
MAX_JSON_BYTES = 100 * MEGABYTE

_TEXT_KEYS = ("section", "key", "value", "rationale")
_ENTRY_KEYS = (*_TEXT_KEYS, "source", "provenance", "confidence", "status", "settled")


class LedgerFile:
    """A ledger's file as it is now. Without `must_exist`, a missing one is empty.

    `top` has the nodes of the ledger's own keys. `to_mask` has the text nodes of each entry
    that holds a credential, with the text that should replace them.
    """

    def __init__(self, path: Path, label: str, *, must_exist: bool) -> None:
        self.path = path
        self.label = label
        self.content = TextFile()
        if must_exist or path.exists():
            self.content = read_text(path, label, MAX_JSON_BYTES)
        self.is_json = path.suffix.lower() == ".json" if self.is_blank else is_json(self.text)
        if not self.is_json and len(self.content.encode(self.text)) > MAX_YAML_BYTES:
            message = f"is over the limit of {MAX_YAML_BYTES // MEGABYTE} MB for YAML"
            raise GatesError(Problem(message, label))

        self.root = parse_document(self.text, label)
        self.entries: list[Entry] = []
        self.entry_nodes: list[Node] = []
        self.to_mask: list[tuple[Node, str]] = []
        self._reader = Fields(label)
        self.top = self._read_top()
        for node, section in self._entry_nodes():
            self._read_entry(node, section)
        self._reader.finish()
        if self.is_ouroboros:
            self.entries = as_recorded(self.entries, self.entry_nodes)

    @property
    def text(self) -> str:
        return self.content.text

    @property
    def is_blank(self) -> bool:
        return not self.text.strip()

    @property
    def is_ouroboros(self) -> bool:
        return "sections" in self.top

    def commented_credentials(self) -> list[tuple[int, str]]:
        """The line and kind of each credential in a comment.

        Comments are the user's own, so these are reported and never changed.
        """
        if self.is_json:
            return []
        credentials = []
        for number, line in enumerate(self.text.splitlines(), 1):
            _, _, comment = line.partition("#")
            if comment:
                credentials += [(number, kind) for kind, _, _ in find_credentials(comment)]
        return credentials

    def _read_top(self) -> dict[str, Node]:
        reader = self._reader
        top = reader.mapping(
            self.root, "a ledger", ("entries", "sections", "ledger"), ignore_others=True
        )
        if "ledger" in top:  # Ouroboros keeps it inside the state of a run.
            top = reader.mapping(
                top["ledger"], "ledger", ("sections",), required=("sections",), ignore_others=True
            )
        if "sections" in top and "entries" not in top:
            return top
        if not isinstance(self.root.value, dict):
            return {}
        # In our own form, an unknown key is a mistake.
        reader.version(self.root, LEDGER_VERSION)
        return reader.mapping(self.root, "a ledger", ("version", "entries"))

    def _entry_nodes(self) -> Iterator[tuple[Node, str | None]]:
        """The node of each entry, with the section that it stands in if the file is Ouroboros's."""
        reader = self._reader
        for node in reader.items(self.top.get("entries"), "entries"):
            yield node, None
        sections = self.top.get("sections", Node({}))
        if not isinstance(sections.value, dict):
            reader.complain(sections.line, "sections must map each name to its entries")
            return
        for name, section in sections.value.items():
            parts = reader.mapping(section, f"section '{name}'", ("entries",), ignore_others=True)
            for node in reader.items(parts.get("entries"), "entries"):
                yield node, name

    def _read_entry(self, node: Node, section: str | None) -> None:
        """Add one entry to `entries`, or complain about it."""
        reader = self._reader
        problems_before = len(reader.problems)
        parts = self._entry_parts(node, section)
        given = {"section": section} | {name: self._field(parts, name) for name in parts}
        if len(reader.problems) > problems_before:
            return
        if section and SETTLED_EVIDENCE in evidence_of(node):
            given["settled"] = True
        try:
            entry = new_entry(**given, line=node.line)
        except GatesError as error:
            reader.complain(node.line, str(error))
            return
        self.entries.append(entry)
        self.entry_nodes.append(node)
        if entry.masked:
            text_keys = [name for name in _TEXT_KEYS if name in parts]
            self.to_mask += [(parts[name], getattr(entry, name)) for name in text_keys]

    def _entry_parts(self, node: Node, section: str | None) -> dict[str, Node]:
        required = ("key", "source") if section else ("section", "key", "source")
        parts = self._reader.mapping(
            node, "an entry", _ENTRY_KEYS, required=required, ignore_others=section is not None
        )
        # Unlike the required keys, it may be blank.
        if parts and "value" not in parts:
            self._reader.complain(node.line, "an entry needs 'value'")
        return parts

    def _field(self, parts: dict[str, Node], name: str) -> Any:
        if name not in _TEXT_KEYS:
            return self._reader.get(parts, name, PARSERS[name], None)
        node = parts[name]
        if node.value is None:
            return ""
        if isinstance(node.value, str):
            return node.as_prose.value
        return node.to_python()
