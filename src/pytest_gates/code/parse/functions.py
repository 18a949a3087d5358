"""Finding a module's functions, its lambdas and its code outside both, naming and walking each."""

import ast
from collections import Counter
from collections.abc import Iterator
from itertools import filterfalse
from typing import NamedTuple

from pytest_gates.code.parse.scope import Scope
from pytest_gates.code.parse.syntax import (
    Definition,
    FunctionNode,
    as_function,
    body_of,
    deep_recursion,
    heading_of,
    is_bare_string,
)
from pytest_gates.code.parse.walk import Walk

# The commonest statements that hold no others. Passing over them saves looking for their suites.
_SIMPLE_STATEMENTS = frozenset({ast.Assign, ast.AnnAssign, ast.Expr, ast.Import, ast.ImportFrom})
# The fields that hold statements, in source order.
SUITE_FIELDS = ("body", "handlers", "cases", "orelse", "finalbody")

_UNNAMED = "<lambda>"

_Assignment = ast.Assign | ast.AnnAssign | ast.AugAssign | ast.NamedExpr
# A node, the start of the names in it, and the name that it has if it is a lambda.
_Pending = tuple[ast.AST, str, str]

_NOT_CODE = frozenset({ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef})


class Walked(NamedTuple):
    """A function, or other code made into one, under its qualified name, and its walk."""

    name: str
    node: FunctionNode
    walk: Walk
    # For a recursive function, the walk of a copy in which only the `def` was renamed.
    pasted: Walk | None = None
    # The function around it, and the qualified name of the class that holds it.
    outer: "Walked | None" = None
    owner: str = ""

    @property
    def qualified_name(self) -> str:
        """The name without its `#2`."""
        return self.name.partition("#")[0]


def walk_module(
    module: ast.Module, *, has_lambdas: bool = True
) -> tuple[list[Walked], list[Walked], list[Walked]]:
    """Its functions, its lambdas, and the bodies of it and its classes."""
    with deep_recursion():
        functions = _walk_functions(module)
        lambdas = _walk_lambdas(module, functions) if has_lambdas else []
        return functions, lambdas, _walk_bodies(module)


def _walk_functions(module: ast.Module) -> list[Walked]:
    """Every function at any depth, in source order, with `#2` on a name that repeats."""
    functions = list(_walk_definitions(module.body))
    functions.sort(key=lambda function: (function.node.lineno, function.node.col_offset))

    times_seen: Counter[str] = Counter()
    return [function._replace(name=_numbered(function.name, times_seen)) for function in functions]


def _walk_lambdas(module: ast.Module, functions: list[Walked]) -> list[Walked]:
    """The lambdas in no function, each as a function that returns its body, in source order.

    One that is assigned has the name of its target. Any other is `<lambda>`, after the name of the
    class, variable or function in whose statement it stands: `TABLE.<lambda>`. So no name changes
    when lines move.
    """
    # The functions take their numbers first, so that a new lambda changes no function's id.
    times_seen = Counter(function.qualified_name for function in functions)
    found = sorted(_lambdas_in(module), key=lambda pair: (pair[1].lineno, pair[1].col_offset))
    lambdas = []
    for name, node in found:
        body = ast.copy_location(ast.Return(node.body), node.body)
        function = ast.copy_location(as_function([body]), node)
        owner, _, function.name = name.rpartition(".")
        function.args = node.args
        walk = _walk_function(function, Scope(function, None, is_method=bool(owner)))
        lambdas.append(Walked(_numbered(name, times_seen), function, walk, owner=owner))
    return lambdas


def _walk_bodies(module: ast.Module) -> list[Walked]:
    """The module's body and that of each class outside a function, in source order."""
    bodies = []
    times_seen: Counter[str] = Counter()
    pending: list[tuple[str, ast.Module | ast.ClassDef]] = [("", module)]
    while pending:
        prefix, node = pending.pop()
        statements = [statement for statement in node.body if _is_code(statement)]
        if not statements:
            continue
        name = _numbered(f"{prefix}<body>" if prefix else "<module>", times_seen)
        scope = Scope.anonymous()
        scope.bound = _NoLocals() if prefix else set()
        code = map(_as_field, statements) if prefix else filterfalse(_is_setting, statements)
        walk = Walk(list(code), scope)
        function = as_function(statements)
        function.lineno, function.end_lineno = statements[0].lineno, statements[-1].end_lineno
        bodies.append(Walked(name, function, walk))
        for definition in reversed(walk.definitions):
            if isinstance(definition, ast.ClassDef):
                pending.append((f"{prefix}{definition.name}.", definition))
    return bodies


def _is_code(statement: ast.stmt) -> bool:
    """Two modules that export the same names share no code, so `__all__` is none."""
    if type(statement) in _NOT_CODE or is_bare_string(statement):
        return False
    [target, *_] = getattr(statement, "targets", None) or [getattr(statement, "target", None)]
    return getattr(target, "id", "") != "__all__"


