"""The justification log: each entry with its score then and now, and what changed in it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pytest_gates.code.allowlist.entries import Allowlist, Entry
from pytest_gates.code.allowlist.reasons import holds_reason
from pytest_gates.code.allowlist.resolving import Listing
from pytest_gates.code.run import Run
from pytest_gates.core.config.directions import LooserSetting, looser_settings
from pytest_gates.core.words import count


class LogLine(NamedTuple):
    """`facts` has the scores first. In a log of changes, `change` is added, loosened or removed."""

    entry: Entry
    facts: str
    change: str


def whole_log(run: Run) -> list[LogLine]:
    """A line for every entry, the newest first."""
    lines = [_line(run, listing) for gate in run.gates for listing in run.findings(gate).listings]
    return sorted(lines, key=lambda line: line.entry.date, reverse=True)


def changed_entries(before: Run, after: Run, old_rules: Run) -> list[LogLine]:
    """The entries that accept more than those `before` did, and the entries that were removed.

    `old_rules` judges today's code by the entries of `before`. An entry that was only tightened,
    or that followed its code, is left out.
    """
    edited = set(before.allowlist.entries) ^ set(after.allowlist.entries)
    sections = {entry.section.name for entry in edited}
    changes: list[LogLine] = []
    for gate in after.gates:
        if gate not in sections:
            continue
        # The entries as they were written, each with what its code has become.
        olds = {}
        if gate in before.gates:
            written = before.allowlist.entries_in(before.gates[gate].section)
            listings = old_rules.findings(gate).listings
            olds = dict(zip(written, map(_named_today, listings), strict=True))
        changes += _changes_in(gate, after, olds)
    return changes


def loosened_settings(before: Run, after: Run) -> list[LooserSetting]:
    """The easiest way to loosen a gate is its config."""
    # A path that was deleted or renamed takes no code out of the scan.
    old_roots = before.tree.roots(before.config)
    remaining = tuple(path for path in old_roots if (after.tree.root / path).exists())
    old = replace(before.config, paths=remaining)
    new = replace(after.config, paths=after.tree.roots(after.config))
    return list(looser_settings(old, new))


def unreviewed(allowlist: Allowlist) -> int:
    """The count of inherited entries that no later entry with a real reason has taken over."""

    def subject(entry: Entry) -> object:
        return entry.section, frozenset(entry.functions)

    reviewed = {subject(entry) for entry in allowlist.entries if not entry.inherited}
    return sum(entry.inherited and subject(entry) not in reviewed for entry in allowlist.entries)


def _changes_in(gate: str, run: Run, olds: dict[Entry, set[str]]) -> Iterator[LogLine]:
    """A line for an entry that is new, or that accepts more than each of the old ones like it."""
    remaining = set(run.allowlist.entries)
    for listing in run.findings(gate).listings:
        new, names = listing.entry, _named_today(listing)
        if new in olds:
            continue
        kin = [old for old in olds if _is_an_edit(old, new, names & olds[old])]
        remaining.update(kin)

        if not kin:
            yield _line(run, listing, "added")
        elif gains := min((list(_gains(old, new, names - olds[old])) for old in kin), key=len):
            yield _line(run, listing, "loosened", gains)

    for old in olds:
        if old not in remaining:
            yield LogLine(old, run.gates[gate].score_then(old), "removed")


def _named_today(listing: Listing) -> set[str]:
    """Ids, patterns, and names that nothing answers to."""
    ids = [function.id for function in listing.names]
    return {*ids, *listing.matched, *listing.gone, *listing.unseen}


def _is_an_edit(old: Entry, new: Entry, shared: set[str]) -> bool:
    """Whether `new` is `old` after an edit. With other members and another reason it is not."""
    spelt, spelt_now = set(old.functions), set(new.functions)
    if not shared and spelt.isdisjoint(spelt_now):
        return False
    is_nested = spelt <= spelt_now or spelt_now <= spelt
    return is_nested or old.inherited or holds_reason(new.reason, old.reason)


def _gains(old: Entry, new: Entry, added: set[str]) -> Iterator[str]:
    if (new.limit or 0) > (old.limit or 0):
        yield f"limit was {old.limit}"
    if new.last_day > old.last_day:
        yield f"was to expire on {old.expires}"
    patterns = sorted(name for name in added if "*" in name)
    if patterns:
        yield f"has the new pattern {', '.join(patterns)}"
    if others := len(added) - len(patterns):
        yield f"covers {others} more"


def _line(run: Run, listing: Listing, change: str = "", gains: Sequence[str] = ()) -> LogLine:
    entry = listing.entry
    gate = run.gates[entry.section.name]
    now = gate.score_now(listing.functions)
    if now is None:
        now = "not scanned" if listing.unseen else "gone"
        if listing.functions and (listing.matched or len(entry.functions) == 1):
            now = "alone"

    facts = [f"{gate.score_then(entry)}, now {now}", *gains]
    if listing.matched:
        facts.append(f"covers {count(len(listing.functions), 'function')}")
    if entry.inherited:
        facts.append("inherited")
    if listing.gone:
        facts.append("stale")
    if entry.expires:
        verb = "expired" if entry.is_expired(run.allowlist.today) else "expires"
        facts.append(f"{verb} {entry.expires}")
    return LogLine(entry, "; ".join(facts), change)
