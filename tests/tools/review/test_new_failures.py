from itertools import combinations
from typing import NamedTuple

from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_gates.tools.allowlist.new_failures import new_parts


class Function(NamedTuple):
    id: int


GROUPS = st.lists(st.sets(st.builds(Function, st.integers(0, 7)), min_size=2), max_size=4)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(new=GROUPS, old=GROUPS)
def test_the_pins_hold_exactly_the_pairs_that_are_new(new, old):
    def pairs(groups):
        return {pair for group in groups for pair in combinations(sorted(group), 2)}

    parts = new_parts([tuple(sorted(group)) for group in new], [tuple(group) for group in old])
    assert pairs(parts) == pairs(new) - pairs(old)
