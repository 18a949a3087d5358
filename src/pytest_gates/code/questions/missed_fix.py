"""Did the twin need this fix too? A small edit of code that an untouched function still holds.

The limits were chosen with `benchmarks/questions.py`.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from heapq import nlargest
from itertools import takewhile
from typing import NamedTuple

from pytest_gates.code.allowlist.base import Base
from pytest_gates.code.explain.excerpts import Excerpt
from pytest_gates.code.parse.tokens import Memo
from pytest_gates.code.parse.unit import Span, Unit
from pytest_gates.code.questions.statements import Statement, Statements, statements_of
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
    """The statements `removed` gave way to those `added`, between the old ones around them."""

    above: Statements
    removed: Statements
    below: Statements
    added: Statements

    def place_in(self, twin: Statements) -> tuple[Statement, Statement] | None:
        """The first and last statement at which another function could take this edit."""
        news = set(_words(self.added)).difference(_words(self.above + self.removed + self.below))
        if news.intersection(_words(twin)):
            return None
        for start in range(len(twin) - len(self.removed) + 1):
            end = start + len(self.removed)
            above, held, below = twin[:start], twin[start:end], twin[end:]
            if _corresponds(self.removed, held) and self._fits(above, held, below):
                place = held or above[-1:] + below[:1]
                return place[0], place[-1]
        return None

    def _fits(self, above: Statements, held: Statements, below: Statements) -> bool:
        top = _in_step(self.above[::-1], above[::-1])
        bottom = _in_step(self.below, below)

        # What is only added has its place by both of its neighbours, or at an end of both.
        has_top = top or not (self.above or above)
        has_bottom = bottom or not (self.below or below)
        if not held and not (has_top and has_bottom):
            return False
        shared = self.removed + top + bottom
        if sum(statement.size for statement in shared) < _LEAST_TOKENS:
            return False

        # The twin must have each variable that the new code reads, by that name or in its place.
        made = {name for statement in self.added for name in statement.made}
        return _locals(self.added) - made <= _locals(above + held + below + shared)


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
                if place := edit.place_in(statements[other]):
                    twins.append(Span(other, place[0].line, place[1].end_line))
            for twin in twins if len(twins) <= _MOST_TWINS else ():
                found.setdefault((unit, twin.unit), MissedFix(edit, fixed, twin))
    return list(found.values())


def _edits(old: Statements, new: Statements) -> Iterator[Edit]:
    """The small edits that change what the function does."""
    matcher = SequenceMatcher[object](None, _words(old), _words(new), autojunk=False)
    # A slip in the use of locals, such as two swapped, shows only by their names.
    if _words(old) == _words(new) and _locals(old) == _locals(new):
        matcher.set_seqs([one[:2] for one in old], [one[:2] for one in new])

    for kind, start, end, at, to in matcher.get_opcodes():
        if kind == "equal" or end - start > _MOST_REMOVED or not 0 < to - at <= _MOST_ADDED:
            continue
        # An insertion among like statements can be cut in two ways. The later starts at its head.
        while start == end < len(old) and new[at].tokens == old[start].tokens:
            start, end, at, to = start + 1, end + 1, at + 1, to + 1
        removed, added = old[start:end], new[at:to]

        # One that makes a variable for new code further on is a piece of something larger.
        is_whole = _locals(new[to:]).isdisjoint(_locals(added) - _locals(old))
        acts = _deeds(removed) != _deeds(added) or _words(removed) == _words(added)
        if is_whole and acts:
            yield Edit(old[:start], removed, old[end:], added)


def _locals(statements: Statements) -> set[str]:
    return {name for statement in statements for name in statement.locals}


def _words(statements: Statements) -> list[tuple[str, ...]]:
    return [statement.tokens for statement in statements]


def _deeds(statements: Statements) -> list[str]:
    """The tokens, without logging and the wording of messages."""
    deeds = []
    for tokens in _words(statements):
        if not _LOGGING.match("".join(tokens[:3])):
            deeds += [token for token in tokens if " " not in token]
    return deeds


def _candidates(edit: Edit, old_unit: Unit, scan: Scan, base: Base) -> list[Unit]:
    """The untouched functions that hold the edit's longest clause. This takes no parse."""
    around = edit.removed or edit.above[-1:] + edit.below[:1]
    lines = {statement.line for statement in around}
    clauses = [
        old_unit.tokens[first:end] for first, end, line, _ in old_unit.clauses if line in lines
    ]
    if not clauses:
        return []
    clause = bytes(max(clauses, key=len))
    holders = [unit for unit in scan.functions if clause in unit.token_data]
    untouched = filter(base.is_untouched, holders)
    # Those that share the most words come first.
    words = set(old_unit.words)
    return nlargest(
        _MOST_CANDIDATES, untouched, key=lambda unit: len(words.intersection(unit.words))
    )


def _in_step(own: Statements, theirs: Statements) -> Statements:
    """The first of `own`, for as long as each is like its partner."""
    alike = takewhile(bool, map(Statement.is_like, own, theirs))
    return own[: sum(alike)]


def _corresponds(own: Statements, theirs: Statements) -> bool:
    """Whether one renaming of locals turns each statement into its partner."""
    renaming: set[tuple[str, str]] = set()
    for one, other in zip(own, theirs, strict=True):
        if one.tokens != other.tokens:
            return False
        renaming.update(zip(one.locals, other.locals, strict=False))
    return len(renaming) == len(dict(renaming))
