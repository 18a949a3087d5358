"""`registry.lock`: what each gate promised, so that a promise cannot be dropped unseen."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from pytest_gates.core.exact import limit_figure
from pytest_gates.core.files.writing import locked, write_file
from pytest_gates.core.verdict import Level, Place, Remark, Verdict, error_remark
from pytest_gates.core.words import count, excerpt, some
from pytest_gates.registry.case_files import SIDES
from pytest_gates.registry.contract import Contract, first_lines
from pytest_gates.registry.entry import GateEntry, version_order
from pytest_gates.registry.loading import standard_registry
from pytest_gates.registry.lock_file import (
    LOCKED_KEYS,
    THRESHOLDS,
    Outcome,
    Promise,
    lock_bytes,
    read_lock,
)

_NAME = "registry.lock"
_NAME_LENGTH = 60
# The rule of the failures that locking again does not accept.
_BROKEN_PROMISE = "lock"
_LOST_CASE = "lost-case"
# Each way in which a case can differ from the lock. The first three are losses.
_CHANGES = {
    "lost": "lost the {side} case {name}: it was right, and is wrong now",
    "gone": "the {side} case {name} is gone",
    "flipped": "the case {name} was relabelled as {side}",
    "gained": "gained the {side} case {name}: it was wrong, and is right now",
    "new": "the {side} case {name} is new",
}


class CaseChange(NamedTuple):
    """One case that differs from the lock, with its latest outcome.

    `level` is how grave that is, and None for a change that is no loss.
    """

    kind: str
    hash: str
    outcome: Outcome
    level: Level | None

    def __str__(self) -> str:
        name = repr(self.outcome.name) if self.outcome.name else self.hash
        return self.outcome.place + _CHANGES[self.kind].format(side=self.outcome.side, name=name)


class Lock:
    """The lock beside the registry file at `path`."""

    def __init__(self, path: Path, label: str) -> None:
        self.path = path.with_name(_NAME)
        self.label = str(PurePosixPath(label).with_name(_NAME))

    def promises(self) -> dict[str, Promise]:
        """What is locked, by gate id."""
        return read_lock(self.path, self.label) if self.path.exists() else {}

    def check(self, contracts: Mapping[str, Contract]) -> Verdict:
        """Hold the registry to what was locked. The cases of a slow gate are for `check_cases`."""
        promises = self.promises()
        remarks = list(_entry_remarks(contracts, promises))
        unrecorded = []
        for gate_id, contract in contracts.items():
            if gate_id not in promises or not contract.entry.enabled:
                continue
            if promises[gate_id].outcomes is None:
                unrecorded.append(gate_id)
            elif not contract.entry.slow:
                remarks += _case_remarks(contract, promises[gate_id])
        if unrecorded:
            message = (
                f"has no outcome for each case of {some(unrecorded, 3)}, so a lost case can pass; "
                "locking again adds this: run `gates registry lock`"
            )
            remarks.append(Remark("warn", "unlocked", message, (Place(self.label),), key="cases"))
        return Verdict("lock", f"{count(len(promises), 'gate')} locked", tuple(remarks))

    def check_cases(self, contract: Contract, promise: Promise) -> Verdict:
        """Hold one gate to the outcomes of its cases."""
        remarks = tuple(_case_remarks(contract, promise))
        return Verdict(f"{contract.entry.gate_id}::lock", f"held to {self.label}", remarks)

    def write(self, contracts: Mapping[str, Contract]) -> Verdict:
        """Lock the registry.

        This accepts a lower threshold and lost cases, but no removal or silent change.
        """
        with locked(self.path, self.label):
            promises = self.promises()
            remarks = _entry_remarks(contracts, promises)
            if refusals := tuple(remark for remark in remarks if remark.rule == _BROKEN_PROMISE):
                return Verdict("lock", f"{self.label} is unchanged", refusals)

            warnings = []
            for gate_id, contract in contracts.items():
                earlier = promises.get(gate_id) or Promise({}, Place(self.label))
                promises[gate_id], said = _renewed(earlier, contract)
                warnings += said
            write_file(self.path, lock_bytes(promises, self.label), self.label)
        summary = f"wrote {count(len(contracts), 'gate')} to {self.label}"
        return Verdict("lock", summary, tuple(warnings))

    def weakened_since(self, old: "Lock") -> Iterator[str]:
        """A phrase for each promise of an earlier lock that this one no longer makes."""
        promises = self.promises()
        for gate_id, before in old.promises().items():
            if gate_id not in promises:
                yield f"{gate_id} is no longer locked"
                continue
            for level, _, phrase in _key_changes(before.values, promises[gate_id].values):
                if level == "fail":
                    yield f"{gate_id} {phrase}"
            if names := _forgotten_cases(gate_id, before, promises[gate_id]):
                cases = count(len(names), "case")
                yield f"{gate_id} is no longer held to {cases} it got right: {some(names, 3)}"


def case_changes(promise: Promise, contract: Contract) -> list[CaseChange]:
    """Run the gate, and give every case that differs from its promise, with the losses first."""
    if promise.outcomes is None:
        return []
    entry = contract.entry
    now = _outcomes(contract)

    # Where our own implementation answers differently, that is an upgrade, which must not fail.
    is_ours = entry.implementation.startswith("pytest_gates.")
    is_upgrade = is_ours and entry.implementation == promise.values["implementation"]
    levels: dict[str, Level] = {
        "lost": "warn" if is_upgrade else "fail",
        "gone": "fail",
        "flipped": "fail",
    }
    # Only an upgrade adds, drops or relabels a built-in case.
    kinds = ("lost", "gained") if promise.built_in and entry._has_built_in_cases else _CHANGES

    changes = []
    for key in now | promise.outcomes:
        kind = _kind_of_change(promise.outcomes.get(key), now.get(key))
        if kind in kinds:
            latest = now.get(key) or promise.outcomes[key]
            changes.append(CaseChange(kind, key, latest, levels.get(kind)))
    return sorted(changes, key=lambda change: not change.level)


def _outcomes(contract: Contract) -> dict[str, Outcome]:
    """How the gate does today, by the hash of each case."""
    outcomes = {}
    for side in SIDES:
        for answer in contract.answers(side):
            case = answer.case
            name = excerpt(" ".join(case.spelling.split()), _NAME_LENGTH)
            outcomes[case.hash] = Outcome(
                side, answer.is_right(side), name, contract.place_of(case)
            )
    return outcomes


def _kind_of_change(before: Outcome | None, now: Outcome | None) -> str:
    """A key of `_CHANGES`, or nothing for a case that is as it was."""
    if not before:
        return "new"
    if not now:
        return "gone"
    if before.side != now.side:
        return "flipped"
    if before.right == now.right:
        return ""
    return "gained" if now.right else "lost"


def _locked_keys(entry: GateEntry) -> dict[str, Any]:
    return {key: getattr(entry, key) for key in LOCKED_KEYS}


def _key_changes(old: dict[str, Any], new: dict[str, Any]) -> Iterator[tuple[Level, str, str]]:
    """The level, rule and phrase of each way in which a gate's keys differ from their lock."""
    version = new["version"]
    changed = " and ".join(key for key in ("method", "implementation") if new[key] != old[key])
    if version_order(version) < version_order(old["version"]):
        yield "fail", _BROKEN_PROMISE, f"went back from version {old['version']} to {version}"
    elif version_order(version) > version_order(old["version"]):
        yield "warn", "unlocked", f"is at {version} now; run `gates registry lock`"
    elif changed:
        yield "fail", _BROKEN_PROMISE, f"changed its {changed} without raising version {version}"

    for key in THRESHOLDS:
        if new[key] < old[key]:
            phrase = f"lowered {key} from {limit_figure(old[key])} to {limit_figure(new[key])}"
            yield "fail", "lowered-threshold", phrase


