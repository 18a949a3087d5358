"""Arithmetic in which float error never decides a verdict."""

from fractions import Fraction

Number = float | Fraction


def exact(number: Number) -> Fraction:
    """The value as written on paper: 0.9 is nine tenths, not the float nearest to it."""
    return Fraction(repr(float(number))) if isinstance(number, float) else Fraction(number)


def figure(value: Number, *limits: Number, digits: int = 2) -> str:
    """Round for print, with as many more digits as it takes to stay on the same side of each limit."""
    true_value = exact(value)
    bounds = [exact(limit) for limit in limits]
    sides = _sides(true_value, bounds)
    while digits < 40 and _sides(round(true_value, digits), bounds) != sides:
        digits += 1
    whole, part = divmod(abs(round(true_value * 10**digits)), 10**digits)
    return f"{'-' if true_value < 0 else ''}{whole}.{part:0{digits}}"


def limit_figure(limit: Number) -> str:
    """A limit in full, with at least two decimals."""
    return figure(limit, limit)


def _sides(value: Fraction, bounds: list[Fraction]) -> list[int]:
    return [(value > bound) - (value < bound) for bound in bounds]
