"""`gates ledger add | settle | show | why`."""

import argparse
from pathlib import Path

from pytest_gates.core import console
from pytest_gates.core.config.loading import load_config, relative
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import suggest
from pytest_gates.spec.ledger import report as ledger_text
from pytest_gates.spec.ledger.decisions import Ledger, explain_key, open_ledger
from pytest_gates.spec.ledger.entry import (
    PARSERS,
    Entry,
    Provenance,
    Source,
    full_key,
    is_blank,
    section_name,
)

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
    _add_origin_flags(actions.choices["add"])


def run(arguments: argparse.Namespace) -> int:
    config = load_config(Path.cwd())
    label = arguments.ledger or relative(config.root / config.ledger, Path.cwd())
    must_exist = arguments.action != "add"
    ledger = open_ledger(Path(label), label, must_exist=must_exist, options=config.spec)
    required = [section_name(section) for section in config.spec.sections]
    if arguments.action == "show":
        console.emit(ledger_text.overview(ledger, required, arguments.format), arguments.output)
    elif arguments.action == "why":
        entries = explain_key(ledger, arguments.section, arguments.key)
        console.emit(ledger_text.history(entries, arguments.format), arguments.output)
    else:
        _record(ledger, label, required, arguments)
    for notice in ledger.notices:
        console.tell(notice)
    return console.PASSED


def _add_origin_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--source",
        required=True,
        type=console.typed(PARSERS["source"]),
        help=f"strongest first: {', '.join(Source)}",
    )
    parser.add_argument(
        "--provenance",
        type=console.typed(PARSERS["provenance"]),
        help=f"{', '.join(Provenance)} (default: by source)",
    )
    parser.add_argument(
        "--confidence",
        type=console.typed(PARSERS["confidence"]),
        help="0 to 1 (default: 1 if user_confirmed, else 0.5)",
    )


def _record(ledger: Ledger, label: str, required: list[str], arguments: argparse.Namespace) -> None:
    """Save one entry, say where it stands, and point out what may have been a typing mistake."""
    known_sections = set(required) | {entry.section for entry in ledger.entries}
    is_new_file = not Path(label).exists()
    entry = _add_or_settle(ledger, arguments)
    ledger.save(label)

    # Another writer may have got in first, so the standing is read again.
    entry = ledger.history(entry.section, entry.key)[-1]
    console.say(f"{label}: {full_key(entry)}: {ledger_text.standing(entry)}")
    if is_new_file:
        console.tell(f"{label} is new. It is gated once a spec names it under metadata.ledger.")
    if required and entry.section not in known_sections:
        nearest = suggest(entry.section, required)
        console.tell(f"'{entry.section}' is a new section, and not a required one; {nearest}")


def _add_or_settle(ledger: Ledger, arguments: argparse.Namespace) -> Entry:
    if arguments.action == "settle":
        return ledger.settle(
            arguments.section, arguments.key, arguments.value, rationale=arguments.rationale
        )
    # An unset shell variable would otherwise replace the decision in force.
    if is_blank(arguments.value) and arguments.source is not Source.BLOCKER:
        raise GatesError("the value is blank, and a blank decides nothing")
    return ledger.add(
        arguments.section,
        arguments.key,
        arguments.value,
        source=arguments.source,
        provenance=arguments.provenance,
        confidence=arguments.confidence,
        rationale=arguments.rationale,
    )
