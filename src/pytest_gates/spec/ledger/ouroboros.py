"""Keeping the statuses in an Ouroboros ledger true both there and here.

Ouroboros believes each stored status, while we work today's out from the one first recorded. So
the file holds today's status, and the first one is noted as evidence: Ouroboros refuses a key
that it does not know.
"""

from collections.abc import Sequence
from dataclasses import replace

from pytest_gates.core.documents.nodes import Node, from_python
from pytest_gates.spec.ledger.contest import Contest
from pytest_gates.spec.ledger.entry import Entry, Status, folded

SETTLED_EVIDENCE = "settled by a person"

_NOTES = {status: f"first recorded as {status}" for status in Status}


def evidence_of(entry: Node) -> list[object]:
    evidence = entry.value.get("evidence", Node(None)).to_python()
    if evidence is None:
        return []
    return evidence if isinstance(evidence, list) else [evidence]


def write_standings(entries: Sequence[Entry], nodes: Sequence[Node]) -> None:
    """Give the node of each entry the status that the entry has today."""
    for positions in _by_key(entries):
        standings = _standings([entries[position] for position in positions])
        for position, standing in zip(positions, standings, strict=True):
            _write_standing(entries[position], nodes[position], standing)


def as_recorded(entries: Sequence[Entry], nodes: Sequence[Node]) -> list[Entry]:
    """The entries of a file, with the statuses that they were first recorded with.

    Where those no longer lead to the stored ones, Ouroboros has decided since, and its word stands.
    """
    result = list(entries)
    for positions in _by_key(entries):
        stored = [entries[position] for position in positions]
        restored = [_restored(entries[position], nodes[position]) for position in positions]
        if restored != stored and _standings(restored) == _standings(stored):
            for position, entry in zip(positions, restored, strict=True):
                result[position] = entry
    return result


def _by_key(entries: Sequence[Entry]) -> list[list[int]]:
    positions: dict[tuple[str, str], list[int]] = {}
    for position, entry in enumerate(entries):
        positions.setdefault((entry.section, folded(entry.key)), []).append(position)
    return list(positions.values())


def _standings(entries: Sequence[Entry]) -> list[Status]:
    """Today's statuses under one key. Ouroboros has none for an observation, so that is weak."""
    contest = Contest()
    positions = [contest.add(entry) for entry in entries]
    statuses = [contest.standing(position).status for position in positions]
    return [Status.WEAK if status is Status.OBSERVED else status for status in statuses]


def _write_standing(entry: Entry, node: Node, standing: Status) -> None:
    stored = node.value.get("status", Node(None)).value
    if entry.status is Status.OBSERVED and stored not in (Status.OBSERVED, Status.WEAK):
        # Ouroboros recorded this fact itself, and its run builds on it.
        return
    node.value["status"] = Node(standing)
    before = evidence_of(node)
    evidence = [item for item in before if item not in _NOTES.values()]
    if standing is not entry.status:
        evidence.append(_NOTES[entry.status])
    if evidence != before:
        node.value["evidence"] = from_python(evidence)


def _restored(entry: Entry, node: Node) -> Entry:
    evidence = evidence_of(node)
    for status, note in _NOTES.items():
        if note in evidence:
            return replace(entry, status=status)
    return entry
