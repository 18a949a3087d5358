"""Holding a gate to the outcomes that the lock has for its cases."""

from collections.abc import Iterator
from dataclasses import replace

from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import Level, Remark, error_remark
from pytest_gates.core.words import count, some
from pytest_gates.registry.contract import Contract, first_lines
from pytest_gates.registry.entry import GateEntry
from pytest_gates.registry.loading import standard_registry
from pytest_gates.registry.lock_file import Promise
from pytest_gates.registry.outcomes import CaseChange, Outcomes, case_changes, case_hash

LOST_CASE = "lost-case"


def case_remarks(contract: Contract, promise: Promise) -> Iterator[Remark]:
    """Run the gate, and report each way in which its cases differ from the lock."""
    if promise.outcomes is None:
        return
    try:
        changes = case_changes(promise.outcomes, contract.outcomes)
    except GatesError as error:
        yield from map(error_remark, error.problems)
        return
    entry = contract.entry
    losses = [change for change in changes if change.is_loss]
    yield from _loss_remarks(entry, promise, losses)
    unrecorded = len(changes) - len(losses)
    if unrecorded:
        cases = count(unrecorded, "new or gained case")
        message = f"{entry.gate_id} has {cases}; run `gates registry lock` to hold it to them"
        yield Remark("warn", "unlocked", message, (entry._place,), key=f"{entry.gate_id}::cases")


def is_failure(change: CaseChange, entry: GateEntry, promise: Promise) -> bool:
    """A loss fails, unless it is our own implementation that answers differently: an upgrade."""
    is_unchanged = entry.implementation == promise.values["implementation"]
    if change.kind == "lost" and is_unchanged and entry.implementation.startswith("pytest_gates."):
        return False
    return change.is_loss


def forgotten_cases(gate_id: str, old: Outcomes, new: Outcomes | None) -> Iterator[str]:
    """A phrase for the cases that one lock has as right, and a later one does not."""
    forgotten = _right_cases(old) - _right_cases(new)
    if forgotten and old.built_in and new and new.built_in:
        # An upgrade may have dropped or relabelled them.
        forgotten &= _built_in_cases(gate_id)
    if forgotten:
        names = sorted(repr(old.by_hash[key].name or key) for key, _ in forgotten)
        cases = count(len(names), "case")
        yield f"{gate_id} is no longer held to {cases} it got right: {some(names, 3)}"


def _right_cases(outcomes: Outcomes | None) -> set[tuple[str, bool]]:
    """The hash of each case that was right, and whether it is positive."""
    by_hash = outcomes.by_hash if outcomes else {}
    return {(key, outcome.positive) for key, outcome in by_hash.items() if outcome.right}


def _built_in_cases(gate_id: str) -> set[tuple[str, bool]]:
    """The hash of each case that a standard gate comes with, and whether it is positive."""
    entry = standard_registry().get(gate_id)
    if entry is None:
        return set()
    cases = entry._cases()
    positive = {(case_hash(case), True) for case in cases.positive}
    return positive | {(case_hash(case), False) for case in cases.negative}


def _loss_remarks(entry: GateEntry, promise: Promise, losses: list[CaseChange]) -> Iterator[Remark]:
    failing = [loss for loss in losses if is_failure(loss, entry, promise)]
    upgraded = [loss for loss in losses if not is_failure(loss, entry, promise)]
    if failing:
        yield _loss_remark("fail", entry, failing, "since it was locked")
    if upgraded:
        yield _loss_remark("warn", entry, upgraded, "with this version of pytest-gates")


def _loss_remark(level: Level, entry: GateEntry, losses: list[CaseChange], when: str) -> Remark:
    names = some([repr(loss.outcome.name or loss.hash) for loss in losses], 3)
    lost = Remark(
        level,
        LOST_CASE,
        f"{entry.gate_id} lost {count(len(losses), 'case')} {when}: {names}",
        (entry._place,),
        detail=first_lines(list(map(str, losses))),
        key=f"{entry.gate_id}::{level}",
    )
    return advise_relock(lost)


def advise_relock(remark: Remark) -> Remark:
    return replace(remark, advice=("If that is meant, record it:",), command=("registry", "lock"))
