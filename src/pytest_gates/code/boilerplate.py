"""Bodies that are never compared, because a likeness between two of them means nothing."""

import ast

_CONTAINERS = (ast.List, ast.Tuple, ast.Set, ast.Dict)
_LITERAL_PARTS = (*_CONTAINERS, ast.Constant, ast.UnaryOp, ast.USub, ast.UAdd, ast.Load)
_PLAIN_PARTS = (ast.Name, ast.Attribute, ast.Constant, ast.Starred, ast.keyword, ast.Load, ast.Await)
_DATA_PARTS = (*_LITERAL_PARTS, *_PLAIN_PARTS)


def is_boilerplate(body: list[ast.stmt]) -> bool:
    """`body` comes without its docstring."""
    return _is_stub(body) or all(map(is_table_row, body)) or _only_forwards(body)


def is_plain(node: ast.AST | None) -> bool:
    """Names, attributes and literals, alone or in containers: data with no logic in it."""
    if isinstance(node, ast.Attribute | ast.Starred | ast.keyword):
        node = node.value
    if isinstance(node, ast.Name | ast.Constant):
        return True
    return isinstance(node, (*_CONTAINERS, ast.Attribute, ast.UnaryOp)) and all(
        isinstance(n, _DATA_PARTS) for n in ast.walk(node)
    )


def _is_stub(body: list[ast.stmt]) -> bool:
    working = [statement for statement in body[:3] if not _is_filler(statement)]
    return len(body) <= 3 and len(working) == 1 and isinstance(working[0], ast.Raise)


def _only_forwards(body: list[ast.stmt]) -> bool:
    """One call that hands its arguments on. The shared code is already extracted: it is the callee."""
    if len(body) != 1 or not isinstance(body[0], ast.Return | ast.Expr):
        return False
    call = body[0].value.value if isinstance(body[0].value, ast.Await) else body[0].value
    if not isinstance(call, ast.Call):
        return False
    # The callee may come from a call of its own, as in `super().save(...)`.
    receiver = getattr(call.func, "value", None)
    while isinstance(receiver, ast.Await):
        receiver = receiver.value
    nested = (node for node in ast.walk(call) if node is not call and node is not receiver)
    return all(isinstance(node, _PLAIN_PARTS) for node in nested)


def _is_filler(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Pass) or (
        isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    )


def is_table_row(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Return):
        value = statement.value
        return value is None or isinstance(value, ast.Name) or _is_literal(value)
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return statement.value is None or _is_literal(statement.value)
    return _is_filler(statement)


def _is_literal(value: ast.expr) -> bool:
    return isinstance(value, _LITERAL_PARTS) and all(isinstance(n, _LITERAL_PARTS) for n in ast.walk(value))
