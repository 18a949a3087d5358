"""The hook through which packages, a conftest.py and the standard gates offer entries."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pytest_gates.core.documents.fields import Fields
from pytest_gates.core.documents.nodes import Node, from_python
from pytest_gates.core.hooks import call_hook, plugin_name
from pytest_gates.registry import standard
from pytest_gates.registry.entry import EXTENSION_ID, EXTENSION_RULE, KEYS

HOOK = "pytest_gates_entries"


@dataclass(frozen=True)
class Offer:
    """The keys of an entry that a registry can take by its id, and who offers them."""

    keys: dict[str, Node]
    plugin: object


def collect_offers(plugins: Sequence[object] = (), *, installed: bool = True) -> dict[str, Offer]:
    """Gather the offers of the standard gates, of `installed` packages and of `plugins`, by id."""
    answers = call_hook(HOOK, plugins, first=[standard], installed=installed)
    offers: dict[str, Offer] = {}
    for plugin, entries in answers:
        _add_offers(offers, plugin, entries)
    return offers


def _add_offers(offers: dict[str, Offer], plugin: object, entries: list[Any]) -> None:
    reader = Fields(f"{HOOK} of {plugin_name(plugin)}")
    for entry in entries:
        keys = reader.mapping(from_python(entry), "an entry", KEYS, required=["gate_id"])
        reader.finish()
        gate_id = str(keys["gate_id"].value)
        if gate_id in offers:
            rival = plugin_name(offers[gate_id].plugin)
            reader.complain(None, f"{gate_id} is already offered by {rival}")
        elif plugin is not standard and not EXTENSION_ID.fullmatch(gate_id):
            reader.complain(None, f"gate_id is {gate_id!r}: {EXTENSION_RULE}")
        offers[gate_id] = Offer(keys, plugin)
    reader.finish()
