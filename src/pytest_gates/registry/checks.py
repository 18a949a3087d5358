"""A project's registry, and its contracts as checks."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pytest_gates.core.checks import Check, broken
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.hooks import conftests_with, modules_by_path
from pytest_gates.core.verdict import Verdict, overall_status
from pytest_gates.registry.contract import Contract
from pytest_gates.registry.gates import Registry
from pytest_gates.registry.hooks import HOOK
from pytest_gates.registry.loading import read_registry
from pytest_gates.registry.lock import Lock
from pytest_gates.registry.lock_cases import is_failure
from pytest_gates.registry.lock_file import Promise
from pytest_gates.registry.outcomes import CaseChange, case_changes


def registry_checks(config: Config, loaded: Sequence[object] = ()) -> list[Check]:
    """List a check for each clause of each gate, and one for the lock if there is one.

    `loaded` are the plugins that pytest has loaded, if it is running.
    """
    path, label = registry_file(config)
    try:
        registry = project_registry(config, loaded)
    except GatesError as error:
        # pytest can rerun an item only if it is anchored on a file that exists.
        anchor = path if path.is_file() else (config.file or path)
        return [broken("registry", anchor, error.problems)]

    checks = []
    contracts = {gate_id: Contract(registry, entry) for gate_id, entry in registry.items()}
    for gate_id, contract in contracts.items():
        for clause in contract.clauses:
            work = partial(contract.check, clause)
            checks.append(Check("registry", path, (gate_id, clause), work, contract.entry.slow))
    lock = Lock(path, label)
    if lock.path.exists():
        checks += _slow_lock_checks(path, lock, contracts)
        checks.append(Check("registry", path, ("lock",), partial(lock.check, registry, contracts)))
    return checks


def registry_file(config: Config) -> tuple[Path, str]:
    """The path of the project's registry, and its name in messages."""
    return config.root / config.registry.path, config.label(config.registry.path)


def project_registry(config: Config, loaded: Sequence[object] = ()) -> Registry:
    """Read the project's registry, with the gates that its own plugins add. It may not be empty."""
    path, label = registry_file(config)
    if not path.exists():
        message = "cannot be read, as it does not exist; `gates registry new ID` starts it"
        raise GatesError(Problem(message, label))
    registry = read_registry(path, label, conftest_plugins(config.root, loaded))
    if not registry:
        raise GatesError(Problem("lists no gate; add one with `gates registry new ID`", label))
    return registry


def conftest_plugins(root: Path, loaded: Sequence[object] = ()) -> list[object]:
    """Find the project's own modules that have the hook.

    A conftest.py at the root or one folder down counts whether or not pytest has collected it.
    Another module counts if pytest has `loaded` it, such as through `pytest_plugins`.
    """
    plugins = conftests_with(HOOK, root, loaded)
    for path, module in modules_by_path(loaded).items():
        if hasattr(module, HOOK) and _is_in_project(path, root) and module not in plugins:
            plugins.append(module)
    return plugins


def measured_gates(registry: Registry, promises: Mapping[str, Promise]) -> list[dict[str, Any]]:
    """Run every contract, and give each gate's row of `gates registry list`."""
    rows = []
    for gate_id, entry in registry.items():
        contract = Contract(registry, entry)
        row = _measured_gate(contract)
        promise = promises.get(gate_id)
        if promise and promise.outcomes and "recall" in row:
            changes = case_changes(promise.outcomes, contract.outcomes)
            row["since_lock"] = list(map(_change_data, changes))
            if any(is_failure(change, entry, promise) for change in changes):
                row["status"] = "failed"
        rows.append(row)
    return rows


def _slow_lock_checks(path: Path, lock: Lock, contracts: Mapping[str, Contract]) -> Iterator[Check]:
    """A slow gate's locked cases are an item of their own, which `-m "not slow"` leaves out."""
    slow = [gate for gate in contracts.values() if gate.entry.enabled and gate.entry.slow]
    try:
        promises = lock.promises() if slow else {}
    except GatesError:
        return  # The lock's own item reports it.
    for contract in slow:
        promise = promises.get(contract.entry.gate_id)
        if promise and promise.outcomes:
            work = partial(lock.check_cases, contract, promise)
            yield Check("registry", path, (contract.entry.gate_id, "lock"), work, slow=True)


def _change_data(change: CaseChange) -> dict[str, str]:
    return {
        "change": change.kind,
        "side": "positive" if change.outcome.positive else "negative",
        "case": change.outcome.name,
        "hash": change.hash,
        "message": str(change),
    }


def _is_in_project(path: Path, root: Path) -> bool:
    return path.is_relative_to(root.resolve()) and "site-packages" not in path.parts


def _measured_gate(contract: Contract) -> dict[str, Any]:
    """One entry with its case counts and rates, or with the reason why it could not be run."""
    entry = contract.entry
    verdicts = {clause: contract.check(clause) for clause in contract.clauses}
    row: dict[str, Any] = {
        "gate_id": entry.gate_id,
        "display_name": entry.display_name,
        "method": entry.method,
        "version": entry.version,
        "enabled": entry.enabled,
        "status": overall_status(verdicts.values()) if entry.enabled else "skipped",
    }
    errors = []
    for clause, verdict in verdicts.items():
        errors += _errors(verdict)
        if verdict.data:
            row[clause] = dict(verdict.data)
    # Every clause repeats the same errors.
    row["errors"] = errors[:1]
    return row


def _errors(verdict: Verdict) -> list[str]:
    errors = []
    for remark in verdict.remarks:
        if remark.level == "error":
            place = f"{remark.places[0]}: " if remark.places else ""
            errors.append(place + remark.message)
    return errors
