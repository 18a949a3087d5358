"""The search through the cache. A match is a fact about its own classes, so it outlives an edit."""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from pytest_gates.code.matching.families import all_matches, find_crowds
from pytest_gates.code.matching.match import AnyMatch, Family, FamilyMatch, Match
from pytest_gates.code.matching.measure import Measure
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.cache import Cache

# An edit with more new keys or new matches than these may have to do with a crowd.
_FEW_KEYS = 32
_FEW_MATCHES = 64


def cached_matches(
    units: Mapping[int, Unit], measure: Measure, cache: Cache, *name: object
) -> Iterator[AnyMatch]:
    """As `all_matches`, but comparing only what the last run under this `name` did not have."""
    result = _Result.read(cache.load(*name))
    if result.keys != units.keys():
        result.update(units, measure)
        cache.save(result.written(), *name)
    return chain(_matches(result.pairs), result.family_matches)


@dataclass
class _Result:
    """The matches among `keys`."""

    keys: Set[int]
    pairs: "array[int]"
    family_matches: list[FamilyMatch]

    @classmethod
    def read(cls, stored: dict[str, Any]) -> "_Result":
        def numbers(field: str) -> "array[int]":
            return array("Q", stored.get(field, b""))

        families = [Family(array("Q", keys)) for keys in stored.get("families", ())]
        family_matches = [
            FamilyMatch(families[first], families[second], shared, total)
            for first, second, shared, total in _matches(numbers("family matches"))
        ]
        return cls(set(numbers("keys")), numbers("pairs"), family_matches)

    def written(self) -> dict[str, Any]:
        places = {family: place for place, family in enumerate(self._families())}
        rows = (
            (places[first], places[second], shared, total)
            for first, second, shared, total in self.family_matches
        )
        return {
            "keys": _packed(self.keys),
            "pairs": self.pairs.tobytes(),
            "families": [_packed(family.keys) for family in places],
            "family matches": _packed(chain.from_iterable(rows)),
        }

    def update(self, units: Mapping[int, Unit], measure: Measure) -> None:
        added = self._few_new_matches(units, measure)
        if added is None and find_crowds(units, measure):
            self.pairs, self.family_matches = array("Q"), []
            self._add(all_matches(units, measure))
        else:
            self._forget(self.keys - units.keys())
            self._add(measure.join(units.values(), self.keys) if added is None else added)
        self.keys = units.keys()

    def _few_new_matches(self, units: Mapping[int, Unit], measure: Measure) -> list[Match] | None:
        """The matches that a small edit adds, or None if it is not small."""
        if len(units.keys() - self.keys) > _FEW_KEYS:
            return None
        added = list(islice(measure.join(units.values(), self.keys), _FEW_MATCHES + 1))
        return added if len(added) <= _FEW_MATCHES else None

    def _forget(self, gone: Set[int]) -> None:
        if not gone:
            return
        kept = (match for match in _matches(self.pairs) if gone.isdisjoint(match[:2]))
        self.pairs = array("Q", chain.from_iterable(kept))
        for family in self._families():
            family.keys = [key for key in family.keys if key not in gone]
        self.family_matches = list(filter(_holds_a_pair, self.family_matches))

    def _add(self, matches: Iterable[AnyMatch]) -> None:
        for match in matches:
            if isinstance(match, FamilyMatch):
                self.family_matches.append(match)
            else:
                self.pairs.extend(match)

    def _families(self) -> Iterable[Family]:
        sides = ((match.first, match.second) for match in self.family_matches)
        return dict.fromkeys(chain.from_iterable(sides))


def _holds_a_pair(match: FamilyMatch) -> bool:
    if match.first is match.second:
        return len(match.first.keys) > 1
    return bool(match.first.keys and match.second.keys)


def _packed(numbers: Iterable[int]) -> bytes:
    return array("Q", numbers).tobytes()


def _matches(numbers: Iterable[int]) -> Iterator[Match]:
    stream = iter(numbers)
    return map(Match, stream, stream, stream, stream)
