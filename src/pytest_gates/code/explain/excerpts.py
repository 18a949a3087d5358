"""A scanned unit's source text and syntax tree, read again for a person to look at."""

import ast
import re
from contextlib import suppress
from functools import cached_property, lru_cache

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

# A line of the file, and a column in bytes, as the parser counts them.
Position = tuple[int, int]
Range = tuple[Position, Position]

# Stands for each byte of a secret, so that the parser's columns still hold.
_HIDDEN = "\x1a"


class Excerpt:
    """A unit, parsed. For a lambda, a module or a class, `node` is a function made around it."""

    def __init__(self, tree: Tree, function: Unit) -> None:
        self.function = function
        self.line = function.line
        self._file_lines = tree.lines(function.path)
        # A node's line plus the shift is its line in the file.
        self.node, self._shift = self._parse()

    @property
    def lines(self) -> list[str]:
        return self._file_lines[self.line - 1 : self.function.end_line]

    def span(self, node: ast.AST) -> Range:
        """Where in the file a node starts and ends."""
        at = vars(node)
        start = at["lineno"] + self._shift, at["col_offset"]
        return start, (at["end_lineno"] + self._shift, at["end_col_offset"])

    def text(self, start: Position, end: Position) -> str:
        """A piece to show. It is masked here, as it may lack the name that gives a secret away."""
        return re.sub(f"{_HIDDEN}+", MASK, self.columns(start, end))

    def columns(self, start: Position, end: Position) -> str:
        """A piece to measure: it has as many bytes as the source."""
        lines = [line.encode() for line in self._lines_without_secrets[start[0] - 1 : end[0]]]
        lines[-1] = lines[-1][: end[1]]
        lines[0] = lines[0][start[1] :]
        return b"\n".join(lines).decode(errors="replace")

    @cached_property
    def _lines_without_secrets(self) -> list[str]:
        own = mask("\n".join(self.lines), spare_code=True, hide=_hidden)
        lines = list(self._file_lines)
        lines[self.line - 1 : self.function.end_line] = own.split("\n")
        return lines

    def _parse(self) -> tuple[FunctionNode, int]:
        unit = self.function
        attempts = []
        if unit.is_function and not unit.is_lambda:
            # Its own lines are far quicker to parse than its file, and nearly always parse alone.
            opening = ["if 1:"] if "".join(self.lines)[:1].isspace() else []
            attempts.append((opening + self.lines, unit.line - 1 - len(opening)))
        attempts.append((self._file_lines, 0))

        kind = "def" if unit.is_function else "class"
        if unit.is_lambda:
            kind = "lambda"
        for lines, shift in attempts:
            key = (MODULE_NAME, 0) if unit.name == MODULE_NAME else (kind, unit.line - shift)
            with suppress(UnparsableError, KeyError):
                return _units_in("\n".join(lines), unit.is_lambda)[key], shift
        cause = "changed while it was being checked; run again"
        raise GatesError(Problem(cause, unit.path, unit.line))


def _hidden(secret: str) -> str:
    return "\n".join(_HIDDEN * len(line.encode()) for line in secret.split("\n"))


@lru_cache(maxsize=2)  # The members of a finding often follow one another in a file.
def _units_in(source: str, with_lambdas: bool) -> dict[tuple[str, int], FunctionNode]:
    """The tree of each unit, by its kind and its first line."""
    with parsing():
        module = parse(source)
    units: dict[tuple[str, int], FunctionNode] = {}
    units[MODULE_NAME, 0] = as_function(list(filter(is_code, module.body)))
    # Only a lambda stands in an expression, and most nodes are in those.
    for node in ast.walk(module) if with_lambdas else _statements_in(module):
        if isinstance(node, FunctionNode):
            units["def", node.lineno] = node
        elif isinstance(node, ast.Lambda):
            function = as_function([ast.copy_location(ast.Return(node.body), node.body)])
            function.args = node.args
            units.setdefault(("lambda", node.lineno), function)
        elif isinstance(node, ast.ClassDef):
            # Imports and functions are no part of a class's own code.
            body = as_function(list(filter(is_code, node.body)))
            for statement in body.body:
                units["class", statement.lineno] = body
    return units


def _statements_in(module: ast.Module) -> list[ast.AST]:
    """At any depth, the outer ones first."""
    nodes: list[ast.AST] = [module]
    for node in nodes:
        for name in SUITE_FIELDS:
            nodes += getattr(node, name, ())
    return nodes
