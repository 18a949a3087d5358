"""Did the twin need this fix too? A small edit of code that an untouched function still holds.

The limits were chosen with `benchmarks/questions.py`.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from heapq import nlargest
from itertools import takewhile
from typing import NamedTuple

from pytest_gates.code.allowlist.base import Base
from pytest_gates.code.explain.excerpts import Excerpt
from pytest_gates.code.parse.tokens import Memo
from pytest_gates.code.parse.unit import Span, Unit
from pytest_gates.code.questions.statements import Statement, statements_of
from pytest_gates.code.scan.index import Scan

# A larger change is a feature or a redesign, and a larger edit is a rewrite.
_MOST_FUNCTIONS = 5
_MOST_REMOVED, _MOST_ADDED = 3, 5
# With fewer tokens the likeness may be chance, and with more twins the code is an idiom.
_LEAST_TOKENS = 30
_MOST_TWINS = 3
_MOST_CANDIDATES = 30
_LOGGING = re.compile(r"print\(|\w*(?:\.\w+)?\.(?:debug|info|warning|print)\b")


class Edit(NamedTuple):
    """The statements from `start` to `end` of the `old` ones gave way to those `added`."""

    old: Sequence[Statement]
    start: int
    end: int
    added: Sequence[Statement]

    @property
    def removed(self) -> Sequence[Statement]:
        return self.old[self.start : self.end]

    def place_in(self, twin: Sequence[Statement]) -> tuple[Statement, Statement] | None:
        """The first and last statement at which another function could take this edit."""
        known = {statement.tokens for statement in self.old}
        news = {statement.tokens for statement in self.added} - known
        if any(statement.tokens in news for statement in twin):
            return None
        size = self.end - self.start
        for start in range(len(twin) - size + 1):
            if self._fits(twin, start):
                first = start if size else max(start - 1, 0)
                return twin[first], twin[min(start + max(size, 1), len(twin)) - 1]
        return None

    def _fits(self, twin: Sequence[Statement], start: int) -> bool:
        end = start + len(self.removed)
        held = list(zip(self.removed, twin[start:end], strict=True))
        if not _corresponds(held):
            return False
        above = _in_step(self.old[: self.start][::-1], twin[:start][::-1])
        below = _in_step(self.old[self.end :], twin[end:])

        # What is only added has its place by both of its neighbours.
        has_top = above or self.start == start == 0
        has_bottom = below or (self.end == len(self.old) and end == len(twin))
        if not held and not (has_top and has_bottom):
            return False
        shared = [own for own, _ in (*held, *above, *below)]
        if sum(statement.size for statement in shared) < _LEAST_TOKENS:
            return False

        # The twin must have each variable that the new code reads, by that name or in its place.
        made = {name for statement in self.added for name in statement.made}
        return _locals(self.added) - made <= _locals([*twin, *shared])


class MissedFix(NamedTuple):
    """`fixed` and `twin` are the lines of the new code, and those that still hold the old."""

    edit: Edit
    fixed: Span
    twin: Span


def missed_fixes(scan: Scan, base: Base) -> list[MissedFix]:
    edited = base.edited()
    if len(edited) > _MOST_FUNCTIONS:
        return []
    found: dict[tuple[Unit, Unit], MissedFix] = {}
    statements = Memo(lambda unit: statements_of(Excerpt(scan.tree, unit)))
    for unit, old_unit in edited.items():
        old = statements_of(Excerpt(base.earlier.tree, old_unit))
        for edit in _edits(old, statements[unit]):
            fixed = Span(unit, edit.added[0].line, edit.added[-1].end_line)
            twins = []
            for other in _candidates(edit, old_unit, scan, base):
                place = edit.place_in(statements[other])
                if place:
                    twins.append(Span(other, place[0].line, place[1].end_line))
            for twin in twins if len(twins) <= _MOST_TWINS else ():
                found.setdefault((unit, twin.unit), MissedFix(edit, fixed, twin))
    return list(found.values())


def _edits(old: list[Statement], new: list[Statement]) -> Iterator[Edit]:
    """The small edits that change what the function does."""
    hunks = _hunks([one.tokens for one in old], [one.tokens for one in new])
    # A slip in the use of locals, such as two swapped, shows only by their names.
    if not hunks and _locals(old) == _locals(new):
        hunks = _hunks([one[:2] for one in old], [one[:2] for one in new])
    for start, end, at, to in hunks:
        # An insertion among like statements can be cut in two ways. The later starts at its head.
        while start == end < len(old) and new[at].tokens == old[start].tokens:
            start, end, at, to = start + 1, end + 1, at + 1, to + 1
        edit = Edit(old, start, end, new[at:to])
        is_small = end - start <= _MOST_REMOVED and 0 < to - at <= _MOST_ADDED
        # One that makes a variable for new code further on is a piece of something larger.
        is_whole = _locals(new[to:]).isdisjoint(_locals(edit.added) - _locals(old))
        if is_small and is_whole and _acts(edit):
            yield edit


def _locals(statements: Sequence[Statement]) -> set[str]:
    return {name for statement in statements for name in statement.locals}


def _hunks(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int, int, int]]:
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(start, end, at, to) for kind, start, end, at, to in steps if kind != "equal"]


def _acts(edit: Edit) -> bool:
    """Whether it does more than reword a message, or log."""
    return _deeds(edit.removed) != _deeds(edit.added) or _words(edit.removed) == _words(edit.added)


def _words(statements: Sequence[Statement]) -> list[tuple[str, ...]]:
    return [statement.tokens for statement in statements]


def _deeds(statements: Sequence[Statement]) -> list[str]:
    doing = (one.tokens for one in statements if not _LOGGING.match("".join(one.tokens[:3])))
    return [token for tokens in doing for token in tokens if " " not in token]


def _candidates(edit: Edit, old_unit: Unit, scan: Scan, base: Base) -> list[Unit]:
    """The untouched functions that hold the edit's longest clause. This takes no parse."""
    around = edit.removed or edit.old[max(edit.start - 1, 0) : edit.end + 1]
    lines = {statement.line for statement in around}
    clauses = [
        old_unit.tokens[first:end] for first, end, line, _ in old_unit.clauses if line in lines
    ]
    if not clauses:
        return []
    clause = bytes(max(clauses, key=len))
    holders = [unit for unit in scan.functions if clause in unit.token_data]
    untouched = [unit for unit in holders if base.is_untouched(unit)]
    # Those that share the most words come first.
    words = set(old_unit.words)
    return nlargest(
        _MOST_CANDIDATES, untouched, key=lambda unit: len(words.intersection(unit.words))
    )


def _in_step(
    own: Sequence[Statement], theirs: Sequence[Statement]
) -> list[tuple[Statement, Statement]]:
    """The pairs from the start of both rows, for as long as they are alike."""
    return list(takewhile(lambda pair: pair[0].is_like(pair[1]), zip(own, theirs, strict=False)))


def _corresponds(pairs: list[tuple[Statement, Statement]]) -> bool:
    """Whether one renaming of locals turns each statement into its partner."""
    if any(own.tokens != theirs.tokens for own, theirs in pairs):
        return False
    renaming = {
        names for own, theirs in pairs for names in zip(own.locals, theirs.locals, strict=True)
    }
    return len(renaming) == len(dict(renaming))
