"""A function as a row of statements that can be compared up to the names of its locals."""

import ast
import re
from collections.abc import Iterator
from copy import copy
from difflib import SequenceMatcher
from itertools import chain
from typing import Any, NamedTuple

from pytest_gates.code.explain.excerpts import Excerpt
from pytest_gates.code.explain.terms import name_bound_by
from pytest_gates.code.parse.functions import SUITE_FIELDS
from pytest_gates.code.parse.syntax import Definition

LOCAL = "_"
# A string is one token, and an attribute keeps its dot, so that neither is taken for a local.
_TOKEN = re.compile(r"""\w*'(?:\\.|[^'\\])*'|\w*"(?:\\.|[^"\\])*"|\.?\w+=?(?<!==)(?!=)|\w+|\S""")
_SILENT = Definition | ast.Import | ast.ImportFrom | ast.Pass
_HEADLESS = (ast.Try, ast.TryStar, ast.Match, ast.match_case)
# From this share of their tokens, two statements are one with a small difference.
_ALIKE = 0.75


class Statement(NamedTuple):
    """A simple statement, or the head of a compound one. In `tokens`, all locals are the same."""

    tokens: tuple[str, ...]
    locals: tuple[str, ...]
    line: int
    end_line: int
    # The locals that it assigns.
    made: frozenset[str]

    @property
    def size(self) -> int:
        """Its tokens, with each word of a string as one."""
        return len(" ".join(self.tokens).split())

    def is_like(self, other: "Statement") -> bool:
        if self.tokens == other.tokens:
            return True
        return SequenceMatcher(None, self.tokens, other.tokens, autojunk=False).ratio() >= _ALIKE


Statements = list[Statement]


def statements_of(excerpt: Excerpt) -> Statements:
    """In source order, without its docstring, its imports and the functions nested in it."""
    names = _assigned(excerpt.node)
    statements = []
    for node, head in _heads(excerpt.node):
        words = _TOKEN.findall(ast.unparse(head))
        line, end_line = node.lineno, node.end_lineno
        if hasattr(node, "body"):
            end_line = max(line, node.body[0].lineno - 1)
        tokens = tuple(LOCAL if word in names else word for word in words)
        own = tuple(word for word in words if word in names)
        statements.append(Statement(tokens, own, line, end_line, _assigned(head)))
    return statements


def _assigned(code: ast.AST) -> frozenset[str]:
    """What is imported or defined keeps its name in a twin, and so is no local here."""
    nodes = (node for node in ast.walk(code) if not isinstance(node, ast.alias | Definition))
    return frozenset(map(name_bound_by, nodes))


def _heads(parent: ast.AST) -> Iterator[tuple[Any, ast.AST]]:
    """Each statement, and beside it the same without the statements that it holds."""
    for node in chain.from_iterable(getattr(parent, suite, ()) for suite in SUITE_FIELDS):
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        is_a_type = isinstance(node, ast.AnnAssign) and not node.value
        if is_text or is_a_type or isinstance(node, _SILENT):
            continue
        if not isinstance(node, _HEADLESS):
            yield node, _head_of(node)
        yield from _heads(node)


def _head_of(node: ast.AST) -> ast.AST:
    if isinstance(node, ast.AnnAssign) and node.value:  # A type changes nothing.
        return ast.copy_location(ast.Assign([node.target], node.value), node)
    head = copy(node)
    for suite in SUITE_FIELDS:
        setattr(head, suite, [])
    return head
