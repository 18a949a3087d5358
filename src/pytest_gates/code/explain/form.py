"""The shared form of a finding: its common code once, with a hole wherever members differ."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from pytest_gates.code.explain.alignment import Row, align
from pytest_gates.code.explain.clauses import Member
from pytest_gates.code.explain.excerpts import Range
from pytest_gates.code.explain.terms import LISTS, NOWHERE, Term
from pytest_gates.code.parse.syntax import deep_recursion
from pytest_gates.code.parse.unit import Span
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.masking import MASK
from pytest_gates.core.words import shared_start

_BREAK_AT_BRACKET = re.compile(r"(?<=[(\[{])\n\s*|,?\n\s*(?=[)\]}])")
_WORD_OR_SIGN = re.compile(r"[\w-]+|\\?.")
_LINE_BREAK = re.compile(r"\s*\n\s*")

# One term for each member that has the row.
_Terms = dict[int, Term]
_Item = TypeVar("_Item")


@dataclass(eq=False)
class Hole:
    """Each member's text at a place where they differ. It is empty for one that has nothing there.

    `is_value` says that a parameter could stand for it.
    """

    values: dict[int, str]
    is_value: bool


class _Gap(NamedTuple):
    """A hole at one place: `where` is in the text of the row's first member.

    For some words of a string, that is all the string, with its rest `before` and `after`.
    """

    where: Range
    hole: Hole
    before: str = ""
    after: str = ""


class Form:
    """What some spans share.

    Spans with the same text are read once. So members are numbered by their distinct texts,
    and `positions` gives, for each, the spans that it stands for.
    """

    def __init__(self, tree: Tree, spans: Sequence[Span]) -> None:
        self.spans = spans
        self.is_of_functions = all(
            span.is_whole and span.unit.is_function and not span.unit.is_lambda for span in spans
        )

        by_text: dict[object, list[int]] = {}
        for position, span in enumerate(spans):
            unit = span.unit
            lines = tree.lines(unit.path)[unit.line - 1 : unit.end_line]
            # In a method, a call of its own name is no recursion.
            text = *lines, span.line - unit.line, span.end_line - unit.line, "." in unit.name
            by_text.setdefault(text, []).append(position)
        self.positions = list(by_text.values())

        self.members = [
            Member(tree, spans[first], has_head=self.is_of_functions)
            for first, *_ in self.positions
        ]
        self.rows = align([member.clauses for member in self.members])
        # Those that some member lacks.
        self.extra_rows = [row for row in self.rows if len(row.clauses) < len(self.members)]

        # For each variable of the form, its name in each member.
        self.variables: list[dict[int, str]] = []
        self._variable_of: dict[tuple[int, str], dict[int, str]] = {}
        # Names that all members spell alike at a place, but that are not the same variable.
        self.false_friends: set[str] = set()
        with deep_recursion():
            self.gaps = self._find_gaps()

        # The holes and their numbers, in the order of the code.
        self.holes: dict[Hole, int] = {}
        for row in self.rows:
            for gap in self.gaps[row]:
                self.holes.setdefault(gap.hole, len(self.holes) + 1)

    @property
    def complete(self) -> list[int]:
        """The positions of the spans that lack no statement of any other."""
        members = set(range(len(self.members)))
        for row in self.extra_rows:
            if row.first.term.kind != "else":
                members.intersection_update(row.clauses)
        return self.positions_of(members)

    def positions_of(self, members: Iterable[int]) -> list[int]:
        return sorted(position for member in members for position in self.positions[member])

    def _find_gaps(self) -> dict[Row, list[_Gap]]:
        """The gaps of each row. Those with the same values share one hole."""
        gaps: dict[Row, list[_Gap]] = {}
        holes: dict[object, Hole] = {}
        # The rows that most members have come first, to settle which locals are one variable.
        for row in sorted(self.rows, key=lambda row: -len(row.clauses)):
            terms = {member: clause.term for member, clause in row.clauses.items()}
            gaps[row] = []
            for gap in self._compare(terms) if len(terms) > 1 else ():
                values = gap.hole.values.items()
                key = tuple(values)
                # In a row that some lack, it may be a hole that the others have elsewhere too.
                if key not in holes and len(terms) < len(self.members):
                    wider = (hole for hole in holes.values() if values <= hole.values.items())
                    holes[key] = next(wider, gap.hole)
                gaps[row].append(gap._replace(hole=holes.setdefault(key, gap.hole)))
        return gaps

    def _compare(self, terms: _Terms) -> list[_Gap]:
        """The smallest gaps that hold all in which the terms differ."""
        first, *others = terms.values()
        is_value = all(term.is_value for term in terms.values())
        if not self._is_one_root(terms):
            return [self._whole(terms, is_value=is_value)]

        gaps = self._keyword_gaps(terms)
        if all(len(other.parts) == len(first.parts) for other in others):
            gaps += self._compare_parts(terms, range(len(first.parts)))
        elif first.kind in LISTS and first.where != NOWHERE:
            gaps += self._compare_lists(terms, is_value=is_value)
        else:
            return [self._whole(terms, is_value=False)]

        if any(gap.where == NOWHERE for gap in gaps):
            return [self._whole(terms, is_value=all(gap.hole.is_value for gap in gaps))]
        return gaps

    def _compare_parts(self, terms: _Terms, indexes: Iterable[int]) -> list[_Gap]:
        gaps = []
        for index in indexes:
            gaps += self._compare({member: term.parts[index] for member, term in terms.items()})
        return gaps

    def _compare_lists(self, terms: _Terms, *, is_value: bool) -> list[_Gap]:
        """Lists of unlike lengths: their ends are compared, and what lies between is one gap."""
        head, tail = _common_ends(terms.values())
        middles = {}
        for member, term in terms.items():
            middle = term.parts[head : len(term.parts) - tail]
            if middle:
                middles[member] = Range(middle[0].where.start, middle[-1].where.end)
            else:
                point = term.parts[-tail].where.start if tail else self._end_of_list(member, term)
                middles[member] = Range(point, point)

        between = self._gap(middles, is_value=is_value)
        before = self._compare_parts(terms, range(head))
        return [*before, between, *self._compare_parts(terms, range(-tail, 0))]

    def _end_of_list(self, member: int, term: Term) -> int:
        """Where one more item would go: before the closing bracket, if there is one."""
        source, end = self.members[member].source, term.where.end
        if term.kind == "FunctionDef":
            return source.rfind(b")", 0, end)
        is_closed = term.kind != "AnnAssign" and source[end - 1] in b")]}"
        return end - is_closed

    def _is_one_root(self, terms: _Terms) -> bool:
        """Whether they agree but for their parts. Each member may spell a local in its own way."""
        local = [term for term in terms.values() if term.is_local]
        if len(local) == len(terms) and self._join_locals(terms):
            return True
        if len({(term.kind, term.detail) for term in terms.values()}) > 1:
            return False
        if local:
            self.false_friends.add(local[0].detail)
        return True

    def _join_locals(self, terms: _Terms) -> bool:
        """Make the locals one variable, unless one of them is already another."""
        names = {member: term.detail for member, term in terms.items()}
        known = filter(None, map(self._variable_of.get, names.items()))
        variable = next(known, {})
        for member, name in names.items():
            is_another = self._variable_of.get((member, name), variable) is not variable
            if is_another or variable.get(member, name) != name:
                return False

        if not variable:
            self.variables.append(variable)
        variable.update(names)
        self._variable_of.update(dict.fromkeys(names.items(), variable))
        return True

    def _keyword_gaps(self, terms: _Terms) -> list[_Gap]:
        """A gap for an `await` or an `async`, if only some have it."""
        if len({term.is_async for term in terms.values()}) == 1:
            return []
        places = {}
        for member, term in terms.items():
            start = term.where.start
            length = len("await") if term.is_async and term.where != NOWHERE else 0
            places[member] = Range(start, start + length)
        return [self._gap(places, is_value=False)]

    def _whole(self, terms: _Terms, *, is_value: bool) -> _Gap:
        """A gap for all of each term. One with no place makes the caller take a wider one."""
        gap = self._gap({member: term.where for member, term in terms.items()}, is_value=is_value)
        if any(MASK in value for value in gap.hole.values.values()):
            return gap  # The parsed strings, below, still hold their secrets.

        for member, term in terms.items():
            # A string has one spelling here, whatever its quotes.
            if term.kind == "Constant" and term.detail.endswith(("'", '"')):
                gap.hole.values[member] = term.detail

        is_text = all(term.kind in ("Constant", "JoinedStr") for term in terms.values())
        return _narrowed(gap) if is_text and is_value else gap

    def _gap(self, places: dict[int, Range], *, is_value: bool) -> _Gap:
        if NOWHERE in places.values():
            return _Gap(NOWHERE, Hole({}, is_value))
        values = {}
        for member, where in places.items():
            values[member] = on_one_line(self.members[member].text(*where))
        return _Gap(next(iter(places.values())), Hole(values, is_value))


def on_one_line(code: str) -> str:
    return _LINE_BREAK.sub(" ", _BREAK_AT_BRACKET.sub("", code))


def _common_ends(lists: Iterable[Term]) -> tuple[int, int]:
    """How many parts are alike at the start of all the lists, and how many at their end."""
    outlines = []
    for term in lists:
        # The callee, or a field's name and type, is no item of the list.
        fixed = {"Call": 1, "AnnAssign": 2}.get(term.kind, 0)
        items = term.parts[fixed:]
        outlines.append(
            [(item.kind, item.is_local or item.detail, len(item.parts)) for item in items]
        )
    start, end = _shared_ends(outlines)
    return fixed + len(start), len(end)


def _narrowed(gap: _Gap) -> _Gap:
    """The words in which some sentences differ, so that one swap in many messages is one hole."""
    texts = list(map(_WORD_OR_SIGN.findall, gap.hole.values.values()))
    before, after = map("".join, _shared_ends(texts))

    values = {}
    for member, text in gap.hole.values.items():
        middle = text.removeprefix(before).removesuffix(after)
        if " " not in before + after or not re.fullmatch(r"[\w -]*", middle):
            return gap
        values[member] = repr(middle)
    return _Gap(gap.where, Hole(values, is_value=True), before, after)


def _shared_ends(rows: list[list[_Item]]) -> tuple[list[_Item], list[_Item]]:
    """The items with which all the rows start, and those of the rest with which they end."""
    start = shared_start(rows)
    end = shared_start(row[len(start) :][::-1] for row in rows)
    return start, end[::-1]
