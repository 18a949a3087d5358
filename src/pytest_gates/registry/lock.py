"""`registry.lock`: what each gate promised, so that a promise cannot be dropped unseen."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path, PurePosixPath

from pytest_gates.core.exact import limit_figure
from pytest_gates.core.files.writing import locked, write_file
from pytest_gates.core.verdict import Level, Place, Remark, Verdict, error_remark
from pytest_gates.core.words import count, excerpt, some
from pytest_gates.registry.contract import Contract, Contracts, first_lines
from pytest_gates.registry.entry import GateEntry, version_order
from pytest_gates.registry.loading import standard_registry
from pytest_gates.registry.lock_file import (
    THRESHOLDS,
    Keys,
    Outcome,
    Outcomes,
    Promise,
    lock_bytes,
    read_lock,
)

_NAME = "registry.lock"
_NAME_LENGTH = 60
# The rules of the remarks. Locking again accepts all but the first.
_BROKEN_PROMISE = "lock"
_LOST_CASE = "lost-case"
_UNLOCKED = "unlocked"
# Each way in which a case can differ from the lock: how grave that is, and how it is worded.
_CHANGES: dict[str, tuple[Level, str]] = {
    "lost": ("fail", "lost the {side} case {name}: it was right, and is wrong now"),
    "gone": ("fail", "the {side} case {name} is gone"),
    "flipped": ("fail", "the case {name} was relabelled as {side}"),
    "gained": ("info", "gained the {side} case {name}: it was wrong, and is right now"),
    "new": ("info", "the {side} case {name} is new"),
}

# One case that differs from the lock, as a report's JSON has it.
CaseChange = dict[str, str]


class Lock:
    """The lock beside the registry file at `path`."""

    def __init__(self, path: Path, label: str) -> None:
        self.path = path.with_name(_NAME)
        self.label = str(PurePosixPath(label).with_name(_NAME))

    @cached_property
    def promises(self) -> dict[str, Promise]:
        """What is locked, by gate id."""
        return read_lock(self.path, self.label) if self.path.exists() else {}

    def check(self, contracts: Contracts) -> Verdict:
        """Hold the registry to what was locked. The cases of a slow gate are for `check_cases`."""
        remarks = list(self._entry_remarks(contracts))
        unrecorded = []
        for gate_id, contract in contracts.items():
            promise = self.promises.get(gate_id)
            if not promise or not contract.entry.enabled:
                continue
            if promise.outcomes is None:
                unrecorded.append(gate_id)
            elif not contract.entry.slow:
                remarks += _case_remarks(contract, promise)

        if unrecorded:
            message = (
                f"has no outcome for each case of {some(unrecorded, 3)}, so a lost case can pass; "
                "locking again adds this: run `gates registry lock`"
            )
            remarks.append(Remark("warn", _UNLOCKED, message, (Place(self.label),), key="cases"))
        return Verdict("lock", f"{count(len(self.promises), 'gate')} locked", tuple(remarks))

    def check_cases(self, contract: Contract, promise: Promise) -> Verdict:
        """Hold one gate to the outcomes of its cases."""
        remarks = tuple(_case_remarks(contract, promise))
        return Verdict(f"{contract.entry.gate_id}::lock", f"held to {self.label}", remarks)

    def write(self, contracts: Contracts) -> Verdict:
        """Lock the registry.

        This accepts a lower threshold and lost cases, but no removal or silent change.
        """
        with locked(self.path, self.label):
            remarks = self._entry_remarks(contracts)
            if refusals := tuple(remark for remark in remarks if remark.rule == _BROKEN_PROMISE):
                return Verdict("lock", f"{self.label} is unchanged", refusals)

            warnings: list[Remark] = []
            for contract in contracts.values():
                warnings += self._renew(contract)
            write_file(self.path, lock_bytes(self.promises, self.label), self.label)

        summary = f"wrote {count(len(contracts), 'gate')} to {self.label}"
        return Verdict("lock", summary, tuple(warnings))

    def weakened_since(self, old: "Lock") -> Iterator[str]:
        """A phrase for each promise of an earlier lock that this one no longer makes."""
        for gate_id, before in old.promises.items():
            now = self.promises.get(gate_id)
            if not now:
                yield f"{gate_id} is no longer locked"
                continue

            for rule, phrase in _key_changes(before.keys, now.keys):
                if rule != _UNLOCKED:
                    yield f"{gate_id} {phrase}"
            if names := sorted(_forgotten_cases(gate_id, before, now)):
                cases = count(len(names), "case")
                yield f"{gate_id} is no longer held to {cases} it got right: {some(names, 3)}"

    def _entry_remarks(self, contracts: Contracts) -> Iterator[Remark]:
        """Compare the entries with the lock, without running a gate."""
        for gate_id, promise in self.promises.items():
            if gate_id in contracts:
                entry = contracts[gate_id].entry
                for rule, phrase in _key_changes(promise.keys, vars(entry)):
                    yield _remark(entry, rule, phrase)
            else:
                message = (
                    f"{gate_id} was removed from the registry; "
                    "put it back with `enabled: false`, to keep the trail"
                )
                place = Place(self.label, promise.line)
                yield Remark("fail", _BROKEN_PROMISE, message, (place,), key=gate_id)

        for gate_id, contract in contracts.items():
            if gate_id not in self.promises:
                phrase = f"is not in {_NAME} yet; run `gates registry lock`"
                yield _remark(contract.entry, _UNLOCKED, phrase)

    def _renew(self, contract: Contract) -> Iterator[Remark]:
        """Update a gate's promise, with warnings. One that is not run keeps its outcomes."""
        entry = contract.entry
        promise = self.promises.setdefault(entry.gate_id, Promise({}))
        if entry.enabled and contract.loading_problems:
            cause = contract.loading_problems[0]
            phrase = f"could not be run, so its cases were not recorded: {cause}"
            yield _remark(entry, _UNLOCKED, phrase)
        elif entry.enabled:
            for lost in _case_remarks(contract, promise):
                if lost.rule == _LOST_CASE:
                    message = f"accepted that {lost.message}"
                    yield replace(lost, level="warn", message=message, advice=(), command=())
            promise.outcomes = _outcomes(contract)
            promise.built_in = entry._has_built_in_cases
        promise.keys = vars(entry)


