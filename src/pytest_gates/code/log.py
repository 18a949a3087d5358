"""The justification log: each entry with its score then and now, and what changed in it."""

import datetime
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from pytest_gates.code.allowlist.entries import Allowlist, Entry
from pytest_gates.code.allowlist.reasons import holds_reason
from pytest_gates.code.allowlist.resolving import Listing
from pytest_gates.code.run import Run
from pytest_gates.core.config.directions import LooserSetting, looser_settings
from pytest_gates.core.words import count


class LogLine(NamedTuple):
    """`notes` qualify the entry. In a log of changes, `change` is added, loosened or removed."""

    entry: Entry
    scores: str
    notes: tuple[str, ...] = ()
    change: str = ""

    @property
    def facts(self) -> str:
        return "; ".join((self.scores, *self.notes))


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
    for gate in filter(sections.__contains__, after.gates):
        changes += _changes_in(gate, after, _old_grants(gate, before, old_rules))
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


class _Grant(NamedTuple):
    """An entry, and what it names today: ids, patterns, and names that nothing answers to."""

    entry: Entry
    names: frozenset[str]

    @classmethod
    def of(cls, listing: Listing) -> "_Grant":
        ids = [function.id for function in listing.names]
        names = [*ids, *listing.matched, *listing.gone, *listing.unseen]
        return cls(listing.entry, frozenset(names))

    def is_akin_to(self, new: "_Grant") -> bool:
        """Whether `new` is this entry after an edit. Other members and another reason are not."""
        old = self.entry
        if not self.names & new.names and set(old.functions).isdisjoint(new.entry.functions):
            return False
        spelt, spelt_now = set(old.functions), set(new.entry.functions)
        is_nested = spelt <= spelt_now or spelt_now <= spelt
        return is_nested or old.inherited or holds_reason(new.entry.reason, old.reason)


def _old_grants(gate: str, before: Run, old_rules: Run) -> list[_Grant]:
    """The entries as they were written, each with what its code has become."""
    if gate not in before.gates:
        return []
    written = before.allowlist.entries_in(before.gates[gate].section)
    listings = old_rules.findings(gate).listings
    return [
        _Grant.of(now)._replace(entry=entry) for entry, now in zip(written, listings, strict=True)
    ]


def _changes_in(gate: str, run: Run, olds: list[_Grant]) -> Iterator[LogLine]:
    old_entries = {old.entry for old in olds}
    removed = old_entries.difference(run.allowlist.entries)
    for listing in run.findings(gate).listings:
        if listing.entry not in old_entries:
            new = _Grant.of(listing)
            kin = [old for old in olds if old.is_akin_to(new)]
            removed -= {old.entry for old in kin}
            yield from _change_in(run, listing, kin)
    for old in olds:
        if old.entry in removed:
            yield LogLine(old.entry, run.gates[gate].score_then(old.entry), change="removed")


def _change_in(run: Run, listing: Listing, kin: list[_Grant]) -> list[LogLine]:
    """A line for an entry that is new, or that accepts more than each of the old ones like it."""
    line = _line(run, listing)
    if not kin:
        return [line._replace(change="added")]
    gains = min((list(_gains(old, _Grant.of(listing))) for old in kin), key=len)
    return [line._replace(change="loosened", notes=(*gains, *line.notes))] if gains else []


def _gains(old: _Grant, new: _Grant) -> Iterator[str]:
    if (new.entry.limit or 0) > (old.entry.limit or 0):
        yield f"limit was {old.entry.limit}"
    if new.entry.last_day > old.entry.last_day:
        yield f"was to expire on {old.entry.expires}"
    added = new.names - old.names
    patterns = sorted(name for name in added if "*" in name)
    if patterns:
        yield f"has the new pattern {', '.join(patterns)}"
    if len(added) > len(patterns):
        yield f"covers {len(added) - len(patterns)} more"


def _line(run: Run, listing: Listing) -> LogLine:
    gate = run.gates[listing.entry.section.name]
    now = gate.score_now(listing.functions)
    if now is None:
        now = "not scanned" if listing.unseen else "gone"
        if listing.functions and (listing.matched or len(listing.entry.functions) == 1):
            now = "alone"
    scores = f"{gate.score_then(listing.entry)}, now {now}"
    return LogLine(listing.entry, scores, tuple(_notes(listing, run.allowlist.today)))


def _notes(listing: Listing, today: datetime.date) -> Iterator[str]:
    entry = listing.entry
    if listing.matched:
        yield f"covers {count(len(listing.functions), 'function')}"
    if entry.inherited:
        yield "inherited"
    if listing.gone:
        yield "stale"
    if entry.expires:
        verb = "expired" if entry.is_expired(today) else "expires"
        yield f"{verb} {entry.expires}"
