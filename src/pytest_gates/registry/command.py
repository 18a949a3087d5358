"""`gates registry list | lock | new`."""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_gates.core import console
from pytest_gates.core.config.editing import ConfigFile
from pytest_gates.core.config.loading import Config, load_config
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.exact import figure
from pytest_gates.core.words import printable, table
from pytest_gates.registry.checks import (
    conftest_plugins,
    measured_gates,
    project_registry,
    registry_file,
)
from pytest_gates.registry.contract import first_lines
from pytest_gates.registry.lock import Lock
from pytest_gates.registry.scaffold import add_gate
from pytest_gates.report import json_report, terminal

_HEADER = (
    "gate",
    "method",
    "version",
    "positive",
    "negative",
    "recall",
    "95% interval",
    "specificity",
    "status",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the three actions."""
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    listing = console.add_command(
        actions, "list", "show each gate with its cases, recall and specificity"
    )
    console.add_output_flags(listing, ("text", "json"))
    listing.set_defaults(action=_list)

    lock = console.add_command(actions, "lock", "write registry.lock")
    lock.set_defaults(action=_lock)

    new = console.add_command(actions, "new", "add an entry, with a skeleton to fill in")
    new.add_argument(
        "id", metavar="ID", help="a standard id, or one that starts with is_, has_ or requires_"
    )
    new.set_defaults(action=_new)


def run(arguments: argparse.Namespace) -> int:
    """Run the chosen action in the current project, and return the exit code."""
    config = load_config(Path.cwd())
    code: int = arguments.action(config, arguments)
    return code


def _list(config: Config, arguments: argparse.Namespace) -> int:
    lock = Lock(*registry_file(config))
    errors: list[str | Problem] = []
    try:
        promises = lock.promises() if lock.path.exists() else {}
    except GatesError as error:
        # The rates are still worth showing.
        promises = {}
        errors += error.problems
    # A gate that prints must not break the JSON.
    with console.prints_to_stderr():
        rows = measured_gates(project_registry(config), promises)
    if arguments.format == "json":
        report = json_report.to_json({"gates": rows})
    else:
        lines = table([_HEADER, *map(_cells, rows)])
        for row in rows:
            lines += _since_lock(row)
        report = "\n".join(lines) + "\n"
    console.emit(report, arguments.output)

    for row in rows:
        errors += [f"{row['gate_id']}: {message}" for message in row["errors"]]
    if errors:
        raise GatesError(*errors)
    return console.PASSED


def _lock(config: Config, arguments: argparse.Namespace) -> int:
    path, label = registry_file(config)
    with console.prints_to_stderr():
        verdict = Lock(path, label).write(project_registry(config))
    console.emit(terminal.gate_report([verdict], colour=console.wants_colour(None)))
    return console.exit_code([verdict])


def _new(config: Config, arguments: argparse.Namespace) -> int:
    path, label = registry_file(config)
    added = add_gate(path, label, arguments.id, conftest_plugins(config.root))
    if "registry" not in config.tables:
        file = ConfigFile(config)
        file.turn_on("registry")
        file.save()
        console.say(f"Turned the registry on in {file.path.name}.")
    console.say(*added)
    return console.PASSED


def _cells(row: dict[str, Any]) -> list[str]:
    """Spell one gate's row of the table. A gate that was not run has no figures."""
    cells = {"gate": row["gate_id"], "method": row["method"], "version": row["version"]}
    if "recall" in row:
        cells["positive"] = str(row["cases"]["positive"])
        cells["negative"] = str(row["cases"]["negative"])
        cells["recall"] = _rate(row["recall"])
        cells["95% interval"] = "-".join(map(figure, row["recall"]["interval"]))
        cells["specificity"] = _rate(row["specificity"])
        cells["status"] = row["status"]
    else:
        cells["status"] = "error" if row["enabled"] else "disabled"
    return [cells.get(column, "") for column in _HEADER]


def _since_lock(row: dict[str, Any]) -> Iterator[str]:
    """The lines on what one gate gained and lost, if anything."""
    changes = row.get("since_lock")
    if not changes:
        return
    counts = Counter({"gained": 0, "lost": 0})
    counts.update(change["change"] for change in changes)
    totals = ", ".join(f"{number:,} {kind}" for kind, number in counts.items())
    yield ""
    yield f"{row['gate_id']} since the lock: {totals}"
    for kind in counts:
        messages = [change["message"] for change in changes if change["change"] == kind]
        yield from (f"  {printable(line)}" for line in first_lines(messages))


def _rate(measured: dict[str, Any]) -> str:
    return figure(measured["share"], measured["threshold"], 1)
