"""Allowlist entries set against the scan: which functions they name, and which are gone."""

from collections.abc import Iterable, Iterator, Set
from itertools import chain
from operator import attrgetter

from pytest_gates.code.allowlist.absence import Absence
from pytest_gates.code.allowlist.base import Base
from pytest_gates.code.allowlist.entries import Allowlist, Entry, Section
from pytest_gates.code.allowlist.patterns import Patterns
from pytest_gates.code.fates import Fate, match
from pytest_gates.code.identity import Identity
from pytest_gates.code.ids import ambiguity, parse_id
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.errors import GatesError, Problem


class Listing:
    """An entry's names, sorted by what became of them.

    `unseen` ones may be in a file that was not scanned. `moved` ones are in `found` too.
    `matched` has the functions of each pattern, and `parts` those split off a listed one.
    `small_parts` were split off too, but need no entry.
    The entry allows no more than its `base` held. A gate marks it `is_outgrown` if that decided.
    """

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.found: dict[str, Unit] = {}
        self.matched: dict[str, list[Unit]] = {}
        self.gone: list[str] = []
        self.unseen: list[str] = []
        self.moved: list[str] = []
        self.parts: list[Unit] = []
        self.small_parts: list[Unit] = []
        self.base: Base | None = None
        self.is_outgrown = False

    @property
    def functions(self) -> list[Unit]:
        return list(dict.fromkeys(chain(self.found.values(), self.parts, *self.matched.values())))

    @property
    def names(self) -> dict[Unit, str]:
        """How the entry should spell each function. A name that still leads to it stays."""
        names = {part: parse_id(part.id) for part in self.parts}
        for name, unit in self.found.items():
            names.setdefault(unit, parse_id(unit.id) if name in self.moved else name)
        return names

    def take(self, name: str, fate: Fate, suspects: Set[Unit]) -> None:
        """Follow a name. Code that the base did not have is new, whatever it looks like."""
        if fate.unit is not self.found.get(name):
            if not self._is_old(fate.unit):
                return
            self.moved.append(name)
            self.found[name] = fate.unit
            self.gone = [other for other in self.gone if other != name]
        for part in fate.parts:
            if part not in suspects:
                self.small_parts.append(part)
            elif part not in self.parts and self._is_old(part):
                self.parts.append(part)

    def _is_old(self, unit: Unit) -> bool:
        return self.base is None or self.base.forerunner(unit) is not None


def resolve(
    scan: Scan, allowlist: Allowlist, section: Section, suspects: Set[Unit], base: Base | None
) -> list[Listing]:
    """A listing for each entry of the section. `suspects` would fail with no entry."""
    entries = allowlist.entries_in(section)
    listings = list(map(Listing, entries))
    patterns, absence = Patterns(scan), Absence(scan)
    problems = []
    for listing in listings:
        for complaint in _fill(listing, scan, patterns, absence):
            problems.append(Problem(complaint, allowlist.label, listing.entry.line))
    if problems:
        raise GatesError(*problems)

    old_entries = base.old_among(entries) if base else set()
    named = {name: unit for listing in listings for name, unit in listing.found.items()}
    known = _accepted_code(listings, scan, base)
    # A pin's parts share its limit, so a wrong guess at one gives nothing away.
    fates = match(known, named, scan, suspects, trusts_calls=not section.holds_groups)
    for listing in listings:
        # A pattern is meant for code that is still to come.
        if listing.entry in old_entries and not listing.matched:
            listing.base = base
        for name in [*listing.found, *listing.gone]:
            if name in fates:
                listing.take(name, fates[name], suspects)
    return listings


def by_function(listings: Iterable[Listing]) -> dict[Unit, list[Listing]]:
    index: dict[Unit, list[Listing]] = {}
    for listing in listings:
        for function in listing.functions:
            index.setdefault(function, []).append(listing)
    return index


def unexpired(listings: Iterable[Listing], allowlist: Allowlist) -> list[Listing]:
    return [listing for listing in listings if not listing.entry.is_expired(allowlist.today)]


def _fill(listing: Listing, scan: Scan, patterns: Patterns, absence: Absence) -> Iterator[str]:
    """Sort the entry's names into the listing, and yield what is wrong with them."""
    entry = listing.entry
    names = dict.fromkeys(entry.functions)
    for name in names:
        is_pattern = patterns.is_pattern(name)
        matches = patterns.matches(name) if is_pattern else scan.find(name)
        if is_pattern:
            listing.matched[name] = matches
        elif len(matches) > 1:
            yield ambiguity(name, matches)
        elif matches:
            listing.found[name] = matches[0]
        if not matches:
            is_gone = absence.is_gone(name) and not (is_pattern and absence.may_match(name))
            (listing.gone if is_gone else listing.unseen).append(name)

    needs_two = entry.section.holds_groups and not entry.inherited
    if needs_two and len(listing.found) == len(names) and len(listing.functions) == 1:
        only = listing.functions[0].id
        yield f"this entry names only one function, {only}; it needs two or more"


def _accepted_code(
    listings: list[Listing], scan: Scan, base: Base | None
) -> dict[str, Identity | None]:
    """What is known of each name's code. Of two entries, the later knows it better."""
    known: dict[str, Identity | None] = {}
    for listing in sorted(listings, key=attrgetter("entry.date")):
        digests = dict(listing.entry.digests)
        for name in [*listing.found, *listing.gone]:
            if name in listing.matched:  # A pattern cannot move.
                continue
            code = Identity.read(digests.get(name, ""))
            if base and not (code and code.sketch):
                code = base.code_of(name, listing.found.get(name)) or code
            # In an entry without digests, a copy that is left shows what the others were like.
            if not code and name in listing.gone and listing.found:
                code = known.get(name) or Identity.of(next(iter(listing.found.values())), scan)
            known[name] = code or known.get(name)
    return known
