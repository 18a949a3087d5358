"""Accepting findings: those that a user names, or all of today's."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from pytest_gates.code.allowlist.plan import Plan, combined
from pytest_gates.code.allowlist.resolving import by_function
from pytest_gates.code.gate import Failures
from pytest_gates.code.originality.copies import closest_score
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.run import Run
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import some
from pytest_gates.tools.allowlist.accepting import Acceptance, Decision

# Below this score, nobody would list two functions as copies.
_UNALIKE = Fraction(1, 2)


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
        copies = Acceptance(run, "originality", decision)
        return _plan_several(copies, _Pins(run, gates, decision), functions)
    pins = _Pins(run, gates or ["complexity"], decision)
    if not pins.accept(functions[0]):
        _refuse_alone(run, functions[0], pins.ratchets[0])
    return pins.plan()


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


class _Pins:
    """Collects the changes to the gates that hold down a number."""

    def __init__(self, run: Run, gates: list[str], decision: Decision) -> None:
        self.ratchets = [Acceptance(run, gate, decision) for gate in gates]

    def plan(self) -> Plan:
        return combined([ratchet.plan() for ratchet in self.ratchets])

    def accept(self, function: Unit) -> bool:
        """Pin it in each gate whose limit it is over, or else renew its pins. Says if it did."""
        holding = self._holding(function)
        for ratchet in list(filter(holding.get, holding)) or holding:
            ratchet.accept([function])
        return bool(holding)

    def is_due(self, function: Unit) -> bool:
        """Whether it is over a limit, or this very decision has pinned it already."""
        holding = self._holding(function)
        return any(holding.values()) or any(ratchet.is_recorded([function]) for ratchet in holding)

    def _holding(self, function: Unit) -> dict[Acceptance, bool]:
        """The gates in which it has a finding, and whether it is over the limit there."""
        holding = {}
        for ratchet in self.ratchets:
            with suppress(GatesError):
                holding[ratchet] = not ratchet.gate.covering_entries(ratchet.findings, [function])
        return holding


def _plan_several(copies: Acceptance, pins: _Pins, functions: Sequence[Unit]) -> Plan:
    alike = copies.gate.alike(copies.findings, functions)
    unalike = [function for function in functions if function not in alike]
    # A pair below the warn line may be listed on purpose, though its functions have pins.
    means_pins = any(map(pins.is_due, unalike)) or closest_score(unalike) < _UNALIKE
    pinned = list(filter(pins.accept, unalike)) if means_pins else []

    rest = [function for function in functions if function not in pinned]
    if pinned and not alike:
        notes = [f"{function.id} has nothing to accept." for function in rest]
        return combined([pins.plan(), Plan(notes)])
    copies.accept(rest)
    return combined([pins.plan(), copies.plan()])


def _refuse_alone(run: Run, function: Unit, ratchet: Acceptance) -> None:
    """Whoever names one failing copy means its group, and has no use for its complexity."""
    groups = run.gates["originality"].failures(run.findings("originality"))
    members = {member.id for group in groups if function in group for member in group}
    others = sorted(members - {function.id})
    if members:
        shared = f"shares code with {some(others)}" if others else "repeats a block of its own"
        raise GatesError(f"{function.id} {shared}. To accept that, add --group.")
    ratchet.accept([function])  # The gate's own refusal has the score and the limit.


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
