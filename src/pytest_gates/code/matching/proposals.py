"""The searches. They only propose pairs, and leave it to the measure to judge them.

Thousands of units that are all alike, as in a client for a web API, make millions of pairs. In such
a crowd each unit is paired only with its neighbours, which still makes one family of them.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from fractions import Fraction
from itertools import chain, combinations

from pytest_gates.code.matching.join import join
from pytest_gates.code.parse.unit import IS_COMPARABLE, IS_REPETITIVE, Unit
from pytest_gates.code.scan.cache import Cache

_CROWD = 32
_NEIGHBOURS = 2
_LEAST_SEEDS = 2
# With more new shapes than these, the join starts afresh.
_FEW_NEW_SHAPES = 64

# Two units, by their positions.
Proposal = tuple[int, int]


def propose(
    units: list[Unit], lowest: Fraction, cache: Cache, name: object, focus: Set[Unit] | None
) -> list[Proposal]:
    """Each pair once, in order."""
    proposed = {*_by_shape(units, lowest, cache, name), *_by_seeds(units, focus)}
    proposed.update((at, at) for at, unit in enumerate(units) if unit.traits & IS_REPETITIVE)
    if focus is None:
        return sorted(proposed)
    return sorted(pair for pair in proposed if units[pair[0]] in focus or units[pair[1]] in focus)


def _by_shape(
    units: list[Unit], lowest: Fraction, cache: Cache, name: object
) -> Iterator[Proposal]:
    """The pairs with a Jaccard score of `lowest` or more."""
    shapes: dict[int, list[int]] = {}
    for position, unit in enumerate(units):
        if unit.traits & IS_COMPARABLE:
            shapes.setdefault(unit.shape, []).append(position)

    one_of_each = [units[twins[0]] for twins in shapes.values()]
    for unit, twins in zip(one_of_each, shapes.values(), strict=True):
        if len(twins) > 1:
            yield from _pairs_among(twins, units)
        # Of a recursive function, there may be copies that still call the original.
        if unit.pasted_shape in shapes:
            yield from _pairs_among(twins + shapes[unit.pasted_shape], units)

    for smaller, larger in _matching_shapes(one_of_each, lowest, cache, name):
        yield from _pairs_among(shapes[smaller] + shapes[larger], units)


def _matching_shapes(
    units: list[Unit], lowest: Fraction, cache: Cache, name: object, *, afresh: bool = False
) -> list[tuple[int, int]]:
    """A match is a fact about its two shapes, so an edit needs a search only for the new ones."""
    shapes = {unit.shape for unit in units}
    stored = {} if afresh else cache.load("shapes", name, lowest)
    known = shapes.intersection(array("Q", stored.get("shapes", b"")))
    # Only some matches of a crowd are stored, so a change to one takes a fresh search.
    crowded = set(array("Q", stored.get("crowded", b"")))
    if len(shapes - known) > _FEW_NEW_SHAPES or not crowded <= shapes:
        known, crowded = set(), set()
    smaller_of: dict[int, list[int]] = defaultdict(list)
    for smaller, larger in filter(known.issuperset, stored.get("matches", ())):
        smaller_of[larger].append(smaller)
    for smaller, larger, _, _ in join(units, lowest, _CROWD + 1, known):
        smaller_of[larger].append(smaller)
        if known and (larger in crowded or len(smaller_of[larger]) > _CROWD):
            return _matching_shapes(units, lowest, cache, name, afresh=True)

    matches = []
    for larger, partners in smaller_of.items():
        if len(partners) > _CROWD:
            crowded.update(partners, [larger])
            del partners[_NEIGHBOURS:]
        matches += [(smaller, larger) for smaller in partners]
    if known != shapes:
        packed = {"shapes": array("Q", shapes).tobytes(), "crowded": array("Q", crowded).tobytes()}
        cache.save({**packed, "matches": matches}, "shapes", name, lowest)
    return matches


def _by_seeds(units: list[Unit], focus: Set[Unit] | None) -> Iterator[Proposal]:
    """The pairs that have several short stretches of code in common."""
    wanted = None if focus is None else set(chain.from_iterable(unit.seeds for unit in focus))
    # Few seeds repeat, so the others are never looked at one by one.
    first_holder: dict[int, int] = {}
    holders: dict[int, list[int]] = {}
    for position, unit in enumerate(units):
        seeds = unit.seeds if wanted is None else wanted.intersection(unit.seeds)
        for seed in seeds:
            first = first_holder.setdefault(seed, position)
            if first is not position:
                holders.setdefault(seed, [first]).append(position)

    # The seeds of one copy mostly have the same holders.
    shared: Counter[Proposal] = Counter()
    for holding, number in Counter(map(tuple, holders.values())).items():
        shared.update(list(_pairs_among(holding, units)) * min(number, _LEAST_SEEDS))
    return (pair for pair, number in shared.items() if number >= _LEAST_SEEDS)


def _pairs_among(positions: Sequence[int], units: list[Unit]) -> Iterable[Proposal]:
    if len(positions) <= _CROWD:
        return combinations(sorted(positions), 2)

    # Exact copies come to stand side by side.
    ordered = sorted(positions, key=lambda at: (units[at].size, units[at].shape, units[at].wording))
    pairs = []
    for step in range(1, _NEIGHBOURS + 1):
        pairs += [(min(pair), max(pair)) for pair in zip(ordered, ordered[step:], strict=False)]
    return pairs
