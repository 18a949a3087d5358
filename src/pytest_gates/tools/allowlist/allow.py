"""Accepting findings: those that a user names by id or by pattern, or all of today's."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain

from pytest_gates.code.allowlist.plan import Plan, combined
from pytest_gates.code.allowlist.resolving import by_function
from pytest_gates.code.gate import Failures
from pytest_gates.code.originality.copies import closest_score
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.run import Run
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import count, some
from pytest_gates.tools.allowlist.accepting import Acceptance, Decision

# Below this score, nobody would list two functions as copies.
_UNALIKE = Fraction(1, 2)

# Patterns and ids as they will be written, each with the functions that it means.
Family = Mapping[str, Sequence[Unit]]


def plan_allow_all(run: Run, decision: Decision) -> Plan:
    """Accept each failure that touches a reported path, and clear the stale entries that fail."""
    is_wanted = run.scan.selection.reports
    plans = []
    for gate in run.gates_on:
        acceptance = Acceptance(run, gate, decision)
        for functions in _outermost(acceptance.failures):
            if any(is_wanted(function.path) for function in functions):
                acceptance.accept(functions)
        if run.config.stale == "fail":
            acceptance.clear_stale(is_wanted)
        plans.append(acceptance.plan())
    return combined(plans)


def plan_allow_group(run: Run, function: Unit, decision: Decision) -> Plan:
    """Accept every failing group that the function is in."""
    acceptance = Acceptance(run, "originality", decision)
    groups = [functions for functions in acceptance.failures if function in functions]
    if not groups:
        message = f"{function.id} is in no failing group"
        # The command that was printed for another of its groups has cleared this one too.
        if function in by_function(acceptance.findings.listings):
            return Plan([f"{message} any more."])
        raise GatesError(message)
    for functions in _outermost(groups):
        acceptance.accept(functions)
    return acceptance.plan()


def plan_allow(run: Run, functions: Sequence[Unit], decision: Decision) -> Plan:
    """Accept what is wrong with the functions: one entry for the copies, and pins for the rest."""
    gates = [gate for gate in run.gates_on if gate != "originality"]
    if any(function.is_lambda for function in functions):
        if len(functions) > 1:
            raise GatesError("a lambda is never a copy, so name it by itself")
        gates = ["cognitive"]
    if len(set(functions)) < len(functions):
        raise GatesError("the same function is named twice")

    if len(functions) > 1:
        copies, *ratchets = (Acceptance(run, gate, decision) for gate in ("originality", *gates))
        notes = _accept_several(copies, ratchets, functions)
        return combined([*(acceptance.plan() for acceptance in (*ratchets, copies)), Plan(notes)])

    ratchets = [Acceptance(run, gate, decision) for gate in gates or ["complexity"]]
    if not _pin(ratchets, functions[0]):
        _refuse_a_copy(run, functions[0])
        ratchets[0].accept(functions)  # The gate's own refusal has the score and the limit.
    return combined([ratchet.plan() for ratchet in ratchets])


def plan_allow_family(run: Run, family: Family, decision: Decision) -> Plan:
    """An entry in each gate that fails the family. If none does, one for copies that only warn."""
    members = list(dict.fromkeys(chain(*family.values())))
    copies = Acceptance(run, "originality", decision)
    named = set(members)
    fails = any(len(named.intersection(functions)) > 1 for functions in copies.failures)
    copies.accept_family(list(family), members if fails else [], len(members))
    plans = [copies.plan()]
    for gate in run.gates_on:
        if gate != "originality":
            plans.append(_pin_failing(Acceptance(run, gate, decision), family))

    plan = combined(plans)
    if plan.messages:
        return plan
    if not copies.gate.alike(copies.findings, members):
        covered = count(len(members), "function")
        raise GatesError(f"{some(list(family))} covers {covered}, with nothing to accept")
    copies.accept_family(list(family), members, len(members))
    return copies.plan()


def plan_adoption(run: Run, names: Iterable[str]) -> Plan:
    """Pin what fails today in the given gates."""
    entries, sections = [], []
    for name in names:
        gate, findings = run.gates[name], run.findings(name)
        for functions in _outermost(gate.inheritance(findings)):
            entry = gate.new_entry(findings, functions, gate.inherited_reason(findings, functions))
            entries.append(replace(entry, inherited=True))
        sections.append(gate.section)
    return Plan([], entries, sections=sections)


def _accept_several(
    copies: Acceptance, ratchets: list[Acceptance], functions: Sequence[Unit]
) -> list[str]:
    """Gives a note on each function that has nothing to accept."""

    def is_due(function: Unit) -> bool:
        """Whether it is over a limit, or this very decision has pinned it already."""
        holding = _holding(ratchets, function)
        return any(holding.values()) or any(ratchet.is_recorded([function]) for ratchet in holding)

    alike = copies.gate.alike(copies.findings, functions)
    unalike = [function for function in functions if function not in alike]
    pinned = []
    # A pair below the warn line may be listed on purpose, though its functions have pins.
    if any(map(is_due, unalike)) or closest_score(unalike) < _UNALIKE:
        pinned = [function for function in unalike if _pin(ratchets, function)]

    rest = [function for function in functions if function not in pinned]
    if pinned and not alike:
        return [f"{function.id} has nothing to accept." for function in rest]
    copies.accept(rest)
    return []


def _pin(ratchets: list[Acceptance], function: Unit) -> bool:
    """Pin it in each gate whose limit it is over, or else renew its pins. Says if it did."""
    holding = _holding(ratchets, function)
    for ratchet in list(filter(holding.get, holding)) or holding:
        ratchet.accept([function])
    return bool(holding)


def _holding(ratchets: list[Acceptance], function: Unit) -> dict[Acceptance, bool]:
    """The gates in which it has a finding, and whether it is over the limit there."""
    holding = {}
    for ratchet in ratchets:
        with suppress(GatesError):
            holding[ratchet] = not ratchet.gate.covering_entries(ratchet.findings, [function])
    return holding


def _pin_failing(ratchet: Acceptance, family: Family) -> Plan:
    """A pattern's limit is the highest score that fails, so a higher pin of one member stays."""
    failing = {function for [function] in ratchet.failures}

    def limit_for(function: Unit) -> int:
        return ratchet.gate.new_entry(ratchet.findings, [function], "").limit or 0

    for name, functions in family.items():
        over = sorted(failing.intersection(functions), key=limit_for)
        if over and "*" not in name:
            ratchet.accept(functions)
        else:
            ratchet.accept_family([name], over[-1:], len(functions))
    return ratchet.plan()


def _refuse_a_copy(run: Run, function: Unit) -> None:
    """Whoever names one failing copy means its group, and has no use for its complexity."""
    groups = run.gates["originality"].failures(run.findings("originality"))
    members = {member.id for group in groups if function in group for member in group}
    others = sorted(members - {function.id})
    if members:
        shared = f"shares code with {some(others)}" if others else "repeats a block of its own"
        raise GatesError(f"{function.id} {shared}. To accept that, add --group.")


def _outermost(failures: Failures) -> Failures:
    """The failures whose functions are not all in another, as one entry then accepts both."""
    kept = []
    holding: dict[Unit, list[set[Unit]]] = {}
    for functions in sorted(failures, key=len, reverse=True):
        members = set(functions)
        if not any(members <= larger for larger in holding.get(functions[0], ())):
            kept.append(functions)
            for function in functions:
                holding.setdefault(function, []).append(members)
    return kept
