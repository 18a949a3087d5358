"""Counting one shape's overlap with thousands of others at once, for when no filter helps.

At a low threshold nearly all shapes share a leaf of their prefixes. The work is then quadratic,
but each pair takes a few nanoseconds: counter `n` is bit `n` of each of a list of long integers,
one for each binary digit. Each starts so high that it overflows into the last digit just as it
reaches the count that is asked of it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from itertools import islice

from pytest_gates.code.matching.jaccard import Bounds, Match
from pytest_gates.code.parse.unit import Unit, numbered

# The shapes that are counted at once. This bounds the memory.
_BATCH = 4096


def bulk_join(
    ordered: list[Unit], start: int, bounds: Bounds, known: Collection[int], most: int
) -> Iterator[Match]:
    """The matches of each shape from `start` on with those before it, the nearest first."""
    smallest = bounds.smallest_partner(ordered[start].size)
    first = bisect_left(ordered, smallest, key=lambda unit: unit.size)
    # How many more matches each shape may have. One that has had its fill is not counted again.
    room = [0] * start + [most] * (len(ordered) - start)
    for offset in reversed(range(first, len(ordered), _BATCH)):
        batch = _Batch(bounds, known)
        for position in range(offset, len(ordered)):
            unit = ordered[position]
            joins_batch = position < offset + _BATCH
            if not joins_batch and not batch.reaches(unit):
                break
            if not joins_batch and not room[position]:
                continue
            members = numbered(unit.fingerprints)
            matches = list(islice(batch.matches(unit, members), room[position]))
            room[position] -= len(matches)
            yield from matches
            if joins_batch:
                batch.add(unit, members)


class _Batch:
    """Shapes in rising order of size. Bit `n` of every integer here belongs to the `n`th."""

    def __init__(self, bounds: Bounds, known: Collection[int]) -> None:
        self._bounds = bounds
        self._known = known
        self._units: list[Unit] = []
        self._sizes: list[int] = []
        self._holders: dict[int, int] = {}
        self._new = 0
        self._head_starts: dict[int, list[int]] = {}

    def add(self, unit: Unit, members: list[int]) -> None:
        bit = 1 << len(self._units)
        self._units.append(unit)
        self._sizes.append(unit.size)
        holders = self._holders
        for member in members:
            holders[member] = holders[member] | bit if member in holders else bit
        if unit.shape not in self._known:
            self._new |= bit

    def reaches(self, unit: Unit) -> bool:
        return self._bounds.smallest_partner(unit.size) <= self._sizes[-1]

    def matches(self, unit: Unit, members: list[int]) -> Iterator[Match]:
        """The matches of a shape that is no smaller than any here."""
        wanted = self._new if unit.shape in self._known else (1 << len(self._units)) - 1
        if not wanted:
            return
        holding = list(filter(None, map(self._holders.get, members)))
        *surplus_digits, overflowed = _added(self._head_start(unit.size), holding)
        matching = overflowed & wanted
        weights = [(1 << at, digit) for at, digit in enumerate(surplus_digits) if digit & matching]
        while matching:
            place = matching.bit_length() - 1
            matching ^= 1 << place
            other = self._units[place]
            shared = self._bounds.least_overlap(unit.size + other.size)
            for weight, digit in weights:
                shared += weight * (digit >> place & 1)
            yield Match.of(other, unit, shared)

    def _head_start(self, size: int) -> list[int]:
        """Counters that overflow into their last digit just at the overlap that a match needs."""
        if size not in self._head_starts:
            self._head_starts = {size: self._counters_for(size)}
        return self._head_starts[size]

    def _counters_for(self, size: int) -> list[int]:
        digits = _zeroed(size)
        low = bisect_left(self._sizes, self._bounds.smallest_partner(size))
        while low < _BATCH:
            # Those that are still to be added while this size is in hand have this size.
            other_size = self._sizes[low] if low < len(self._sizes) else size
            high = bisect_right(self._sizes, other_size) if other_size < size else _BATCH
            _overflow_at(digits, self._bounds.least_overlap(size + other_size), low, high)
            low = high
        return digits


def _zeroed(highest_count: int) -> list[int]:
    """Counters that no count up to `highest_count` overflows."""
    return [0] * (highest_count.bit_length() + 1)


def _overflow_at(digits: list[int], count: int, low: int, high: int) -> None:
    """Give the zeroed counters from `low` to `high` the head start that `count` overflows."""
    head_start = (1 << len(digits) - 1) - count
    counters = (1 << high) - (1 << low)
    for power in range(len(digits)):
        if head_start >> power & 1:
            digits[power] |= counters


def _added(digits: list[int], addends: list[int]) -> list[int]:
    """The counters with one more for each bit that is set, in every addend. Uses up `addends`."""
    sums = []
    for digit in digits:
        # A full adder takes two addends at a time, so the carries halve with each digit.
        carries = []
        total = digit
        while addends:
            one = addends.pop()
            either = total ^ one
            if addends:
                other = addends.pop()
                carries.append(total & one | either & other)
                total = either ^ other
            else:
                carries.append(total & one)
                total = either
        sums.append(total)
        addends = carries
    return sums
