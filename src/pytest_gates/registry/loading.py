"""Reading a registry file."""

import os
from collections.abc import Sequence
from pathlib import Path

from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import Fields
from pytest_gates.core.documents.loading import load_document
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.verdict import Place
from pytest_gates.core.words import suggest
from pytest_gates.registry.entry import EXTENSION_ID, EXTENSION_RULE, KEYS, GateEntry, read_entry
from pytest_gates.registry.gates import Registry
from pytest_gates.registry.hooks import Offer, collect_offers

VERSION = 1


def load_registry(path: str | os.PathLike[str], *, plugins: Sequence[object] = ()) -> Registry:
    """Read a registry file and its cases. The gates of `plugins` join those that it lists."""
    registry = read_registry(Path(os.path.abspath(path)), os.fspath(path), plugins)
    for entry in registry.values():
        is_standard = entry.implementation.startswith("pytest_gates.")
        if entry.enabled and not is_standard:
            entry._cases()  # Raises now if they are malformed.
    return registry


def standard_registry() -> Registry:
    """The registry of the 17 text gates, and of our own gates with `input: json`."""
    offers = collect_offers(installed=False)
    builder = _Builder(Path(__file__).parent, "standard gates", offers)
    for gate_id in offers:
        builder.add(Node(gate_id))
    return builder.finish()


def read_registry(path: Path, label: str, plugins: Sequence[object] = ()) -> Registry:
    """Read a registry file, but not yet its cases, so that a broken one fails its own gate only."""
    root = load_document(path, label)
    offers = collect_offers(plugins)
    builder = _Builder(path.parent, label, offers)
    builder.add_document(root)
    for gate_id, offer in offers.items():
        if offer.plugin in plugins and not builder.has(gate_id):
            builder.add(Node(gate_id))
    return builder.finish()


class _Builder:
    """Gathers the entries of one registry, and every problem with them."""

    def __init__(self, folder: Path, label: str, offers: dict[str, Offer]) -> None:
        self._folder = folder
        self._label = label
        self._offers = offers
        self._reader = Fields(label)
        self._first_lines: dict[str, int | None] = {}
        self._entries: list[GateEntry] = []

    def has(self, gate_id: str) -> bool:
        return gate_id in self._first_lines

    def add_document(self, root: Node) -> None:
        self._reader.version(root, VERSION)
        sections = self._reader.mapping(root, "the registry", ("version", "gates"))
        for node in self._reader.items(sections.get("gates"), "gates"):
            self.add(node)

    def add(self, node: Node) -> None:
        """Add a gate, given as a bare id or a mapping. Its own keys win over the offered ones."""
        own_keys = self._own_keys(node)
        gate_id = self._gate_id(own_keys)
        if not gate_id:
            return
        id_line = own_keys["gate_id"].line
        problem = self._problem_with_id(gate_id, has_implementation="implementation" in own_keys)
        self._first_lines.setdefault(gate_id, id_line)
        if problem:
            self._reader.complain(id_line, problem)
            return

        keys = {key: value for key, value in own_keys.items() if not value.is_null}
        if gate_id in self._offers:
            keys = self._offers[gate_id].keys | keys
        place = Place(self._label, node.line)
        entry = read_entry(gate_id, keys, place, self._folder, self._reader)
        if entry:
            self._entries.append(entry)

    def finish(self) -> Registry:
        self._reader.finish()
        return Registry(self._entries, self._folder)

    def _own_keys(self, node: Node) -> dict[str, Node]:
        if isinstance(node.value, str) and not node.is_null:
            return {"gate_id": node}
        return self._reader.mapping(node, "a gate", KEYS, required=["gate_id"])

    def _gate_id(self, keys: dict[str, Node]) -> str:
        """The id as typed, or the offered id that it is another spelling of."""
        typed = self._reader.get(keys, "gate_id", values.text, "")
        folded = values.word(typed)
        return folded if folded in self._offers else typed

    def _problem_with_id(self, gate_id: str, *, has_implementation: bool) -> str | None:
        if self.has(gate_id):
            return f"repeated gate_id '{gate_id}' (first on line {self._first_lines[gate_id]})"
        if gate_id in self._offers:
            return None
        if not EXTENSION_ID.fullmatch(gate_id):
            return f"gate_id is {gate_id!r}: it is no standard id, and {EXTENSION_RULE}"
        if not has_implementation:
            return (
                f"{gate_id} needs 'implementation', as no standard gate or plugin has this id; "
                f"{suggest(gate_id, self._offers)}"
            )
        return None
