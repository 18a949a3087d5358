"""How much of a query each of many functions holds. What is rare among them counts the more."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import chain
from math import fsum, log, sqrt
from typing import TypeVar

Value = TypeVar("Value", bound=Hashable)


def shares(draft: Sequence[Collection[Value]], held: Sequence[Collection[Value]]) -> list[float]:
    """For each of `held`, its share of the values in `draft`. An equal one has about 1."""
    wanted = set(chain.from_iterable(draft))
    shared = list(map(wanted.intersection, held))
    holders = Counter(chain.from_iterable(shared))
    rarities = {value: rarity(holders[value], len(held)) for value in wanted}
    total = fsum(rarities.values())
    weights = {value: rarities[value] / total for value in wanted}
    return shared_weights(shared, weights, map(len, held), sum(map(len, draft)))


def shared_weights(
    shared: Iterable[Collection[Value]],
    weights: Mapping[Value, float],
    lengths: Iterable[int],
    usual_length: int,
    length_share: float = 0.5,
) -> list[float]:
    """The weight that each function shares, less for a long one, which shares much by chance."""
    weight_of = weights.__getitem__
    base, slope = 1 - length_share, length_share / (usual_length or 1)
    # `fsum` is exact, so that the order of a set cannot break a tie.
    return [
        fsum(map(weight_of, values)) / sqrt(base + slope * length) if values else 0.0
        for values, length in zip(shared, lengths, strict=True)
    ]


def rarity(holders: int, functions: int) -> float:
    return log(1 + (functions + 1) / (holders or 1))