def case_changes(promise: Promise, contract: Contract) -> dict[Level, list[CaseChange]]:
    """Run the gate, and give the cases that differ from its promise, by how grave that is."""
    if promise.outcomes is None:
        return {}
    entry = contract.entry
    # Where our own implementation answers differently, that is an upgrade, which must not fail.
    is_upgrade = entry._is_ours and entry.implementation == promise.keys["implementation"]
    # Only an upgrade adds, drops or relabels a built-in case.
    kinds = ("lost", "gained") if promise.built_in and entry._has_built_in_cases else _CHANGES

    changes = defaultdict(list)
    now = _outcomes(contract)
    for key in now | promise.outcomes:
        kind = _kind_of_change(promise.outcomes.get(key), now.get(key))
        if kind not in kinds:
            continue
        level, wording = _CHANGES[kind]
        if is_upgrade and kind == "lost":
            level = "warn"
        side, _, name, place = now.get(key) or promise.outcomes[key]
        message = place + wording.format(side=side, name=repr(name) if name else key)
        change = {"change": kind, "side": side, "case": name, "hash": key, "message": message}
        changes[level].append(change)
    # The losses come first.
    return dict(sorted(changes.items(), key=lambda group: group[0] == "info"))


def _outcomes(contract: Contract) -> Outcomes:
    """How the gate does today."""
    outcomes = {}
    for case, right, *_ in contract.answers:
        name = excerpt(" ".join(case.spelling.split()), _NAME_LENGTH)
        outcomes[case.hash] = Outcome(case.side, right, name, case.place)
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


def _key_changes(old: Keys, new: Keys) -> Iterator[tuple[str, str]]:
    """The rule and phrase of each way in which a gate's keys differ from their lock."""
    was, version = old["version"], new["version"]
    changed = " and ".join(key for key in ("method", "implementation") if new[key] != old[key])
    if version_order(version) < version_order(was):
        yield _BROKEN_PROMISE, f"went back from version {was} to {version}"
    elif version_order(version) > version_order(was):
        yield _UNLOCKED, f"is at {version} now; run `gates registry lock`"
    elif changed:
        yield _BROKEN_PROMISE, f"changed its {changed} without raising version {version}"

    for key in THRESHOLDS:
        if new[key] < old[key]:
            phrase = f"lowered {key} from {limit_figure(old[key])} to {limit_figure(new[key])}"
            yield "lowered-threshold", phrase


def _case_remarks(contract: Contract, promise: Promise) -> Iterator[Remark]:
    """Run the gate, and report each way in which its cases differ from the lock."""
    if contract.loading_problems:
        yield from map(error_remark, contract.loading_problems)
        return

    for level, changes in case_changes(promise, contract).items():
        if level == "info":
            cases = count(len(changes), "new or gained case")
            phrase = f"has {cases}; run `gates registry lock` to hold it to them"
            yield _remark(contract.entry, _UNLOCKED, phrase, "::cases")
            continue

        when = "since it was locked" if level == "fail" else "with this version of pytest-gates"
        names = some([repr(change["case"] or change["hash"]) for change in changes], 3)
        phrase = f"lost {count(len(changes), 'case')} {when}: {names}"
        remark = _remark(contract.entry, _LOST_CASE, phrase, f"::{level}")
        detail = first_lines([change["message"] for change in changes])
        yield replace(remark, level=level, detail=detail)


def _forgotten_cases(gate_id: str, old: Promise, new: Promise) -> Iterator[str]:
    """The names of the cases that one lock has as right, and a later one does not."""
    later = new.outcomes or {}
    for key, outcome in (old.outcomes or {}).items():
        if not (outcome.right and _kind_of_change(outcome, later.get(key))):
            continue
        # An upgrade may have dropped or relabelled a built-in case.
        if not (old.built_in and new.built_in) or _built_in_sides(gate_id).get(key) == outcome.side:
            yield repr(outcome.name or key)


@cache
def _built_in_sides(gate_id: str) -> dict[str, str]:
    """The side of each case that a standard gate comes with, by its hash."""
    entry = standard_registry().get(gate_id)
    return {case.hash: case.side for case in entry._cases()} if entry else {}


def _remark(entry: GateEntry, rule: str, phrase: str, key: str = "") -> Remark:
    """A remark on a gate's entry. Where locking again would accept a failure, it says so."""
    level: Level = "warn" if rule == _UNLOCKED else "fail"
    message = f"{entry.gate_id} {phrase}"
    remark = Remark(level, rule, message, (entry._place,), key=entry.gate_id + key)
    if rule in (_BROKEN_PROMISE, _UNLOCKED):
        return remark
    return replace(remark, advice=("If that is meant, record it:",), command=("registry", "lock"))
