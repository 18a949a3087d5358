"""Deciding which statement of one suite stands for which statement of another."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import islice
from typing import Any, NamedTuple

from pytest_gates.code.explain.likeness import Likeness, sync_type
from pytest_gates.code.explain.nesting import Opening, openings
from pytest_gates.code.parse.syntax import is_bare_string, without_await

# A statement from each side. One that has no counterpart is paired with None.
Pair = tuple[ast.stmt | None, ast.stmt | None]

# How many levels are taken out of one pair of suites, and how many ways are tried for a statement.
_MAX_OPENED = 8
_MAX_TRIED = 8
# The share of the statements that rise by a level which must then find a counterpart.
_MIN_GAIN = 0.4
# Statements that are much alike share a token or two more or less by chance.
_NOISE = 2


class Alignment(NamedTuple):
    """The pairs, and the levels that were taken out of each side to find them."""

    pairs: list[Pair]
    opened: tuple[list[Opening], list[Opening]]


class Aligner:
    """Aligns the suites of two functions. A statement in a nested definition has no fingerprint."""

    def __init__(self, fingerprints: Mapping[ast.stmt, int], likeness: Likeness) -> None:
        self._fingerprints = fingerprints
        self._likeness = likeness

    def align(self, left: list[ast.stmt], right: list[ast.stmt]) -> Alignment:
        left, right = _active(left), _active(right)
        alignment = Alignment([], ([], []))
        left_keys, right_keys = list(map(self._key, left)), list(map(self._key, right))
        if left_keys != right_keys and self._likeness.can_pair(left, right):
            self._align_by_likeness(left, right, alignment)
            return alignment
        for is_equal, in_left, in_right in _stretches(left_keys, right_keys):
            ones, others = left[in_left], right[in_right]
            if is_equal:
                alignment.pairs.extend(zip(ones, others, strict=True))
            elif self._likeness.can_pair(ones, others):
                self._align_by_likeness(ones, others, alignment)
            else:
                alignment.pairs.extend(_align_by_type(ones, others))
        return alignment

    def _key(self, statement: ast.stmt) -> object:
        return self._fingerprints.get(statement, type(statement))

    def _align_by_likeness(
        self, left: list[ast.stmt], right: list[ast.stmt], alignment: Alignment
    ) -> None:
        """Take out a level wherever that lets more statements pair up, the best gain first."""
        suites = [left, right]
        opened = []
        shared, pairs = self._likeness.pair(left, right)
        for _ in range(_MAX_OPENED):
            best = None
            most = shared + _NOISE
            for side, opening in self._openings(pairs):
                trial = suites.copy()
                trial[side] = _opened(suites[side], opening)
                if not self._likeness.can_pair(*trial):
                    continue
                trial_shared, trial_pairs = self._likeness.pair(*trial)
                if trial_shared > most and self._is_worth(opening, trial_pairs):
                    most = trial_shared
                    best = side, opening, trial, trial_pairs
            if best is None:
                break
            side, opening, suites, pairs = best
            shared = most
            opened.append((side, opening))
        alignment.pairs.extend(pairs)
        for side, opening in opened:
            alignment.opened[side].append(_as_it_turned_out(opening, pairs))

    def _openings(self, pairs: list[Pair]) -> Iterator[tuple[int, Opening]]:
        for pair in pairs:
            one, other = pair
            if one and other and self._fingerprints.get(one, 0) == self._fingerprints.get(other, 1):
                continue
            for side, statement in enumerate(pair):
                if statement:
                    yield from ((side, way) for way in islice(openings(statement), _MAX_TRIED))

    def _is_worth(self, opening: Opening, pairs: list[Pair]) -> bool:
        """Whether what rose really is in the other function, and not just something of its type."""
        freed = _active(opening.freed)
        # A branch that rose may still carry an `else` of its own, so the smaller size counts.
        found = size = 0.0
        for one, other in pairs:
            if one in freed or other in freed:
                size += min(self._likeness.size(node) for node in (one, other) if node)
                if one and other:
                    found += self._likeness.pair([one], [other])[0]
        return found > 0 and found >= _MIN_GAIN * size


def as_scored(node: Any) -> Any:
    """A node without the `await` or the annotation that the score leaves out."""
    node = without_await(node)
    if type(node) is ast.AnnAssign and node.value:
        return ast.copy_location(ast.Assign([node.target], node.value), node)
    return node


def _as_it_turned_out(opening: Opening, pairs: list[Pair]) -> Opening:
    """An `else` was only dedented if the other function has its `if`."""
    head = opening.statements[0]
    if opening.kind != "wrapper" and ((head, None) in pairs or (None, head) in pairs):
        return opening._replace(kind="branch")
    return opening


def _opened(suite: list[ast.stmt], opening: Opening) -> list[ast.stmt]:
    index = suite.index(opening.statement)
    return [*suite[:index], *_active(opening.statements), *suite[index + 1 :]]


def _align_by_type(left: list[ast.stmt], right: list[ast.stmt]) -> Iterator[Pair]:
    left_types, right_types = list(map(sync_type, left)), list(map(sync_type, right))
    for is_equal, in_left, in_right in _stretches(left_types, right_types):
        if is_equal:
            yield from zip(left[in_left], right[in_right], strict=True)
        else:
            yield from ((statement, None) for statement in left[in_left])
            yield from ((None, statement) for statement in right[in_right])


def _stretches(
    left: Sequence[object], right: Sequence[object]
) -> Iterator[tuple[bool, slice, slice]]:
    """Cut both lists into stretches that correspond, and say of each whether it is equal."""
    if left == right:
        yield True, slice(None), slice(None)
        return
    matcher = SequenceMatcher(None, left, right)
    for tag, left_start, left_end, right_start, right_end in matcher.get_opcodes():
        yield tag == "equal", slice(left_start, left_end), slice(right_start, right_end)


def _active(suite: list[ast.stmt]) -> list[ast.stmt]:
    return list(filter(_does_something, suite))


def _does_something(statement: ast.stmt) -> bool:
    """A bare annotation and a docstring do nothing."""
    if isinstance(statement, ast.AnnAssign):
        return statement.value is not None
    return not is_bare_string(statement)