def _entry_remarks(
    contracts: Mapping[str, Contract], promises: Mapping[str, Promise]
) -> Iterator[Remark]:
    """Compare the entries with the lock, without running a gate."""
    for gate_id, promise in promises.items():
        if gate_id in contracts:
            entry = contracts[gate_id].entry
            for level, rule, phrase in _key_changes(promise.values, _locked_keys(entry)):
                yield _remark(entry, level, rule, phrase)
        else:
            message = (
                f"{gate_id} was removed from the registry; "
                "put it back with `enabled: false`, to keep the trail"
            )
            yield Remark("fail", _BROKEN_PROMISE, message, (promise.place,), key=gate_id)
    for gate_id, contract in contracts.items():
        if gate_id not in promises:
            phrase = f"is not in {_NAME} yet; run `gates registry lock`"
            yield _remark(contract.entry, "warn", "unlocked", phrase)


def _case_remarks(contract: Contract, promise: Promise) -> Iterator[Remark]:
    """Run the gate, and report each way in which its cases differ from the lock."""
    if contract.loading_problems:
        yield from map(error_remark, contract.loading_problems)
        return
    entry = contract.entry
    by_level = defaultdict(list)
    for change in case_changes(promise, contract):
        by_level[change.level].append(change)

    for level, changes in by_level.items():
        if level:
            when = "since it was locked" if level == "fail" else "with this version of pytest-gates"
            names = some([repr(change.outcome.name or change.hash) for change in changes], 3)
            phrase = f"lost {count(len(changes), 'case')} {when}: {names}"
            remark = _remark(entry, level, _LOST_CASE, phrase, f"::{level}")
            yield replace(remark, detail=first_lines(list(map(str, changes))))
        else:
            cases = count(len(changes), "new or gained case")
            phrase = f"has {cases}; run `gates registry lock` to hold it to them"
            yield _remark(entry, "warn", "unlocked", phrase, "::cases")


