"""How alike two units are, and how much they share. It depends on those two alone.

What two stretches of code share is the count of nodes that both have, in the same order, less the
nodes that only one has. It is what a shared function would save, net of what it would cost.
"""

import marshal
import re
import sys
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import product

from rapidfuzz.distance.LCSseq import similarity as common_length

from pytest_gates.code.matching.jaccard import Bounds, is_same_shape, overlap
from pytest_gates.code.matching.likeness import NEARLY_ALL, Likeness
from pytest_gates.code.parse.tokens import WORD_COUNT
from pytest_gates.code.parse.unit import Unit, read_units

# What it costs to pass over a clause that only one side has.
_GAP_COST = 3
# How far to step on each side to the next pair of clauses, the likeliest first.
_STEPS = ((1, 1), (2, 1), (1, 2), (2, 2), (3, 1), (1, 3), (3, 2), (2, 3), (3, 3))
# A shorter clause, such as `return total`, is no reason to start a run.
_SHORTEST_START = 4
# A unit that repeats one clause without end would otherwise take quadratic time.
_MOST_PARTNERS = 8
_MOST_STARTS = 40
# A change that this many different words have undergone is one word, swapped throughout.
_SWAPPED_WORDS = 3
# It bounds the memory of each worker. Pairs come in source order, so most find their code kept.
_CODES_KEPT = 2048
_WORD = re.compile("[\U00010000-\U0010ffff]")
_UTF_32 = f"utf-32-{sys.byteorder[0]}e"


class Code:
    """A unit's tokens as text, clause by clause. An outline is a text with its words erased."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        tokens = str(unit.token_data, _UTF_32)
        self.clauses = [tokens[first:end] for first, end, _, _ in unit.clauses]
        self.text = "".join(self.clauses)
        self.outlines = _WORD.sub("w", "\n".join(self.clauses)).split("\n")
        self.by_outline: dict[str, list[int]] = {}
        for position, outline in enumerate(self.outlines):
            if len(outline) >= _SHORTEST_START:
                self.by_outline.setdefault(outline, []).append(position)


def measure_batches(inputs: Sequence[bytes], batches: Iterable[int]) -> dict[int, object]:
    """A job for workers: the likeness of each pair in each batch, or () if it is of no interest.

    The inputs are a record of each unit, and then the batches, the first last. A batch has the
    positions of its pairs' records, and the lowest score and the fewest shared nodes of interest.
    """
    code = lru_cache(_CODES_KEPT)(lambda number: Code(*read_units("", inputs[number])))
    rows: dict[int, object] = {}
    for batch in batches:
        pairs, score, least = marshal.loads(inputs[-1 - batch])
        bounds = Bounds(Fraction(score))
        found = [measure(code(one), code(other), bounds, least) for one, other in pairs]
        rows[batch] = [tuple(likeness or ()) for likeness in found]
    return rows


def measure(one: Code, other: Code, lowest: Bounds, least: int) -> Likeness | None:
    """None if the two score under `lowest`, share under `least` nodes, and neither holds the other.

    Given one unit twice, it looks for a block that the unit holds twice.
    """
    if one is other:
        run = _best_run(one, one)
        return Likeness(0, 1, 0, False, *run) if run[0] >= least else None
    left, right = one.unit, other.unit
    if left.wording == right.wording and left.shape == right.shape:
        return Likeness(1, 1, left.size, left.comparable)

    # With a text twice as long as the other, more is left over than could be shared.
    shorter, longer = sorted((one, other), key=lambda code: len(code.text))
    whole = _shared(one.text, other.text) if len(longer.text) < 2 * len(shorter.text) else 0
    run = _best_run(one, other)
    holds_one = shorter.unit.comparable and max(whole, run[0]) >= len(shorter.text) * NEARLY_ALL
    if one.outlines == other.outlines:
        whole = max(whole, _shared_but_for_a_swap(one, other))

    if is_same_shape(left, right):
        if sorted(one.clauses) == sorted(other.clauses):
            whole = max(whole, left.size - 1)  # Another order is one change.
        return Likeness(1, 1, whole, holds_one, *run)

    # Most pairs share little. That their score is low too is far quicker to tell than what it is.
    sizes = left.size + right.size
    needed = 0 if holds_one or max(whole, run[0], 0) >= least else lowest.least_overlap(sizes)
    common = overlap(left, right, needed)
    return Likeness(common, sizes - common, whole, holds_one, *run) if common >= needed else None


def _shared(one: str, other: str) -> int:
    """The common length, less what each has beyond it."""
    if one == other:
        return len(one)
    common: int = common_length(one, other)
    return 3 * common - len(one) - len(other)


def _shared_but_for_a_swap(one: Code, other: Code) -> int:
    """For code of one outline. A word's token is a sum, so a swap moves each by one amount."""
    moves: dict[int, dict[int, str]] = {}
    for before, after in zip(one.clauses, other.clauses, strict=True):
        if before == after:
            continue
        for old, new in zip(before, after, strict=True):
            if old != new:
                moves.setdefault((ord(new) - ord(old)) % WORD_COUNT, {})[ord(old)] = new
    swap = max(moves.values(), key=len, default={})
    if len(swap) < _SWAPPED_WORDS:
        return 0
    return _shared(one.text.translate(swap), other.text) - 1


def _best_run(one: Code, other: Code) -> tuple[int, ...]:
    """The most that a run of clauses shares, with its first and last clause on each side."""
    starts = []
    for outline in one.by_outline.keys() & other.by_outline.keys():
        partners = other.by_outline[outline][:_MOST_PARTNERS]
        for left, right in product(one.by_outline[outline], partners):
            if one is not other or left < right:
                starts.append((_shared(one.clauses[left], other.clauses[right]), left, right))
    starts.sort(reverse=True)

    runs: list[tuple[int, ...]] = []
    for shared, left, right in starts[:_MOST_STARTS]:
        if _is_in_a_run(left, right, runs):
            continue
        # Within one unit, the two places must not run into each other.
        ahead = one.clauses[left + 1 : right if one is other else None]
        gain, left_ahead, right_ahead = _extension(ahead, other.clauses[right + 1 :])
        behind = other.clauses[left + left_ahead + 1 if one is other else 0 : right]
        more, left_behind, right_behind = _extension(one.clauses[:left][::-1], behind[::-1])
        ends = left - left_behind, left + left_ahead, right - right_behind, right + right_ahead
        runs.append((shared + gain + more, *ends))
    return max(runs, default=(0,))


def _is_in_a_run(left: int, right: int, runs: list[tuple[int, ...]]) -> bool:
    for _, left_first, left_last, right_first, right_last in runs:
        if left_first <= left <= left_last and right_first <= right <= right_last:
            return True
    return False


def _extension(ones: list[str], others: list[str]) -> tuple[int, int, int]:
    """How much more is shared by following both lists, and how many clauses of each that takes."""
    best = (0, 0, 0)
    total = left = right = 0
    left_end, right_end = len(ones), len(others)
    while left < left_end and right < right_end:
        for left_step, right_step in _STEPS:
            if left + left_step > left_end or right + right_step > right_end:
                continue
            one, other = ones[left + left_step - 1], others[right + right_step - 1]
            # This is `_shared`, written out to spare a call in the innermost loop.
            shared = 3 * common_length(one, other) - len(one) - len(other)
            if shared > 0:
                break
        else:
            break
        total += shared - _GAP_COST * (max(left_step, right_step) - 1)
        left, right = left + left_step, right + right_step
        if total >= best[0]:
            best = (total, left, right)
    return best
