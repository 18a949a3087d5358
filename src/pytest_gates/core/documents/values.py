"""Parsers for single values as people type them. Each raises ValueError with what it expected."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from pytest_gates.core.exact import exact

_TRUTHS = {
    **dict.fromkeys(("true", "yes", "y", "t", "on", "1", "1.0"), True),
    **dict.fromkeys(("false", "no", "n", "f", "off", "0", "0.0"), False),
}
_DECIMAL = re.compile(r"[-+]?([0-9]{1,30}\.?[0-9]{0,30}|\.[0-9]{1,30})(e[-+]?[0-9]{1,2})?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([, _'’][0-9]{3})+")


def text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("expected text")
    return value.strip()


def texts(value: object) -> tuple[str, ...]:
    """A list of texts. A single one needs no brackets."""
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    items: Sequence[Any] = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str) and item.strip() for item in items):
        raise ValueError("expected a list of texts, none of them empty")
    return tuple(item.strip() for item in items)


def path(value: object) -> str:
    """A path with forward slashes, whichever way it was typed."""
    typed = text(value)
    if "\0" in typed:
        raise ValueError("expected a path")
    return typed.replace("\\", "/")


def paths(value: object) -> tuple[str, ...]:
    listed = texts(value)
    if not listed:
        raise ValueError("expected at least one path")
    return tuple(map(path, listed))


def reference(value: object) -> str:
    """Where to import a callable from."""
    typed = re.sub(r"\s*::?\s*(?=[\w.]+$)", ":", path(value)[:1000]).removeprefix("./")
    if not re.fullmatch(r"(.+\.py|\w+(\.\w+)*):\w+(\.\w+)*", typed):
        raise ValueError("expected package.module:name, or path/to/file.py:name")
    return typed


def word(value: object) -> str:
    """A keyword in its one spelling: `User Goal.` is `user_goal`."""
    typed = unicodedata.normalize("NFKC", str(value)[:200]).strip().removesuffix(".")
    return re.sub(r"[-\s]+", "_", typed.lower())


def flag(value: object) -> bool:
    truth = _TRUTHS.get(word(value))
    if truth is None:
        raise ValueError("expected true or false")
    return truth


def number(value: object) -> Fraction:
    """A finite number. As text it may have a decimal comma or a percent sign."""
    if isinstance(value, str):
        return _typed_number(value)
    if isinstance(value, Fraction):
        return value
    if isinstance(value, int) and not isinstance(value, bool):
        return Fraction(value)
    if isinstance(value, bool) or not hasattr(value, "__float__") or not math.isfinite(value):
        raise ValueError("expected a number")
    # Through str(), so that a 32-bit 0.8 is eight tenths too.
    return exact(float(str(value) if _DECIMAL.fullmatch(str(value)) else value))


def ratio(value: object) -> Fraction:
    with suppress(ValueError):
        if 0 <= (result := number(value)) <= 1:
            return result
    raise ValueError("expected a number from 0 to 1")


def share(value: object) -> float:
    """A ratio for a public field, where a fraction would not equal a user's float."""
    if type(value) is float and 0 <= value <= 1:
        return float(f"{value:.15g}")  # As `exact` rounds, without the cost of a fraction.
    return float(ratio(value))


def positive_ratio(value: object) -> Fraction:
    result = ratio(value)
    if result == 0:
        raise ValueError("expected a number above 0, up to 1")
    return result


def open_ratio(value: object) -> Fraction:
    result = ratio(value)
    if result in (0, 1):
        raise ValueError("expected a number above 0 and under 1")
    return result


def seconds(value: object) -> Fraction:
    result = number(value)
    if not 0 < result <= 10**6:
        raise ValueError("expected a number of seconds above 0, up to a million")
    return result


def score(value: object) -> Fraction:
    """A ratio that a program passes, where text is a mistake."""
    return ratio(None if isinstance(value, str) else value)


def amount(value: object) -> Fraction:
    result = number(value)
    if result < 0:
        raise ValueError("expected a number of at least 0")
    return result


def patterns(value: object) -> tuple[re.Pattern[str], ...]:
    sources: Sequence[Any] = value if isinstance(value, list | tuple) else [value]
    try:
        return tuple(map(re.compile, sources))
    except (re.error, TypeError, OverflowError, RecursionError) as error:
        raise ValueError(f"expected regular expressions ({error})") from None


def whole(minimum: int, maximum: float = math.inf) -> Callable[[object], int]:
    """A parser for whole numbers in a range. As text they may have thousands separators."""
    bounds = f"of at least {minimum}"
    if maximum != math.inf:
        bounds = f"from {minimum:,} to {maximum:,}"

    def parse(value: object) -> int:
        if type(value) is int and minimum <= value <= maximum:
            return value  # The usual case, without the cost of a fraction.
        if isinstance(value, str) and _GROUPED.fullmatch(" ".join(value.split())):
            value = re.sub(r"\D", "", value)
        with suppress(ValueError):
            result = number(value)
            if result.denominator == 1 and minimum <= result <= maximum:
                return int(result)
        raise ValueError(f"expected a whole number {bounds}")

    return parse


def choices(*options: str) -> Callable[[object], tuple[str, ...]]:
    """A parser for a list of some of the options."""
    parse_one = choice(*options)
    return lambda value: tuple(map(parse_one, texts(value)))


def choice(*options: str) -> Callable[[object], str]:
    """A parser for one of some keywords."""

    def parse(value: object) -> str:
        if word(value) not in options:
            raise ValueError(f"expected one of: {', '.join(options)}")
        return word(value)

    return parse


def _typed_number(value: str) -> Fraction:
    typed = unicodedata.normalize("NFKC", value[:200]).strip().lower().replace("−", "-")
    digits = typed.removesuffix("%").strip()
    if _GROUPED.fullmatch(digits):
        raise ValueError(
            "expected a number without separators, as this one could be read in two ways"
        )
    digits = digits.replace(",", ".")
    if not _DECIMAL.fullmatch(digits):
        raise ValueError("expected a number")
    if typed.endswith("%"):
        return Fraction(digits) / 100
    return Fraction(digits)
