"""The pairs of units that may share code, each with its likeness."""

import marshal
from array import array
from collections.abc import Set
from fractions import Fraction
from hashlib import sha256
from itertools import chain
from typing import NamedTuple

from pytest_gates.code.matching.likeness import Likeness
from pytest_gates.code.parse.unit import Unit, record_of
from pytest_gates.code.scan.index import Scan

# With fewer shared nodes, a pair counts only for its score, or if they are all of a function.
LEAST_SHARED = 20
# With fewer pairs than this for each process, starting one costs more than it saves.
PAIRS_PER_JOB = 1500
_BATCH = 50

# Two units, by their positions in a list.
_Positions = tuple[int, int]
# A likeness, as a tuple that can be stored.
_Row = tuple[int, ...]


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
    return Pair(one, other, measure(code, code if one is other else Code(other)))


def find_pairs(
    scan: Scan, units: list[Unit], lowest: Fraction, focus: Set[Unit] | None = None
) -> list[Pair]:
    """The pairs that score `lowest`, or that share enough code to have a level.

    With a `focus`, only the pairs that have a unit in it.
    """
    options = scan.config.originality
    least = min(LEAST_SHARED, options.min_block_nodes // 2)
    # So that runs on other parts of a tree keep their own results.
    name = scan.selection.roots, options.min_nodes, scan.config.include_tests
    whole_key = sha256(array("Q", map(_key, units))).digest()

    stored = scan.cache.load("pairs", name, lowest, least) if focus is None else {}
    found = stored.get(whole_key)
    if found is None:
        found = []
        for one, other, row in _measured(scan, units, lowest, name, focus):
            likeness = Likeness(*row)
            if likeness.shared >= least or likeness.holds_one or likeness.reaches(lowest):
                found.append((one, other, row))
        if focus is None:
            scan.cache.save({whole_key: found}, "pairs", name, lowest, least)
    return [Pair(units[one], units[other], Likeness(*row)) for one, other, row in found]


def _measured(
    scan: Scan, units: list[Unit], lowest: Fraction, name: object, focus: Set[Unit] | None
) -> list[tuple[int, int, _Row]]:
    """Each proposed pair with its likeness. One that is cached is not measured again."""
    from pytest_gates.code.matching.proposals import propose  # A cached run searches nothing.

    keys = list(map(_key, units))
    proposed = []
    for one, other in propose(units, lowest, scan.cache, name, focus):
        # The order goes by the code, so that no name or path has a say in the result.
        if keys[one] > keys[other]:
            one, other = other, one
        proposed.append((one, other, (keys[one], keys[other], one == other)))

    known = scan.cache.load("likeness", name)
    unknown = {key: (one, other) for one, other, key in proposed if key not in known}
    if unknown:
        known.update(zip(unknown, _measure(units, list(unknown.values()), scan.jobs), strict=True))
        if focus is None:
            scan.cache.save({key: known[key] for _, _, key in proposed}, "likeness", name)
    return [(one, other, known[key]) for one, other, key in proposed]


def _measure(units: list[Unit], pairs: list[_Positions], jobs: int | None) -> list[_Row]:
    from pytest_gates.code.matching.measure import measure_batches
    from pytest_gates.code.scan.workers import processes_for, share_out

    batches = [pairs[start : start + _BATCH] for start in range(0, len(pairs), _BATCH)]
    records = [b""] * len(units)
    for position in set(chain.from_iterable(pairs)):
        records[position] = record_of([units[position]])

    processes = processes_for(len(pairs) // PAIRS_PER_JOB, jobs)
    inputs = [*records, *map(marshal.dumps, reversed(batches))]
    return list(chain.from_iterable(share_out(measure_batches, inputs, len(batches), processes)))


def _key(unit: Unit) -> int:
    """The same for units that every search and measure takes for the same."""
    return unit.wording ^ unit.shape ^ unit.pasted_shape ^ unit.traits
