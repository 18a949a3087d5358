"""Accepting findings: those that a user names, or all of today's."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

from pytest_gates.code.allowlist.plan import Plan, combined
from pytest_gates.code.allowlist.resolving import by_function
from pytest_gates.code.gate import Failures
from pytest_gates.code.ids import path_of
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
            _clear_stale(acceptance, is_wanted)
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
    if len(functions) == 1:
        return _plan_pins(run, gates or ["complexity"], functions[0], decision)

    ratchets = [Acceptance(run, gate, decision) for gate in gates]
    copies = Acceptance(run, "originality", decision)
    notes = _accept_several(copies, ratchets, functions)
    return combined([*map(Acceptance.plan, ratchets), copies.plan(), Plan(notes)])


def plan_adoption(run: Run, names: Sequence[str]) -> Plan:
    """Pin what fails today in the given gates."""
    gates = [run.gates[name] for name in names]
    entries = []
    messages = []
    for gate in gates:
        findings = run.findings(gate.name)
        failures = _outermost(gate.inheritance(findings))
        for functions in failures:
            entry = gate.new_entry(findings, functions, gate.inherited_reason(findings, functions))
            entries.append(replace(entry, inherited=True))
        messages.append(f"{gate.name}: pinned {gate.describe_pins(len(failures))}")
    return Plan(messages, entries, sections=[gate.section for gate in gates])


def _plan_pins(run: Run, gates: list[str], function: Unit, decision: Decision) -> Plan:
    ratchets = [Acceptance(run, gate, decision) for gate in gates]
    try:
        _pin(ratchets, function)
    except GatesError:
        _refuse_lone_copy(function, Acceptance(run, "originality", decision).failures)
        raise
    return combined(list(map(Acceptance.plan, ratchets)))


def _refuse_lone_copy(function: Unit, groups: Failures) -> None:
    """Whoever names one failing copy means its group, and has no use for its complexity."""
    members = {member.id for group in groups if function in group for member in group}
    others = sorted(members - {function.id})
    if members:
        shared = f"shares code with {some(others)}" if others else "repeats a block of its own"
        raise GatesError(f"{function.id} {shared}. To accept that, add --group.")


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
