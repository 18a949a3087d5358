"""The searches. They only propose pairs, and leave it to the measure to judge them.

Thousands of units that are all alike, as in a client for a web API, make millions of pairs. In such
a crowd each unit is paired only with its neighbours, which still makes one family of them.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from fractions import Fraction
from itertools import chain, combinations
from operator import attrgetter

from pytest_gates.code.matching.join import join
from pytest_gates.code.parse.record import IS_REPETITIVE
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.cache import Cache

_CROWD = 32
_NEIGHBOURS = 2
_LEAST_SEEDS = 2
# With more new shapes than these, the join starts afresh.
_FEW_NEW_SHAPES = 64

Proposal = tuple[Unit, Unit]


def propose(
    units: list[Unit], lowest: Fraction, cache: Cache, name: object, focus: Set[Unit] | None
) -> list[Proposal]:
    """Each pair once, with its units in the order of `units`."""
    functions = [unit for unit in units if unit.comparable]
    repetitive = [(unit, unit) for unit in units if unit.traits & IS_REPETITIVE]
    proposed = chain(_by_shape(functions, lowest, cache, name), _by_seeds(units, focus), repetitive)
    position = {unit: number for number, unit in enumerate(units)}
    distinct = set()
    for one, other in proposed:
        if focus is None or one in focus or other in focus:
            first, second = position[one], position[other]
            distinct.add((first, second) if first < second else (second, first))
    return [(units[one], units[other]) for one, other in sorted(distinct)]


def _by_shape(
    functions: list[Unit], lowest: Fraction, cache: Cache, name: object
) -> Iterator[Proposal]:
    """The pairs with a Jaccard score of `lowest` or more."""
    shapes: dict[int, list[Unit]] = {}
    for function in functions:
        shapes.setdefault(function.shape, []).append(function)
    for twins in shapes.values():
        yield from _pairs_among(twins)
        # Of a recursive function, there may be copies that still call the original.
        if twins[0].pasted_shape in shapes:
            yield from _pairs_among(twins + shapes[twins[0].pasted_shape])
    one_of_each = [twins[0] for twins in shapes.values()]
    for smaller, larger in _matching_shapes(one_of_each, lowest, cache, name):
        yield from _pairs_among(shapes[smaller] + shapes[larger])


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
    # Few seeds repeat, so they are counted in bulk before any is looked at by itself.
    if focus is None:
        counts = Counter(chain.from_iterable(unit.seeds for unit in units))
        wanted = {seed for seed, number in counts.items() if number > 1}
    else:
        wanted = set(chain.from_iterable(unit.seeds for unit in focus))
    holders: dict[int, list[Unit]] = defaultdict(list)
    for unit in units:
        for seed in wanted.intersection(unit.seeds):
            holders[seed].append(unit)

    # The seeds of one copy mostly have the same holders.
    shared: Counter[Proposal] = Counter()
    for holding, number in Counter(map(tuple, holders.values())).items():
        for pair in _pairs_among(holding):
            shared[pair] += number
    return (pair for pair, number in shared.items() if number >= _LEAST_SEEDS)


def _pairs_among(units: Sequence[Unit]) -> Iterator[Proposal]:
    if len(units) <= _CROWD:
        return combinations(units, 2)
    # Exact copies come to stand side by side.
    ordered = sorted(units, key=attrgetter("size", "shape", "wording"))
    steps = range(1, _NEIGHBOURS + 1)
    return chain.from_iterable(zip(ordered, ordered[step:], strict=False) for step in steps)
