"""Turning findings into entries of one gate, in place of the entries that they supersede."""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from pytest_gates.code.allowlist.entries import Entry
from pytest_gates.code.allowlist.plan import Plan, Revision, combined
from pytest_gates.code.allowlist.reasons import (
    holds_reason,
    with_reasons_of,
)
from pytest_gates.code.allowlist.resolving import Listing, by_function, unexpired
from pytest_gates.code.ids import path_of
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.run import Run
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import count, some
from pytest_gates.tools.allowlist.tidy import plan_revision


class Decision(NamedTuple):
    """Why findings are accepted, and the last day on which they are."""

    reason: str
    expires: datetime.date | None = None


class Acceptance:
    """Collects the changes to one gate's section."""

    def __init__(self, run: Run, gate: str, decision: Decision) -> None:
        if decision.expires and decision.expires < run.allowlist.today:
            raise GatesError(
                f"--expires is {decision.expires}, which has passed: the entry would cover nothing"
            )
        self.gate = run.gates[gate]
        self.findings = run.findings(gate)
        self.failures = self.gate.failures(self.findings)
        self._decision = decision
        self._label = run.allowlist.label
        self._listings_of = by_function(self.findings.listings)

        self._accepted: set[Unit] = set()
        self._messages: list[str] = []
        self._additions: list[Entry] = []
        self._replaced: list[Listing] = []
        self._stale: set[Listing] = set()

    def plan(self) -> Plan:
        dropped = [Revision(listing.entry) for listing in dict.fromkeys(self._replaced)]
        plans = [Plan(self._messages, self._additions, dropped)]
        for listing in self.findings.listings:
            # A move is followed only to a function that no entry names, so it is written down now.
            is_followed = listing.moved or listing.parts
            is_touched = is_followed and not self._accepted.isdisjoint(listing.functions)
            is_due = listing in self._stale or (is_touched and not listing.is_outgrown)
            if is_due and listing not in self._replaced:
                plans.append(plan_revision(self.gate, self.findings, listing)._replace(messages=[]))
        return combined(plans)

    def accept(self, functions: Sequence[Unit]) -> None:
        """Add one entry for the functions, unless this very decision is there already."""
        if self.is_recorded(functions):
            self._note_recorded()
            return
        entry = self._new_entry(functions)
        self._accepted.update(functions)
        superseded = [
            listing
            for listing in self._listings_of.get(functions[0], ())
            if len(listing.entry.functions) == len(functions)
            and not listing.matched
            and set(listing.functions) == set(functions)
            and _gives_way(listing.entry, entry)
            # The same words again must show in the file, or they would be no new decision.
            and listing.entry != with_reasons_of([listing.entry], entry)
        ]
        self._add(entry, superseded)

    def accept_family(self, names: Sequence[str], scored: Sequence[Unit], size: int) -> None:
        """Add one entry for names with patterns, at the score of `scored`. They cover `size`.

        With nothing `scored`, only say so if there is such an entry.
        """
        named = [one for one in self.findings.listings if set(one.entry.functions) == set(names)]
        if scored:
            entry = replace(
                self._new_entry(scored), functions=(*sorted(names),), digests=frozenset()
            )
            superseded = [listing for listing in named if _gives_way(listing.entry, entry)]
            self._add(entry, superseded, f"; covers {count(size, 'function')}")
        elif unexpired(named, self.findings.allowlist):
            self._note_recorded()

    def is_recorded(self, functions: Sequence[Unit]) -> bool:
        reason, expires = self._decision
        covering = self.gate.covering_entries(self.findings, functions)
        return any(old.expires == expires and holds_reason(old.reason, reason) for old in covering)

    def clear_stale(self, is_wanted: Callable[[str], bool]) -> None:
        """Take out the names that are gone from the wanted paths, as `gates tidy` would."""
        for listing in self.findings.listings:
            if listing not in self._replaced and any(map(is_wanted, map(path_of, listing.gone))):
                self._stale.add(listing)
                self._messages.append(f"Removed from {self._label}: {some(listing.gone)} (stale).")

    def _new_entry(self, functions: Sequence[Unit]) -> Entry:
        reason, expires = self._decision
        return replace(self.gate.new_entry(self.findings, functions, reason), expires=expires)

    def _note_recorded(self) -> None:
        self._messages.append(f"{self._label} already has this entry.")

    def _add(self, entry: Entry, superseded: list[Listing], note: str = "") -> None:
        self._replaced += superseded
        earlier = [listing.entry for listing in superseded]
        self._additions.append(with_reasons_of(earlier, entry))

        facts = self.gate.describe_entry(entry) + note
        message = f"Added to {self._label}: {some(entry.functions)} ({facts})"
        if earlier:
            kind = "inherited" if all(old.inherited for old in earlier) else "earlier"
            message += f", in place of the {kind} entry"
        self._messages.append(f"{message}.")


def _gives_way(old: Entry, new: Entry) -> bool:
    is_raised = (new.limit or 0) > (old.limit or 0)
    # Left in, an inherited entry would outlive the expiry date of its own review.
    if old.inherited and not is_raised:
        return True
    # When a raise expires, the pin below it counts again.
    return not old.section.holds_groups and old.last_day <= new.last_day
