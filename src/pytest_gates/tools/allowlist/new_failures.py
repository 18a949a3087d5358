"""What new settings fail and the old ones did not, so that an upgrade hides no finding."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement

from pytest_gates.code.parse.unit import Unit

# The functions of each failing finding.
Failures = list[tuple[Unit, ...]]


def new_parts(failures: Failures, old_failures: Failures) -> Failures:
    """The parts of `failures` that entries can name while all of `old_failures` go on failing.

    An entry accepts every pair among its functions. So where a and b failed, and a new finding
    holds a, b and c, the parts are a with c, and b with c.
    """
    old = _OldFailures(old_failures)
    parts: Failures = []
    for functions in failures:
        members = [function for function in functions if not old.fails_alone(function)]
        if len(functions) == 1:
            parts += [(function,) for function in members]
        else:
            parts += [part for part in _split(members, old) if len(part) > 1]
    return list(dict.fromkeys(parts))


class _OldFailures:
    """Functions are known by id here, as the old failures are from another scan."""

    def __init__(self, failures: Failures) -> None:
        self._alone = {functions[0].id for functions in failures if len(set(functions)) == 1}
        self._numbers: dict[str, set[int]] = defaultdict(set)
        for number, functions in enumerate(failures):
            for function in functions:
                self._numbers[function.id].add(number)

    def fails_alone(self, function: Unit) -> bool:
        return function.id in self._alone

    def holding(self, function: Unit) -> set[int]:
        """A number for each failure that holds the function."""
        return self._numbers[function.id]

    def hold_both(self, one: Unit, other: Unit) -> bool:
        return not self.holding(one).isdisjoint(self.holding(other))


def _split(members: Sequence[Unit], old: _OldFailures) -> Iterator[tuple[Unit, ...]]:
    """Parts that between them hold every pair of members, but no pair that failed before."""
    failed = [function for function in members if old.holding(function)]
    if not any(old.hold_both(one, other) for one, other in combinations(failed, 2)):
        yield tuple(members)
        return
    # Every part has all the members that never failed, so only the others' pairs need tracking.
    covered: set[tuple[Unit, Unit]] = set()
    for one, other in combinations_with_replacement(failed, 2):
        if (one, other) in covered:
            continue
        if one is other or not old.hold_both(one, other):
            part = _grown({one, other}, members, old)
            covered.update(combinations_with_replacement(filter(old.holding, part), 2))
            yield part


def _grown(seed: set[Unit], members: Sequence[Unit], old: _OldFailures) -> tuple[Unit, ...]:
    """The seed, and each further member that failed with none of those taken so far."""
    taken = {number for function in seed for number in old.holding(function)}
    part = []
    for function in members:
        if function in seed or taken.isdisjoint(old.holding(function)):
            part.append(function)
            taken |= old.holding(function)
    return tuple(part)
