"""Reading and spelling `registry.lock`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import Fields
from pytest_gates.core.documents.loading import load_document
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.documents.yaml_edit import scalar
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.exact import limit_figure
from pytest_gates.core.files.reading import MAX_FILE_BYTES, MEGABYTE
from pytest_gates.core.words import quoted
from pytest_gates.registry.entry import PARSERS

THRESHOLDS = ("recall_threshold", "specificity_threshold")

_LOCKED_KEYS = ("version", "method", "implementation", *THRESHOLDS)
_VERSION = 2
# The side of the cases under each heading, and whether the gate got them right.
_GROUPS = {
    "caught": ("positive", True),
    "missed": ("positive", False),
    "quiet": ("negative", True),
    "false_alarms": ("negative", False),
}


class Outcome(NamedTuple):
    """How a gate did on one case. `name` is the start of the case, which outlives its deletion."""

    side: str
    right: bool
    name: str
    place: str = ""


# By the hash of each case.
Outcomes = dict[str, Outcome]
# The values of an entry's keys, among which are those that are locked.
Keys = dict[str, Any]


@dataclass
class Promise:
    """What a gate is held to.

    A lock of version 1 has no outcomes. `built_in` cases come with pytest-gates.
    """

    keys: Keys
    line: int | None = None
    outcomes: Outcomes | None = None
    built_in: bool = False


def read_lock(path: Path, label: str) -> dict[str, Promise]:
    """The promises of a lock, by gate id."""
    root = load_document(path, label)
    reader = Fields(label)
    reader.version(root, _VERSION)
    top_keys = ("version", "gates")
    top = reader.mapping(root, "the lock", top_keys, required=top_keys)

    required = ("gate_id", *_LOCKED_KEYS)
    promises: dict[str, Promise] = {}
    for node in reader.items(top.get("gates"), "gates"):
        found = reader.mapping(node, "a locked gate", (*required, "cases"), required=required)
        gate_id = reader.get(found, "gate_id", str, "").strip()
        if gate_id in promises and promises[gate_id].outcomes is not None:
            reader.complain(node.line, f"repeated gate_id {quoted(gate_id)}")

        keys = {key: reader.get(found, key, PARSERS[key], None) for key in _LOCKED_KEYS}
        promise = promises[gate_id] = Promise(keys, node.line)
        if "cases" in found:
            groups = reader.mapping(found["cases"], "cases", ("built_in", *_GROUPS))
            promise.outcomes = _read_outcomes(groups, reader)
            promise.built_in = reader.get(groups, "built_in", values.flag, False)
    reader.finish()
    return promises


def lock_bytes(promises: Mapping[str, Promise], label: str) -> bytes:
    """The file's content. The cases' names are left out if it would be too large to read."""
    for with_names in (True, False):
        lines = ["# Written by `gates registry lock`. Commit it.", f"version: {_VERSION}", "gates:"]
        for gate_id, promise in sorted(promises.items()):
            lines += _gate_lines(gate_id, promise, with_names)
        content = "\n".join([*lines, ""]).encode()
        # With room for the line ends of a checkout on Windows.
        if len(content) + len(lines) <= MAX_FILE_BYTES:
            return content
    message = f"would be over {MAX_FILE_BYTES // MEGABYTE} MB; lock a registry with fewer cases"
    raise GatesError(Problem(message, label))


def _read_outcomes(groups: dict[str, Node], reader: Fields) -> Outcomes:
    outcomes = {}
    for group, node in groups.items():
        if group == "built_in" or node.is_null:
            continue
        if not isinstance(node.value, dict):
            reader.complain(node.key_line, f"{group} must be a mapping from hashes to cases")
            continue

        for key, name in node.value.items():
            if not re.fullmatch("[0-9a-f]{16}", key):
                reader.complain(name.key_line, f"{quoted(key)} is not the hash of a case")
            elif key in outcomes:
                reader.complain(name.key_line, f"the case {key} has two outcomes")
            outcomes[key] = Outcome(*_GROUPS[group], "" if name.is_null else str(name.value))
    return outcomes


def _gate_lines(gate_id: str, promise: Promise, with_names: bool) -> Iterator[str]:
    yield f"  - gate_id: {gate_id}"
    for key in _LOCKED_KEYS:
        spell = limit_figure if key in THRESHOLDS else scalar
        yield f"    {key}: {spell(promise.keys[key])}"
    if promise.outcomes is None:
        return

    yield "    cases:"
    if promise.built_in:
        yield "      built_in: true"
    for group, kind in _GROUPS.items():
        lines = []
        for key, (side, right, name, _) in promise.outcomes.items():
            if (side, right) == kind:
                lines.append(f'        "{key}": {scalar(name if with_names else "")}')
        if lines:
            yield f"      {group}:"
            yield from sorted(lines)
