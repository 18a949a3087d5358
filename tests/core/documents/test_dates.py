from datetime import date

import pytest

from pytest_gates.core.documents.dates import parse_date


@pytest.mark.parametrize(
    "typed",
    [
        "2026-6-3",
        "2026/06/03",
        "2026.06.03",
        "20260603",
        "3 Jun 2026",
        "June 3rd, 2026",
        "03-JUN-2026",
        "2026 June 3",
        "3rd of June 2026",
        "Wed, 3 June 2026",
        "2026-06-03T14:30:00Z",
        "2026-06-03 2:30 pm",
        "2026-06-03 14:30:00.5 +02:00",
        "2026年6月3日",
        "２０２６/６/３",
    ],
)
def test_dates_as_people_type_them(typed):
    assert parse_date(typed) == date(2026, 6, 3)


@pytest.mark.parametrize(
    "typed", ["June 2026", "3 June", "Sun Dec 2020", "2026", "soon", "3 Juno 2026", ""]
)
def test_no_missing_part_is_taken_from_today(typed):
    with pytest.raises(ValueError, match="expected a date"):
        parse_date(typed)


@pytest.mark.parametrize("typed", ["2026-02-30", "2026/23/6", "31 June 2026", "13/13/2026"])
def test_a_day_that_the_calendar_lacks(typed):
    with pytest.raises(ValueError, match="no such day"):
        parse_date(typed)


@pytest.mark.parametrize("typed", ["23/06/2026", "06/23/2026", "23.06.2026"])
def test_a_day_over_twelve_settles_the_order(typed):
    assert parse_date(typed) == date(2026, 6, 23)


@pytest.mark.parametrize("typed", ["03/06/2026", "12/06/2026", "26-06-03", "3 Jun 26", "200101"])
def test_an_ambiguous_date_says_so(typed):
    with pytest.raises(ValueError, match="ambiguous"):
        parse_date(typed)
