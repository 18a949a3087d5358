"""Lining up the clauses of any number of members, so that what they share stands in one row."""

from bisect import bisect_left, insort
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from pytest_gates.code.explain.clauses import Clause

# The share of their tokens that two clauses need, to be one statement in place or elsewhere.
_ALIKE = 0.5
_ALIKE_IF_MOVED = 0.8
# These two keep the work linear, in the length of a member and in the number of members.
_REACH = 40
_MAX_STRAYS = 100


@dataclass(eq=False)
class Row:
    """One statement of the form: each member's clause, and the members that have it elsewhere."""

    first: Clause
    clauses: dict[int, Clause]
    moved: list[int] = field(default_factory=list)


def align(members: Sequence[Sequence[Clause]]) -> list[Row]:
    """Each member in turn joins the rows of those before it, and adds rows for what is left."""
    rows: list[Row] = []
    for member, clauses in enumerate(members):
        offered = rows
        if len(rows) > len(members[0]) + _MAX_STRAYS:
            offered = [row for row in rows if 0 in row.clauses or len(row.clauses) > 1]
        in_place, moved = _pair([row.first for row in offered], clauses)

        new_before: dict[Row, list[Row]] = {}
        new: list[Row] = []
        for position, clause in enumerate(clauses):
            if position in moved:
                row = offered[moved[position]]
                row.clauses[member] = clause
                row.moved.append(member)
            elif position in in_place:
                row = offered[in_place[position]]
                row.clauses[member] = clause
                new_before[row], new = new, []
            else:
                new.append(Row(clause, {member: clause}))

        earlier, rows = rows, []
        for row in earlier:
            rows += new_before.get(row, ())
            rows.append(row)
        rows += new
    return rows


def _pair(
    known: Sequence[Clause], clauses: Sequence[Clause]
) -> tuple[dict[int, int], dict[int, int]]:
    """From positions in `clauses` to those in `known`: the pairs in order, and the others."""
    in_order = _equal_runs(known, clauses)
    paired = {position for position, _ in in_order}
    taken = {partner for _, partner in in_order}
    left = [(at, clause) for at, clause in enumerate(clauses) if at not in paired]
    right = [(at, clause) for at, clause in enumerate(known) if at not in taken]
    moved = {}
    for *_, position, partner, likeness in sorted(_candidates(left, right)):
        if position in paired or partner in taken:
            continue
        if _keeps_order(in_order, position, partner):
            insort(in_order, (position, partner))
        elif likeness >= _ALIKE_IF_MOVED:
            moved[position] = partner
        else:
            continue
        paired.add(position)
        taken.add(partner)
    return dict(in_order), moved


def _equal_runs(known: Sequence[Clause], clauses: Sequence[Clause]) -> list[tuple[int, int]]:
    """The pairs that a plain diff finds. They leave few clauses to be measured."""
    pairs = []
    matcher = SequenceMatcher(None, [c.key for c in clauses], [c.key for c in known])
    for start, known_start, length in matcher.get_matching_blocks():
        # One equal clause alone may be chance, like an `else`.
        if length > 1 or start == known_start == 0:
            pairs += [(start + step, known_start + step) for step in range(length)]
    return pairs


def _keeps_order(pairs: list[tuple[int, int]], position: int, partner: int) -> bool:
    """Whether one more pair would cross none of these."""
    slot = bisect_left(pairs, (position, partner))
    if slot > 0 and pairs[slot - 1][1] > partner:
        return False
    return slot == len(pairs) or pairs[slot][1] > partner


def _candidates(
    left: list[tuple[int, Clause]], right: list[tuple[int, Clause]]
) -> list[tuple[float, int, int, int, float]]:
    """The pairs that are alike. Sorted, those that share most come first, and then the nearest."""
    candidates = []
    reach = _REACH + min(abs(len(left) - len(right)), _MAX_STRAYS)
    for rank, (position, clause) in enumerate(left):
        for other_rank in range(max(rank - reach, 0), min(rank + reach, len(right))):
            partner, other = right[other_rank]
            if clause.term.kind != other.term.kind:
                continue
            shared = len(clause.tokens & other.tokens)
            likeness = 2 * shared / (len(clause.tokens) + len(other.tokens))
            # Two functions' own `def`s belong together, whatever their defaults.
            if clause.key == other.key or clause.term.kind == "FunctionDef":
                likeness = 1
            if likeness >= _ALIKE:
                distance = abs(rank - other_rank)
                candidates.append((-likeness * shared, distance, position, partner, likeness))
    return candidates
