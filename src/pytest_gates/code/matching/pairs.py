"""The pairs of units that may share code, each with its likeness."""

import marshal
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

from pytest_gates.code.matching.jaccard import Bounds
from pytest_gates.code.matching.likeness import Likeness
from pytest_gates.code.matching.proposals import CROWD, Proposal, Search, ordered
from pytest_gates.code.parse.unit import Unit, record_of
from pytest_gates.code.scan.index import Scan

# With fewer shared nodes, a pair counts only for its score, or if they are all of a function.
LEAST_SHARED = 20
# With fewer pairs than this for each process, starting one costs more than it saves.
PAIRS_PER_JOB = 1500
_BATCH = 50

# A pair as it is stored: the positions of its units, and its likeness.
_Row = tuple[Proposal, tuple[int, ...]]
# Likenesses, by the keys of the two units and whether those are one. Most are empty.
_Known = dict[tuple[int, int, bool], tuple[int, ...]]


class Pair(NamedTuple):
    """The two are one unit where it holds a block twice."""

    one: Unit
    other: Unit
    likeness: Likeness


def pair_of(one: Unit, other: Unit) -> Pair:
    """Any two units, however unlike."""
    from pytest_gates.code.matching.measure import Code, measure

    one, other = sorted((one, other), key=_key)
    code = Code(one)
    likeness = measure(code, code if one is other else Code(other), Bounds(Fraction(1)), 0)
    assert likeness, "every pair shares 0 nodes or more"
    return Pair(one, other, likeness)


def find_pairs(scan: Scan, units: list[Unit], lowest: Fraction) -> list[Pair]:
    """The pairs that score `lowest`, or that share enough code to have a level."""
    finder = _Finder(scan, units, lowest)
    found = scan.cache.load("pairs", *finder.name)
    if found.get("keys") != finder.keys:
        rows, crowded = (found and finder.update(**found)) or finder.search()
        found = {"keys": finder.keys, "rows": rows, "crowded": crowded}
        scan.cache.save(found, "pairs", *finder.name)

    pairs = []
    for positions, row in found["rows"]:
        one, other = finder.in_order(positions)
        pairs.append(Pair(units[one], units[other], Likeness(*row)))
    return pairs


class _Finder:
    """Finds the rows of some units, and the positions of those that are in a crowd."""

    def __init__(self, scan: Scan, units: list[Unit], lowest: Fraction) -> None:
        options = scan.config.originality
        self._scan = scan
        self._units = units
        self._lowest = lowest
        self._least = min(LEAST_SHARED, options.min_block_nodes // 2)
        self.keys = list(map(_key, units))
        # So that runs on other parts of a tree keep their own results.
        part = scan.selection.roots, options.min_nodes, scan.config.include_tests
        self.name = *part, lowest, self._least

    def search(self) -> tuple[list[_Row], set[int]]:
        """Among all the units. No pair is measured that the last such search had."""
        search = Search(self._units, self._lowest, set(range(len(self._units))))
        known = self._scan.cache.load("likeness", *self.name)
        rows, measured = self._measured(search.proposed, known)
        self._scan.cache.save(measured, "likeness", *self.name)
        return rows, search.crowded

    def update(
        self, keys: list[int], rows: list[_Row], crowded: set[int]
    ) -> tuple[list[_Row], set[int]] | None:
        """From what an earlier search found among other `keys`. Only new code is searched for.

        None if the change touches a crowd, where it may part two old neighbours or join them.
        """
        position_of = _positions(self.keys)
        moved = {
            old: position_of.pop(key) for key, old in _positions(keys).items() if key in position_of
        }
        if not crowded <= moved.keys():
            return None

        new = set(position_of.values())
        search = Search(self._units, self._lowest, new)
        touched = new.union(*search.proposed)
        crowded = {moved[position] for position in crowded}
        if touched & (crowded | search.crowded):
            return None

        found, _ = self._measured(search.proposed, {})
        for (one, other), row in rows:
            if one in moved and other in moved:
                found.append((ordered(moved[one], moved[other]), row))

        # With so many partners, a unit may have come to be in a crowd.
        partners = Counter(chain.from_iterable(pair for pair, _ in found))
        if any(partners[position] > CROWD for position in touched):
            return None
        return sorted(found), crowded

    def in_order(self, pair: Proposal) -> Proposal:
        """The order goes by the code, so that no name or path has a say in the result."""
        one, other = pair
        return pair if self.keys[one] <= self.keys[other] else (other, one)

    def _measured(self, proposed: list[Proposal], known: _Known) -> tuple[list[_Row], _Known]:
        """The rows that are of interest, and the likeness of every pair."""
        names, unknown = [], {}
        for one, other in map(self.in_order, proposed):
            names.append((self.keys[one], self.keys[other], one == other))
            if names[-1] not in known:
                unknown[names[-1]] = one, other
        if unknown:
            known.update(zip(unknown, self._measure(list(unknown.values())), strict=True))

        rows = [
            (pair, known[name]) for pair, name in zip(proposed, names, strict=True) if known[name]
        ]
        return rows, {name: known[name] for name in names}

    def _measure(self, pairs: list[Proposal]) -> Iterable[tuple[int, ...]]:
        # Most edits leave nothing to measure.
        from pytest_gates.code.matching.measure import measure_batches
        from pytest_gates.code.scan.workers import processes_for, share_out

        starts = range(0, len(pairs), _BATCH)
        batches = [(pairs[at : at + _BATCH], str(self._lowest), self._least) for at in starts]
        records = [b""] * len(self._units)
        for position in set(chain.from_iterable(pairs)):
            records[position] = record_of([self._units[position]])

        processes = processes_for(len(pairs) // PAIRS_PER_JOB, self._scan.jobs)
        inputs = [*records, *map(marshal.dumps, reversed(batches))]
        return chain.from_iterable(share_out(measure_batches, inputs, len(batches), processes))


def _positions(keys: list[int]) -> dict[int, int]:
    """Exact copies have one key, so each further one has its number above the key's 64 bits."""
    positions: dict[int, int] = {}
    copies: Counter[int] = Counter()
    for position, key in enumerate(keys):
        if key in positions:
            copies[key] += 1
            positions[key + (copies[key] << 64)] = position
        else:
            positions[key] = position
    return positions


def _key(unit: Unit) -> int:
    """The same for units that every search and measure takes for the same."""
    return unit.wording ^ unit.shape ^ unit.pasted_shape ^ unit.traits
