"""Showing a ledger: as text for people to read, or as JSON."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from pytest_gates.core.words import printable
from pytest_gates.report.json_report import to_json
from pytest_gates.spec.ledger.decisions import Ledger
from pytest_gates.spec.ledger.entry import IN_FORCE, UNRESOLVED, Entry, Status, full_key
from pytest_gates.spec.ledger.gate import section_status

_Sections = dict[str, list[Entry]]


def overview(ledger: Ledger, required: Sequence[str], format: str) -> str:
    """Each section with its entries, the `required` ones first.

    Observations are listed apart, so that nobody takes them for requirements.
    """
    sections: _Sections = {name: [] for name in required}
    for entry in ledger.entries:
        if entry.status is not Status.OBSERVED:
            sections.setdefault(entry.section, []).append(entry)
    if format == "json":
        return to_json(_overview_data(ledger, sections))
    return _text(_overview_lines(ledger, sections))


def history(entries: Sequence[Entry], format: str) -> str:
    """The entries under one key, each with why it stands or does not."""
    if format == "json":
        return to_json({"entries": [_entry_data(entry) for entry in entries]})
    lines = []
    for entry in entries:
        lines.append(f"line {entry.line}: {entry.value}")
        lines.append(f"  {_origin(entry)}")
        lines.append(f"  {standing(entry)}")
        if entry.rationale:
            lines.append(f"  rationale: {entry.rationale}")
    return _text(lines)


def standing(entry: Entry) -> str:
    """An entry's status, and what that means for it."""
    if entry.status is Status.OBSERVED:
        return "observed; context only, which decides nothing"
    if entry.status in IN_FORCE:
        return f"{entry.status}; in force"
    if entry.note:
        return f"{entry.status}; {entry.note}"
    return str(entry.status)


def _overview_data(ledger: Ledger, sections: _Sections) -> dict[str, Any]:
    unresolved = [entry for entry in ledger.entries if entry.status in UNRESOLVED]
    return {
        "sections": {name: section_status(entries) for name, entries in sections.items()},
        "requirements": [_entry_data(entry) for entry in ledger.requirements],
        "unresolved": [_entry_data(entry) for entry in unresolved],
        "observations": [_entry_data(entry) for entry in ledger.observations],
    }


def _overview_lines(ledger: Ledger, sections: _Sections) -> Iterator[str]:
    for name, entries in sections.items():
        yield f"{name}: {section_status(entries)}"
        for entry in entries:
            if entry.status is not Status.WEAK:
                yield f"  {entry.key}: {entry.value}  [{entry.status}; {_origin(entry)}]"
    if ledger.observations:
        yield ""
        yield "Observations, which are context and not requirements:"
        for entry in ledger.observations:
            yield f"  {full_key(entry)}: {entry.value}"


def _origin(entry: Entry) -> str:
    origin = f"{entry.source}, {entry.provenance}, confidence {entry.confidence:g}"
    return f"{origin}, settled" if entry.settled else origin


def _entry_data(entry: Entry) -> dict[str, Any]:
    data = asdict(entry)
    del data["masked"]
    return data


def _text(lines: Iterable[str]) -> str:
    return "".join(printable(line) + "\n" for line in lines)
