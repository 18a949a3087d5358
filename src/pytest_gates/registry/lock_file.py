"""Reading and spelling `registry.lock`."""

import re
from collections.abc import Iterator, Mapping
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
from pytest_gates.core.verdict import Place
from pytest_gates.core.words import quoted
from pytest_gates.registry.entry import PARSERS

THRESHOLDS = ("recall_threshold", "specificity_threshold")
LOCKED_KEYS = ("version", "method", "implementation", *THRESHOLDS)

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


class Promise(NamedTuple):
    """What a gate is held to: its locked keys, and its outcomes by the hash of each case.

    A lock of version 1 has no outcomes. `built_in` cases come with pytest-gates.
    """

    values: dict[str, Any]
    place: Place
    outcomes: dict[str, Outcome] | None = None
    built_in: bool = False


def read_lock(path: Path, label: str) -> dict[str, Promise]:
    """The promises of a lock, by gate id."""
    root = load_document(path, label)
    reader = Fields(label)
    reader.version(root, _VERSION)
    top_keys = ("version", "gates")
    top = reader.mapping(root, "the lock", top_keys, required=top_keys)

    required = ("gate_id", *LOCKED_KEYS)
    promises: dict[str, Promise] = {}
    for node in reader.items(top.get("gates"), "gates"):
        found = reader.mapping(node, "a locked gate", (*required, "cases"), required=required)
        gate_id = reader.get(found, "gate_id", str, "").strip()
        if gate_id in promises and promises[gate_id].outcomes is not None:
            reader.complain(node.line, f"repeated gate_id {quoted(gate_id)}")
        groups = reader.mapping(found.get("cases", Node(None)), "cases", ("built_in", *_GROUPS))
        promises[gate_id] = Promise(
            values={key: reader.get(found, key, PARSERS[key], None) for key in LOCKED_KEYS},
            place=Place(label, node.line),
            outcomes=_read_outcomes(groups, reader) if "cases" in found else None,
            built_in=reader.get(groups, "built_in", values.flag, False),
        )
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


def _read_outcomes(groups: dict[str, Node], reader: Fields) -> dict[str, Outcome]:
    outcomes = {}
    for group, (side, right) in _GROUPS.items():
        node = groups.get(group, Node(None))
        if not isinstance(node.value, dict):
            if not node.is_null:
                reader.complain(node.key_line, f"{group} must be a mapping from hashes to cases")
            continue
        for key, name in node.value.items():
            if not re.fullmatch("[0-9a-f]{16}", key):
                reader.complain(name.key_line, f"{quoted(key)} is not the hash of a case")
            elif key in outcomes:
                reader.complain(name.key_line, f"the case {key} has two outcomes")
            outcomes[key] = Outcome(side, right, "" if name.is_null else str(name.value))
    return outcomes


def _gate_lines(gate_id: str, promise: Promise, with_names: bool) -> Iterator[str]:
    yield f"  - gate_id: {gate_id}"
    for key, value in promise.values.items():
        yield f"    {key}: {limit_figure(value) if key in THRESHOLDS else scalar(value)}"
    outcomes = promise.outcomes
    if outcomes is None:
        return

    yield "    cases:"
    if promise.built_in:
        yield "      built_in: true"
    for group, kind in _GROUPS.items():
        keys = sorted(key for key, case in outcomes.items() if (case.side, case.right) == kind)
        if keys:
            yield f"      {group}:"
        for key in keys:
            name = outcomes[key].name if with_names else ""
            yield f'        "{key}": {scalar(name)}'
