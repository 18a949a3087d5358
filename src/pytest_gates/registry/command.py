"""`gates registry list | lock | new`."""

import argparse
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from pytest_gates.core import console
from pytest_gates.core.config.editing import ConfigFile
from pytest_gates.core.config.loading import Config, load_config
from pytest_gates.core.documents.yaml_edit import YamlEditor
from pytest_gates.core.documents.yaml_lists import append_items
from pytest_gates.core.documents.yaml_reader import indented_with_spaces, parse_yaml
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.exact import figure
from pytest_gates.core.files.reading import TextFile, read_text
from pytest_gates.core.files.writing import locked, write_file
from pytest_gates.core.verdict import overall_status
from pytest_gates.core.words import printable, table
from pytest_gates.registry.checks import conftest_plugins, project_contracts, registry_file
from pytest_gates.registry.contract import Contract, first_lines
from pytest_gates.registry.entry import EXTENSION_ID, EXTENSION_RULE
from pytest_gates.registry.loading import VERSION, collect_offers, read_registry
from pytest_gates.registry.lock import Lock, case_changes
from pytest_gates.registry.lock_file import Promise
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
_SKELETON = '''\
def {gate_id}(text: str) -> bool:
    """Return a bool, or a pytest_gates.registry.GateResult(fired, confidence, evidence)."""
    raise NotImplementedError("write this gate")
'''


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the three actions."""
    actions = parser.add_subparsers(required=True, metavar="ACTION", dest="action")
    listing = console.add_command(
        actions, "list", "show each gate with its cases, recall and specificity"
    )
    console.add_output_flags(listing, ("text", "json"))

    console.add_command(actions, "lock", "write registry.lock")

    new = console.add_command(actions, "new", "add an entry, with a skeleton to fill in")
    new.add_argument(
        "id", metavar="ID", help="a standard id, or one that starts with is_, has_ or requires_"
    )


def run(arguments: argparse.Namespace) -> int:
    """Run the chosen action in the current project, and return the exit code."""
    config = load_config(Path.cwd())
    lock = Lock(*registry_file(config))
    if arguments.action == "lock":
        with console.prints_to_stderr():
            verdict = lock.write(project_contracts(config))
        console.emit(terminal.gate_report([verdict], colour=console.wants_colour(None)))
        return console.exit_code([verdict])

    if arguments.action == "new":
        _new(config, arguments.id)
    else:
        _list(config, lock, arguments)
    return console.PASSED


def _list(config: Config, lock: Lock, arguments: argparse.Namespace) -> None:
    """Run every contract. A gate that fails is shown as that, and is no error."""
    errors: list[str | Problem] = []
    try:
        promises = lock.promises
    except GatesError as error:
        # The rates are still worth showing.
        promises = {}
        errors += error.problems

    rows = []
    # A gate that prints must not break the JSON.
    with console.prints_to_stderr():
        for gate_id, contract in project_contracts(config).items():
            rows.append(_measure(contract, promises.get(gate_id)))
            errors += [f"{gate_id}: {message}" for message in rows[-1]["errors"]]

    if arguments.format == "json":
        report = json_report.to_json({"gates": rows})
    else:
        lines = [*table([_HEADER, *map(_cells, rows)]), *_since_lock(rows), ""]
        report = "\n".join(map(printable, lines))
    console.emit(report, arguments.output)
    if errors:
        raise GatesError(*errors)


def _new(config: Config, gate_id: str) -> None:
    """Add an entry, and a skeleton that fails its contract until it is filled in."""
    path, label = registry_file(config)
    plugins = conftest_plugins(config.root)
    is_offered = gate_id in collect_offers(plugins)
    if not (is_offered or EXTENSION_ID.fullmatch(gate_id)):
        raise GatesError(f"{gate_id!r} is no standard id, and {EXTENSION_RULE}")

    module = f"detectors/{gate_id}.py"
    blank_entry = {
        "gate_id": gate_id,
        "display_name": " ".join(gate_id.split("_")[1:]).capitalize(),
        "description": "Say here when it fires.",
        "method": "rule",
        "implementation": f"{module}:{gate_id}",
        "version": "0.1.0",
        "recall_threshold": 0.9,
        "cases": {"positive": [], "negative": []},
    }
    with locked(path, label):
        if path.exists() and gate_id in read_registry(path, label, plugins):
            raise GatesError(Problem(f"already has {gate_id}", label))
        content = _with_entry(path, label, {"gate_id": gate_id} if is_offered else blank_entry)
        if not (is_offered or (path.parent / module).exists()):
            write_file(path.parent / module, _SKELETON.format(gate_id=gate_id).encode(), module)
        write_file(path, content, label)

    if "registry" not in config.tables:
        file = ConfigFile(config)
        file.turn_on("registry")
        file.save()
        console.say(f"Turned the registry on in {file.path.name}.")
    console.say(f"Added {gate_id} to {label}.")
    if not is_offered:
        console.say(
            f"Fill in {module}, and 5 cases on each side. "
            f"Until then, `gates check {gate_id}` fails."
        )


def _with_entry(path: Path, label: str, entry: dict[str, Any]) -> bytes:
    """The registry's content with `entry` as its last gate, in the file's own style."""
    saved = read_text(path, label) if path.exists() else TextFile()
    text = indented_with_spaces(saved.text)
    editor = YamlEditor(text, saved.newline, parse_yaml(text, label))
    append_items(editor, "gates", [entry], VERSION)
    text = editor.result()
    parse_yaml(text, label)  # Raises before an edit that broke the file is saved.
    return saved.encode(text)


def _measure(contract: Contract, promise: Promise | None) -> dict[str, Any]:
    """One entry with its case counts and rates, or with the reason why it could not be run."""
    entry = contract.entry
    shown_keys = ("gate_id", "display_name", "method", "version", "enabled")
    row = {key: getattr(entry, key) for key in shown_keys}
    if not entry.enabled:
        return row | {"status": "skipped", "errors": []}
    if contract.loading_problems:
        return row | {"status": "error", "errors": [str(contract.loading_problems[0])]}

    verdicts = {clause: contract.check(clause) for clause in contract.clauses}
    row["status"] = overall_status(verdicts.values())
    for clause in ("cases", "recall", "specificity"):
        row[clause] = verdicts[clause].data
    row["errors"] = []
    if promise and promise.outcomes is not None:
        changes = case_changes(promise, contract)
        row["since_lock"] = list(chain(*changes.values()))
        if "fail" in changes:
            row["status"] = "failed"
    return row


def _cells(row: dict[str, Any]) -> list[str]:
    """Spell one gate's row of the table. A gate that was not run has no figures."""
    cells = [row["gate_id"], row["method"], row["version"]]
    if "recall" not in row:
        return [*cells, "", "", "", "", "", "error" if row["enabled"] else "disabled"]
    recall, specificity = row["recall"], row["specificity"]
    return [
        *cells,
        str(recall["total"]),
        str(specificity["total"]),
        figure(recall["share"], recall["threshold"], 1),
        "-".join(map(figure, recall["interval"])),
        figure(specificity["share"], specificity["threshold"], 1),
        row["status"],
    ]


def _since_lock(rows: list[dict[str, Any]]) -> Iterator[str]:
    """The lines on what each gate gained and lost, if anything."""
    for row in rows:
        if not row.get("since_lock"):
            continue
        by_kind: dict[str, list[str]] = {"gained": [], "lost": []}
        for change in row["since_lock"]:
            by_kind.setdefault(change["change"], []).append(change["message"])

        totals = ", ".join(f"{len(messages):,} {kind}" for kind, messages in by_kind.items())
        yield ""
        yield f"{row['gate_id']} since the lock: {totals}"
        for messages in by_kind.values():
            yield from (f"  {line}" for line in first_lines(messages))
