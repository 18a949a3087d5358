"""The searches. They only propose pairs, and leave it to the measure to judge them.

Thousands of units that are all alike, as in a client for a web API, make millions of pairs. In such
a crowd each unit is paired only with its neighbours, which still makes one family of them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from fractions import Fraction
from itertools import chain, combinations
from operator import attrgetter

from pytest_gates.code.matching.join import join
from pytest_gates.code.parse.unit import IS_COMPARABLE, IS_REPETITIVE, Unit

CROWD = 32
_NEIGHBOURS = 2
_LEAST_SEEDS = 2
# Exact copies come to stand side by side.
_PLACE_IN_A_CROWD = attrgetter("size", "shape", "wording", "pasted_shape", "traits")

# Two units, by their positions, the lower first.
Proposal = tuple[int, int]


class Search:
    """`proposed` are the pairs that have one of the `new` units, in order.

    Whether a pair is proposed depends on its two units alone, unless one of them is `crowded`.
    """

    def __init__(self, units: list[Unit], lowest: Fraction, new: Set[int]) -> None:
        self._units = units
        self._new = new
        self.crowded: set[int] = set()

        pairs = {*self._by_shape(lowest), *self._by_seeds()}
        pairs.update((at, at) for at in new if units[at].traits & IS_REPETITIVE)
        self.proposed = sorted(pair for pair in pairs if not new.isdisjoint(pair))

    def _by_shape(self, lowest: Fraction) -> Iterable[Proposal]:
        """The pairs with a Jaccard score of `lowest` or more."""
        units = self._units
        shapes: dict[int, list[int]] = {}
        for position, unit in enumerate(units):
            if unit.traits & IS_COMPARABLE:
                shapes.setdefault(unit.shape, []).append(position)

        groups = [twins for twins in shapes.values() if len(twins) > 1]
        for position in chain(*shapes.values()):
            # Of a recursive function, there may be copies that still call the original.
            if units[position].pasted_shape in shapes:
                groups.append([position, *shapes[units[position].pasted_shape]])

        known = shapes.keys() - {units[position].shape for position in self._new}
        one_of_each = [units[twins[0]] for twins in shapes.values()]
        smaller_of = defaultdict(list)
        for smaller, larger, _, _ in join(one_of_each, lowest, CROWD + 1, known):
            smaller_of[larger].append(shapes[smaller])

        for larger, partners in smaller_of.items():
            if len(partners) > CROWD:
                self.crowded.update(shapes[larger], *partners)
                del partners[_NEIGHBOURS:]
            groups += [twins + shapes[larger] for twins in partners]
        return chain.from_iterable(map(self._pairs_among, groups))

    def _by_seeds(self) -> Iterable[Proposal]:
        """The pairs that have several short stretches of code in common."""
        seeds_of: Iterable[Iterable[int]] = map(attrgetter("seeds"), self._units)
        if len(self._new) < len(self._units):
            wanted = set(chain.from_iterable(self._units[at].seeds for at in self._new))
            seeds_of = map(wanted.intersection, seeds_of)

        # Few seeds repeat, so only those get a list.
        first_holder: dict[int, int] = {}
        holders: dict[int, list[int]] = {}
        for position, seeds in enumerate(seeds_of):
            for seed in seeds:
                first = first_holder.setdefault(seed, position)
                if first != position:
                    holders.setdefault(seed, [first]).append(position)

        # The seeds of one copy mostly have the same holders.
        shared: Counter[Proposal] = Counter()
        for holding, number in Counter(map(tuple, holders.values())).items():
            shared.update(self._pairs_among(holding) * min(number, _LEAST_SEEDS))
        return (pair for pair, number in shared.items() if number >= _LEAST_SEEDS)

    def _pairs_among(self, positions: Sequence[int]) -> list[Proposal]:
        if len(positions) <= CROWD:
            return list(combinations(sorted(positions), 2))

        self.crowded.update(positions)
        in_a_row = sorted(positions, key=lambda at: _PLACE_IN_A_CROWD(self._units[at]))
        pairs: list[Proposal] = []
        for step in range(1, _NEIGHBOURS + 1):
            pairs += map(ordered, in_a_row, in_a_row[step:])
        return pairs


def ordered(one: int, other: int) -> Proposal:
    return (one, other) if one <= other else (other, one)
