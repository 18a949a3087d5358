"""Which pairs of functions the allowlist accepts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from pytest_gates.code.allowlist.entries import Entry
from pytest_gates.code.allowlist.resolving import Listing, by_function
from pytest_gates.code.originality.levels import Copy
from pytest_gates.code.parse.unit import Unit


class Cover:
    """The unexpired entries, by the functions that they name."""

    def __init__(self, listings: Iterable[Listing], failing: Iterable[Copy]) -> None:
        self._listings_of = by_function(listings)
        self._copies_of: dict[Unit, set[Unit]] = defaultdict(set)
        for copy in failing:
            self._copies_of[copy.one.unit].add(copy.other.unit)
            self._copies_of[copy.other.unit].add(copy.one.unit)

    def listings_of(self, function: Unit) -> Sequence[Listing]:
        return self._listings_of.get(function, ())

    def accepts(self, one: Unit, other: Unit) -> bool:
        """Two branches may each accept a copy of one original. Their merge accepts the pair."""
        if one is other or one not in self._listings_of:
            return False
        if self._share_an_entry(one, other, reviewed=False):
            return True
        return any(
            self._share_an_entry(one, original, reviewed=True)
            and self._share_an_entry(other, original, reviewed=True)
            for original in self._copies_of[one] & self._copies_of[other]
        )

    def is_copy_of(self, original: Unit, function: Unit) -> bool:
        return function in self._copies_of[original]

    def entries_of(self, functions: Iterable[Unit]) -> list[Entry]:
        """The entries that name any of the functions, the oldest first."""
        listings = {listing for function in functions for listing in self.listings_of(function)}
        entries = [listing.entry for listing in listings]
        return sorted(entries, key=lambda entry: (entry.date, entry.line))

    def _share_an_entry(self, one: Unit, other: Unit, *, reviewed: bool) -> bool:
        shared = set(self.listings_of(one)).intersection(self.listings_of(other))
        return any(not (reviewed and listing.entry.inherited) for listing in shared)
