"""`--explain` for a terminal, and as JSON."""

import textwrap
import unicodedata
from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby, zip_longest
from operator import itemgetter
from typing import Any, NamedTuple

from pytest_gates.code.explain.explanation import Explanation
from pytest_gates.code.explain.versions import Side
from pytest_gates.code.page.side_by_side import CHANGED, RENAMED, SAME, Line, Row, aligned_rows
from pytest_gates.code.parse.unit import Unit
from pytest_gates.core.config.tables import OriginalityOptions
from pytest_gates.core.exact import figure, limit_figure
from pytest_gates.core.words import printable
from pytest_gates.report import json_report

# In a terminal narrower than this, one function goes below the other.
NARROW = 100

_UNDERLINES = {SAME: " ", RENAMED: "~", CHANGED: "^"}
_STYLES = {SAME: "{}", RENAMED: "\x1b[36m{}\x1b[0m", CHANGED: "\x1b[1;4;31m{}\x1b[0m"}
_DIVIDER = " | "
_GUTTER = 6
_MIN_WIDTH = 30

# As much of a line as fits on the screen: its characters, and the mark of each.
_Piece = list[tuple[str, int]]


class Scores(NamedTuple):
    """A pair by each measure."""

    jaccard: Fraction
    shared: int


def explanation_text(
    explanation: Explanation,
    scores: Scores,
    options: OriginalityOptions,
    *,
    width: int,
    colour: bool,
) -> str:
    """Show two functions with their differences marked, list those, and end with the advice."""
    functions = (explanation.left.function, explanation.right.function)
    titles = [printable(f"{unit.place} {unit.name}") for unit in functions]
    rows = list(aligned_rows(explanation))
    headings = (
        _score_line(scores.jaccard, options),
        f"{scores.shared:,} nodes shared (fails from {options.min_block_nodes})",
    )
    lines = [*(textwrap.fill(heading, max(width, _MIN_WIDTH)) for heading in headings), ""]
    if width < NARROW:
        lines += _stacked(titles, rows, max(width, _MIN_WIDTH), colour)
    else:
        lines += _beside(titles, rows, (width - len(_DIVIDER)) // 2, colour)
    for heading, items in explanation.sections.items():
        lines += ["", f"{heading}:"]
        lines += [f"  {printable(item)}" for item in items]
    body = "\n".join(line.rstrip() for line in lines)
    return f"{body}\n\n{printable(explanation.advice)}\n"


def explanation_json(explanation: Explanation, scores: Scores) -> str:
    """The same comparison for a program to read."""
    left, right = explanation.left.function, explanation.right.function
    differences = [
        {
            "kind": difference.kind,
            "sides": [_side(difference.left, left), _side(difference.right, right)],
        }
        for difference in explanation.differences
    ]
    document = {
        "score": float(scores.jaccard),
        "shared": scores.shared,
        "functions": [left.as_json(), right.as_json()],
        "summary": explanation.one_line,
        "advice": explanation.advice,
        "differences": differences,
    }
    return json_report.to_json(document)


def _side(side: Side | None, function: Unit) -> dict[str, Any] | None:
    if side is None:
        return None
    line, _ = side.start
    return {"text": side.text, "line": function.place_of(line, line).line}


def _score_line(score: Fraction, options: OriginalityOptions) -> str:
    shown = figure(score, options.fail, options.warn_line, 1)
    fail = limit_figure(options.fail)
    warn = limit_figure(options.warn_line)
    return f"score {shown} (fails from {fail}, warns from {warn})"


def _stacked(titles: list[str], rows: list[Row], width: int, colour: bool) -> Iterator[str]:
    left_title, right_title = titles
    yield left_title
    for left, _ in rows:
        yield from _cell(left, width, colour)
    yield ""
    yield right_title
    for _, right in rows:
        yield from _cell(right, width, colour)


def _beside(titles: list[str], rows: list[Row], width: int, colour: bool) -> Iterator[str]:
    left_title, right_title = titles
    blank = " " * width
    if len(left_title) <= width:
        yield left_title.ljust(width) + _DIVIDER + right_title
    else:
        yield left_title
        yield blank + _DIVIDER + right_title
    for left, right in rows:
        cells = (_cell(left, width, colour), _cell(right, width, colour))
        for left_text, right_text in zip_longest(*cells, fillvalue=blank):
            yield left_text + _DIVIDER + right_text


def _cell(line: Line | None, width: int, colour: bool) -> Iterator[str]:
    """A line wrapped and padded to `width`. Without colour, its marks go on a line below."""
    if line is None:
        return
    room = width - _GUTTER
    blank_gutter = " " * _GUTTER
    gutter = f"{line.number} ".rjust(_GUTTER)
    for piece in _wrapped(line, room):
        padding = " " * (room - sum(_width(character) for character, _ in piece))
        text = _coloured(piece) if colour else _plain(piece)
        yield gutter + text + padding
        if not colour and any(mark != SAME for _, mark in piece):
            yield blank_gutter + _underline(piece) + padding
        gutter = blank_gutter


def _plain(piece: _Piece) -> str:
    return "".join(character for character, _ in piece)


def _coloured(piece: _Piece) -> str:
    runs = groupby(piece, key=itemgetter(1))
    return "".join(_STYLES[mark].format(_plain(list(run))) for mark, run in runs)


def _underline(piece: _Piece) -> str:
    return "".join(_UNDERLINES[mark] * _width(character) for character, mark in piece)


def _wrapped(line: Line, width: int) -> Iterator[_Piece]:
    piece: _Piece = []
    used = 0
    for original, mark in zip(line.text, line.marks, strict=True):
        shown = "    " if original == "\t" else printable(original)
        for character in shown:
            if used + _width(character) > width:
                yield piece
                piece = []
                used = 0
            piece.append((character, mark))
            used += _width(character)
    yield piece


def _width(character: str) -> int:
    """How many columns of a terminal the character takes."""
    if unicodedata.combining(character):
        return 0
    is_wide = unicodedata.east_asian_width(character) in ("W", "F")
    return 2 if is_wide else 1
