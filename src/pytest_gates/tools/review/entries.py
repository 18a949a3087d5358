"""What a change lets past the code gates: by an entry, or by a setting."""

from collections.abc import Iterator

from pytest_gates.code.allowlist.reasons import INHERITED_REASON, is_placeholder, reasons_in
from pytest_gates.code.allowlist.resolving import Listing
from pytest_gates.code.compare import compare
from pytest_gates.code.gate import Failures
from pytest_gates.code.log import LogLine, changed_entries
from pytest_gates.code.run import Run
from pytest_gates.core.verdict import Place
from pytest_gates.core.words import count, some
from pytest_gates.tools.review.change import Change, units_in
from pytest_gates.tools.review.evidence import finding
from pytest_gates.tools.review.results import Loosening

_WRITE_ONE = "write why this code must stay as it is"


def gate_loosenings(change: Change) -> Iterator[Loosening]:
    """The new and edited entries, each with the code that it lets in, and then all other code."""
    base, today = change.base, change.today
    log = changed_entries(base, today, change.old_rules) if today.gates_on else []
    lines = {line.entry: line for line in log if line.change != "removed"}

    for gate in dict.fromkeys(base.gates_on + today.gates_on):
        # What fails by the base's rules, and passes by today's.
        let_in = _new_failures(today, change.old_rules, gate) if gate in base.gates_on else []

        explained: Failures = []
        for listing in today.findings(gate).listings if gate in today.gates_on else ():
            if listing.entry in lines:
                excused = _named_by(listing, let_in)
                explained += excused
                yield _new_entry(change, listing, lines[listing.entry], excused)

        if unexplained := [found for found in let_in if found not in explained]:
            yield _without_an_entry(change, gate, unexplained)


def _named_by(listing: Listing, failures: Failures) -> Failures:
    """Those of which the entry names two functions, or the only one."""
    ids = {function.id for function in listing.functions}
    return [
        functions
        for functions in failures
        if sum(function.id in ids for function in functions) >= min(2, len(functions))
    ]


def _without_an_entry(change: Change, gate: str, let_in: Failures) -> Loosening:
    """Findings that pass though no entry was written for them."""
    code = tuple(finding(change, change.old_rules, gate, found) for found in let_in)
    findings = count(len(code), f"{gate} finding")

    if change.old_rules.scan is change.today.scan:  # The settings are the same.
        message = f"an old entry now covers {findings} that the base did not have"
        path = change.today.allowlist.label
    else:
        message = f"{findings} would fail by the base's rules, and today's let that pass"
        path = change.config_name
    return Loosening("finding", message, Place(path), gate, code=code)


def _new_failures(before: Run, after: Run, gate: str) -> Failures:
    earlier = before.snapshot([gate] if gate in before.gates_on else [])
    debts = compare(earlier._replace(unread=()), after.snapshot([gate])).new
    new = {frozenset(debt.members) for debt in debts if debt.fails}
    return [found for found in after.failures(gate) if {unit.id for unit in found} in new]


def _new_entry(change: Change, listing: Listing, line: LogLine, excused: Failures) -> Loosening:
    entry = listing.entry
    gate = entry.section.name
    message = f"{gate} entry {line.change}: {some(entry.functions, 4)} ({line.facts})"
    code = [finding(change, change.old_rules, gate, functions) for functions in excused]
    if not code and listing.functions:
        code = [finding(change, change.today, gate, listing.functions)]

    refusal = _refusal(change, listing, excused)
    place = Place(change.today.allowlist.label, entry.line)
    is_inherited = entry.inherited and not excused and not refusal
    return Loosening("entry", message, place, gate, entry.reason, (*code,), refusal, is_inherited)


def _refusal(change: Change, listing: Listing, excused: Failures) -> str:
    """Why no approval lets the entry pass, or nothing."""
    entry = listing.entry
    latest = reasons_in(entry.reason)[-1]
    if is_placeholder(latest):
        return f"its reason is a placeholder; {_WRITE_ONE}"

    if not entry.inherited:
        is_unwritten = latest == INHERITED_REASON
        return f"it has the reason of an inherited entry; {_WRITE_ONE}" if is_unwritten else ""
    if not change.base.gates_on:
        return ""  # At first adoption all the code is inherited, that of this change too.

    advice = f"remove `inherited`, and {_WRITE_ONE}"
    # The base may have had a function outside its scan, which has grown since.
    paths = {function.path for function in listing.functions} - change.base.scan.files.keys()
    unscanned = {
        unit.id for units in units_in(change.base, sorted(paths)).values() for unit in units
    }
    ids = [function.id for function in listing.functions if function.id not in unscanned]
    newcomers = list(filter(change.comparison.is_added, ids))
    if newcomers:
        return f"it is marked inherited, but the base has no {some(newcomers, 3)}; {advice}"

    gate = entry.section.name
    if excused and set(excused) & set(_new_failures(change.base, change.old_rules, gate)):
        return f"it is marked inherited, but this code did not fail at the base; {advice}"
    return ""
