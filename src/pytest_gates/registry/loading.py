"""Reading a registry file, with the entries that the standard gates and plugins offer."""

import os
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import Fields
from pytest_gates.core.documents.loading import load_document
from pytest_gates.core.documents.nodes import Node, from_python
from pytest_gates.core.hooks import call_hook, plugin_name
from pytest_gates.core.importing import Importer
from pytest_gates.core.verdict import Place
from pytest_gates.core.words import suggest
from pytest_gates.registry import standard
from pytest_gates.registry.case_files import read_cases
from pytest_gates.registry.entry import EXTENSION_ID, EXTENSION_RULE, PARSERS, GateEntry
from pytest_gates.registry.gates import Registry

HOOK = "pytest_gates_entries"
VERSION = 1

_KEYS = ("gate_id", *PARSERS, "cases")
_REQUIRED_KEYS = (
    "display_name",
    "description",
    "method",
    "implementation",
    "version",
    "recall_threshold",
    "cases",
)
_PROSE_KEYS = ("display_name", "description", "notes")


class Offer(NamedTuple):
    """The keys of an entry that a registry can take by its id, and who offers them."""

    keys: dict[str, Node]
    plugin: object


def load_registry(path: str | os.PathLike[str], *, plugins: Sequence[object] = ()) -> Registry:
    """Read a registry file and its cases. The gates of `plugins` join those that it lists."""
    registry = read_registry(Path(os.path.abspath(path)), os.fspath(path), plugins)
    for entry in registry.values():
        if entry.enabled and not entry._is_ours:
            entry._cases()  # Raises now if they are malformed.
    return registry


def standard_registry() -> Registry:
    """The registry of the 17 text gates, and of our own gates with `input: json`."""
    offers = collect_offers(installed=False)
    reader = _RegistryReader("standard gates", Path(__file__).parent, offers)
    return reader.read(Node(None), [standard])


def read_registry(path: Path, label: str, plugins: Sequence[object] = ()) -> Registry:
    """Read a registry file, but not yet its cases, so that a broken one fails its own gate only."""
    root = load_document(path, label)
    return _RegistryReader(label, path.parent, collect_offers(plugins)).read(root, plugins)


def collect_offers(plugins: Sequence[object] = (), *, installed: bool = True) -> dict[str, Offer]:
    """Gather the offers of the standard gates, of `installed` packages and of `plugins`, by id."""
    offers: dict[str, Offer] = {}
    for plugin, entries in call_hook(HOOK, plugins, first=[standard], installed=installed):
        reader = Fields(f"{HOOK} of {plugin_name(plugin)}")
        for entry in entries:
            keys = reader.mapping(from_python(entry), "an entry", _KEYS, required=["gate_id"])
            reader.finish()
            gate_id = str(keys["gate_id"].value)
            if gate_id in offers:
                rival = plugin_name(offers[gate_id].plugin)
                reader.complain(None, f"{gate_id} is already offered by {rival}")
            elif plugin is not standard and not EXTENSION_ID.fullmatch(gate_id):
                reader.complain(None, f"gate_id is {gate_id!r}: {EXTENSION_RULE}")
            offers[gate_id] = Offer(keys, plugin)
        reader.finish()
    return offers


class _RegistryReader(Fields):
    """Gathers the entries of one registry, and every problem with them."""

    label: str

    def __init__(self, label: str, folder: Path, offers: dict[str, Offer]) -> None:
        super().__init__(label)
        self._importer = Importer(folder)
        self._offers = offers
        self._first_lines: dict[str, int | None] = {}

    def read(self, root: Node, plugins: Sequence[object]) -> Registry:
        """The gates that a document lists, and then the others that `plugins` offer."""
        self.version(root, VERSION)
        top = self.mapping(root, "the registry", ("version", "gates"))
        entries = list(map(self._gate, self.items(top.get("gates"), "gates")))
        for gate_id, offer in self._offers.items():
            if offer.plugin in plugins and gate_id not in self._first_lines:
                entries.append(self._gate(Node(gate_id)))
        self.finish()
        return Registry(filter(None, entries))

    def _gate(self, node: Node) -> GateEntry | None:
        """A gate, given as a bare id or a mapping. Its own keys win over the offered ones."""
        keys = {"gate_id": node}
        if node.is_null or not isinstance(node.value, str):
            keys = self.mapping(node, "a gate", _KEYS, required=["gate_id"])
        gate_id = self.get(keys, "gate_id", values.text, "")
        if not gate_id:
            return None

        layers = [keys]
        if offer := self._offers.get(values.word(gate_id)):
            gate_id = values.word(gate_id)
            layers.insert(0, offer.keys)

        line = keys["gate_id"].line
        if gate_id in self._first_lines:
            problem = f"repeated gate_id '{gate_id}' (first on line {self._first_lines[gate_id]})"
        elif not (offer or EXTENSION_ID.fullmatch(gate_id)):
            problem = f"gate_id is {gate_id!r}: it is no standard id, and {EXTENSION_RULE}"
        elif not (offer or "implementation" in keys):
            problem = (
                f"{gate_id} needs 'implementation', as no standard gate or plugin has this id; "
                f"{suggest(gate_id, self._offers)}"
            )
        else:
            self._first_lines[gate_id] = line
            return self._entry(gate_id, layers, node.line)
        self.complain(line, problem)
        return None

    def _entry(
        self, gate_id: str, layers: list[dict[str, Node]], line: int | None
    ) -> GateEntry | None:
        """Parse an entry's keys. Once the file has a problem, they are only checked."""
        keys = {name: node for layer in layers for name, node in layer.items() if not node.is_null}
        settings: dict[str, Any] = {}
        for name, node in keys.items():
            if name in PARSERS:
                typed = node.as_prose if name in _PROSE_KEYS else node
                settings[name] = self.parse(typed, name, PARSERS[name], None)
        if missing := [repr(name) for name in _REQUIRED_KEYS if name not in keys]:
            self.complain(line, f"{gate_id} needs {', '.join(missing)}")
        if self.problems:
            return None

        settings.setdefault("slow", settings["method"] in ("neural", "classifier"))
        structured = settings.get("input") == "json"
        cases = keys["cases"]
        given = keys["implementation"].value
        load = partial(self._importer.load, settings["implementation"])
        return GateEntry(
            gate_id=gate_id,
            _place=Place(self.label, line),
            _cases=cache(partial(read_cases, cases, self.label, self._importer.folder, structured)),
            _function=(lambda: given) if callable(given) else cache(load),
            _has_built_in_cases=cases.value == standard.CASES_FOLDER / f"{gate_id}.yaml",
            **settings,
        )
