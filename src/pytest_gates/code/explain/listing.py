"""A shared form cut to a size that a person will read, for the terminal, the page and an agent."""

from itertools import islice
from typing import NamedTuple

from pytest_gates.code.explain.explanation import HOLE, Explanation
from pytest_gates.core.verdict import Place
from pytest_gates.core.words import count, printable, shorten, some, table

_MAX_MEMBERS = 26
_MAX_STATEMENTS = 300
_MAX_HOLES = 50
_MAX_VALUES = 12
_MAX_RENAMED = 12
_VALUE_WIDTH = 200
# Notes line up after the code, unless it is wider than this.
_NOTE_COLUMN = 72


class Listing(NamedTuple):
    """Pairs of texts, as the rows of three tables. A last row may count what was left out."""

    members: list[tuple[str, str]]
    code: list[tuple[str, str]]
    holes: list[list[tuple[str, str]]]
    remarks: list[str]
    advice: str

    def as_text(self, mark: str = "<{}>") -> list[str]:
        """The lines for a terminal. `mark` is the format of a hole's number."""
        lines = [f"{letter}  {printable(caption)}" for letter, caption in self.members]
        lines.append("")

        for code, note in self.code:
            first, *rest = [_marked(line, mark) for line in code.split("\n")]
            # A mark in colour takes no more room than a plain one.
            width = len(_marked(code.partition("\n")[0], "<{}>"))
            padding = " " * (_NOTE_COLUMN - width)
            lines += [f"{first}{padding}  # {note}" if note else first, *rest]
        lines.append("")

        for number, values in enumerate(self.holes, 1):
            label = mark.format(number)
            for line in table(values):
                lines.append(f"{label}  {line}")
                label = " " * len(f"<{number}>")
        return [*lines, *map(printable, [*self.remarks, self.advice])]


def listing_of(explanation: Explanation, changed_last: Place | None) -> Listing:
    form = explanation.form
    members = []
    for position, span in enumerate(form.spans):
        place = span.place
        caption = place.caption if span.is_whole else f"{place}-{place.end_line} {place.name}"
        if place == changed_last:
            members.append((explanation.who([position]), f"{caption}  (changed last)"))
        elif position < _MAX_MEMBERS:
            members.append((explanation.who([position]), caption))
    members += _rest(len(form.spans) - len(members), "member")

    lines = explanation.lines
    code = [(line.code, line.note) for line in lines[:_MAX_STATEMENTS]]
    code += _rest(len(lines) - _MAX_STATEMENTS, "statement")

    holes = []
    for hole in islice(form.holes, _MAX_HOLES):
        values = explanation.values(hole)
        rows = []
        for value, positions in islice(values.items(), _MAX_VALUES):
            shown = shorten(value, _VALUE_WIDTH) or "(nothing)"
            rows.append((explanation.who(positions), shown))
        holes.append(rows + _rest(len(values) - _MAX_VALUES, "value"))

    remarks = [text for _, text in _rest(len(form.holes) - _MAX_HOLES, "hole")]
    if explanation.renamed:
        remarks.append(f"Renamed locals: {some(explanation.renamed, _MAX_RENAMED)}")
    if form.false_friends:
        names = some(sorted(form.false_friends), _MAX_RENAMED)
        remarks.append(f"Not the same variable in each: {names}")
    return Listing(members, code, holes, remarks, explanation.advice)


def _rest(number: int, noun: str) -> list[tuple[str, str]]:
    return [("...", f"and {count(number, f'more {noun}')}")] if number > 0 else []


def _marked(line: str, mark: str) -> str:
    pieces = HOLE.split(line)
    pieces[::2] = map(printable, pieces[::2])
    pieces[1::2] = map(mark.format, pieces[1::2])
    return "".join(pieces)
