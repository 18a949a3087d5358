"""Bodies that are never compared, because a likeness between two of them means nothing."""

import ast

_CONTAINERS = (ast.List, ast.Tuple, ast.Set, ast.Dict)
_LITERAL_PARTS = (*_CONTAINERS, ast.Constant, ast.UnaryOp, ast.USub, ast.UAdd, ast.Load)


def is_boilerplate(body: list[ast.stmt]) -> bool:
    """`body` comes without its docstring."""
    return _is_stub(body) or all(map(_is_table_row, body))


def _is_stub(body: list[ast.stmt]) -> bool:
    working = [statement for statement in body[:3] if not _is_filler(statement)]
    return len(body) <= 3 and len(working) == 1 and isinstance(working[0], ast.Raise)


def _is_filler(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Pass) or (
        isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    )


def _is_table_row(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Return):
        value = statement.value
        return value is None or isinstance(value, ast.Name) or _is_literal(value)
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return statement.value is None or _is_literal(statement.value)
    return _is_filler(statement)


def _is_literal(value: ast.expr) -> bool:
    return isinstance(value, _LITERAL_PARTS) and all(isinstance(n, _LITERAL_PARTS) for n in ast.walk(value))
