"""Tightening the allowlist. Nothing here can accept a finding, or change what was not scanned."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pytest_gates.code.allowlist.entries import Entry
from pytest_gates.code.allowlist.plan import Plan, Revision, combined
from pytest_gates.code.allowlist.reasons import with_reasons_of
from pytest_gates.code.allowlist.resolving import Listing
from pytest_gates.code.gate import CodeGate, Findings
from pytest_gates.code.identity import Identity
from pytest_gates.code.run import Run
from pytest_gates.core.words import some

# A digest that shares less than this with today's code would soon be of no help in following it.
_FRESH_SHARE = 0.75


def plan_tidy(run: Run) -> Plan:
    return combined([_plan_section(gate, run.findings(name)) for name, gate in run.gates.items()])


def plan_revision(gate: CodeGate[Any], findings: Findings, listing: Listing) -> Plan:
    """Bring one entry up to date with its code."""
    return _plan(listing, _tightened(gate, findings, listing))


def _plan_section(gate: CodeGate[Any], findings: Findings) -> Plan:
    # A rewritten entry counts as a new decision, so one that its code has outgrown is left alone.
    listings = [listing for listing in findings.listings if not listing.is_outgrown]
    successors = {listing: _tightened(gate, findings, listing) for listing in listings}
    folded_into = _fold(successors)

    plans = []
    for listing in listings:
        plan = _plan(listing, successors[listing])
        if wider := folded_into.get(listing):
            names = some(listing.entry.functions)
            fold = f"fold the entry for {names} into that at line {wider.entry.line}"
            plan = plan._replace(messages=[fold])
        place = f"{findings.allowlist.label}:{listing.entry.line}"
        plans.append(plan._replace(messages=[f"{place}: {line}" for line in plan.messages]))

    plan = combined(plans)
    # Two functions may have been split into one shared part.
    highest_last = sorted(plan.additions, key=lambda entry: entry.limit or 0)
    return plan._replace(additions=[*{entry.functions: entry for entry in highest_last}.values()])


def _tightened(gate: CodeGate[Any], findings: Findings, listing: Listing) -> list[Entry]:
    """What should stand in the place of an entry: itself, less, nothing, or a pin for each part."""
    entry, scan = listing.entry, findings.scan
    needs, names = gate.needs(findings, listing), listing.names
    patterns = [name for name, functions in listing.matched.items() if functions]
    kept = [*patterns, *listing.unseen]

    if not entry.section.holds_groups:
        if kept:
            return [entry]
        # The function itself comes last, and keeps the entry's place.
        limits = reversed(needs.items())
        return [
            replace(entry, limit=limit).for_code({names[unit]: unit}, scan)
            for unit, limit in limits
        ]

    # An inherited entry may be for one function that repeats itself.
    fewest = 1 if entry.inherited and (len(entry.functions) == 1 or not kept) else 2
    if len(needs) + len(kept) < fewest and not any("*" in name for name in kept):
        return []

    group = entry.for_code({names[unit]: unit for unit in needs}, scan)
    unseen = {(name, digest) for name, digest in entry.digests if name in kept}
    return [replace(group, functions=(*group.functions, *kept), digests=group.digests | unseen)]


def _fold(successors: dict[Listing, list[Entry]]) -> dict[Listing, Listing]:
    """Drop each entry of which another accepts all, for as long. That one takes over its reason."""
    singles = {
        listing: entries[0]
        for listing, entries in successors.items()
        if len(entries) == 1 and not listing.unseen
    }

    folded_into = {}
    holding: dict[str, list[Listing]] = {}
    for listing in sorted(singles, key=lambda listing: _reach(singles[listing]), reverse=True):
        entry = singles[listing]
        rivals = holding.get(entry.functions[0], [])
        wider = next((rival for rival in rivals if _contains(singles[rival], entry)), None)
        if wider is None:
            for name in entry.functions:
                holding.setdefault(name, []).append(listing)
            continue
        folded_into[listing] = wider
        successors[listing] = []
        successors[wider] = [with_reasons_of([entry], successors[wider][0])]
    return folded_into


def _reach(entry: Entry) -> tuple[object, ...]:
    return len(entry.functions), entry.limit or 0, entry.last_day, not entry.inherited, entry.date


def _contains(wider: Entry, entry: Entry) -> bool:
    """What someone justified never becomes a part of inherited debt."""
    if wider.inherited and not (entry.inherited and entry.reason == wider.reason):
        return False
    is_as_high = (wider.limit or 0) >= (entry.limit or 0)
    is_as_wide = set(wider.functions).issuperset(entry.functions)
    return is_as_wide and is_as_high and wider.last_day >= entry.last_day


def _plan(listing: Listing, successors: list[Entry]) -> Plan:
    entry = listing.entry
    if not successors:
        message = f"drop the {entry.section.name} entry for {some(entry.functions)}"
        return Plan([message], revisions=[Revision(entry)])

    revised, *parts = successors
    messages = list(_differences(listing, revised))
    for part in parts:
        messages.append(
            f"pin {part.functions[0]} at {part.limit}, as a part of {entry.functions[0]}"
        )

    if not (messages or listing.unseen) and _has_drifted(entry, revised):
        messages = [f"record the code of {some(entry.functions)}"]
    elif not messages and revised.reason == entry.reason:
        return Plan([])
    return Plan(messages, parts, [Revision(entry, revised)])


def _differences(listing: Listing, revised: Entry) -> Iterator[str]:
    entry, names = listing.entry, listing.names
    explained = set(entry.functions)
    for name in entry.functions:
        new_name = names[listing.found[name]] if name in listing.found else name
        if new_name not in revised.functions:
            yield f"drop {name} from {'its group' if entry.section.holds_groups else 'the pins'}"
        elif new_name != name:
            explained.add(new_name)
            yield f"rename {name} to {new_name}"

    for name in revised.functions:
        if name not in explained:
            yield f"add {name}, which was split off {some(entry.functions)}"

    if revised.limit != entry.limit:
        yield f"lower the limit of {revised.functions[0]} from {entry.limit} to {revised.limit}"


def _has_drifted(entry: Entry, revised: Entry) -> bool:
    """A small edit alone is no reason to touch the file."""
    recorded = dict(entry.digests)
    for name, digest in revised.digests - entry.digests:
        old, new = Identity.read(recorded.get(name, "")), Identity.read(digest)
        if not (old and new) or old.share_in(new.sketch) < _FRESH_SHARE:
            return True
    return False
