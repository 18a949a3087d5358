"""Accepting findings: those that a user names, or all of today's."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from pytest_gates.code.allowlist.plan import Plan, combined
from pytest_gates.code.allowlist.resolving import by_function
from pytest_gates.code.gate import CodeGate, Failures, Findings
from pytest_gates.code.ids import path_of
from pytest_gates.code.originality.copies import closest_score
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.run import Run
from pytest_gates.core.errors import GatesError
from pytest_gates.tools.allowlist.accepting import Acceptance, Decision

# Gates, each with what it found.
Found = Iterable[tuple[CodeGate[Any], Findings]]

# Below this score, nobody would list two functions as copies.
_UNALIKE = Fraction(1, 2)


def found_by(gates: Iterable[CodeGate[Any]], run: Run) -> Found:
    return [(gate, run.findings(gate.name)) for gate in gates]


def plan_allow_all(
    found: Found, decision: Decision, is_wanted: Callable[[str], bool] = lambda path: True
) -> Plan:
    """Accept each failure that touches a wanted path, and clear the stale entries that fail."""
    plans = []
    for gate, findings in found:
        acceptance = Acceptance(gate, findings, decision)
        for functions in _outermost(gate.failures(findings)):
            if any(is_wanted(function.path) for function in functions):
                acceptance.accept(functions)
        if findings.scan.config.stale == "fail":
            _clear_stale(acceptance, is_wanted)
        plans.append(acceptance.plan())
    return combined(plans)


def plan_allow_group(
    gate: CodeGate[Any], findings: Findings, function: Unit, decision: Decision
) -> Plan:
    """Accept every failing group that the function is in."""
    acceptance = Acceptance(gate, findings, decision)
    groups = [functions for functions in gate.failures(findings) if function in functions]
    if not groups:
        message = f"{function.id} is in no failing group"
        # The command that was printed for another of its groups has cleared this one too.
        if function in by_function(findings.listings):
            return Plan([f"{message} any more."])
        raise GatesError(message)
    for functions in _outermost(groups):
        acceptance.accept(functions)
    return acceptance.plan()


def plan_allow(found: Found, functions: Sequence[Unit], decision: Decision) -> Plan:
    """Accept what is wrong with the functions: one entry for the copies, and pins for the rest."""
    if len(set(functions)) < len(functions):
        raise GatesError("the same function is named twice")
    acceptances = [Acceptance(gate, findings, decision) for gate, findings in found]
    ratchets = [one for one in acceptances if not one.gate.section.holds_groups]
    notes = []
    if len(functions) == 1:
        _pin(ratchets, functions[0])
    else:
        [copies] = set(acceptances).difference(ratchets)
        notes = _accept_several(copies, ratchets, functions)
    return combined([*map(Acceptance.plan, acceptances), Plan(notes)])


def plan_adoption(run: Run, names: Sequence[str]) -> Plan:
    """Pin what fails today in the given gates."""
    gates = [run.gates[name] for name in names]
    entries = []
    messages = []
    for gate in gates:
        findings = run.findings(gate.name)
        failures = _outermost(gate.failures(findings))
        for functions in failures:
            entry = gate.new_entry(findings, functions, gate.inherited_reason(findings, functions))
            entries.append(replace(entry, inherited=True))
        messages.append(f"{gate.name}: pinned {gate.describe_pins(len(failures))}")
    return Plan(messages, entries, create=True, sections=[gate.section for gate in gates])


def _clear_stale(acceptance: Acceptance, is_wanted: Callable[[str], bool]) -> None:
    for listing in acceptance.findings.listings:
        if any(is_wanted(path_of(name)) for name in listing.gone):
            acceptance.clear_stale(listing)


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


def _accept_several(
    copies: Acceptance, ratchets: list[Acceptance], functions: Sequence[Unit]
) -> list[str]:
    """Returns a note for each function that went into no entry."""
    alike = copies.gate.alike(copies.findings, functions)
    pinned = _meant_as_pins(ratchets, [unit for unit in functions if unit not in alike])
    for function in pinned:
        _pin(ratchets, function)
    rest = [function for function in functions if function not in pinned]
    if pinned and not alike:
        return [f"{function.id} has nothing to accept." for function in rest]
    copies.accept(rest)
    return []


def _pin(ratchets: list[Acceptance], function: Unit) -> None:
    """Pin it in each gate whose limit it is over. If there is none, renew the pins that it has."""
    holding = _holding(ratchets, function)
    if not holding:
        # The gate's own refusal has the score and the limit.
        ratchets[0].gate.covering_entries(ratchets[0].findings, [function])
    exceeded = [ratchet for ratchet in holding if _is_over(ratchet, function)]
    for ratchet in exceeded or holding:
        ratchet.accept([function])


def _meant_as_pins(ratchets: list[Acceptance], functions: list[Unit]) -> list[Unit]:
    """Of functions that no finding shows as copies, those that are named for their own scores."""
    held = [(ratchet, unit) for unit in functions for ratchet in _holding(ratchets, unit)]
    is_due = any(_is_over(ratchet, unit) or ratchet.is_recorded([unit]) for ratchet, unit in held)
    # A pair below the warn line may be listed on purpose, though its functions have pins.
    if is_due or (len(functions) > 1 and closest_score(functions) < _UNALIKE):
        return list(dict.fromkeys(function for _, function in held))
    return []


def _holding(ratchets: list[Acceptance], function: Unit) -> list[Acceptance]:
    """The gates in which the function is over the maximum, or has a pin."""
    holding = []
    for ratchet in ratchets:
        try:
            ratchet.gate.covering_entries(ratchet.findings, [function])
        except GatesError:
            continue
        holding.append(ratchet)
    return holding


def _is_over(ratchet: Acceptance, function: Unit) -> bool:
    return not ratchet.gate.covering_entries(ratchet.findings, [function])
