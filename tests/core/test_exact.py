from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from pytest_gates.core.exact import figure


@given(st.fractions(0, 1), st.integers(1, 999))
def test_a_printed_figure_stays_on_its_side_of_the_limit(offset, thousandths):
    limit = Fraction(thousandths, 1000)
    value = limit + (offset - Fraction(1, 2)) / 1000
    printed = Fraction(figure(value, limit))
    assert (printed > limit, printed < limit) == (value > limit, value < limit)
