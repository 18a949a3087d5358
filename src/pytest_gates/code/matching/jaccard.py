"""The score of two functions: the Jaccard index of their multisets of fingerprints."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from pytest_gates.code.parse.unit import Unit


def jaccard(one: Unit, other: Unit) -> Fraction:
    if is_same_shape(one, other):
        return Fraction(1)
    shared = overlap(one, other)
    return Fraction(shared, one.size + other.size - shared)


def overlap(one: Unit, other: Unit, needed: int = 0) -> int:
    """The fingerprints that both have, or 0 if they are fewer than `needed`.

    They are sorted, so these are all in the same order.
    """
    return _common_length()(one.fingerprints, other.fingerprints, score_cutoff=needed)


def is_same_shape(one: Unit, other: Unit) -> bool:
    """Also a recursive function, and a copy of it in which only the `def` was renamed."""
    return one.shape in (other.shape, other.pasted_shape) or one.pasted_shape == other.shape


class Match(NamedTuple):
    """Two shapes, the larger second, that have `shared` nodes of `total` in common."""

    first: int
    second: int
    shared: int
    total: int

    @classmethod
    def of(cls, one: Unit, other: Unit, shared: int) -> "Match":
        return cls(one.shape, other.shape, shared, one.size + other.size - shared)


class Bounds:
    """What a threshold asks of sizes and overlaps, in whole numbers."""

    def __init__(self, threshold: Fraction) -> None:
        self.top, self.bottom = threshold.as_integer_ratio()

    def smallest_partner(self, size: int) -> int:
        return -(-size * self.top // self.bottom)

    def least_overlap(self, both_sizes: int) -> int:
        return -(-both_sizes * self.top // (self.top + self.bottom))


@cache
def _common_length() -> Callable[..., int]:
    from rapidfuzz.distance.LCSseq import similarity  # A cached run compares nothing.

    return similarity
