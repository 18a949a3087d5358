"""The exact set-similarity join (AllPairs): every pair of shapes at or above a Jaccard score.

Two multisets that overlap enough must share one of their first few members, in any order that
both follow. Only shapes that do are compared in full.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice, repeat
from operator import attrgetter

from pytest_gates.code.matching.bulk import bulk_join
from pytest_gates.code.matching.jaccard import Bounds, Match
from pytest_gates.code.parse.unit import Unit, numbered

# Up to this many candidates, a bound from plain sets is cheaper than building their bit sets.
_FEW_CANDIDATES = 12
# Only generated code has more matches than this for one function.
_MOST_FOR_THE_NEAREST = 64
_MAX_BITS = 20_000
# Once there have been this many candidates for each node, counting in bulk is the cheaper way.
_CANDIDATES_PER_NODE = 0.5

# The positions of the shapes whose prefix holds each fingerprint, in rising order of size.
_Index = dict[int, list[int]]


def join(
    shapes: Iterable[Unit], threshold: Fraction, most: int, known: Collection[int] = ()
) -> Iterator[Match]:
    """The matches among units of distinct shapes, less those in which both shapes are `known`.

    A shape is given up on once it has `most` matches with smaller ones, the nearest in size first.
    """
    bounds = Bounds(threshold)
    ordered = _within_reach(sorted(shapes, key=attrgetter("size", "shape")), bounds, known)
    sizes = [unit.size for unit in ordered]
    overlaps = _Overlaps(ordered)
    all_shapes: _Index = {}
    new_shapes: _Index = {}
    candidates_left = sum(sizes) * _CANDIDATES_PER_NODE
    for position, unit in enumerate(ordered):
        if candidates_left < 0:
            yield from bulk_join(ordered, position, bounds, known, most)
            return
        is_new = unit.shape not in known
        smallest = bounds.smallest_partner(unit.size)
        prefix = unit.fingerprints[: unit.size - smallest + 1]
        index = all_shapes if is_new else new_shapes
        candidates = _candidates(index, prefix, bisect_left(sizes, smallest))
        candidates_left -= len(candidates)
        if 0 < len(candidates) <= _FEW_CANDIDATES:
            candidates = _plausible(unit, candidates, ordered, bounds)
        if candidates:
            yield from islice(_verified(position, candidates, overlaps, bounds), most)
        # Later shapes are no smaller, so they need more in common, and a shorter prefix will do.
        indexed = set(prefix[: unit.size - bounds.least_overlap(2 * unit.size) + 1])
        _add(all_shapes, indexed, position)
        if known and is_new:
            _add(new_shapes, indexed, position)


def nearest_scores(functions: Sequence[Unit], floor: Fraction) -> list[Fraction]:
    """Each function's score against its closest match, or 0 where that is under `floor`."""
    counts = Counter(function.shape for function in functions)
    best = {shape: Fraction(number > 1) for shape, number in counts.items()}
    one_of_each = {function.shape: function for function in functions}
    for first, second, shared, total in join(one_of_each.values(), floor, _MOST_FOR_THE_NEAREST):
        for shape in (first, second):
            best[shape] = max(best[shape], Fraction(shared, total))
    return [best[function.shape] for function in functions]


class _Overlaps(dict[int, int]):
    """Shapes as bit sets, built on demand, so that comparing two is one `&`."""

    def __init__(self, ordered: list[Unit]) -> None:
        self.ordered = ordered
        self._bits: dict[int, int] = {}
        self._reset_size = 0

    def between(self, position: int, others: list[int]) -> Iterator[int]:
        """The nodes that the shape at `position` shares with each of the others."""
        size = self.ordered[position].size
        if size > self._reset_size and len(self._bits) > _MAX_BITS:
            # The smaller shapes are out of reach by now, and their bits only slow the rest.
            self.clear()
            self._bits.clear()
            self._reset_size = size + size // 5
        # Nested `map`s keep this, the innermost loop of the join, out of the interpreter.
        common = map(int.__and__, map(self.__getitem__, others), repeat(self[position]))
        return map(int.bit_count, common)

    def __missing__(self, position: int) -> int:
        bits = self._bits
        members = numbered(self.ordered[position].fingerprints)
        places = [bits.setdefault(member, len(bits)) for member in members]
        field = bytearray(max(places) // 8 + 1)
        for place in places:
            field[place >> 3] |= 1 << (place & 7)
        self[position] = int.from_bytes(field, "little")
        return self[position]


def _within_reach(ordered: list[Unit], bounds: Bounds, known: Collection[int]) -> list[Unit]:
    """Leave out known shapes that are too small or too large to match any new one."""
    if not known:
        return ordered
    new_sizes = [unit.size for unit in ordered if unit.shape not in known]

    def reaches(size: int) -> bool:
        nearest = bisect_left(new_sizes, bounds.smallest_partner(size))
        return nearest < len(new_sizes) and bounds.smallest_partner(new_sizes[nearest]) <= size

    reached = set(filter(reaches, {unit.size for unit in ordered}))
    return [unit for unit in ordered if unit.size in reached]


def _candidates(index: _Index, prefix: Iterable[int], first_position: int) -> list[int]:
    found: set[int] = set()
    for fingerprint in index.keys() & prefix:
        positions = index[fingerprint]
        found.update(positions[bisect_left(positions, first_position) :])
    return sorted(found, reverse=True)


def _plausible(unit: Unit, found: list[int], ordered: list[Unit], bounds: Bounds) -> list[int]:
    """The candidates that could match if they shared every repeat of a fingerprint."""
    own = set(unit.fingerprints)
    kept = []
    for position in found:
        other = ordered[position]
        theirs = set(other.fingerprints)
        repeats = min(unit.size - len(own), other.size - len(theirs))
        if len(own & theirs) + repeats >= bounds.least_overlap(unit.size + other.size):
            kept.append(position)
    return kept


def _verified(
    position: int, candidates: list[int], overlaps: _Overlaps, bounds: Bounds
) -> Iterator[Match]:
    ordered = overlaps.ordered
    unit = ordered[position]
    top, both = bounds.top, bounds.top + bounds.bottom
    for candidate, shared in zip(candidates, overlaps.between(position, candidates), strict=True):
        other = ordered[candidate]
        # `least_overlap` written out, to spare a call for each candidate.
        if shared * both >= top * (unit.size + other.size):
            yield Match.of(other, unit, shared)


def _add(index: _Index, fingerprints: set[int], position: int) -> None:
    for fingerprint in fingerprints:
        index.setdefault(fingerprint, []).append(position)
