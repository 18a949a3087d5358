"""From matches to findings: connected groups of matches with the same status.

Pairs of functions are never listed. 5,000 copies have one shape, and twelve million pairs.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import chain
from math import isqrt
from typing import NamedTuple, TypeVar

from pytest_gates.code.matching.components import Components
from pytest_gates.code.matching.match import AnyMatch, Family, FamilyMatch, beats, keys_of
from pytest_gates.code.parse.unit import Unit, in_source_order
from pytest_gates.core.verdict import Level

# Two functions that share an excuse, such as an allowlist entry, are not a pair.
Excuses = Mapping[Unit, frozenset[Hashable]]

T = TypeVar("T", "_Twins", "_Kin")
# One side of a match: the key of a class, or a family.
_Side = int | Family


class Group(NamedTuple):
    """Functions that are copies of each other. `score` is that of the closest pair.

    `is_edited` says which measure it is by. `let_off_as` says why one that would fail only warns.
    """

    status: Level
    score: Fraction
    functions: tuple[Unit, ...]
    is_edited: bool = False
    let_off_as: str = ""

    @property
    def savings(self) -> int:
        """The nodes that would go if only the largest stayed."""
        sizes = [function.size for function in self.functions]
        return sum(sizes) - max(sizes)


def find_groups(
    classes: Mapping[int, list[Unit]],
    matches: Iterable[AnyMatch],
    excuses: Excuses,
    lines: Sequence[tuple[Level, Fraction]],
) -> list[Group]:
    """Group the matches of each status. `lines` has the lowest score of each, the highest first."""
    twins = _TwinsByClass(classes, excuses)
    bands = [_Band(status, line, twins) for status, line in lines]
    for match in matches:
        for band in bands:
            if match.shared * band.bottom >= band.top * match.total:
                band.add(match)
                # A family's match of a lower status may hold the same pairs.
                if band is not bands[-1]:
                    band.matches.append(match)
                break
    higher: list[AnyMatch] = []
    for band in bands:
        band.link_families(higher)
        higher += band.matches
    return [group for band in bands for group in band.groups()]


class _Twins:
    """Functions of one class with the same excuses, which therefore have the same pairs."""

    __slots__ = ("excuses", "functions")

    def __init__(self, excuses: frozenset[Hashable], functions: list[Unit]) -> None:
        self.excuses = excuses
        self.functions = functions

    def pairs_with(self, other: "_Twins") -> bool:
        if self is other and len(self.functions) == 1:
            return False
        return self.excuses.isdisjoint(other.excuses)


class _TwinsByClass(dict[int, list[_Twins]]):
    def __init__(self, classes: Mapping[int, list[Unit]], excuses: Excuses) -> None:
        self._classes = classes
        self._excuses = excuses

    def __missing__(self, key: int) -> list[_Twins]:
        by_excuses: dict[frozenset[Hashable], list[Unit]] = {}
        for function in self._classes[key]:
            by_excuses.setdefault(self._excuses.get(function, frozenset()), []).append(function)
        self[key] = [_Twins(excuses, functions) for excuses, functions in by_excuses.items()]
        return self[key]


class _Kin:
    """Twins of one family, with the same excuses and on the same `sides` of higher matches.

    `partners` has, for each of those sides, the sides that it matches.
    """

    __slots__ = ("excuses", "members", "partners", "sides")

    def __init__(
        self, excuses: frozenset[Hashable], sides: frozenset[_Side], partners: list[set[_Side]]
    ) -> None:
        self.excuses = excuses
        self.sides = sides
        self.partners = partners
        self.members: dict[int, _Twins] = {}

    def pairs_with(self, other: "_Kin") -> bool:
        if len(self.members) == 1 and self.members.keys() == other.members.keys():
            return False
        if not self.excuses.isdisjoint(other.excuses):
            return False
        return all(map(other.sides.isdisjoint, self.partners))


class _KinByFamily(dict[Family, list[_Kin]]):
    def __init__(self, twins: _TwinsByClass, higher: Iterable[AnyMatch]) -> None:
        self._twins = twins
        self._partners: dict[_Side, set[_Side]] = {}
        for first, second, _, _ in higher:
            self._partners.setdefault(first, set()).add(second)
            self._partners.setdefault(second, set()).add(first)
        self._sides_of: dict[int, list[_Side]] = {}
        for side in self._partners:
            for key in keys_of(side):
                self._sides_of.setdefault(key, []).append(side)

    def __missing__(self, family: Family) -> list[_Kin]:
        found: dict[Hashable, _Kin] = {}
        for key in family.keys:
            sides = frozenset(self._sides_of.get(key, ()))
            for twins in self._twins[key]:
                if (twins.excuses, sides) not in found:
                    partners = [self._partners[side] for side in sides]
                    found[twins.excuses, sides] = _Kin(twins.excuses, sides, partners)
                found[twins.excuses, sides].members[key] = twins
        self[family] = list(found.values())
        return self[family]


class _Band:
    """The matches of one status."""

    def __init__(self, status: Level, line: Fraction, twins: _TwinsByClass) -> None:
        self.status = status
        self.top, self.bottom = line.as_integer_ratio()
        self.matches: list[AnyMatch] = []
        self._twins = twins
        self._family_matches: list[FamilyMatch] = []
        self._components: Components[_Twins | _Kin] = Components()
        self._best: dict[_Twins | _Kin, AnyMatch] = {}

    def add(self, match: AnyMatch) -> None:
        if isinstance(match, FamilyMatch):
            self._family_matches.append(match)
            return
        left, right = self._twins[match.first], self._twins[match.second]
        for one, other in _spanning_pairs(left, right):
            self._link(one, other, match)

    def link_families(self, higher: list[AnyMatch]) -> None:
        """Link the pairs that the families' matches hold, and no match of a `higher` status."""
        if not self._family_matches:
            return
        kin_of = _KinByFamily(self._twins, higher)
        # Families that lie in one component each, by one of their kin.
        whole: dict[Family, _Kin] = {}
        connects = self._components.connects
        # The best go first, so a match within one component has nothing to add.
        for match in sorted(self._family_matches, key=lambda match: match.score, reverse=True):
            first, second = match.first, match.second
            if first in whole and second in whole and connects(whole[first], whole[second]):
                continue
            for one, other in _spanning_pairs(kin_of[first], kin_of[second]):
                self._link_kin(one, other, match)
            for family in filter(kin_of.__getitem__, {first, second}.difference(whole)):
                anchor = kin_of[family][0]
                if all(connects(anchor, kin) for kin in kin_of[family]):
                    whole[family] = anchor

    def groups(self) -> Iterator[Group]:
        for members in self._components:
            score = max(self._best[member].score for member in members if member in self._best)
            twins = (member for member in members if isinstance(member, _Twins))
            functions = [function for member in twins for function in member.functions]
            yield Group(self.status, score, tuple(sorted(functions, key=in_source_order)))

    def _link_kin(self, one: _Kin, other: _Kin, match: FamilyMatch) -> None:
        for kin in (one, other):
            if not self._components.connects(kin, kin):
                for twins in kin.members.values():
                    self._components.link(kin, twins)
        self._link(one, other, match)

    def _link(self, one: _Twins | _Kin, other: _Twins | _Kin, match: AnyMatch) -> None:
        self._components.link(one, other)
        if one not in self._best or beats(match, self._best[one]):
            self._best[one] = match


