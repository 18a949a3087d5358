"""A scanned unit's source text and syntax tree, read again for a person to look at."""

import ast
import re
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate, chain
from typing import Any, NamedTuple

from pytest_gates.code.parse.functions import walk_module
from pytest_gates.code.parse.syntax import (
    FunctionNode,
    UnparsableError,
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
    node: ast.AST | None = None
    if unit.is_function:
        # Its own lines are far quicker to parse than its file, and nearly always parse alone.
        opening = "if 1:" if own[0].isspace() else ""
        with suppress(UnparsableError, IndexError):
            module: Any = parse(opening + "\n" * (unit.line - 1) + own)
            node = (module.body[0] if opening else module).body[0]
    if node is None:
        with suppress(UnparsableError):
            node = _units_in("\n".join(tree.lines(unit.path))).get(unit.name)

    if not isinstance(node, FunctionNode) or node.lineno != unit.line:
        cause = "changed while it was being checked; run again"
        raise GatesError(Problem(cause, unit.path, unit.line))
    return node


@lru_cache(maxsize=2)  # The members of a finding often follow one another in a file.
def _units_in(source: str) -> dict[str, FunctionNode]:
    with parsing():
        return {code.name: code.node for code in chain(*walk_module(parse(source)))}
