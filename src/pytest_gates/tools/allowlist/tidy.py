"""Tightening the allowlist. Nothing here can accept a finding, or change what was not scanned."""

from collections.abc import Iterator
from typing import Any

from pytest_gates.code.allowlist.entries import Allowlist
from pytest_gates.code.allowlist.plan import Plan, Revision, combined
from pytest_gates.code.gate import CodeGate, Findings
from pytest_gates.code.gates import Gates
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.words import some
from pytest_gates.tools.allowlist.folding import find_piles


def plan_tidy(gates: Gates, scan: Scan, allowlist: Allowlist) -> Plan:
    return combined([_plan_section(gate, gate.find(scan, allowlist)) for gate in gates.values()])


def _plan_section(gate: CodeGate[Any], findings: Findings) -> Plan:
    revisions = {listing: gate.tighten(findings, listing) for listing in findings.listings}
    lines = {listing: list(_describe(revision)) for listing, revision in revisions.items()}
    additions = [part for revision in revisions.values() for part in revision.parts]
    for pile in find_piles(revisions, findings.scan, gate.failures(findings)):
        kept, *folded = pile.listings
        for listing in folded:
            revisions[listing] = Revision(listing.entry, drop=True)
            names = some(listing.entry.functions)
            lines[listing] = [f"fold the entry for {names} into that at line {kept.entry.line}"]
        if pile.entry.functions == revisions[kept].revised.functions:
            revisions[kept] = revisions[kept]._replace(reason=pile.entry.reason)
        else:
            revisions[kept] = Revision(kept.entry, drop=True)
            additions.append(pile.entry)
    messages = [
        f"{findings.allowlist.label}:{listing.entry.line}: {line}"
        for listing in findings.listings
        for line in lines[listing]
    ]
    return Plan(messages, additions, list(filter(_is_a_change, revisions.values())))


def _is_a_change(revision: Revision) -> bool:
    """A new shape hint alone is no reason to touch the file."""
    return bool(revision.drop or revision.names or revision.limit or revision.reason)


def _describe(revision: Revision) -> Iterator[str]:
    entry = revision.entry
    for part in revision.parts:
        yield f"pin {part.functions[0]} at {part.limit}, as a part of {entry.functions[0]}"
    if revision.drop:
        yield f"drop the {entry.section.name} entry for {some(entry.functions)}"
        return
    for old, new in revision.names.items():
        yield f"rename {old} to {new}" if new else f"drop {old} from its group"
    if revision.limit:
        yield f"lower the limit of {entry.functions[0]} from {entry.limit} to {revision.limit}"
