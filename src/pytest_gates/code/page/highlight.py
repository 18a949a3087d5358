"""Rows of code as HTML, with syntax and differences marked."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby

from pygments.lexers.python import PythonLexer
from pygments.token import Token, is_token_subtype

from pytest_gates.code.page.side_by_side import CHANGED, RENAMED, Line, Row
from pytest_gates.core.words import printable

# The class in page.css for each family of tokens that has a colour.
_CLASSES = {Token.Comment: "c", Token.String: "s", Token.Keyword: "k", Token.Operator.Word: "k"}
_MARKS = {CHANGED: "<mark>{}</mark>", RENAMED: '<mark class="r">{}</mark>'}


def code_rows(rows: Sequence[Row]) -> str:
    """The body of a table that shows two functions side by side."""
    left_cells = _column([left for left, _ in rows])
    right_cells = _column([right for _, right in rows])
    pairs = zip(left_cells, right_cells, strict=True)
    return "".join(f"<tr>{left}{right}" for left, right in pairs)


def _column(lines: list[Line | None]) -> Iterator[str]:
    """The cells of one side. It is lexed as a whole, since a string may span lines."""
    classes = _classes("".join(f"{line.text}\n" for line in lines if line))
    start = 0
    for line in lines:
        if line is None:
            yield '<th><td class="gap">'
            continue
        end = start + len(line.text)
        yield f"<th>{line.number}<td>{_line_html(line, classes[start:end])}"
        start = end + 1


def _classes(source: str) -> list[str]:
    """The CSS class of each character, or an empty string where it has none."""
    classes: list[str] = []
    # get_tokens would tidy the text first, and the marks would no longer line up with it.
    for _, token_type, text in PythonLexer().get_tokens_unprocessed(source):
        matching = (
            name for family, name in _CLASSES.items() if is_token_subtype(token_type, family)
        )
        classes += [next(matching, "")] * len(text)
    return classes


def _line_html(line: Line, classes: list[str]) -> str:
    pieces = []
    start = 0
    for (css_class, mark), run in groupby(zip(classes, line.marks, strict=True)):
        end = start + len(list(run))
        pieces.append(_piece_html(line.text[start:end], css_class, mark))
        start = end
    return "".join(pieces)


def _piece_html(text: str, css_class: str, mark: int) -> str:
    escaped = escape(printable(text.replace("\t", "    ")), quote=False)
    if mark in _MARKS:
        return _MARKS[mark].format(escaped)
    if css_class:
        return f'<i class="{css_class}">{escaped}</i>'
    return escaped
