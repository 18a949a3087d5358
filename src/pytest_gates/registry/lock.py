"""`registry.lock`: what each gate promised, so that a promise cannot be dropped unseen."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from pytest_gates.core.errors import GatesError
from pytest_gates.core.exact import limit_figure
from pytest_gates.core.files.writing import locked, write_file
from pytest_gates.core.verdict import Level, Place, Remark, Verdict
from pytest_gates.core.words import count, some
from pytest_gates.registry.contract import Contract
from pytest_gates.registry.entry import GateEntry
from pytest_gates.registry.gates import Registry
from pytest_gates.registry.lock_cases import LOST_CASE, advise_relock, case_remarks, forgotten_cases
from pytest_gates.registry.lock_file import LOCKED_KEYS, THRESHOLDS, Promise, lock_bytes, read_lock
from pytest_gates.registry.outcomes import Outcomes
from pytest_gates.registry.versions import version_order

NAME = "registry.lock"

# The rule of the failures that locking again does not accept.
_BROKEN_PROMISE = "lock"


class Lock:
    """The lock beside the registry file at `path`."""

    def __init__(self, path: Path, label: str) -> None:
        self.path = path.with_name(NAME)
        self.label = str(PurePosixPath(label).with_name(NAME))

    def promises(self) -> dict[str, Promise]:
        """What is locked, by gate id."""
        return read_lock(self.path, self.label)

    def check(self, registry: Registry, contracts: Mapping[str, Contract]) -> Verdict:
        """Hold the registry to what was locked. The cases of a slow gate are for `check_cases`."""
        promises = self.promises()
        remarks = list(_entry_remarks(registry, promises))
        enabled = [entry for entry in registry.values() if entry.enabled]
        held = [entry for entry in enabled if entry.gate_id in promises]
        for entry in held:
            if not entry.slow:
                remarks.extend(case_remarks(contracts[entry.gate_id], promises[entry.gate_id]))
        unrecorded = [entry.gate_id for entry in held if promises[entry.gate_id].outcomes is None]
        if unrecorded:
            message = (
                f"has no outcome for each case of {some(unrecorded, 3)}, so a lost case can pass; "
                "locking again adds this: run `gates registry lock`"
            )
            remarks.append(Remark("warn", "unlocked", message, (Place(self.label),), key="cases"))
        return Verdict("lock", f"{count(len(promises), 'gate')} locked", tuple(remarks))

    def check_cases(self, contract: Contract, promise: Promise) -> Verdict:
        """Hold one gate to the outcomes of its cases."""
        remarks = tuple(case_remarks(contract, promise))
        return Verdict(f"{contract.entry.gate_id}::lock", f"held to {self.label}", remarks)

    def write(self, registry: Registry) -> Verdict:
        """Lock the registry.

        This accepts a lower threshold and lost cases, but no removal or silent change.
        """
        with locked(self.path, self.label):
            earlier = self.promises() if self.path.exists() else {}
            remarks = _entry_remarks(registry, earlier)
            refusals = tuple(remark for remark in remarks if remark.rule == _BROKEN_PROMISE)
            if refusals:
                return Verdict("lock", f"{self.label} is unchanged", refusals)
            promises = {}
            warnings: list[Remark] = []
            for gate_id, entry in registry.items():
                outcomes, said = _to_record(Contract(registry, entry), earlier.get(gate_id))
                keys = {key: getattr(entry, key) for key in LOCKED_KEYS}
                promises[gate_id] = Promise(keys, outcomes, Place(self.label))
                warnings += said
            write_file(self.path, lock_bytes(promises, self.label), self.label)
        summary = f"wrote {count(len(registry), 'gate')} to {self.label}"
        return Verdict("lock", summary, tuple(warnings))

    def weakened_since(self, old: "Lock") -> Iterator[str]:
        """A phrase for each promise of an earlier lock that this one no longer makes."""
        promises = self.promises()
        for gate_id, promise in old.promises().items():
            if gate_id not in promises:
                yield f"{gate_id} is no longer locked"
                continue
            yield from _weakened(gate_id, promise.values, promises[gate_id].values)
            if promise.outcomes:
                yield from forgotten_cases(gate_id, promise.outcomes, promises[gate_id].outcomes)


def _to_record(contract: Contract, earlier: Promise | None) -> tuple[Outcomes | None, list[Remark]]:
    """The outcomes to lock, with warnings. A gate that is not run keeps those that it had."""
    kept = earlier.outcomes if earlier else None
    if not contract.entry.enabled:
        return kept, []
    try:
        outcomes = contract.outcomes
    except GatesError as error:
        message = f"could not be run, so its cases were not recorded: {error.problems[0]}"
        return kept, [_remark("warn", "unlocked", contract.entry, message)]
    remarks = case_remarks(contract, earlier) if earlier else ()
    return outcomes, [
        replace(
            remark, level="warn", message=f"accepted that {remark.message}", advice=(), command=()
        )
        for remark in remarks
        if remark.rule == LOST_CASE
    ]


def _entry_remarks(registry: Registry, promises: Mapping[str, Promise]) -> Iterator[Remark]:
    """Compare the entries with the lock, without running a gate."""
    for gate_id, promise in promises.items():
        if gate_id in registry:
            yield from _version_remarks(registry[gate_id], promise)
            yield from _threshold_remarks(registry[gate_id], promise)
        else:
            yield _removal_remark(gate_id, promise)
    for entry in registry.values():
        if entry.gate_id not in promises:
            message = f"is not in {NAME} yet; run `gates registry lock`"
            yield _remark("warn", "unlocked", entry, message)


def _weakened(gate_id: str, old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    for key in THRESHOLDS:
        if new[key] < old[key]:
            yield f"{gate_id} {key} went from {limit_figure(old[key])} to {limit_figure(new[key])}"
    if version_order(new["version"]) > version_order(old["version"]):
        return
    for key in ("version", "method", "implementation"):
        if new[key] != old[key]:
            yield f"{gate_id} {key} went from {old[key]} to {new[key]}"


def _removal_remark(gate_id: str, promise: Promise) -> Remark:
    message = (
        f"{gate_id} was removed from the registry; "
        "put it back with `enabled: false`, to keep the trail"
    )
    return Remark("fail", _BROKEN_PROMISE, message, (promise.place,), key=gate_id)


def _version_remarks(entry: GateEntry, promise: Promise) -> Iterator[Remark]:
    """Report a version that moved, or that stayed while the gate changed."""
    locked_version = promise.values["version"]
    changed_keys = [
        key for key in ("method", "implementation") if getattr(entry, key) != promise.values[key]
    ]
    if version_order(entry.version) < version_order(locked_version):
        message = f"went back from version {locked_version} to {entry.version}"
        yield _remark("fail", _BROKEN_PROMISE, entry, message)
    elif version_order(entry.version) > version_order(locked_version):
        message = f"is at {entry.version} now; run `gates registry lock`"
        yield _remark("warn", "unlocked", entry, message)
    elif changed_keys:
        changed = " and ".join(changed_keys)
        message = f"changed its {changed} without raising version {entry.version}"
        yield _remark("fail", _BROKEN_PROMISE, entry, message)


def _threshold_remarks(entry: GateEntry, promise: Promise) -> Iterator[Remark]:
    """Report each threshold that is lower than promised."""
    for key in THRESHOLDS:
        promised = promise.values[key]
        current = getattr(entry, key)
        if current < promised:
            message = f"lowered {key} from {limit_figure(promised)} to {limit_figure(current)}"
            yield advise_relock(_remark("fail", "lowered-threshold", entry, message))


def _remark(level: Level, rule: str, entry: GateEntry, message: str) -> Remark:
    message = f"{entry.gate_id} {message}"
    return Remark(level, rule, message, (entry._place,), key=entry.gate_id)
