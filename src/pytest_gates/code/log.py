"""The justification log: each entry with its score then and now."""

import datetime
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pytest_gates.code.allowlist.entries import Allowlist, Entry
from pytest_gates.code.allowlist.resolving import Listing
from pytest_gates.code.gate import CodeGate, Findings
from pytest_gates.code.gates import Gates
from pytest_gates.core.words import count


class LogLine(NamedTuple):
    """`notes` qualify the entry. In a log of changes, `change` is added, loosened or removed."""

    entry: Entry
    scores: str
    notes: tuple[str, ...] = ()
    change: str = ""


def whole_log(gates: Gates, findings: Mapping[str, Findings]) -> list[LogLine]:
    """A line for every entry, the newest first."""
    lines = []
    for name, gate in gates.items():
        today = findings[name].allowlist.today
        for listing in findings[name].listings:
            notes = tuple(_notes(listing, today))
            lines.append(LogLine(listing.entry, _scores(gate, listing), notes))
    return sorted(lines, key=lambda line: line.entry.date, reverse=True)


def unreviewed(allowlist: Allowlist) -> int:
    """The count of inherited entries that no later entry with a real reason has taken over."""

    def subject(entry: Entry) -> object:
        return entry.section, frozenset(entry.functions)

    reviewed = {subject(entry) for entry in allowlist.entries if not entry.inherited}
    return sum(entry.inherited and subject(entry) not in reviewed for entry in allowlist.entries)


def _scores(gate: CodeGate[Any], listing: Listing) -> str:
    now = gate.score_now(listing.functions)
    if now is None:
        now = "not scanned" if listing.unseen else "gone"
        if listing.matched and listing.functions:
            now = "alone"
    return f"{gate.score_then(listing.entry)}, now {now}"


def _notes(listing: Listing, today: datetime.date) -> Iterator[str]:
    entry = listing.entry
    if listing.matched:
        yield f"covers {count(len(listing.functions), 'function')}"
    if entry.inherited:
        yield "inherited"
    if listing.gone:
        yield "stale"
    if entry.expires:
        verb = "expired" if entry.is_expired(today) else "expires"
        yield f"{verb} {entry.expires}"
