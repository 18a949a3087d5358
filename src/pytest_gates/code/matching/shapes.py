"""The Jaccard score of shapes, as a measure for the search."""

import sys
from array import array
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from fractions import Fraction
from itertools import filterfalse

from pytest_gates.code.matching.join import join
from pytest_gates.code.matching.match import Match
from pytest_gates.code.parse.tokens import SIZE_SHIFT
from pytest_gates.code.parse.unit import Unit

_WORD_BYTES = 8
# Where in a fingerprint's bytes the low bits of its subtree's size lie.
_SIZE_BYTE = SIZE_SHIFT // 8 if sys.byteorder == "little" else _WORD_BYTES - 1 - SIZE_SHIFT // 8
# No real subtree is so large. Fillers therefore sort first, and leave less of the join's prefix.
_FILLER = 1 << 63
_FILLERS_PER_KEY = 1 << 32


class ShapeMeasure:
    def __init__(self, threshold: Fraction) -> None:
        self._threshold = threshold

    def features(self, unit: Unit) -> Sequence[int]:
        return unit.fingerprints

    def outline(self, unit: Unit) -> Hashable:
        """The sizes of the subtrees."""
        return bytes(unit.fingerprints)[_SIZE_BYTE::_WORD_BYTES]

    def without(self, unit: Unit, hidden: Set[int]) -> Hashable:
        return unit.size, tuple(filterfalse(hidden.__contains__, unit.fingerprints))

    def stand_in(self, unit: Unit, hidden: Set[int], key: int) -> Unit:
        kept = array("Q", filterfalse(hidden.__contains__, unit.fingerprints))
        lowest = _FILLER + key * _FILLERS_PER_KEY
        fillers = array("Q", range(lowest + unit.size - len(kept), lowest, -1))
        return replace(unit, shape_data=memoryview(fillers + kept), offset=0, shape=key)

    def join(self, units: Iterable[Unit], known: Collection[int]) -> Iterator[Match]:
        return join(units, self._threshold, known)
