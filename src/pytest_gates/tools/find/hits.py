"""The functions that are most like a query, with what a person needs to reuse one."""

import ast
from copy import copy
from typing import NamedTuple

from pytest_gates.code.explain.excerpts import Excerpt
from pytest_gates.code.explain.reuse import import_statement
from pytest_gates.code.parse.syntax import FunctionNode
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.search.query import Query
from pytest_gates.code.search.ranking import rank
from pytest_gates.core.errors import Problem

DEFAULT_LIMIT = 10


class Hit(NamedTuple):
    """`summary` is the first line of the docstring. `statement` imports it, if anything can."""

    function: Unit
    score: float
    signature: str
    summary: str
    statement: str | None


class Search(NamedTuple):
    """The hits, best first, among `searched` functions. `unread` are the files left out."""

    query: Query
    hits: list[Hit]
    searched: int
    unread: list[Problem]


def find(scan: Scan, query: Query, limit: int = DEFAULT_LIMIT) -> Search:
    hits = [_hit(scan, function, score) for function, score in rank(scan, query, limit)]
    return Search(query, hits, len(scan.functions), scan.problems + scan.warnings)


def _hit(scan: Scan, function: Unit, score: float) -> Hit:
    node = Excerpt(scan.tree, function).node
    summary = (ast.get_docstring(node) or "").strip().partition("\n")[0].strip()
    return Hit(function, score, _signature(node), summary, import_statement(function, scan))


def _signature(node: FunctionNode) -> str:
    """The `def` on one line, without its comments."""
    header = copy(node)
    header.body, header.decorator_list = [], []
    try:
        return ast.unparse(header).removesuffix(":")
    except (RecursionError, ValueError):  # A default that is too deep, or too long a number.
        return f"def {node.name}(...)"
