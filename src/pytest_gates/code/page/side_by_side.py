"""Two functions as aligned rows of marked text, for the terminal and the page."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from pytest_gates.code.explain.excerpts import Excerpt
from pytest_gates.code.explain.explanation import Explanation
from pytest_gates.code.explain.versions import Side

SAME, RENAMED, CHANGED = 0, 1, 2


class Line(NamedTuple):
    """A line of source. `marks` has one of SAME, RENAMED and CHANGED for each character."""

    number: int
    text: str
    marks: bytes


# The left and the right line. None is a gap, opposite a line that only one side has.
Row = tuple[Line | None, Line | None]


def aligned_rows(explanation: Explanation) -> Iterator[Row]:
    """Pair the lines of two functions, so that what they share stands in the same row."""
    left_sides, right_sides = [], []
    for difference in explanation.differences:
        mark = RENAMED if difference.kind == "local" else CHANGED
        if difference.left:
            left_sides.append((mark, difference.left))
        if difference.right:
            right_sides.append((mark, difference.right))
    left = _marked_lines(explanation.left, left_sides)
    right = _marked_lines(explanation.right, right_sides)
    matcher = SequenceMatcher(None, list(map(_unmarked, left)), list(map(_unmarked, right)))
    for _, left_start, left_end, right_start, right_end in matcher.get_opcodes():
        yield from zip_longest(left[left_start:left_end], right[right_start:right_end])


def _marked_lines(excerpt: Excerpt, sides: list[tuple[int, Side]]) -> list[Line]:
    """The excerpt's lines with the differences marked, and their common indentation removed."""
    texts = dict(enumerate(excerpt.lines, excerpt.line))
    marks = {number: bytearray(len(text)) for number, text in texts.items()}
    # Sorted, so that CHANGED is painted over RENAMED where the two overlap.
    for mark, side in sorted(sides):
        for number, columns in _covered(side, texts):
            width = len(marks[number][columns])
            marks[number][columns] = [mark] * width
    margin = min((_indent(text) for text in texts.values() if text.strip()), default=0)
    lines = []
    for number, text in texts.items():
        shown = excerpt.function.place_of(number, number).line or number
        lines.append(Line(shown, text[margin:], bytes(marks[number][margin:])))
    return lines


def _covered(side: Side, texts: dict[int, str]) -> Iterator[tuple[int, slice]]:
    """The number of each line that a difference lies on, and its columns there."""
    first_line, first_column = side.start
    last_line, last_column = side.end
    for number in range(first_line, last_line + 1):
        start = first_column if number == first_line else _indent(texts[number])
        end = last_column if number == last_line else len(texts[number])
        yield number, slice(start, end)


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _unmarked(line: Line) -> str:
    """What is left to match lines by, once the differences are taken out."""
    if not any(line.marks):  # Most lines, which need no walk over their characters.
        return line.text.strip()
    pairs = zip(line.text, line.marks, strict=True)
    return "".join(character for character, mark in pairs if mark == SAME).strip()
