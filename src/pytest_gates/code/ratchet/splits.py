"""Finding the functions that code moved to when a pinned function was split.

A part must show that it holds the pinned code, and all the pieces together must fit in the pin.
"""

from functools import cached_property
from math import ceil

from pytest_gates.code.allowlist.ids import own_name, path_of, qualified_name
from pytest_gates.code.allowlist.namesakes import Namesakes
from pytest_gates.code.allowlist.resolving import Listing
from pytest_gates.code.parse.tokens import WORDS
from pytest_gates.code.parse.unit import Unit, in_source_order
from pytest_gates.code.ratchet.metric import Metric
from pytest_gates.code.ratchet.sketch import (
    SLOTS,
    Minima,
    Sketches,
    minima_of,
    shared_slots,
    stored_slots,
    telling,
)
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.config.tables import RatchetOptions

# A piece costs one point for each this many of the maximum: 1 for branches, more for lines.
_MAXIMUM_PER_POINT = 15
# The slots that a part must hold if nothing calls it: in the pin's file, and in another.
_SLOTS_NEARBY = 3
_SLOTS_ELSEWHERE = 4
_TELLING = 2

# A name that more functions than this have says nothing of one in another file.
_MOST_NAMESAKES = 3


def follow_splits(
    scan: Scan, listings: list[Listing], metric: Metric, options: RatchetOptions
) -> None:
    """Fill in each listing's `parts`. A pin whose function is gone passes to the largest."""
    search = _Search(scan, listings, metric, options)
    if not search.free:
        return
    for pile in _piles(listings):
        parts = search.parts_of(pile[0])
        if parts and pile[0].gone:
            heir = max(parts, key=metric.score)
            parts.remove(heir)
            for listing in pile:
                listing.found = dict.fromkeys(listing.gone, heir)
                listing.moved, listing.gone = listing.gone, []
        pile[0].parts = parts


def _piles(listings: list[Listing]) -> list[list[Listing]]:
    """The pins of each function. Only the highest counts, and it is spent once."""
    piles: dict[Unit | str, list[Listing]] = {}
    for listing in sorted(listings, key=lambda listing: -(listing.entry.limit or 0)):
        if not listing.matched and not listing.unseen:
            subject = listing.functions[0] if listing.found else listing.gone[0]
            piles.setdefault(subject, []).append(listing)
    return list(piles.values())


class _Calls:
    """Which functions call which, as far as the names in their bodies tell."""

    def __init__(self, functions: list[Unit]) -> None:
        self._by_word: dict[int, list[Unit]] = {}
        self._by_file: dict[str, list[Unit]] = {}
        for function in functions:
            self._by_word.setdefault(WORDS[own_name(function.name)], []).append(function)
            self._by_file.setdefault(function.path, []).append(function)

    def callees(self, caller: Unit) -> list[Unit]:
        """The functions that it names, and those nested in it."""
        prefix = f"{caller.qualified_name}."
        found = [
            unit for unit in self._by_file.get(caller.path, ()) if unit.name.startswith(prefix)
        ]
        for word in caller.words:
            found += self._meant_by(word, caller.path)
        return [unit for unit in found if unit is not caller]

    def callers(self, callee: Unit, paths: list[str]) -> list[Unit]:
        """The functions in some files that name it."""
        word = WORDS[own_name(callee.name)]
        in_files = (unit for path in dict.fromkeys(paths) for unit in self._by_file.get(path, ()))
        return [unit for unit in in_files if unit is not callee and word in unit.words]

    def _meant_by(self, word: int, path: str) -> list[Unit]:
        named = self._by_word.get(word, [])
        nearby = [unit for unit in named if unit.path == path]
        if nearby or len(named) > _MOST_NAMESAKES:
            return nearby
        return named


class _Search:
    """What all pins share. `free` are the functions that are over the maximum and have no pin."""

    def __init__(
        self, scan: Scan, listings: list[Listing], metric: Metric, options: RatchetOptions
    ) -> None:
        self.score = metric.score
        self.options = options
        self.cost = max(1, ceil(options.max / _MAXIMUM_PER_POINT))
        self.taken = {function for listing in listings for function in listing.functions}
        self._functions = metric.scored(scan)
        over = (unit for unit in self._functions if self.score(unit) > options.max)
        self.free = set(over) - self.taken

    @cached_property
    def calls(self) -> _Calls:
        return _Calls(self._functions)

    @cached_property
    def sketches(self) -> Sketches:
        return Sketches(self.free)

    @cached_property
    def namesakes(self) -> Namesakes:
        return Namesakes(self._functions, qualified_name)

    def parts_of(self, listing: Listing) -> list[Unit]:
        split = _Split(self, listing)
        if not self.free or not split.has_room(self.options.max + 1):
            return []
        while split.take_a_piece():
            pass
        self.taken.update(split.parts)
        self.free.difference_update(split.parts)
        return split.parts


