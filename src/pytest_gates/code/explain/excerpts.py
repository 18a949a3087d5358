"""A scanned function's source text and syntax tree, read again for a person to look at."""

import ast
import re
from contextlib import suppress
from functools import cached_property

from pytest_gates.code.explain.outlines import Outlines
from pytest_gates.code.parse.functions import MODULE_NAME, is_code
from pytest_gates.code.parse.syntax import (
    FunctionNode,
    UnparsableError,
    as_function,
    body_of,
    parse,
    parsing,
)
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.errors import GatesError, Problem

# A line, and a column in characters.
Position = tuple[int, int]
# The nodes that a difference can point at.
Located = ast.expr | ast.stmt | ast.keyword | ast.pattern | ast.excepthandler

_SUITE_FIELDS = ("body", "orelse", "finalbody")
_BREAK_AT_BRACKET = re.compile(r"(?<=[(\[{])\n\s*|,?\n\s*(?=[)\]}])")
_CHANGED = "changed while it was being checked; run again"


class Excerpt:
    """A function, or the statements of it that lie in `span`, a first and a last line."""

    def __init__(
        self,
        tree: Tree,
        function: Unit,
        span: tuple[int, int] | None = None,
        *,
        outlines: Outlines | None = None,
    ) -> None:
        self.function = function
        self._outlines = outlines or Outlines({})
        self.is_whole = span is None
        self.line, self.end_line = span or (function.line, function.end_line)
        self._file_lines = tree.lines(function.path)
        # A node's line plus the shift is its line in the file.
        self.node, self._line_shift = _parse_function(function, self._file_lines)

    @property
    def lines(self) -> list[str]:
        return self._file_lines[self.line - 1 : self.end_line]

    @property
    def module(self) -> ast.Module:
        """The tree of its file, in which other functions may lack their bodies."""
        try:
            return self._outlines.of(self.function.path, self._file_lines)
        except UnparsableError:
            raise GatesError(Problem(_CHANGED, self.function.path, self.function.line)) from None

    @cached_property
    def statements(self) -> list[ast.stmt]:
        """The body, or the outermost run of statements inside the span."""
        if self.is_whole:
            # Imports and functions are no part of a module's or a class's own code.
            body = body_of(self.node)
            return body if self.function.is_function else list(filter(is_code, body))
        for node in ast.walk(self.node):
            for suite in _suites_of(node):
                inside = [statement for statement in suite if self._holds(statement)]
                if inside:
                    return inside
        return []

    def span(self, node: ast.AST) -> tuple[Position, Position]:
        """Where in the file a node starts and ends."""
        assert isinstance(node, Located)
        start = self._position(node.lineno, node.col_offset)
        end = self._position(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return start, end

    def text(self, node: ast.AST) -> str:
        """A node's source on one line."""
        (line, column), (end_line, end_column) = self.span(node)
        lines = self._file_lines[line - 1 : end_line]
        lines[-1] = lines[-1][:end_column]
        lines[0] = lines[0][column:]
        return " ".join(_BREAK_AT_BRACKET.sub("", "\n".join(lines)).split())

    def header(
        self, node: ast.stmt, keywords: tuple[str, ...] = ("",)
    ) -> tuple[str, Position, Position]:
        """The last line up to the node's first that starts with a keyword, and its span."""
        (line, _), _ = self.span(node)
        while line > self.line and not self._file_lines[line - 1].lstrip().startswith(keywords):
            line -= 1
        text = self._file_lines[line - 1].rstrip()
        return text.lstrip(), (line, len(text) - len(text.lstrip())), (line, len(text))

    def _holds(self, statement: ast.stmt) -> bool:
        (line, _), (end_line, _) = self.span(statement)
        return self.line <= line and end_line <= self.end_line

    def _position(self, node_line: int, byte_offset: int) -> Position:
        line = node_line + self._line_shift
        text = self._file_lines[line - 1]
        if text.isascii():
            return line, byte_offset
        before = text.encode()[:byte_offset].decode(errors="ignore")
        return line, len(before)


def _parse_function(function: Unit, file_lines: list[str]) -> tuple[FunctionNode, int]:
    """A function's tree, and what to add to its line numbers to get those of the file."""
    if not function.is_function:
        return _parse_body(function, file_lines), 0
    # Its own lines are far quicker to parse than its file, and nearly always parse alone.
    own_lines = file_lines[function.line - 1 : function.end_line]
    shift = function.line - 1
    if own_lines and own_lines[0][:1].isspace():
        own_lines.insert(0, "if 1:")
        shift -= 1
    node = _function_at(function.line - shift, own_lines)
    if node:
        return node, shift

    node = _function_at(function.line, file_lines)
    if node:
        return node, 0
    raise GatesError(Problem(_CHANGED, function.path, function.line))


def _parse_body(unit: Unit, file_lines: list[str]) -> FunctionNode:
    """The code of a module or a class, in a function made for it."""
    with suppress(UnparsableError), parsing():
        module = parse("\n".join(file_lines))
        if unit.name == MODULE_NAME:
            return as_function(module.body)
        for node in ast.walk(module):
            statements = node.body if isinstance(node, ast.ClassDef) else []
            if any(statement.lineno == unit.line for statement in statements):
                return as_function(statements)
    raise GatesError(Problem(_CHANGED, unit.path, unit.line))


def _function_at(line: int, lines: list[str]) -> FunctionNode | None:
    try:
        with parsing():
            module = parse("\n".join(lines))
    except UnparsableError:
        return None
    for node in ast.walk(module):
        if isinstance(node, FunctionNode) and node.lineno == line:
            return node
    return None


def _suites_of(node: ast.AST) -> list[list[ast.stmt]]:
    values = [getattr(node, field, None) for field in _SUITE_FIELDS]
    # The `body` of a lambda or a conditional expression is no list.
    return [value for value in values if isinstance(value, list)]
