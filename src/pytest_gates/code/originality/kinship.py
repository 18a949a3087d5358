"""Whether a unit is enough like the other members of an entry to be one of them."""

from bisect import bisect_left
from collections.abc import Iterable
from fractions import Fraction

from pytest_gates.code.allowlist.entries import Entry
from pytest_gates.code.matching.jaccard import jaccard
from pytest_gates.code.matching.pairs import LEAST_SHARED, pair_of
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan

# How far a pair that was accepted below the fail line may have drifted, and still be that pair.
DRIFT = Fraction(3, 100)
# A function that kept its name is known by that too, so it may have been edited more.
DRIFT_OF_A_NAMESAKE = Fraction(15, 100)
# Strangers reach any score under this, so such a score is no sign of a copy.
LOWEST_TELLING_SCORE = Fraction(1, 2)
# An entry records its score to three digits.
ROUNDING = Fraction(1, 1000)
# In a long entry, a unit is compared with this many members on each side of its size.
_NEIGHBOURS = 12


class Members:
    """An entry's units, arranged so that a long entry costs no more to ask than a short one."""

    def __init__(self, units: Iterable[Unit]) -> None:
        self._by_shape: dict[int, list[Unit]] = {}
        for unit in dict.fromkeys(units):
            self._by_shape.setdefault(unit.shape, []).append(unit)
        self._shapes = sorted(self._by_shape.values(), key=lambda twins: twins[0].size)

    def closest_to(self, unit: Unit) -> list[Unit]:
        """Other members that are likeliest to be copies of `unit`, the likeliest first."""
        middle = bisect_left(self._shapes, unit.size, key=lambda twins: twins[0].size)
        shapes = self._shapes[max(0, middle - _NEIGHBOURS) : middle + _NEIGHBOURS]
        shapes.sort(key=lambda twins: abs(twins[0].size - unit.size))
        shapes.insert(0, self._by_shape.get(unit.shape, []))
        return [member for twins in shapes for member in twins[:2] if member is not unit]


def is_kin(namesake: Unit, partners: list[Unit], entry: Entry, scan: Scan) -> bool:
    """Whether a unit with a missing member's name is a copy of a partner, by any measure."""
    if any(_scores_as_accepted(namesake, partner, entry, scan) for partner in partners):
        return True
    return any(pair_of(namesake, partner).likeness.shared >= LEAST_SHARED for partner in partners)


def score_of(one: Unit, other: Unit) -> Fraction:
    """Their score, which is 0 for a body that holds no code."""
    return jaccard(one, other) if one.size and other.size else Fraction(0)


def _scores_as_accepted(one: Unit, other: Unit, entry: Entry, scan: Scan) -> bool:
    accepted = min(entry.score or 1, scan.config.originality.warn_line)
    if accepted < LOWEST_TELLING_SCORE:
        return abs(score_of(one, other) - accepted) <= ROUNDING
    return score_of(one, other) >= accepted * (1 - DRIFT_OF_A_NAMESAKE)