class _Split:
    """One pin's pieces: its function, and those that hold its code. `parts` need the cover."""

    def __init__(self, search: _Search, listing: Listing) -> None:
        self.parts: list[Unit] = []
        self._search = search
        self._listing = listing
        self._path = path_of(listing.entry.functions[0])
        self._sketch = stored_slots(listing.entry.shape)
        self._pieces = listing.functions
        limit = listing.entry.limit or 0
        # A function that had grown into its slack may be split too.
        self._limit = limit + search.options.slack.over(limit)

    def has_room(self, score: int) -> bool:
        total = score + sum(map(self._search.score, self._pieces))
        allowance = self._search.cost * (len(self._pieces) + 1)
        return score <= self._limit and total <= self._limit + allowance

    def take_a_piece(self) -> bool:
        """Add the function with the best evidence, and say whether there was one."""
        search = self._search
        called = self._called()
        sharing = search.free.intersection(search.sketches.sharing(self._sketch))
        if search.free.isdisjoint(called) and not sharing:
            return False
        held = self._held()
        gains = {
            unit: self._gain(unit, held, is_called=unit in called)
            for unit in sorted(called | sharing, key=in_source_order)
            if unit not in self._pieces and self._may_join(unit)
        }
        proven = {unit: gain for unit, gain in gains.items() if gain is not None}
        if not proven:
            return False
        # Small helpers go first, so that what they took out of the pin is not spent twice.
        best = max(proven, key=lambda unit: (unit not in search.free, proven[unit]))
        self._pieces.append(best)
        if best in search.free:
            self.parts.append(best)
        return True

    def _may_join(self, unit: Unit) -> bool:
        return unit not in self._search.free or self.has_room(self._search.score(unit))

    def _called(self) -> set[Unit]:
        """What the pieces call, also through one small helper, and what is called beside them."""
        search = self._search
        roots = list(self._pieces)
        for old_id in self._listing.gone:
            roots += search.namesakes.in_file_like(old_id, search.taken)
        if self._listing.gone or self._listing.moved:
            # What is left of the function may have any name now, but it calls the parts.
            for piece in self._pieces:
                roots += search.calls.callers(piece, [piece.path, self._path])
        called = {unit for root in roots for unit in search.calls.callees(root)} - search.taken
        for helper in called - search.free:
            called.update(search.calls.callees(helper))
        return called - search.taken

    def _held(self) -> set[int]:
        """The slots that the pieces account for."""
        held = shared_slots(self._sketch, minima_of(self._pieces))
        for piece in self._pieces:
            held |= shared_slots(self._sketch, minima_of([piece]))
        return held

    def _gain(self, unit: Unit, held: set[int], *, is_called: bool) -> int | None:
        """How many more slots a function accounts for, or None if that does not make it a piece."""
        search = self._search
        if not self._sketch:
            return 0 if unit in search.free else None
        own = minima_of([unit])
        gained = shared_slots(self._sketch, own) - held
        if unit not in search.free:
            return len(gained) if telling(gained, own) else None
        if not is_called:
            least = _SLOTS_NEARBY if unit.path == self._path else _SLOTS_ELSEWHERE
            is_proven = len(gained) >= least and telling(gained, own) >= _TELLING
            return len(gained) if is_proven else None
        return self._gain_of_called(unit, own, held)

    def _gain_of_called(self, unit: Unit, own: Minima, held: set[int]) -> int | None:
        together = minima_of([*self._pieces, unit])
        gained = (shared_slots(self._sketch, own) | shared_slots(self._sketch, together)) - held
        # Where its code wins a slot and is not what was stored, that code is new.
        foreign = sum(own[slot] == together[slot] for slot in set(range(SLOTS)) - gained)
        return len(gained) if _holds_old_code(len(gained), foreign, len(held)) else None


def _holds_old_code(gained: int, foreign: int, held: int) -> bool:
    """Whether a called function is a part, by the slots that speak for it and against it."""
    if gained:
        return foreign <= 3 * gained
    # A small part of a long function may have no slot, and then the others have nearly all.
    return foreign <= 1 and held >= SLOTS - 3
