"""The search that stays linear on generated code, where the pairs that match are quadratic.

A crowd is many alike units of one outline. Hide the features that vary within it, and its units
fall into a few families that look the same. One stand-in is joined for each, and its score is exact
for every pair that shares no hidden feature. The holders of such a feature form a smaller circle,
which is searched in the same way.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import count, filterfalse, islice
from math import comb, isqrt

from pytest_gates.code.matching.match import AnyMatch, Family, FamilyMatch
from pytest_gates.code.matching.measure import Measure
from pytest_gates.code.parse.unit import Unit

_SMALLEST_CROWD = 8
# Crowds are worth the work once they hold this many pairs for each unit of the search.
_PAIRS_PER_UNIT = 2
_CLOSE_PAIRS = 4
# A feature varies if at most one in so many units of a crowd has it.
_RARITY = 4


def all_matches(units: Mapping[int, Unit], measure: Measure) -> Iterator[AnyMatch]:
    """Matches that hold every pair over the measure's line. `units` has one unit for each key."""
    crowds = find_crowds(units, measure)
    hidden, circles = _features_to_hide(units, crowds, measure)
    by_look: dict[Hashable, list[int]] = {}
    for crowd in crowds:
        for key in crowd:
            by_look.setdefault(measure.without(units[key], hidden), []).append(key)
    # With a look for every two units or fewer, the search cannot cost more than a plain one.
    if not crowds or 2 * len(by_look) > sum(map(len, crowds)):
        yield from measure.join(units.values(), ())
        return
    yield from _join_families(units, by_look.values(), hidden, measure)
    for circle in circles:
        yield from all_matches({key: units[key] for key in circle}, measure)


def find_crowds(units: Mapping[int, Unit], measure: Measure) -> list[list[int]]:
    """The keys of each crowd, or nothing where listing their pairs costs little."""
    by_outline: dict[Hashable, list[int]] = {}
    for key, unit in units.items():
        by_outline.setdefault(measure.outline(unit), []).append(key)
    crowds = [keys for keys in by_outline.values() if len(keys) >= _SMALLEST_CROWD]
    if _pairs_in(crowds) < _PAIRS_PER_UNIT * len(units):
        return []
    return [keys for keys in crowds if _are_alike(keys, units, measure)]


def _pairs_in(crowds: list[list[int]]) -> int:
    return sum(comb(len(keys), 2) for keys in crowds)


def _are_alike(keys: list[int], units: Mapping[int, Unit], measure: Measure) -> bool:
    """Whether a sample has as many close pairs as it would if each unit had a close partner."""
    # Keys are hashes, so the lowest are a fair sample.
    sample = [units[key] for key in sorted(keys)[: 3 * isqrt(len(keys))]]
    close = (match for match in measure.join(sample, ()) if 2 * match.shared >= match.total)
    return len(list(islice(close, _CLOSE_PAIRS))) == _CLOSE_PAIRS


def _varying_features(
    units: Mapping[int, Unit], crowds: list[list[int]], measure: Measure
) -> set[int]:
    varying = set()
    for crowd in crowds:
        holders: Counter[int] = Counter()
        for key in crowd:
            holders.update(set(measure.features(units[key])))
        varying |= {feature for feature in holders if holders[feature] * _RARITY <= len(crowd)}
    return varying


def _features_to_hide(
    units: Mapping[int, Unit], crowds: list[list[int]], measure: Measure
) -> tuple[set[int], list[tuple[int, ...]]]:
    """The varying features and their circles, the rarest first, up to half the crowds' pairs."""
    varying = _varying_features(units, crowds, measure)
    holders: dict[int, list[int]] = {}
    for key in units if varying else ():
        for feature in varying.intersection(measure.features(units[key])):
            holders.setdefault(feature, []).append(key)
    by_circle: dict[tuple[int, ...], list[int]] = {}
    for feature, keys in holders.items():
        by_circle.setdefault(tuple(keys), []).append(feature)

    hidden: set[int] = set()
    circles = []
    pairs_left = comb(sum(map(len, crowds)), 2) // 2
    for circle in sorted(by_circle, key=len):
        pairs_left -= comb(len(circle), 2)
        if pairs_left < 0:
            break
        hidden.update(by_circle[circle])
        if len(circle) > 1:
            circles.append(circle)
    return hidden, circles


def _join_families(
    units: Mapping[int, Unit], looks: Iterable[list[int]], hidden: set[int], measure: Measure
) -> Iterator[AnyMatch]:
    """Join the units, with one stand-in for all those of one look."""
    spare_keys = filterfalse(units.__contains__, count(1))
    joined = dict(units)
    families = {key: Family([key]) for key in units}
    for keys in looks:
        if len(keys) == 1:
            continue
        for key in keys:
            del joined[key]
        spare_key = next(spare_keys)
        family = families[spare_key] = Family(keys)
        joined[spare_key] = measure.stand_in(units[keys[0]], hidden, spare_key)
        sibling = measure.stand_in(units[keys[0]], hidden, next(spare_keys))
        for match in measure.join([joined[spare_key], sibling], ()):
            yield FamilyMatch(family, family, match.shared, match.total)

    for match in measure.join(joined.values(), ()):
        first, second, shared, total = match
        if first in units and second in units:
            yield match
        else:
            yield FamilyMatch(families[first], families[second], shared, total)
