"""Dates as people type them. dateutil reads them; we refuse those that it would guess at."""

import re
import unicodedata
from datetime import date, datetime
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dateutil.parser import parserinfo

_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{8}")
_TIME = re.compile(
    r"(t|,?\s+(at\s+)?)\d{1,2}:\d{2}(:\d{2}([.,]\d+)?)?\s*([ap]m)?\s*(z|utc|gmt)?\s*([-+][\d:]+)?$"
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+")
_FILLER = re.compile(r"(?<=\d)(st|nd|rd|th)\b|\bof\b|[年月日]")
_PART = re.compile(r"[^-/.,\s‐‑–]+")
_EXPECTED = "expected a date such as 2026-06-23"


def parse_date(value: object) -> date:
    """Read any spelling that can mean only one day."""
    if isinstance(value, datetime):
        return value.date()
    if isinstance(value, date):
        return value
    parts = _day_parts(str(value)[:100])
    spelling = "-".join(parts)
    # What we write ourselves needs no dateutil, which a cached run would have to import.
    is_iso = _ISO.fullmatch(spelling)
    if not is_iso:
        _refuse_unless_one_day(parts)
    try:
        return date.fromisoformat(spelling) if is_iso else _read(parts)
    except (ValueError, OverflowError) as error:
        raise ValueError("there is no such day") from error


@lru_cache(maxsize=1024)  # The entries of an allowlist share a few dates.
def _day_parts(typed: str) -> tuple[str, ...]:
    """The words and numbers that name the day, without a weekday or a time."""
    typed = " ".join(typed.lower().split())
    typed = _WEEKDAY.sub("", _TIME.sub("", typed))
    typed = re.sub(r"\d", lambda digit: str(unicodedata.decimal(digit[0])), typed)
    return tuple(_PART.findall(_FILLER.sub(" ", typed)))


def _refuse_unless_one_day(parts: tuple[str, ...]) -> None:
    numbers = list(filter(str.isdecimal, parts))
    words = [part for part in parts if not part.isdecimal()]
    if len(parts) != 3 or len(words) > 1 or not all(map(_vocabulary().month, words)):
        raise ValueError(_EXPECTED)
    if 4 not in (len(numbers[0]), len(numbers[-1])):
        raise ValueError("it is ambiguous without a four-digit year; write it as YYYY-MM-DD")
    if not words and len(numbers[0]) != 4:
        _refuse_if_swappable(int(numbers[0]), int(numbers[1]))


def _refuse_if_swappable(first: int, second: int) -> None:
    if first != second and max(first, second) <= 12:
        raise ValueError(
            "it is ambiguous, as either number could be the month; write it as YYYY-MM-DD"
        )


def _read(parts: tuple[str, ...]) -> date:
    from dateutil.parser import parse

    numbers = [part for part in parts if part.isdecimal()]
    year = numbers[0] if len(numbers[0]) == 4 else numbers[-1]
    spelling = "/".join(part if part == year else part.lstrip("0") or "0" for part in parts)
    day = parse(spelling, _vocabulary()).date()
    if day.year != int(year):
        raise ValueError("dateutil took the year for a day")
    return day


@cache
def _vocabulary() -> "parserinfo":
    """dateutil's English, with each month cut to any length from three letters on."""
    from dateutil.parser import parserinfo

    months: list[Any] = [
        tuple(names[-1][:length] for length in range(3, 10)) for names in parserinfo.MONTHS
    ]

    class Vocabulary(parserinfo):
        MONTHS = months

    return Vocabulary()
