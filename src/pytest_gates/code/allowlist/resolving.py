"""Allowlist entries set against the scan: which functions they name, and which are gone."""

from collections.abc import Iterable
from itertools import chain
from typing import Protocol

from pytest_gates.code.allowlist.absence import Absence
from pytest_gates.code.allowlist.entries import Allowlist, Entry, Section
from pytest_gates.code.allowlist.ids import ambiguity, parse_id
from pytest_gates.code.allowlist.patterns import Patterns
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.errors import GatesError, Problem


class Listing:
    """An entry's names, sorted by what became of them.

    `unseen` ones may be in a file that was not scanned. `moved` ones are in `found` too.
    `matched` has the functions of each pattern, and `parts` those split off a pinned one.
    """

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.found: dict[str, Unit] = {}
        self.matched: dict[str, list[Unit]] = {}
        self.gone: list[str] = []
        self.unseen: list[str] = []
        self.moved: list[str] = []
        self.parts: list[Unit] = []

    @property
    def functions(self) -> list[Unit]:
        return list(dict.fromkeys(chain(self.found.values(), *self.matched.values())))

    @property
    def new_ids(self) -> dict[str, str | None]:
        """Today's id for each name that has moved."""
        return {name: parse_id(self.found[name].id) for name in self.moved}


class Tracker(Protocol):
    """How a gate recognises its listed functions."""

    def doubts(self, listing: Listing, function: Unit) -> bool:
        """Whether `function` is unlike what the entry accepted."""

    def follow(self, listings: list[Listing]) -> dict[str, Unit]:
        """What some of the names that are gone have become."""


def resolve(scan: Scan, allowlist: Allowlist, section: Section, tracker: Tracker) -> list[Listing]:
    """A listing for each entry of the section, with the moves that `tracker` can follow."""
    patterns = Patterns(scan)
    absence = Absence(scan)
    listings = _look_up(scan, allowlist, section, patterns, absence)
    renumbered = _set_aside_renumbered(scan, listings, tracker)
    moves = tracker.follow(listings) if any(listing.gone for listing in listings) else {}
    for name, holder in renumbered.items():
        if name not in moves or not _are_namesakes(moves[name], holder):
            moves[name] = holder
    for listing in listings:
        _apply(listing, moves, renumbered)
        # Only now, as a pattern cannot move.
        _sort_unmatched(listing, patterns, absence)
    return listings


def by_function(listings: Iterable[Listing]) -> dict[Unit, list[Listing]]:
    index: dict[Unit, list[Listing]] = {}
    for listing in listings:
        for function in listing.functions:
            index.setdefault(function, []).append(listing)
    return index


def unexpired(listings: Iterable[Listing], allowlist: Allowlist) -> list[Listing]:
    return [listing for listing in listings if not listing.entry.is_expired(allowlist.today)]


def _look_up(
    scan: Scan, allowlist: Allowlist, section: Section, patterns: Patterns, absence: Absence
) -> list[Listing]:
    listings = [Listing(entry) for entry in allowlist.entries_in(section)]
    for listing in listings:
        for name in filter(patterns.is_pattern, listing.entry.functions):
            listing.matched[name] = patterns.matches(name)
    problems = [
        Problem(complaint, allowlist.label, listing.entry.line)
        for listing in listings
        for complaint in _fill(listing, scan, absence)
    ]
    if problems:
        raise GatesError(*problems)
    return listings


def _fill(listing: Listing, scan: Scan, absence: Absence) -> list[str]:
    """Sort the entry's names into the listing, and return what is wrong with them."""
    complaints = []
    names = listing.entry.functions
    for name in dict.fromkeys(names):
        if name in listing.matched:
            continue
        matches = scan.find(name)
        if len(matches) > 1:
            complaints.append(ambiguity(name, matches))
        elif matches:
            listing.found[name] = matches[0]
        elif absence.is_gone(name):
            listing.gone.append(name)
        else:
            listing.unseen.append(name)
    if (
        listing.entry.section.holds_groups
        and len(listing.found) == len(set(names))
        and len(listing.functions) == 1
    ):
        only = listing.functions[0].id
        complaints.append(f"this entry names only one function, {only}; it needs two or more")
    return complaints


def _sort_unmatched(listing: Listing, patterns: Patterns, absence: Absence) -> None:
    for name, functions in listing.matched.items():
        if functions:
            continue
        if absence.is_gone(name) and not patterns.may_match_unscanned(name):
            listing.gone.append(name)
        else:
            listing.unseen.append(name)


def _set_aside_renumbered(scan: Scan, listings: list[Listing], tracker: Tracker) -> dict[str, Unit]:
    """A new overload shifts the `#2` of those after it, and an id then names a stranger."""
    doubted = [
        (listing, name)
        for listing in listings
        for name, function in listing.found.items()
        if scan.find(f"{function.path}::{function.qualified_name}#2")
        and tracker.doubts(listing, function)
    ]
    holders = {}
    for listing, name in doubted:
        listing.gone.append(name)
        holders[name] = listing.found.pop(name)
    return holders


def _are_namesakes(one: Unit, other: Unit) -> bool:
    return one.path == other.path and one.qualified_name == other.qualified_name


def _apply(listing: Listing, moves: dict[str, Unit], renumbered: dict[str, Unit]) -> None:
    followed = {name: moves[name] for name in listing.gone if name in moves}
    listing.moved = [name for name in followed if followed[name] is not renumbered.get(name)]
    listing.found.update(followed)
    listing.gone = [name for name in listing.gone if name not in followed]
