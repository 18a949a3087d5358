"""Bodies that are never compared, because a likeness between two of them means nothing."""

import ast
from typing import Any

from pytest_gates.code.parse.syntax import without_await

_MAX_STUB_STATEMENTS = 3

_SEQUENCES = frozenset({ast.List, ast.Tuple, ast.Set})
# Nodes whose only child is their `value`.
_WRAPPERS = frozenset({ast.Attribute, ast.Starred, ast.keyword, ast.Await})
_LITERAL_PARTS = _SEQUENCES | {ast.Dict, ast.Constant, ast.UnaryOp, ast.USub, ast.UAdd}
_PLAIN_PARTS = _WRAPPERS | {ast.Name, ast.Constant}
_DATA_PARTS = _LITERAL_PARTS | _PLAIN_PARTS
# Nodes that put a value together and decide nothing.
_BUILDERS = frozenset({ast.JoinedStr, ast.FormattedValue, ast.BinOp, ast.Subscript})
_ARGUMENT_PARTS = _DATA_PARTS | _BUILDERS
_USES_OF_A_VALUE = (ast.Return, ast.Expr, ast.Assign, ast.AnnAssign)


def is_boilerplate(body: list[ast.stmt]) -> bool:
    """Whether a body, without its docstring, is a stub, a table or one forwarding call."""
    return _is_stub(body) or is_table(body) or _only_forwards(body)


def is_table(body: list[ast.stmt]) -> bool:
    """Whether it only assigns and returns literals. Two share code only by having the same ones."""
    return all(map(_is_table_row, body))


def _is_stub(body: list[ast.stmt]) -> bool:
    """Whether all that a body does is raise."""
    if len(body) > _MAX_STUB_STATEMENTS or ast.Raise not in map(type, body):
        return False
    working = [statement for statement in body if not _is_filler(statement)]
    return len(working) == 1


def _is_table_row(statement: ast.stmt) -> bool:
    if type(statement) is ast.Return:
        return type(statement.value) is ast.Name or _made_of([statement.value], _LITERAL_PARTS)
    if type(statement) is ast.Assign or type(statement) is ast.AnnAssign:
        return _made_of([statement.value], _LITERAL_PARTS)
    return _is_filler(statement)


def _only_forwards(body: list[ast.stmt]) -> bool:
    """Whether a body is one call with plain arguments, whatever it does with the result.

    What two such bodies share is already extracted: it is the callee.
    """
    if not 0 < len(body) <= 2 or not isinstance(body[0], _USES_OF_A_VALUE):
        return False
    if len(body) == 2 and not _returns_what_was_stored(body[1]):
        return False
    call = without_await(body[0].value)
    if type(call) is not ast.Call:
        return False
    return _made_of([*_callee_parts(call), *call.args, *call.keywords], _ARGUMENT_PARTS)


def _returns_what_was_stored(statement: ast.stmt) -> bool:
    return type(statement) is ast.Return and _made_of([statement.value], _DATA_PARTS)


def _callee_parts(call: ast.Call) -> list[ast.AST]:
    """The callee may come from one call of its own, as in `super().save(...)`."""
    if type(call.func) is ast.Attribute:
        receiver = without_await(call.func.value)
        if type(receiver) is ast.Call:
            return [receiver.func, *receiver.args, *receiver.keywords]
    return [call.func]


def _is_filler(statement: ast.stmt) -> bool:
    if type(statement) is ast.Expr:
        return type(statement.value) is ast.Constant
    return type(statement) is ast.Pass


def _is_expression(node: ast.AST) -> bool:
    return isinstance(node, ast.expr)


def _made_of(nodes: list[Any], parts: frozenset[type]) -> bool:
    """Whether `nodes`, and all below them, are of the types in `parts`.

    The list grows while it is read, because `ast.walk` would take five times as long.
    """
    for node in nodes:
        kind = type(node)
        # None stands for a missing value, or for the key of `**more` in a dict.
        if kind not in parts and node is not None:
            return False
        if kind in _WRAPPERS:
            nodes.append(node.value)
        elif kind in _SEQUENCES:
            nodes += node.elts
        elif kind is ast.Dict:
            nodes += node.keys
            nodes += node.values
        elif kind is ast.UnaryOp:
            nodes += (node.op, node.operand)
        elif kind in _BUILDERS:
            nodes += filter(_is_expression, ast.iter_child_nodes(node))
    return True
