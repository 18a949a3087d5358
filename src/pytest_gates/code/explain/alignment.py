"""Lining up the clauses of any number of members, so that what they share stands in one row."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from pytest_gates.code.explain.clauses import Clause

# The share of their tokens that two clauses need, to be one statement in place or elsewhere.
_ALIKE = 0.5
_ALIKE_IF_MOVED = 0.8
# These two keep the work linear, in the length of a member and in the number of members.
_REACH = 40
_MAX_STRAYS = 100

# Clauses that have no partner yet, each with its position.
_Unpaired = list[tuple[int, Clause]]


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
        offered = rows.copy()
        if len(rows) > len(members[0]) + _MAX_STRAYS:
            offered = [row for row in rows if 0 in row.clauses or len(row.clauses) > 1]
        partners, moved = _pair([row.first for row in offered], clauses)

        new: list[Row] = []
        for position, clause in enumerate(clauses):
            if position not in partners:
                new.append(Row(clause, {member: clause}))
                continue
            row = offered[partners[position]]
            row.clauses[member] = clause
            if position in moved:
                row.moved.append(member)
            elif new:
                above = rows.index(row)
                rows[above:above], new = new, []
        rows += new
    return rows


def _pair(known: Sequence[Clause], clauses: Sequence[Clause]) -> tuple[dict[int, int], set[int]]:
    """From positions in `clauses` to those in `known`, and the positions that are out of order."""
    partners = _equal_runs(known, clauses)
    taken = set(partners.values())
    left = [(at, clause) for at, clause in enumerate(clauses) if at not in partners]
    right = [(at, clause) for at, clause in enumerate(known) if at not in taken]

    # A pair at each end gives every other one two neighbours.
    in_order = [(-1, -1), *partners.items(), (len(clauses), len(known))]
    moved = set()
    for *_, position, partner, likeness in sorted(_candidates(left, right)):
        if position in partners or partner in taken:
            continue
        slot = bisect_left(in_order, (position, partner))
        if in_order[slot - 1][1] < partner < in_order[slot][1]:
            in_order.insert(slot, (position, partner))
        elif likeness >= _ALIKE_IF_MOVED:
            moved.add(position)
        else:
            continue
        partners[position] = partner
        taken.add(partner)
    return partners, moved


def _equal_runs(known: Sequence[Clause], clauses: Sequence[Clause]) -> dict[int, int]:
    """The pairs that a plain diff finds. They leave few clauses to be measured."""
    pairs = {}
    matcher = SequenceMatcher(None, [c.key for c in clauses], [c.key for c in known])
    for start, known_start, length in matcher.get_matching_blocks():
        # One equal clause alone may be chance, like an `else`.
        if length > 1 or start == known_start == 0:
            for step in range(length):
                pairs[start + step] = known_start + step
    return pairs


def _candidates(left: _Unpaired, right: _Unpaired) -> Iterator[tuple[float, int, int, int, float]]:
    """The pairs that are alike. Sorted, those that share most come first, and then the nearest."""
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
                yield -likeness * shared, abs(rank - other_rank), position, partner, likeness
