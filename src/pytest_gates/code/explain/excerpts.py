"""A scanned unit's source text and syntax tree, read again for a person to look at."""

import ast
import re
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from pytest_gates.code.parse.functions import MODULE_NAME, SUITE_FIELDS, is_code
from pytest_gates.code.parse.syntax import (
    FunctionNode,
    UnparsableError,
    as_function,
    parse,
    parsing,
)
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.masking import MASK, mask

# Stands for each byte of a secret, so that the parser's columns still hold.
_HIDDEN = "\x1a"
# The body of a module or a class may have statements outside the unit's lines.
_ELSEWHERE = -(2**40)
_TRAILING_COMMENTS = re.compile(rb"(\n[ \t]*(#.*)?)+\Z")


class Range(NamedTuple):
    """A stretch of an excerpt, in bytes, as the parser counts them."""

    start: int
    end: int


class Excerpt:
    """A unit, parsed. For a lambda, a module or a class, `node` is a function made around it.

    `source` has its lines, with their secrets hidden.
    """

    def __init__(self, tree: Tree, unit: Unit) -> None:
        self.unit = unit
        self.lines = tree.lines(unit.path)[unit.line - 1 : unit.end_line]
        own = "\n".join(self.lines) + "\n"
        self.node = _parse(unit, own, tree)
        # Masked whole, as a piece may lack the name that gives a secret away.
        self.source = mask(own, spare_code=True, hide=_hidden).encode()
        starts = accumulate(map(len, self.source.splitlines(keepends=True)), initial=0)
        self._line_starts = defaultdict(lambda: _ELSEWHERE, enumerate(starts, unit.line))

    def text(self, start: int, end: int) -> str:
        return re.sub(f"{_HIDDEN}+", MASK, self.source[start:end].decode(errors="replace"))

    def range_of_lines(self, first: int, last: int) -> Range:
        return Range(self._line_starts[first], self._line_starts[last + 1])

    def range_of(self, node: Any) -> Range:
        if isinstance(node, ast.match_case):  # The parser gives it no place.
            start = self.source.rfind(b"case", 0, self.range_of(node.pattern).start)
            return Range(start, self.range_of(node.body[-1]).end)
        start = self._line_starts[node.lineno] + node.col_offset
        return Range(start, self._line_starts[node.end_lineno] + node.end_col_offset)

    def head_of(self, node: ast.AST) -> Range:
        """A compound statement up to its first suite, or all of a simple one."""
        start, end = self.range_of(node)
        if suite := getattr(node, "body", None) or getattr(node, "cases", None):
            head = self.source[start : self.start_of(suite[0])]
            end = start + len(_TRAILING_COMMENTS.sub(b"", head))
        return Range(start, end)

    def start_of(self, statement: ast.AST) -> int:
        """With its decorators."""
        for decorator in getattr(statement, "decorator_list", ()):
            return self.range_of(decorator).start - 1
        return self.range_of(statement).start

    def start_of_line(self, position: int) -> int:
        return self.source.rfind(b"\n", 0, position) + 1


def _hidden(secret: str) -> str:
    return "\n".join(_HIDDEN * len(line.encode()) for line in secret.split("\n"))


def _parse(unit: Unit, own: str, tree: Tree) -> FunctionNode:
    if unit.is_function and not unit.is_lambda:
        # Its own lines are far quicker to parse than its file, and nearly always parse alone.
        opening = "if 1:" if own[0].isspace() else ""
        with suppress(UnparsableError, KeyError):
            return _units_in(opening + "\n" * (unit.line - 1) + own)[unit.line]

    find = _lambdas_in if unit.is_lambda else _units_in
    with suppress(UnparsableError, KeyError):
        return find("\n".join(tree.lines(unit.path)))[0 if unit.name == MODULE_NAME else unit.line]
    cause = "changed while it was being checked; run again"
    raise GatesError(Problem(cause, unit.path, unit.line))


@lru_cache(maxsize=2)  # The members of a finding often follow one another in a file.
def _units_in(source: str) -> dict[int, FunctionNode]:
    """The tree of each function and class by its first line, and of the module at 0."""
    with parsing():
        module = parse(source)
    units: dict[int, FunctionNode] = {0: as_function(list(filter(is_code, module.body)))}
    nodes: list[ast.AST] = [module]
    for node in nodes:
        for name in SUITE_FIELDS:
            nodes += getattr(node, name, ())
        if isinstance(node, FunctionNode):
            units[node.lineno] = node
        elif isinstance(node, ast.ClassDef):
            # Imports and functions are no part of a class's own code.
            body = as_function(list(filter(is_code, node.body)))
            for statement in body.body:
                units[statement.lineno] = body
    return units


@lru_cache(maxsize=2)
def _lambdas_in(source: str) -> dict[int, FunctionNode]:
    """The outermost lambda of each line."""
    lambdas: dict[int, FunctionNode] = {}
    for node in ast.walk(parse(source)):
        if isinstance(node, ast.Lambda):
            function = as_function([ast.copy_location(ast.Return(node.body), node.body)])
            function.args = node.args
            lambdas.setdefault(node.lineno, function)
    return lambdas
