"""Pairing the statements or arguments of two lists by how much they have in common."""

import ast
from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeVar

from pytest_gates.code.parse.syntax import without_await

Node = TypeVar("Node", bound=ast.AST)

# Pairing takes time for each pair of nodes, so longer lists must be cut up first.
_MAX_PAIRS = 1600
# Each level of a deep tree is measured anew, so one comparison may look at only so many tokens.
_MAX_TOKENS = 100_000

_SYNC_TYPES: dict[type, type] = {
    ast.AsyncFor: ast.For,
    ast.AsyncWith: ast.With,
    ast.AsyncFunctionDef: ast.FunctionDef,
    ast.AnnAssign: ast.Assign,
}
_WORD_FIELDS: dict[type, str] = {ast.Attribute: "attr", ast.keyword: "arg"}
_CONTEXTS = frozenset({ast.Load, ast.Store, ast.Del})


class Likeness:
    """Measures nodes by their tokens: the kind of each node below, and its name or value."""

    def __init__(self) -> None:
        self._tokens: dict[ast.AST, frozenset[object]] = {}
        self._amounts: dict[tuple[ast.AST, ast.AST], float] = {}
        self._token_count = 0

    def can_pair(self, left: Sequence[ast.AST], right: Sequence[ast.AST]) -> bool:
        """Whether `pair` would be quick enough."""
        return len(left) * len(right) <= _MAX_PAIRS and self._token_count <= _MAX_TOKENS

    def size(self, node: ast.AST) -> int:
        return len(self._tokens_of(node))

    def pair(
        self, left: Sequence[Node], right: Sequence[Node]
    ) -> tuple[float, list[tuple[Node | None, Node | None]]]:
        """The pairs, in order, that share the most, and how much that is."""
        # The most that `left[row:]` and `right[column:]` can share.
        best = [[0.0] * (len(right) + 1) for _ in range(len(left) + 1)]
        for row in reversed(range(len(left))):
            for column in reversed(range(len(right))):
                paired = self._shared(left[row], right[column]) + best[row + 1][column + 1]
                best[row][column] = max(paired, best[row + 1][column], best[row][column + 1])

        pairs: list[tuple[Node | None, Node | None]] = []
        row = column = 0
        while row < len(left) and column < len(right):
            if best[row][column] == best[row + 1][column]:
                pairs.append((left[row], None))
                row += 1
            elif best[row][column] == best[row][column + 1]:
                pairs.append((None, right[column]))
                column += 1
            else:
                pairs.append((left[row], right[column]))
                row += 1
                column += 1
        pairs += [(node, None) for node in left[row:]]
        pairs += [(None, node) for node in right[column:]]
        return best[0][0], pairs

    def _shared(self, one: ast.AST, other: ast.AST) -> float:
        if (one, other) not in self._amounts:
            self._amounts[one, other] = self._measure(one, other)
        return self._amounts[one, other]

    def _measure(self, one: ast.AST, other: ast.AST) -> float:
        """The count of shared tokens, discounted by those that are not shared."""
        is_same_type = sync_type(one) is sync_type(other)
        # `return f(x)` may stand for `y = f(x)`, but a loop does not for a `with`.
        if not is_same_type and (_has_suite(one) or _has_suite(other)):
            return 0
        left, right = self._tokens_of(one), self._tokens_of(other)
        shared = len(left & right)
        share = 2 * shared / (len(left) + len(right))
        return shared * share if is_same_type or share >= 0.5 else 0

    def _tokens_of(self, root: ast.AST) -> frozenset[object]:
        if root not in self._tokens:
            counts = Counter(_tokens_below(root))
            # Each repeat is a member of its own, so that a set does a multiset's work.
            self._tokens[root] = frozenset(
                (token, repeat) for token, number in counts.items() for repeat in range(number)
            )
            self._token_count += counts.total()
        return self._tokens[root]


def sync_type(node: ast.AST) -> type:
    """A node's type, with an async or annotated statement taken as the plain one."""
    node_type = type(without_await(node))
    return _SYNC_TYPES.get(node_type, node_type)


def _has_suite(node: ast.AST) -> bool:
    return isinstance(getattr(node, "body", None), list)


def _tokens_below(root: ast.AST) -> list[object]:
    # By hand, as `ast.walk` takes several times as long, and every finding comes through here.
    tokens: list[object] = []
    pending: list[Any] = [root]
    for node in pending:
        node_type = type(node)
        if node_type is list:
            pending += node
        elif node_type is ast.Name:
            tokens += node_type, node.id
        elif node_type is ast.Constant:
            tokens += node_type, (type(node.value), node.value)
        elif node_type is ast.Await:
            pending.append(node.value)
        elif isinstance(node, ast.AST) and node_type not in _CONTEXTS:
            tokens.append(_SYNC_TYPES.get(node_type, node_type))
            if node_type in _WORD_FIELDS:
                tokens.append(getattr(node, _WORD_FIELDS[node_type]))
            pending += [getattr(node, field, None) for field in node._fields]
    return tokens
