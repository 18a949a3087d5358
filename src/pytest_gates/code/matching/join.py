"""The exact set-similarity join (AllPairs): every pair of shapes at or above a Jaccard score.

Two multisets that overlap enough must share one of their first few members, in any order that
both follow. Only shapes that do are compared in full.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from operator import attrgetter

from pytest_gates.code.matching.jaccard import Bounds, Match, overlap
from pytest_gates.code.parse.unit import Unit

# Only generated code has more matches than this for one function.
_MOST_FOR_THE_NEAREST = 64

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
    all_shapes: _Index = {}
    new_shapes: _Index = {}
    candidates_left = sum(sizes) * _CANDIDATES_PER_NODE
    for position, unit in enumerate(ordered):
        if candidates_left < 0:
            from pytest_gates.code.matching.bulk import bulk_join  # Few searches come to this.

            yield from bulk_join(ordered, position, bounds, known, most)
            return

        is_new = unit.shape not in known
        smallest = bounds.smallest_partner(unit.size)
        prefix = unit.fingerprints[: unit.size - smallest + 1]
        index = all_shapes if is_new else new_shapes
        candidates = _candidates(index, prefix, bisect_left(sizes, smallest))
        candidates_left -= len(candidates)
        if candidates:
            others = map(ordered.__getitem__, candidates)
            yield from islice(_verified(unit, others, bounds), most)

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


def _verified(unit: Unit, others: Iterable[Unit], bounds: Bounds) -> Iterator[Match]:
    for other in others:
        if shared := overlap(unit, other, bounds.least_overlap(unit.size + other.size)):
            yield Match.of(other, unit, shared)


def _add(index: _Index, fingerprints: set[int], position: int) -> None:
    for fingerprint in fingerprints:
        index.setdefault(fingerprint, []).append(position)
