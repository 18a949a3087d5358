"""Arithmetic in which float error never decides a verdict."""

from decimal import Decimal
from fractions import Fraction

Number = float | Fraction

_MAX_DIGITS = 40


def exact(number: Number) -> Fraction:
    """The value as written on paper: 0.9 is nine tenths, and so is 0.3 * 3."""
    if isinstance(number, Fraction):
        return number
    return Fraction(f"{number:.15g}") if isinstance(number, float) else Fraction(number)


def figure(value: Number, *limits: Number, digits: int = 2) -> str:
    """Round for print, with as many more digits as it takes to stay on its side of each limit."""
    # Pairs of integers, since fractions are several times slower and a report has many figures.
    top, bottom = exact(value).as_integer_ratio()
    bounds = [exact(limit).as_integer_ratio() for limit in limits]
    sides = _sides(top, bottom, bounds)
    for places in range(digits, _MAX_DIGITS + 1):
        scale = 10**places
        rounded = (2 * top * scale + bottom) // (2 * bottom)  # A half goes up.
        if _sides(rounded, scale, bounds) == sides:
            break
    return format(Decimal(f"{rounded}e-{places}"), "f")


def limit_figure(limit: Number) -> str:
    """A limit in full, with at least two decimals."""
    return figure(limit, limit)


def _sides(top: int, bottom: int, bounds: list[tuple[int, int]]) -> list[tuple[bool, bool]]:
    """For each bound, whether top/bottom is over it and whether it is under it."""
    gaps = (top * bound_bottom - bound_top * bottom for bound_top, bound_bottom in bounds)
    return [(gap > 0, gap < 0) for gap in gaps]
