"""Slack: how far a function may grow past its pin with only a warning."""

from fractions import Fraction
from typing import NamedTuple

from pytest_gates.core.documents import values

_EXPECTED = (
    'expected whole points such as 2, a percentage such as "10%", or both such as [2, "10%"]'
)


class Slack(NamedTuple):
    """Of `points` and a `share` of the pin, the larger counts."""

    points: int = 0
    share: Fraction = Fraction(0)

    def over(self, limit: int) -> int:
        """The whole points by which a pin of `limit` may be passed."""
        return max(self.points, int(limit * self.share))

    def exceeds(self, other: "Slack") -> bool:
        """Whether it could give some pin more room than `other` does."""
        return self.points > other.points or self.share > other.share

    def __str__(self) -> str:
        if not self.share:
            return str(self.points)
        percentage = f"{float(self.share * 100):g}%"
        return f"{percentage} (at least {self.points})" if self.points else percentage


def parse_slack(value: object) -> Slack:
    items = value if isinstance(value, list) else [value]
    try:
        shares = [values.amount(item) for item in items if _is_percentage(item)]
        points = [values.whole(0)(item) for item in items if not _is_percentage(item)]
    except ValueError:
        raise ValueError(_EXPECTED) from None
    if not items or len(points) > 1 or len(shares) > 1:
        raise ValueError(_EXPECTED)
    return Slack(max(points, default=0), max(shares, default=Fraction(0)))


def _is_percentage(value: object) -> bool:
    return isinstance(value, str) and value.strip().endswith(("%", "\N{FULLWIDTH PERCENT SIGN}"))
