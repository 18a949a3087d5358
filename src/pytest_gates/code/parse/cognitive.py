"""Cognitive complexity, as Sonar defines it: the rules that reach beyond one node of a walk.

A walk scores one body as if it stood at the top level. Here the definitions nested in it are added,
each at the depth where it stands, and so is recursion.
"""

import ast
from collections.abc import Iterator

from pytest_gates.code.parse.functions import Walked
from pytest_gates.code.parse.scope import Scope
from pytest_gates.code.parse.syntax import Definition, FunctionNode, body_of, heading_of, parameters
from pytest_gates.code.parse.walk import Walk

_Graph = dict[FunctionNode, list[FunctionNode]]


def cognitive_scores(functions: list[Walked]) -> dict[FunctionNode, int]:
    """The score of each of a file's functions. Call it in `deep_recursion`.

    A nested function counts toward the outermost one, and has 0 itself.
    """
    walks = {function.node: function.walk for function in functions}
    recursive = _recursive_functions(functions)
    scores = dict.fromkeys(walks, 0)
    for function in functions:
        if function.outer:
            continue
        if function.walk.definitions or function.node in recursive:
            scores[function.node] = _with_nested(function.node, walks, recursive)
        else:  # Most functions, and the walk has their whole score.
            scores[function.node] = function.walk.cognitive
    return scores


def _with_nested(
    function: FunctionNode, walks: dict[FunctionNode, Walk], recursive: set[FunctionNode]
) -> int:
    total = 0
    pending: list[tuple[Definition, int]] = [(function, 0)]
    while pending:
        node, depth = pending.pop()
        walk = Walk(node.body, Scope.anonymous()) if isinstance(node, ast.ClassDef) else walks[node]
        total += _score_at(walk, depth)
        if node in recursive:
            total += 1
        for nested, nesting in zip(walk.definitions, walk.definition_depths, strict=True):
            total += _heading_score(nested, depth + nesting)
            if isinstance(nested, ast.ClassDef) or _is_decorator(node):
                pending.append((nested, depth + nesting))
            else:
                pending.append((nested, depth + nesting + 1))
    return total


def _score_at(walk: Walk, depth: int) -> int:
    return walk.cognitive + depth * walk.structures


def _heading_score(definition: Definition, depth: int) -> int:
    """Decorators, defaults and bases are evaluated by the function around the definition."""
    statements: list[ast.stmt] = [ast.Expr(part) for part in heading_of(definition)]
    if not statements:
        return 0
    return _score_at(Walk(statements, Scope.anonymous()), depth)


def _is_decorator(definition: Definition) -> bool:
    """Whether all that it does is define one function and return. That nests nothing."""
    if isinstance(definition, ast.ClassDef):
        return False
    match body_of(definition):
        case [ast.FunctionDef() | ast.AsyncFunctionDef(), ast.Return()]:
            return True
    return False


def _recursive_functions(functions: list[Walked]) -> set[FunctionNode]:
    """Those that call themselves, directly or through others of the file."""
    by_name: dict[str, list[FunctionNode]] = {}
    for function in functions:
        by_name.setdefault(function.qualified_name, []).append(function.node)
    short_names = {function.node.name for function in functions}

    calls: _Graph = {}
    for function in functions:
        for name, receiver in function.walk.calls:
            if name in short_names:
                callee = _callee(function, name, receiver, by_name)
                if callee in by_name:
                    calls.setdefault(function.node, []).extend(by_name[callee])
    return set(_on_cycles(calls)) if calls else set()


def _callee(
    caller: Walked, name: str, receiver: str, by_name: dict[str, list[FunctionNode]]
) -> str:
    """The qualified name of what `name()` or `receiver.name()` calls, or "" if it is unknown."""
    around: Walked | None = caller
    while around:
        if receiver:
            if around.owner and receiver in around.walk.scope.self_names:
                return f"{around.owner}.{name}"
        elif f"{around.qualified_name}.{name}" in by_name:
            return f"{around.qualified_name}.{name}"
        elif _hides(around, name):
            return ""
        around = around.outer
    return f"{receiver}.{name}" if receiver else name


def _hides(function: Walked, name: str) -> bool:
    """Whether a parameter, variable or import of the function has the name."""
    scope = function.walk.scope
    if name in scope.imported:
        return True
    if name not in scope.locals:
        return False
    # `locals` also has the function's own name, and the names of the functions around it.
    return name in parameters(function.node.args) or name in function.walk.assigned


def _on_cycles(calls: _Graph) -> Iterator[FunctionNode]:
    """Kosaraju's search for the groups in which each function can reach every other."""
    callers: _Graph = {}
    for caller, callees in calls.items():
        for callee in callees:
            callers.setdefault(callee, []).append(caller)

    finished: list[FunctionNode] = []
    seen: set[FunctionNode] = set()
    for function in calls:
        _visit(function, calls, seen, finished)
    seen.clear()
    for function in reversed(finished):
        group: list[FunctionNode] = []
        _visit(function, callers, seen, group)
        if len(group) > 1 or function in calls.get(function, ()):
            yield from group


def _visit(
    start: FunctionNode, graph: _Graph, seen: set[FunctionNode], finished: list[FunctionNode]
) -> None:
    if start not in seen:
        seen.add(start)
        for following in graph.get(start, ()):
            _visit(following, graph, seen, finished)
        finished.append(start)
