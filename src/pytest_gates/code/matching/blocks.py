"""Pasted blocks: maximal runs of consecutive statements that are in two or more places.

The search reads the rows that `parse.statements` wrote. Statements with the same seed start the
same short run. Each such run is grown as far as its holders agree, and the outermost are kept.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from pytest_gates.code.parse.record import (
    FILLER,
    FINGERPRINT,
    KIND,
    LINE_MASK,
    LINE_SHIFT,
    LINES,
    SEED,
    STATEMENT_WIDTH,
)
from pytest_gates.code.parse.tokens import SIZE_SHIFT
from pytest_gates.code.parse.unit import Unit
from pytest_gates.core.verdict import Place

# A function that repeats itself without end would otherwise take quadratic time.
_MAX_STARTS_PER_FUNCTION = 8
# This many statements of one kind are a list.
_LIST_LENGTH = 3
# The fingerprint in the row before and after each suite.
_GAP = 0

# A function, and where in its `shape_data` a statement's row starts.
_Start = tuple[Unit, int]


class Occurrence(NamedTuple):
    """The lines of one function that hold a block."""

    function: Unit
    line: int
    end_line: int

    @property
    def place(self) -> Place:
        return self.function.place_of(self.line, self.end_line)

    def holds(self, other: "Occurrence") -> bool:
        """Whether another occurrence in the same function lies within this one."""
        return self.line <= other.line and other.end_line <= self.end_line

    def holds_most_of(self, other: "Occurrence") -> bool:
        overlap = min(self.end_line, other.end_line) - max(self.line, other.line) + 1
        return 2 * overlap > other.end_line - other.line + 1


class Block(NamedTuple):
    """A run of statements, and every place that has it.

    One that was found `by_words` has the same words in each place, and may have been edited.
    """

    nodes: int
    fingerprint: int
    occurrences: tuple[Occurrence, ...]
    by_words: bool = False

    @property
    def functions(self) -> list[Unit]:
        return list(dict.fromkeys(occurrence.function for occurrence in self.occurrences))


def find_blocks(
    functions: list[Unit], min_nodes: int, is_known: Callable[[set[Unit]], bool]
) -> list[Block]:
    """The blocks of at least `min_nodes`, the largest saving first.

    `is_known` says whether some functions are one finding already, so that a block adds nothing.
    """
    blocks = []
    for group in _starts_by_seed(functions):
        for starts, length in _maximal_runs(group, is_known):
            if _is_substantial(starts[0], length, min_nodes):
                blocks.append(_block(starts, length))
    large = [block for block in blocks if block.nodes >= min_nodes and len(block.occurrences) > 1]
    return outermost(large)


def outermost(blocks: Iterable[Block]) -> list[Block]:
    """The blocks that no larger one holds in every one of their functions, ranked by saving."""
    # For each function, its occurrences of the blocks kept so far, with the rank of the block.
    kept_in: dict[Unit, list[tuple[int, Occurrence]]] = {}
    kept = []
    for rank, block in enumerate(sorted(blocks, key=_by_size)):
        if not _is_held(block, kept_in):
            kept.append(block)
            for occurrence in block.occurrences:
                kept_in.setdefault(occurrence.function, []).append((rank, occurrence))
    return sorted(kept, key=by_saving)


def without_overlaps(occurrences: Iterable[Occurrence]) -> tuple[Occurrence, ...]:
    """Of occurrences in source order, those that do not run into the one before."""
    kept: list[Occurrence] = []
    for occurrence in occurrences:
        if (
            not kept
            or kept[-1].function is not occurrence.function
            or kept[-1].end_line < occurrence.line
        ):
            kept.append(occurrence)
    return tuple(kept)


def _by_size(block: Block) -> tuple[int, int]:
    return -block.nodes, -len(block.occurrences)


def by_saving(block: Block) -> tuple[int, str]:
    saved_nodes = block.nodes * (len(block.occurrences) - 1)
    return -saved_nodes, str(block.occurrences[0].place)


def _starts_by_seed(functions: list[Unit]) -> Iterable[list[_Start]]:
    """For each seed that occurs more than once, the statements that have it."""
    # Few seeds repeat, so they are counted in bulk before any statement is looked at by itself.
    seeds_of: dict[Unit, list[int]] = {}
    for function in functions:
        first_row = function.offset + function.size
        if first_row < function.end:
            seeds = function.shape_data[first_row + SEED : function.end : STATEMENT_WIDTH]
            seeds_of[function] = seeds.tolist()
    counts = Counter(filter(None, chain.from_iterable(seeds_of.values())))
    repeated = {seed for seed, count in counts.items() if count > 1}

    groups: dict[int, list[_Start]] = {}
    for function, own_seeds in seeds_of.items():
        if not repeated.isdisjoint(own_seeds):
            _add_starts(groups, function, own_seeds, repeated)
    return groups.values()


def _add_starts(
    groups: dict[int, list[_Start]], function: Unit, seeds: list[int], repeated: set[int]
) -> None:
    first_row = function.offset + function.size
    for row, seed in enumerate(seeds):
        if seed in repeated:
            starts = groups.setdefault(seed, [])
            if not _has_enough_of(function, starts):
                starts.append((function, first_row + row * STATEMENT_WIDTH))


def _has_enough_of(function: Unit, starts: list[_Start]) -> bool:
    if len(starts) < _MAX_STARTS_PER_FUNCTION:
        return False
    # The starts of the function in hand are the last in the list.
    holder, _ = starts[-_MAX_STARTS_PER_FUNCTION]
    return holder is function


def _maximal_runs(
    group: list[_Start], is_known: Callable[[set[Unit]], bool]
) -> Iterator[tuple[list[_Start], int]]:
    """Grow a run until its holders part ways, then grow it further for those that still agree."""
    pending = [(group, 1)]
    while pending:
        starts, length = pending.pop()
        if _all_agree(starts, -1):
            continue  # The run from the statement before holds this one.
        holders = {function for function, _ in starts}
        if len(starts) < 2 or is_known(holders):
            continue
        while _all_agree(starts, length):
            length += 1
        yield starts, length
        for agreeing in _split_by_statement(starts, length):
            pending.append((agreeing, length + 1))


def _all_agree(starts: list[_Start], step: int) -> bool:
    """Whether the same statement lies `step` statements after every start."""
    found = {function.shape_data[row + step * STATEMENT_WIDTH] for function, row in starts}
    return len(found) == 1 and _GAP not in found


def _split_by_statement(starts: list[_Start], step: int) -> Iterable[list[_Start]]:
    """Group starts by the statement `step` statements on. Those whose suite has ended drop out."""
    groups: dict[int, list[_Start]] = {}
    for function, row in starts:
        fingerprint = function.shape_data[row + step * STATEMENT_WIDTH]
        if fingerprint != _GAP:
            groups.setdefault(fingerprint, []).append((function, row))
    return groups.values()


def _column(start: _Start, length: int, column: int) -> Sequence[int]:
    """One number from each row of a run."""
    function, row = start
    return function.shape_data[row + column : row + length * STATEMENT_WIDTH : STATEMENT_WIDTH]


def _is_substantial(start: _Start, length: int, min_nodes: int) -> bool:
    """Whether a run has logic enough beside its tables, imports and lists of one kind."""
    kinds = _column(start, length, KIND)
    # In a run of just two statements, two of a kind are a list already.
    list_length = max(2, min(_LIST_LENGTH, length))
    listed = {kind for kind, count in Counter(kinds).items() if count >= list_length}
    listed.add(FILLER)

    logic_nodes = 0
    for fingerprint, kind in zip(_column(start, length, FINGERPRINT), kinds, strict=True):
        nodes = fingerprint >> SIZE_SHIFT
        # A statement of no kind that is a block by itself is still one when it is repeated.
        is_block_by_itself = kind == fingerprint and nodes >= min_nodes
        if kind not in listed or is_block_by_itself:
            logic_nodes += nodes
    return logic_nodes * 2 >= min_nodes


def _block(starts: list[_Start], length: int) -> Block:
    fingerprints = tuple(_column(starts[0], length, FINGERPRINT))
    nodes = sum(fingerprint >> SIZE_SHIFT for fingerprint in fingerprints)
    occurrences = tuple(_occurrence(start, length) for start in starts)
    if len({function for function, _ in starts}) == 1:
        occurrences = without_overlaps(sorted(occurrences, key=lambda found: found.line))
    return Block(nodes, hash(fingerprints), occurrences)


def _occurrence(start: _Start, length: int) -> Occurrence:
    function, _ = start
    lines = _column(start, length, LINES)
    return Occurrence(function, lines[0] >> LINE_SHIFT, lines[-1] & LINE_MASK)


def _is_held(block: Block, kept_in: dict[Unit, list[tuple[int, Occurrence]]]) -> bool:
    ranks_around: dict[Unit, set[int]] = {}
    for occurrence in block.occurrences:
        ranks = ranks_around.setdefault(occurrence.function, set())
        for rank, outer in kept_in.get(occurrence.function, ()):
            if outer.holds_most_of(occurrence) if block.by_words else outer.holds(occurrence):
                ranks.add(rank)
    return bool(set.intersection(*ranks_around.values()))
