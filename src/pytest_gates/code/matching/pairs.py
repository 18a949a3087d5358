"""The pairs of units that may share code, each with its likeness."""

from array import array
from collections.abc import Callable, Iterable, Set
from fractions import Fraction
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

from pytest_gates.code.matching.proposals import Proposal, propose
from pytest_gates.code.parse.tokens import Memo
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.cache import Cache

# A pair that shares fewer nodes than this is of interest only for its score.
LEAST_SHARED = 20
NEARLY_ALL = 0.9

# A fraction is slow to build and to compare, and the pairs of a large family have the same few.
_fraction = lru_cache(maxsize=1024)(Fraction)

# Likenesses, by the keys of the two units and whether those are one.
_Rows = dict[tuple[int, int, bool], tuple[int, ...]]


class Likeness(NamedTuple):
    """Two units have `common` fingerprints of `total`, and share `whole` nodes as they stand.

    With `holds_one`, they share nearly all of one function, which the other could simply call.
    `part` is the most that a run of their clauses shares. The rest are that run's first and last
    clause in each unit.
    """

    common: int
    total: int
    whole: int
    holds_one: int
    part: int = 0
    one_first: int = 0
    one_last: int = 0
    other_first: int = 0
    other_last: int = 0

    @property
    def score(self) -> Fraction:
        return _fraction(self.common, self.total)

    @property
    def shared(self) -> int:
        return max(self.whole, self.part, 0)

    def reaches(self, score: Fraction) -> bool:
        top, bottom = score.as_integer_ratio()
        return self.common * bottom >= top * self.total


class Pair(NamedTuple):
    """The two are one unit where it holds a block twice."""

    one: Unit
    other: Unit
    likeness: Likeness


def pair_of(one: Unit, other: Unit) -> Pair:
    """Any two units, however unlike."""
    [pair], _ = _measured([(one, other)], {})
    return pair


def find_pairs(
    units: list[Unit], lowest: Fraction, cache: Cache, name: object, focus: Set[Unit] | None = None
) -> list[Pair]:
    """The pairs that score `lowest`, or that share some code. `name` is that of the cached results.

    With a `focus`, only the pairs that have a unit in it.
    """
    key = sha256(array("Q", map(_key, units)).tobytes()).digest()
    stored = cache.load("pairs", name, lowest) if focus is None else {}
    if key in stored:
        return [Pair(units[one], units[other], Likeness(*row)) for one, other, row in stored[key]]

    known = cache.load("likeness", name)
    pairs, measured = _measured(propose(units, lowest, cache, name, focus), known)
    found = [pair for pair in pairs if _is_of_interest(pair.likeness, lowest)]
    if focus is None:
        if measured.keys() != known.keys():
            cache.save(measured, "likeness", name)
        position = {unit: number for number, unit in enumerate(units)}
        rows = [(position[one], position[other], (*row,)) for one, other, row in found]
        cache.save({key: rows}, "pairs", name, lowest)
    return found


def _is_of_interest(likeness: Likeness, lowest: Fraction) -> bool:
    # Half, since `min-block-nodes` may be set under the least.
    return likeness.shared >= LEAST_SHARED // 2 or likeness.reaches(lowest)


def _measured(proposed: Iterable[Proposal], known: _Rows) -> tuple[list[Pair], _Rows]:
    """The pairs, and their likenesses as they are cached. Those `known` are not measured again."""
    keys = Memo(_key)
    measure = None
    pairs = []
    rows: _Rows = {}
    for one, other in proposed:
        # The order goes by the code, so that no name or path has a say in the result.
        if keys[one] > keys[other]:
            one, other = other, one
        key = keys[one], keys[other], one is other
        row = known.get(key) or rows.get(key)
        if not row:
            measure = measure or _measurer()
            row = tuple(measure(one, other))
        rows[key] = row
        pairs.append(Pair(one, other, Likeness._make(row)))
    return pairs, rows


def _measurer() -> Callable[[Unit, Unit], Likeness]:
    # Most edits leave nothing to measure, and so need not load the library that compares texts.
    from pytest_gates.code.matching.measure import Code, measure

    codes = Memo(Code)
    return lambda one, other: measure(codes[one], codes[other])


def _key(unit: Unit) -> int:
    """The same for units that every search and measure takes for the same."""
    return unit.wording ^ unit.shape ^ unit.pasted_shape ^ unit.traits
