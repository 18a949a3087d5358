"""A shared form in words: the hint, the advice, and the listing that every report shows."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from operator import attrgetter
from string import ascii_uppercase
from typing import NamedTuple

from pytest_gates.code.explain.alignment import Row
from pytest_gates.code.explain.form import Form, Hole, on_one_line
from pytest_gates.code.explain.meanings import obstacle
from pytest_gates.code.parse.unit import Span
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.words import count, shared_start, shorten, some

# How a hole stands in a line's code. No source can hold a NUL.
HOLE = re.compile(r"\0(\d+)\0")

_HINT_ITEMS = 3
_HINT_VALUES = 4
_HINT_WIDTH = 30
_HINT_CONTEXT = 7
_MAX_LISTED = 8
_ASYNC_WORDS = frozenset({"async", "await", ""})


class Line(NamedTuple):
    """A statement of the form, which may span lines.

    `members` has the positions of the spans that have it, and `moved` those that have it elsewhere.
    """

    code: str
    members: list[int]
    moved: list[int]
    note: str


class Explanation:
    def __init__(self, scan: Scan, spans: Sequence[Span]) -> None:
        self._scan = scan
        self.form = Form(scan.tree, spans)

    @property
    def hint(self) -> str:
        """What differs among all the members, on one line."""
        holes = list(map(_in_brief, self.form.holes))
        friends = [f"what {name} stands for" for name in sorted(self.form.false_friends)]
        items = list(dict.fromkeys(self._logic + holes + friends))
        if items:
            lead = "differs only in" if self._is_only_values else "differs in"
            return f"{lead} {some(items, _HINT_ITEMS)}"
        if not self.form.is_of_functions:
            return "same code"
        if reason := obstacle(self.form, self._scan):
            return f"same code, but {reason}"
        return f"same code, so {self._calling}"

    @property
    def advice(self) -> str:
        form = self.form
        complete = form.complete
        if not complete:
            return "Each lacks a statement that another has: extract the shared form."
        if len(complete) < len(form.spans):
            return (
                f"Only {self.who(complete)} {'have' if complete[1:] else 'has'} "
                "every statement. See whether the rest need them too, and extract the shared form."
            )
        if any(map(_is_async, form.holes)):
            return "They differ in what is awaited: share the parts that await nothing."
        if not self._is_only_values:
            return "They differ in more than values: extract the shared form."
        if form.holes:
            values = some(list(map(_in_brief, form.holes)), _MAX_LISTED)
            parameters = f"{count(len(form.holes), 'parameter')}: {values}"
            return f"They differ only in values. One shared function would take {parameters}."
        if not form.is_of_functions:
            return "The code is the same: keep it in one place."
        if reason := obstacle(form, self._scan):
            return f"The code is the same, but {reason}: none can simply call another."
        return f"The code is the same: {self._calling}."

    @property
    def lines(self) -> list[Line]:
        lines = []
        for row in self.form.rows:
            members = self.form.positions_of(row.clauses)
            moved = self.form.positions_of(row.moved)
            notes = []
            if len(members) < len(self.form.spans):
                notes.append(f"only in {self.who(members)}")
            if moved:
                notes.append(f"moved in {self.who(moved)}")
            elif row in self._renested:
                notes.append(f"nested otherwise in {self.who(self._renested[row])}")
            lines.append(Line(self._code(row), members, moved, "; ".join(notes)))
        return lines

    @property
    def renamed(self) -> list[str]:
        """The spellings of each local that has several."""
        spellings = [list(dict.fromkeys(names.values())) for names in self.form.variables]
        return [_alternatives(names) for names in spellings if len(names) > 1]

    def values(self, hole: Hole) -> dict[str, list[int]]:
        """Each distinct value of a hole, with the positions of the spans that have it."""
        holders: dict[str, list[int]] = {}
        for member, value in hole.values.items():
            holders.setdefault(value, []).append(member)
        return {value: self.form.positions_of(members) for value, members in holders.items()}

    @staticmethod
    def who(positions: Iterable[int]) -> str:
        """Members by their letters: A to Z, and then A2 to Z2 and so on."""
        letters = []
        for position in positions:
            lap, letter = divmod(position, len(ascii_uppercase))
            letters.append(ascii_uppercase[letter] + (str(lap + 1) if lap else ""))
        return some(letters, _MAX_LISTED)

    @property
    def _calling(self) -> str:
        return "one can call the other" if len(self.form.spans) == 2 else "all can call one"

    @property
    def _is_only_values(self) -> bool:
        form = self.form
        return not self._logic and not form.false_friends and all(h.is_value for h in form.holes)

    @cached_property
    def _renested(self) -> dict[Row, list[int]]:
        """The rows that some spans have under another head than the first has, and those spans."""
        row_of = {clause: row for row in self.form.rows for clause in row.clauses.values()}
        renested = {}
        for row in self.form.rows:
            heads: dict[int, object] = dict.fromkeys(row.clauses)
            for member, clause in row.clauses.items():
                # An `elif` has the same parent as an `if` inside the branch, but not its depth.
                parent = clause.parent
                if parent in row_of:
                    heads[member] = row_of[parent], clause.depth - parent.depth
            first = heads[min(heads)]
            others = [member for member, head in heads.items() if head != first]
            if others:
                renested[row] = self.form.positions_of(others)
        return renested

    @cached_property
    def _logic(self) -> list[str]:
        """The differences in which statements run, and when."""
        items = []
        extra = {row.first for row in self.form.extra_rows}
        # The first head that only some members have, around a statement that others have too.
        parents = {clause.parent for row in self._renested for clause in row.clauses.values()}
        heads = (row for row in self.form.extra_rows if parents.intersection(row.clauses.values()))
        enclosing = next(heads, None)
        if enclosing:
            extra.remove(enclosing.first)
            head = self.form.members[min(enclosing.clauses)].text_of(enclosing.first)
            items.append(f"an enclosing `{shorten(on_one_line(head).rstrip(': '), _HINT_WIDTH)}`")

        moved = {row.first for row in self.form.rows if row.moved}
        for clauses, noun in ((extra, "extra statement"), (moved, "moved statement")):
            # A compound statement counts once, with all that is in it.
            number = sum(clause.parent not in clauses for clause in clauses)
            if number:
                items.append(count(number, noun))
        if not enclosing and not all(row.moved for row in self._renested):
            items.append("nesting")
        return items

    def _code(self, row: Row) -> str:
        """The text of the first member that has the row, with its holes, indented for the form."""
        members = self.form.members
        member = members[min(row.clauses)]
        start, end = row.first.term.where
        margin = member.text(member.start_of_line(start), start)
        code = ""
        for where, hole, before, after in sorted(self.form.gaps[row], key=attrgetter("where")):
            code += member.text(start, where.start)
            # Where this member has nothing, the hole still needs room from its neighbours.
            is_bare = where.start == where.end
            if is_bare and code[-1:] not in " ([{":
                code += " "
            code += f"{before}\0{self.form.holes[hole]}\0{after}"
            start = max(start, where.end)
            if is_bare and member.text(start, end)[:1] not in " )]}":
                code += " "
        code += member.text(start, end)

        depth = max(clause.depth - members[at].margin for at, clause in row.clauses.items())
        lines = (code or member.text_of(row.first)).split("\n")
        lines[1:] = [line.removeprefix(margin) for line in lines[1:]]
        return "\n".join("    " * depth + line.expandtabs(4).rstrip() for line in lines)


def _in_brief(hole: Hole) -> str:
    values = list(dict.fromkeys(hole.values.values()))
    if _is_async(hole):
        return "async / sync" if "async" in values else "what is awaited"

    # Long values that start alike are cut at the front, to keep the place where they part.
    cut = len(shared_start(values)) - _HINT_CONTEXT
    if cut > _HINT_CONTEXT and max(map(len, values)) > _HINT_WIDTH:
        values = [f"...{value[cut:]}" for value in values]
    return _alternatives([shorten(value, _HINT_WIDTH) or "nothing" for value in values])


def _is_async(hole: Hole) -> bool:
    return _ASYNC_WORDS.issuperset(hole.values.values())


def _alternatives(texts: list[str]) -> str:
    rest = len(texts) - _HINT_VALUES
    return " / ".join(texts[:_HINT_VALUES]) + (f" / {rest:,} more" if rest > 0 else "")
