"""Which pairs of functions the allowlist accepts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction

from pytest_gates.code.allowlist.base import Base
from pytest_gates.code.allowlist.entries import Entry, Section
from pytest_gates.code.allowlist.reasons import COPIES_BLANK
from pytest_gates.code.allowlist.resolving import Listing, by_function
from pytest_gates.code.matching.pairs import pair_of
from pytest_gates.code.originality.levels import Copy, judged
from pytest_gates.code.parse.unit import Unit

SECTION = Section(
    "originality",
    keys=("functions", "date", "reason", "score", "expires", "inherited", "shape"),
    blank=COPIES_BLANK,
)


class Cover:
    """The unexpired entries, by the functions that they name."""

    def __init__(self, listings: Iterable[Listing], failing: Iterable[Copy]) -> None:
        self._listings_of = by_function(listings)
        self.copies_of: dict[Unit, set[Unit]] = defaultdict(set)
        for copy in failing:
            self.copies_of[copy.one.unit].add(copy.other.unit)
            self.copies_of[copy.other.unit].add(copy.one.unit)

    def listings_of(self, function: Unit) -> Sequence[Listing]:
        return self._listings_of.get(function, ())

    def accepts(self, copy: Copy) -> bool:
        listings = self._naming(copy.one.unit, copy.other.unit)
        if not listings or copy.level != "fail":
            return bool(listings)
        bases = [listing.base for listing in listings if listing.base]
        if len(bases) < len(listings) or _was_there(copy, bases[0]):
            return True
        for listing in listings:
            listing.is_outgrown = True
        return False

    def entries_of(self, functions: Iterable[Unit]) -> list[Entry]:
        """The entries that name any of the functions, the oldest first."""
        listings = {listing for function in functions for listing in self.listings_of(function)}
        entries = [listing.entry for listing in listings]
        return sorted(entries, key=lambda entry: (entry.date, entry.line))

    def _naming(self, one: Unit, other: Unit) -> set[Listing]:
        """Two branches may each accept a copy of one original. Their merge accepts the pair."""
        if one is other or one not in self._listings_of:
            return set()
        if shared := self._shared(one, other):
            return shared
        for original in self.copies_of[one] & self.copies_of[other]:
            first, second = self._reviewed(one, original), self._reviewed(other, original)
            if first and second:
                return first | second
        return set()

    def _shared(self, one: Unit, other: Unit) -> set[Listing]:
        return set(self.listings_of(one)).intersection(self.listings_of(other))

    def _reviewed(self, one: Unit, other: Unit) -> set[Listing]:
        return {listing for listing in self._shared(one, other) if not listing.entry.inherited}


def _was_there(copy: Copy, base: Base) -> bool:
    """Whether the two were copies at the base, and have not gained another failure's worth since.

    So a fix that is made in both is no new copy.
    """
    if base.is_untouched(copy.one.unit) and base.is_untouched(copy.other.unit):
        return True
    one, other = base.forerunner(copy.one.unit), base.forerunner(copy.other.unit)
    if one is None or other is None:
        return False
    if one is other:
        return True
    options = base.earlier.config.originality
    old = judged(pair_of(one, other), base.earlier, Fraction(options.warn_line))
    return old is not None and copy.shared - old.shared < options.min_block_nodes