def _is_setting(statement: ast.stmt) -> bool:
    """Django's locales each set the same few constants, and there is nothing in that to share."""
    return type(statement) is ast.Assign and type(statement.value) is ast.Constant


def _as_field(statement: ast.stmt) -> ast.stmt:
    """In a class an annotation declares a field, and so counts as an assignment would."""
    if type(statement) is not ast.AnnAssign:
        return statement
    value = statement.annotation
    if statement.value:
        value = ast.Tuple([value, statement.value])
    return ast.copy_location(ast.Assign([statement.target], value), statement)


def _numbered(name: str, times_seen: Counter[str]) -> str:
    times_seen[name] += 1
    return f"{name}#{times_seen[name]}" if times_seen[name] > 1 else name


def _walk_function(function: FunctionNode, scope: Scope) -> Walk:
    body = body_of(function)
    walk = Walk(body, scope)
    if scope.kept_a_local():
        # The scope has learnt every name by now, so a second walk erases that call too.
        walk = Walk(body, scope)
    scope.close()
    return walk


def _walk_definitions(statements: list[ast.stmt]) -> Iterator[Walked]:
    # A definition, its qualified name, the function around it, and the class that holds it.
    pending: list[tuple[Definition, str, Walked | None, str]]
    pending = [(node, node.name, None, "") for node in _definitions_in(statements)]
    while pending:
        node, name, outer, owner = pending.pop()
        if isinstance(node, ast.ClassDef):
            for member in _definitions_in(node.body):
                pending.append((member, f"{name}.{member.name}", outer, name))
            continue

        is_method = bool(owner) and not _is_static(node)
        outer_scope = outer.walk.scope if outer else None
        walk = _walk_function(node, Scope(node, outer_scope, is_method=is_method))
        pasted = None
        if walk.scope.recurses:
            pasted = _walk_function(
                node, Scope(node, outer_scope, is_method=is_method, as_copy=True)
            )
        function = Walked(name, node, walk, pasted, outer, owner)
        for nested in walk.definitions:
            pending.append((nested, f"{name}.{nested.name}", function, ""))
        yield function


def _is_static(function: FunctionNode) -> bool:
    for decorator in function.decorator_list:
        if isinstance(decorator, ast.Name) and decorator.id == "staticmethod":
            return True
    return False


def _definitions_in(statements: list[ast.stmt]) -> Iterator[Definition]:
    """The definitions of a module or a class, also those under `if`, `try` and the like."""
    pending = list(statements)
    while pending:
        node = pending.pop()
        if isinstance(node, Definition):
            yield node
        elif type(node) not in _SIMPLE_STATEMENTS:
            for field in SUITE_FIELDS:
                pending += getattr(node, field, ())


def _lambdas_in(module: ast.Module) -> Iterator[tuple[str, ast.Lambda]]:
    pending: list[_Pending] = [(module, "", _UNNAMED)]
    while pending:
        node, prefix, name = pending.pop()
        if isinstance(node, ast.Lambda):
            yield prefix + name, node
        pending += _parts_outside_functions(node, prefix)


def _parts_outside_functions(node: ast.AST, prefix: str) -> list[_Pending]:
    if isinstance(node, ast.Lambda):
        return [(node.args, prefix, _UNNAMED)]
    if isinstance(node, Definition):
        body = node.body if isinstance(node, ast.ClassDef) else []
        return [(part, f"{prefix}{node.name}.", _UNNAMED) for part in (*heading_of(node), *body)]
    if isinstance(node, _Assignment):
        return _assigned_parts(node, prefix)
    return [(child, prefix, _UNNAMED) for child in ast.iter_child_nodes(node)]


def _assigned_parts(node: _Assignment, prefix: str) -> list[_Pending]:
    name = _dotted_name(node.targets[0] if isinstance(node, ast.Assign) else node.target)
    parts: list[_Pending] = []
    for child in ast.iter_child_nodes(node):
        if not name:
            parts.append((child, prefix, _UNNAMED))
        elif child is node.value and isinstance(child, ast.Lambda):
            parts.append((child, prefix, name))
        else:
            parts.append((child, f"{prefix}{name}.", _UNNAMED))
    return parts


def _dotted_name(target: ast.expr) -> str:
    """Such as `Model.key`, or "" for a target that is more than names and dots."""
    if isinstance(target, ast.Name):
        return target.id
    if isinstance(target, ast.Attribute):
        owner = _dotted_name(target.value)
        return f"{owner}.{target.attr}" if owner else ""
    return ""


class _NoLocals(set[str]):
    """The names that a class binds are its attributes, and so are words."""

    def add(self, name: str) -> None:
        pass
