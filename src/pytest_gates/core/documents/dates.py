"""Dates as people type them. dateutil reads them; we refuse those that it would guess at."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime

_EXPECTED = "expected a date such as 2026-06-23"


def parse_date(value: object) -> date:
    """Read any spelling that can mean only one day."""
    typed = str(value)[:100]
    # What we write ourselves needs no dateutil, which a cached run would have to import.
    if re.fullmatch(r"\d{4}-\d\d-\d\d", typed):
        with suppress(ValueError):
            return date.fromisoformat(typed)

    typed = unicodedata.normalize("NFKC", typed).strip().replace("日", " ")
    typed = re.sub(r"[年月‐–]|(?<=\d)\s*([-/.])\s+(?=\d)", lambda found: found[1] or "-", typed)
    day = _read(typed)
    if day != _read(typed, missing=datetime(2004, 3, 15)):
        raise ValueError(_EXPECTED)
    years = re.findall(r"(?<!\d)(\d{4})(?:\d{4})?(?!\d)", typed)
    if day.year not in map(int, years):
        raise ValueError("it is ambiguous without a four-digit year; write it as YYYY-MM-DD")
    is_year_first = re.match(r"\D*\d{4}", typed)
    if not is_year_first and day != _read(typed, day_first=True):
        raise ValueError(
            "it is ambiguous, as either number could be the month; write it as YYYY-MM-DD"
        )
    return day


def _read(typed: str, missing: datetime = datetime(2000, 1, 1), day_first: bool = False) -> date:
    """dateutil takes the parts that are not typed from `missing`."""
    from dateutil.parser import parse

    try:
        return parse(typed, default=missing, dayfirst=day_first, ignoretz=True).date()
    except (ValueError, ArithmeticError) as error:
        # It gives a cause only for a date that it could read, and the calendar lacks.
        raise ValueError("there is no such day" if error.__cause__ else _EXPECTED) from None
