"""Reading and spelling `registry.lock`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import Fields
from pytest_gates.core.documents.loading import load_document
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.documents.yaml_text import scalar
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.exact import limit_figure
from pytest_gates.core.files.reading import MAX_FILE_BYTES, MEGABYTE
from pytest_gates.core.verdict import Place
from pytest_gates.core.words import quoted
from pytest_gates.registry.entry import PARSERS
from pytest_gates.registry.outcomes import Outcome, Outcomes

VERSION = 2
THRESHOLDS = ("recall_threshold", "specificity_threshold")
LOCKED_KEYS = ("version", "method", "implementation", *THRESHOLDS)

# Whether the cases under each heading are positive, and whether the gate got them right.
_GROUPS = {
    "caught": (True, True),
    "missed": (True, False),
    "quiet": (False, True),
    "false_alarms": (False, False),
}
_HASH = re.compile(r"[0-9a-f]{16}")


@dataclass(frozen=True)
class Promise:
    """One gate's locked keys and outcomes, and where they stand. Version 1 has no outcomes."""

    values: dict[str, Any]
    outcomes: Outcomes | None
    place: Place


def read_lock(path: Path, label: str) -> dict[str, Promise]:
    """The promises of a lock, by gate id."""
    root = load_document(path, label)
    reader = Fields(label)
    reader.version(root, VERSION)
    top_keys = ("version", "gates")
    sections = reader.mapping(root, "the lock", top_keys, required=top_keys)

    required = ("gate_id", *LOCKED_KEYS)
    promises: dict[str, Promise] = {}
    for node in reader.items(sections.get("gates"), "gates"):
        found = reader.mapping(node, "a locked gate", (*required, "cases"), required=required)
        locked = {key: reader.get(found, key, PARSERS[key], None) for key in LOCKED_KEYS}
        gate_id = reader.get(found, "gate_id", str, "").strip()
        outcomes = _read_outcomes(found["cases"], reader) if "cases" in found else None
        if gate_id in promises and promises[gate_id].outcomes:
            reader.complain(node.line, f"repeated gate_id {quoted(gate_id)}")
        promises[gate_id] = Promise(locked, outcomes, Place(label, node.line))
    reader.finish()
    return promises


def lock_bytes(promises: Mapping[str, Promise], label: str) -> bytes:
    """The file's content. The cases' names are left out if it would be too large to read."""
    for with_names in (True, False):
        content = "".join(f"{line}\n" for line in _lines(promises, with_names)).encode()
        # With room for the line ends of a checkout on Windows.
        if len(content) + content.count(b"\n") <= MAX_FILE_BYTES:
            return content
    message = f"would be over {MAX_FILE_BYTES // MEGABYTE} MB; lock a registry with fewer cases"
    raise GatesError(Problem(message, label))


def _read_outcomes(node: Node, reader: Fields) -> Outcomes:
    found = reader.mapping(node, "cases", ("built_in", *_GROUPS))
    by_hash: dict[str, Outcome] = {}
    for group, (positive, right) in _GROUPS.items():
        for key, name in _named_hashes(found.get(group), group, reader).items():
            if not _HASH.fullmatch(key):
                reader.complain(name.key_line, f"{quoted(key)} is not the hash of a case")
            elif key in by_hash:
                reader.complain(name.key_line, f"the case {key} has two outcomes")
            by_hash[key] = Outcome(positive, right, "" if name.is_null else str(name.value))
    return Outcomes(by_hash, reader.get(found, "built_in", values.flag, False))


def _named_hashes(node: Node | None, group: str, reader: Fields) -> dict[str, Node]:
    if node is None or node.is_null:
        return {}
    if not isinstance(node.value, dict):
        reader.complain(node.key_line, f"{group} must be a mapping from hashes to cases")
        return {}
    return node.value


def _lines(promises: Mapping[str, Promise], with_names: bool) -> Iterator[str]:
    yield "# Written by `gates registry lock`. Commit it."
    yield f"version: {VERSION}"
    yield "gates:"
    for gate_id, promise in sorted(promises.items()):
        yield f"  - gate_id: {gate_id}"
        for key, value in promise.values.items():
            yield f"    {key}: {limit_figure(value) if key in THRESHOLDS else scalar(value)}"
        if promise.outcomes:
            yield from _outcome_lines(promise.outcomes, with_names)


def _outcome_lines(outcomes: Outcomes, with_names: bool) -> Iterator[str]:
    yield "    cases:"
    if outcomes.built_in:
        yield "      built_in: true"
    for group, kind in _GROUPS.items():
        names = {
            key: outcome.name if with_names else ""
            for key, outcome in outcomes.by_hash.items()
            if (outcome.positive, outcome.right) == kind
        }
        if names:
            yield f"      {group}:"
        for key in sorted(names):
            yield f'        "{key}": {scalar(names[key])}'