def _renewed(earlier: Promise, contract: Contract) -> tuple[Promise, list[Remark]]:
    """The promise to lock, with warnings. A gate that is not run keeps the outcomes that it had."""
    entry = contract.entry
    promise = earlier._replace(values=_locked_keys(entry))
    if not entry.enabled:
        return promise, []
    if contract.loading_problems:
        phrase = f"could not be run, so its cases were not recorded: {contract.loading_problems[0]}"
        return promise, [_remark(entry, "warn", "unlocked", phrase)]

    accepted = []
    for lost in _case_remarks(contract, earlier):
        if lost.rule == _LOST_CASE:
            message = f"accepted that {lost.message}"
            accepted.append(replace(lost, level="warn", message=message, advice=(), command=()))
    promise = promise._replace(outcomes=_outcomes(contract), built_in=entry._has_built_in_cases)
    return promise, accepted


def _forgotten_cases(gate_id: str, old: Promise, new: Promise) -> list[str]:
    """The names of the cases that one lock has as right, and a later one does not."""
    names = []
    later = new.outcomes or {}
    is_built_in = old.built_in and new.built_in
    for key, outcome in (old.outcomes or {}).items():
        if not (outcome.right and _kind_of_change(outcome, later.get(key))):
            continue
        # An upgrade may have dropped or relabelled a built-in case.
        if not is_built_in or (key, outcome.side) in _built_in_cases(gate_id):
            names.append(repr(outcome.name or key))
    return sorted(names)


@cache
def _built_in_cases(gate_id: str) -> set[tuple[str, str]]:
    """The hash and side of each case that a standard gate comes with."""
    entry = standard_registry().get(gate_id)
    if not entry:
        return set()
    return {(case.hash, side) for side in SIDES for case in getattr(entry._cases(), side)}


def _remark(entry: GateEntry, level: Level, rule: str, phrase: str, key: str = "") -> Remark:
    """A remark on a gate's entry. Where locking again would accept it, it says so."""
    message = f"{entry.gate_id} {phrase}"
    remark = Remark(level, rule, message, (entry._place,), key=entry.gate_id + key)
    if rule in (_BROKEN_PROMISE, "unlocked"):
        return remark
    return replace(remark, advice=("If that is meant, record it:",), command=("registry", "lock"))
