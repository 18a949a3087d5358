"""Accepting a family of functions by a pattern."""

from collections.abc import Mapping, Sequence
from itertools import chain

from pytest_gates.code.allowlist.plan import Plan, combined
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.run import Run
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import count, some
from pytest_gates.tools.allowlist.accepting import Acceptance, Decision

# Patterns and ids as they will be written, each with the functions that it means.
Family = Mapping[str, Sequence[Unit]]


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
