"""The allowlist entries that accept more than the base's did."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from pytest_gates.code.allowlist.entries import Entry
from pytest_gates.code.allowlist.reasons import (
    INHERITED_REASON,
    is_placeholder,
    reasons_in,
)
from pytest_gates.code.allowlist.resolving import Listing, by_function
from pytest_gates.code.log import LogLine, whole_log
from pytest_gates.code.originality.cover import Cover
from pytest_gates.code.parse.unit import Unit
from pytest_gates.core.verdict import Place
from pytest_gates.core.words import some
from pytest_gates.tools.allowlist.changes import changed_entries
from pytest_gates.tools.allowlist.new_failures import Failures, new_parts
from pytest_gates.tools.review.evidence import finding
from pytest_gates.tools.review.results import Loosening
from pytest_gates.tools.review.sides import Sides

_WRITE_ONE = "write why this code must stay as it is"


class EntryReview:
    """One gate's new and edited entries. `unexplained` is what was let in by none of them."""

    def __init__(self, sides: Sides, gate: str, let_in: Failures) -> None:
        self._sides = sides
        self._gate = gate
        self._excused: dict[Listing, Failures] = {}
        known = set(sides.old_allowlist.entries)
        is_edited = not known.issuperset(sides.today.allowlist.entries)
        if is_edited and gate in sides.today.gates_on:
            listings = sides.today.findings(gate).listings
            self._excused = {listing: [] for listing in listings if listing.entry not in known}
        self.unexplained = self._attribute(let_in)

    def loosenings(self) -> Iterator[Loosening]:
        for listing, excused in self._excused.items():
            if self._is_only_renamed(listing):
                continue
            if excused or not self._was_accepted(listing):
                yield self._loosening(listing, excused)

    def _attribute(self, let_in: Failures) -> Failures:
        by_id = {unit.id: found for unit, found in by_function(self._excused).items()}
        unexplained = []
        for functions in let_in:
            named = Counter(listing for unit in functions for listing in by_id.get(unit.id, ()))
            holders = [listing for listing in named if named[listing] >= min(2, len(functions))]
            for listing in holders:
                self._excused[listing].append(functions)
            if not holders:
                unexplained.append(functions)
        return unexplained

    def _is_only_renamed(self, listing: Listing) -> bool:
        """Whether it is an old entry for copies that were all renamed, which no gate can follow."""
        entry = listing.entry
        if not entry.section.holds_groups or len(listing.found) < len(entry.functions):
            return False
        wordings = Counter(unit.wording for unit in listing.functions)
        return any(
            entry.last_day <= old.entry.last_day and self._lost_wordings(old) == wordings
            for old in self._old_listings
            if not old.found
        )

    def _lost_wordings(self, old: Listing) -> Counter[int]:
        return Counter(
            unit.wording for name in old.gone for unit in self._sides.base.scan.find(name)
        )

    def _was_accepted(self, listing: Listing) -> bool:
        """Whether the base's entries gave as much, so that nothing is stored up for later."""
        entry = listing.entry
        if any(_spells_out(old, entry) for old in self._old_listings):
            return True
        if listing.matched or listing.gone or listing.unseen:
            return False
        by_id = self._sides.old_rules.scan.with_lambdas.by_id
        functions = [by_id[unit.id] for unit in listing.functions if unit.id in by_id]
        if len(functions) < len(listing.functions):
            return False
        return self._old_entries_cover(functions, entry)

    def _old_entries_cover(self, functions: list[Unit], entry: Entry) -> bool:
        lasting = [old for old in self._old_listings if old.entry.last_day >= entry.last_day]
        if entry.section.holds_groups:
            return Cover(by_function(lasting)).accepts(functions)
        return any(self._limit_in(old, functions[0]) >= (entry.limit or 0) for old in lasting)

    def _limit_in(self, old: Listing, function: Unit) -> int:
        if function in old.parts:
            return int(self._sides.old_rules.gates[self._gate].score_now([function]) or 0)
        return (old.entry.limit or 0) if function in old.functions else 0

    @cached_property
    def _old_listings(self) -> list[Listing]:
        """The base's entries, with their moves followed into today's code."""
        old_rules = self._sides.old_rules
        return old_rules.findings(self._gate).listings if self._gate in old_rules.gates_on else []

    @cached_property
    def _log(self) -> dict[Entry, LogLine]:
        """What `gates log` says of each entry that is no mere move or tightening."""
        today, name = self._sides.today, self._gate
        gates = {name: today.gates[name]}
        before = self._sides.old_allowlist.entries_in(gates[name].section)
        log = whole_log(gates, {name: today.findings(name)})
        return {line.entry: line for line in changed_entries(gates, today.scan, before, log)}

    def _loosening(self, listing: Listing, excused: Failures) -> Loosening:
        sides, entry = self._sides, listing.entry
        line = self._log.get(entry)
        names = some(entry.functions, 4)
        message = f"{self._gate} entry now covers other code: {names}"
        if line:
            facts = "; ".join((line.scores, *line.notes))
            message = f"{self._gate} entry {line.change}: {names} ({facts})"
        code = [finding(sides, sides.old_rules, self._gate, functions) for functions in excused]
        if not code and listing.functions:
            code = [finding(sides, sides.today, self._gate, listing.functions)]
        refusal = self._refusal(listing, excused, is_new=line is not None)
        place = Place(sides.today.allowlist.label, entry.line)
        is_inherited = entry.inherited and not excused and not refusal
        return Loosening(
            "entry", message, place, self._gate, entry.reason, tuple(code), refusal, is_inherited
        )

    def _refusal(self, listing: Listing, excused: Failures, *, is_new: bool) -> str:
        reason = listing.entry.reason
        latest = reasons_in(reason)[-1]
        if is_placeholder(latest):
            return f"its reason is a placeholder; {_WRITE_ONE}"
        if not is_new:
            return ""
        if listing.entry.inherited:
            return self._false_inheritance(listing, excused)
        if latest == INHERITED_REASON:
            return f"it has the reason of an inherited entry; {_WRITE_ONE}"
        return ""

    def _false_inheritance(self, listing: Listing, excused: Failures) -> str:
        base = self._sides.base
        if not base.gates_on:
            return ""  # At first adoption all the code is inherited, that of this change too.
        advice = f"remove `inherited`, and {_WRITE_ONE}"
        newcomers = [unit.id for unit in listing.functions if not self._was_there(unit)]
        if newcomers:
            return f"it is marked inherited, but the base has no {some(newcomers, 3)}; {advice}"
        if excused and new_parts(excused, base.failures(self._gate)):
            return f"it is marked inherited, but this code did not fail at the base; {advice}"
        return ""

    def _was_there(self, function: Unit) -> bool:
        """Under this id, or under one that is gone. A further copy of old code is new."""
        if function.id in self._at_base:
            return True
        return function.shape in self._gone or function.qualified_name in self._gone

    @cached_property
    def _at_base(self) -> dict[str, Unit]:
        """Also the functions that the base had outside its scan, which may have grown since."""
        scan = self._sides.base.scan
        paths = {unit.path for listing in self._excused for unit in listing.functions}
        files = scan.files | self._sides.units_at_base(sorted(paths - scan.files.keys()))
        return {unit.id: unit for units in files.values() for unit in units}

    @cached_property
    def _gone(self) -> set[int | str]:
        """The shapes and names of the base's functions that no longer have their ids."""
        today = {unit.id for unit in self._sides.today.scan.with_lambdas.units}
        gone = [unit for name, unit in self._at_base.items() if name not in today]
        return {unit.shape for unit in gone} | {unit.qualified_name for unit in gone}


def _spells_out(old: Listing, new: Entry) -> bool:
    """Whether an old entry has all the names of a new one, for as long and with as high a limit."""
    if old.entry.last_day < new.last_day or (old.entry.limit or 0) < (new.limit or 0):
        return False
    new_ids = old.new_ids
    return set(new.functions) <= {new_ids.get(name, name) for name in old.entry.functions}
