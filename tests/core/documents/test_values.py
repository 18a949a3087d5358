from fractions import Fraction

import pytest

from pytest_gates.core.documents import values


@pytest.mark.parametrize("typed", [0.9, "0.90", " .9 ", "0,9", "90 %", "9e-1"])
def test_numbers_as_people_type_them(typed):
    assert values.ratio(typed) == Fraction(9, 10)


@pytest.mark.parametrize(
    "typed", [True, None, "", "high", float("nan"), 1.01, -0.01, "1e999999999", [0.5]]
)
def test_what_is_no_ratio(typed):
    with pytest.raises(ValueError, match="from 0 to 1"):
        values.ratio(typed)