def _spanning_pairs(left: list[T], right: list[T]) -> list[tuple[T, T]]:
    """Enough pairs across the two lists to connect all that their pairs connect."""
    if len(left) == len(right) == 1:
        return [(left[0], right[0])] if left[0].pairs_with(right[0]) else []
    pairs = []
    unreached = [_by_excuses(left), _by_excuses(right)]
    while unreached[0]:
        excuses, starts = unreached[0].popitem()
        pending = [(starts.pop(), 1)]
        if starts:
            unreached[0][excuses] = starts
        while pending:
            one, side = pending.pop()
            for other in _take_partners(one, unreached[side]):
                pending.append((other, 1 - side))
                pairs.append((one, other))
    return pairs


def _by_excuses(members: list[T]) -> dict[frozenset[Hashable], list[T]]:
    """Grouped by their common excuses, so that one test passes over all that a long entry lists."""
    holders = Counter(chain.from_iterable(member.excuses for member in members))
    few = isqrt(len(members))
    common = {excuse for excuse, number in holders.items() if number > few}
    grouped: dict[frozenset[Hashable], list[T]] = {}
    for member in members:
        grouped.setdefault(member.excuses & common, []).append(member)
    return grouped


def _take_partners(one: T, unreached: dict[frozenset[Hashable], list[T]]) -> list[T]:
    partners = []
    for excuses in list(filter(one.excuses.isdisjoint, unreached)):
        for other in unreached.pop(excuses):
            if one.pairs_with(other):
                partners.append(other)
            else:
                unreached.setdefault(excuses, []).append(other)
    return partners
