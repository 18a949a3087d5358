"""What the measure says of two units."""

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

NEARLY_ALL = 0.9

# A fraction is slow to build and to compare, and the pairs of a large family have the same few.
_fraction = lru_cache(maxsize=1024)(Fraction)


class Likeness(NamedTuple):
    """Two units have `common` fingerprints of `total`, and share `whole` nodes as they stand.

    With `holds_one`, they share nearly all of one function, which the other could simply call.
    `part` is the most that a run of their clauses shares. The rest are that run's first and last
    clause in each unit.
    """

    common: int
    total: int
    whole: int
    holds_one: int
    part: int = 0
    one_first: int = 0
    one_last: int = 0
    other_first: int = 0
    other_last: int = 0

    @property
    def score(self) -> Fraction:
        return _fraction(self.common, self.total)

    @property
    def shared(self) -> int:
        return max(self.whole, self.part, 0)

    def reaches(self, score: Fraction) -> bool:
        top, bottom = score.as_integer_ratio()
        return self.common * bottom >= top * self.total
