"""`gates ledger add | settle | show | why`."""

import argparse
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pytest_gates.core import console
from pytest_gates.core.config.loading import load_config, relative
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.words import printable, suggest
from pytest_gates.report.json_report import to_json
from pytest_gates.spec.ledger.decisions import Ledger, open_ledger
from pytest_gates.spec.ledger.entry import (
    IN_FORCE,
    PARSERS,
    UNRESOLVED,
    Entry,
    Provenance,
    Source,
    Status,
    full_key,
    is_blank,
    section_name,
)
from pytest_gates.spec.ledger.gate import section_status

_POSITIONAL_HELP = {
    "section": "such as goal or constraints",
    "key": "what is being decided",
    "value": "the answer",
}
# Each action's summary and positional arguments.
_ACTIONS: dict[str, tuple[str, list[str]]] = {
    "add": ("record an answer", ["section", "key", "value"]),
    "settle": ("record a person's choice for a key", ["section", "key", "value"]),
    "show": ("list the sections, the entries in force and the observations", []),
    "why": ("list every entry under a key, and why it stands or does not", ["section", "key"]),
}
_ORIGIN_HELP = {
    "source": f"strongest first: {', '.join(Source)}",
    "provenance": f"{', '.join(Provenance)} (default: by source)",
    "confidence": "0 to 1 (default: 1 if user_confirmed, else 0.5)",
}
# The same report as data for JSON, and as lines of text.
_Report = tuple[dict[str, Any], list[str]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION", dest="action")
    for name, (summary, positionals) in _ACTIONS.items():
        action = console.add_command(actions, name, summary)
        for word in positionals:
            action.add_argument(word, metavar=word.upper(), help=_POSITIONAL_HELP[word])
        action.add_argument(
            "--ledger", metavar="FILE", help="default: the config's `ledger`, or ledger.yaml"
        )
        if name in ("add", "settle"):
            action.add_argument("--rationale", default="", metavar="TEXT", help="why")
        else:
            console.add_output_flags(action, ("text", "json"))
    for name, text in _ORIGIN_HELP.items():
        actions.choices["add"].add_argument(
            f"--{name}", required=name == "source", type=console.typed(PARSERS[name]), help=text
        )


def run(arguments: argparse.Namespace) -> int:
    config = load_config(Path.cwd())
    label = arguments.ledger or relative(config.root / config.ledger, Path.cwd())
    ledger = open_ledger(Path(label), label, must_exist=arguments.action != "add")
    required = list(map(section_name, config.spec.sections))

    if arguments.action in ("add", "settle"):
        _record(ledger, required, arguments)
    else:
        if arguments.action == "show":
            data, lines = _overview(ledger, required)
        else:
            data, lines = _history(ledger, arguments.section, arguments.key)
        text = "".join(printable(line) + "\n" for line in lines)
        console.emit(to_json(data) if arguments.format == "json" else text, arguments.output)

    for notice in ledger.notices:
        console.tell(notice)
    return console.PASSED


def _record(ledger: Ledger, required: list[str], arguments: argparse.Namespace) -> None:
    """Save one entry, say where it stands, and point out what may have been a typing mistake."""
    label = ledger._label
    known_sections = required + [entry.section for entry in ledger.entries]
    is_new_file = not Path(label).exists()
    words = arguments.section, arguments.key, arguments.value
    if arguments.action == "settle":
        ledger.settle(*words, rationale=arguments.rationale)
    elif is_blank(arguments.value) and arguments.source is not Source.BLOCKER:
        # An unset shell variable would otherwise replace the decision in force.
        raise GatesError("the value is blank, and a blank decides nothing")
    else:
        origin = {name: getattr(arguments, name) for name in _ORIGIN_HELP}
        ledger.add(*words, **origin, rationale=arguments.rationale)
    ledger.save(label)

    # Another writer may have got in first, so the standing is read after saving.
    entry = ledger.entries[-1]
    console.say(f"{label}: {full_key(entry)}: {_standing(entry)}")
    if is_new_file:
        console.tell(f"{label} is new. It is gated once a spec names it under metadata.ledger.")
    if required and entry.section not in known_sections:
        nearest = suggest(entry.section, required)
        console.tell(f"'{entry.section}' is a new section, and not a required one; {nearest}")


def _overview(ledger: Ledger, required: list[str]) -> _Report:
    """Each section with its entries, the `required` ones first.

    Observations are listed apart, so that nobody takes them for requirements.
    """
    entries = ledger.entries
    sections: dict[str, list[Entry]] = {name: [] for name in required}
    for entry in entries:
        if entry.status is not Status.OBSERVED:
            sections.setdefault(entry.section, []).append(entry)

    lines = []
    for name, members in sections.items():
        lines.append(f"{name}: {section_status(members)}")
        for entry in members:
            if entry.status is not Status.WEAK:
                lines.append(f"  {entry.key}: {entry.value}  [{entry.status}; {_origin(entry)}]")
    if observed := [f"  {full_key(entry)}: {entry.value}" for entry in ledger.observations]:
        lines += ["", "Observations, which are context and not requirements:", *observed]

    data = {
        "sections": {name: section_status(members) for name, members in sections.items()},
        "requirements": _data(ledger.requirements),
        "unresolved": _data(entry for entry in entries if entry.status in UNRESOLVED),
        "observations": _data(ledger.observations),
    }
    return data, lines


def _history(ledger: Ledger, section: str, key: str) -> _Report:
    """The entries under one key, each with why it stands or does not."""
    entries = ledger.history(section, key)
    if not entries:
        raise GatesError(Problem(ledger._no_such_key(section, key), ledger._label))

    lines = []
    for entry in entries:
        lines += [
            f"line {entry.line}: {entry.value}",
            f"  {_origin(entry)}",
            f"  {_standing(entry)}",
        ]
        if entry.rationale:
            lines.append(f"  rationale: {entry.rationale}")
    return {"entries": _data(entries)}, lines


def _data(entries: Iterable[Entry]) -> list[dict[str, Any]]:
    rows = list(map(asdict, entries))
    for row in rows:
        del row["masked"]
    return rows


def _standing(entry: Entry) -> str:
    """An entry's status, and what that means for it."""
    if entry.status is Status.OBSERVED:
        return "observed; context only, which decides nothing"
    meaning = "in force" if entry.status in IN_FORCE else entry.note
    return f"{entry.status}; {meaning}" if meaning else entry.status


def _origin(entry: Entry) -> str:
    origin = f"{entry.source}, {entry.provenance}, confidence {entry.confidence:g}"
    return f"{origin}, settled" if entry.settled else origin
