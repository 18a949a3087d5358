"""Keeping the statuses in an Ouroboros ledger true both there and here.

Ouroboros believes each stored status, while we work today's out from the one first recorded. So
the file holds today's status, and the first one is noted as evidence: Ouroboros refuses a key
that it does not know.
"""

from collections.abc import Sequence
from dataclasses import replace

from pytest_gates.core.documents.nodes import Node, from_python
from pytest_gates.spec.ledger.contest import standings
from pytest_gates.spec.ledger.entry import Entry, Status, key_of

SETTLED_EVIDENCE = "settled by a person"

_NOTES = {status: f"first recorded as {status}" for status in Status}


def evidence_of(entry: Node) -> list[object]:
    evidence = entry.value.get("evidence", Node(None)).to_python()
    if evidence is None:
        return []
    return evidence if isinstance(evidence, list) else [evidence]


def write_standings(entries: Sequence[Entry], nodes: Sequence[Node]) -> None:
    """Give the node of each entry the status that the entry has today."""
    for entry, node, status in zip(entries, nodes, _statuses(entries), strict=True):
        stored = node.value.get("status", Node(None)).value
        if entry.status is Status.OBSERVED and stored not in (Status.OBSERVED, Status.WEAK):
            # Ouroboros recorded this fact itself, and its run builds on it.
            continue
        node.value["status"] = Node(status)
        evidence = [item for item in evidence_of(node) if item not in _NOTES.values()]
        if status is not entry.status:
            evidence.append(_NOTES[entry.status])
        if evidence != evidence_of(node):
            node.value["evidence"] = from_python(evidence)


def as_recorded(stored: Sequence[Entry], nodes: Sequence[Node]) -> list[Entry]:
    """The entries of a file, with the statuses that they were first recorded with.

    Where those no longer lead to the stored ones, Ouroboros has decided since, and its word stands.
    """
    first = list(map(_restored, stored, nodes))
    decided_since = {
        key_of(entry)
        for entry, theirs, ours in zip(stored, _statuses(stored), _statuses(first), strict=True)
        if theirs is not ours
    }
    return [
        entry if key_of(entry) in decided_since else restored
        for entry, restored in zip(stored, first, strict=True)
    ]


def _statuses(entries: Sequence[Entry]) -> list[Status]:
    """Today's statuses. Ouroboros has none for an observation, so that is weak."""
    return [
        Status.WEAK if entry.status is Status.OBSERVED else entry.status
        for entry in standings(entries)
    ]


def _restored(entry: Entry, node: Node) -> Entry:
    evidence = evidence_of(node)
    for status, note in _NOTES.items():
        if note in evidence:
            return replace(entry, status=status)
    return entry
