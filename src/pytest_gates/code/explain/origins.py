"""Where a function's non-local names come from, as far as its own file tells."""

import ast
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from pytest_gates.code.explain.excerpts import Excerpt
from pytest_gates.code.parse.syntax import Definition, FunctionNode


class Origin(NamedTuple):
    """One binding of a name, as a dotted path.

    `root` is the folder that the path starts from. An absolute import does not say: None.
    """

    kind: Literal["builtin", "import", "module", "enclosing"]
    dotted: str
    root: str | None = None


class Namespace:
    """What one function sees outside itself."""

    def __init__(self, excerpt: Excerpt) -> None:
        self._excerpt = excerpt
        self._path = excerpt.function.path
        self._root, self._module = _module_of(self._path)

    def origins(self, name: str, builtin_names: Collection[str] = ()) -> list[Origin]:
        """Each binding that the name may have, in the innermost scope that has any."""
        for scope in self._scopes:
            if name in scope:
                return scope[name]
        if name in builtin_names:
            return [Origin("builtin", f"builtins.{name}")]
        stars = self._scopes[-1].get("*")
        if stars and not name.startswith("_"):
            return stars
        return [self._defined(name)]

    @property
    def is_inside_a_function(self) -> bool:
        return any(isinstance(definition, FunctionNode) for definition in self._around)

    def derives_from(self, other: "Namespace") -> bool:
        """Whether this method's class names the other's as a base."""
        if not (self._around and other._around):
            return False
        wanted = [other._defined(other._around[-1].name)]
        bases = getattr(self._around[-1], "bases", ())
        return any(is_same_origin(self._resolve(base), wanted) for base in bases)

    def _resolve(self, base: ast.expr) -> list[Origin]:
        if isinstance(base, ast.Subscript):
            return self._resolve(base.value)
        if isinstance(base, ast.Attribute):
            owners = self._resolve(base.value)
            return [owner._replace(dotted=f"{owner.dotted}.{base.attr}") for owner in owners]
        return self.origins(base.id) if isinstance(base, ast.Name) else []

    def _defined(self, name: str) -> Origin:
        parts = [part for part in self._module if part != "__init__"]
        return Origin("module", ".".join([*parts, name]), self._root)

    @cached_property
    def _around(self) -> list[Definition]:
        """The classes and functions that hold the function, the outermost first."""
        line = self._excerpt.function.line
        around: list[Definition] = []
        pending: list[ast.AST] = list(self._excerpt.module.body)
        while pending:
            node = pending.pop()
            if isinstance(node, ast.stmt) and not node.lineno < line <= (node.end_lineno or 0):
                continue
            if isinstance(node, Definition):
                around.append(node)
            pending += ast.iter_child_nodes(node)
        return around

    @cached_property
    def _scopes(self) -> list[dict[str, list[Origin]]]:
        """The enclosing functions' bindings, the innermost first, and then the module's."""
        scopes = []
        for definition in reversed(self._around):
            if isinstance(definition, FunctionNode):
                own = Origin("enclosing", f"{self._path}:{definition.lineno}")
                scopes.append(self._bindings([definition.args, *definition.body], own))
        return [*scopes, self._bindings(self._excerpt.module.body, None)]

    def _bindings(self, body: Iterable[ast.AST], own: Origin | None) -> dict[str, list[Origin]]:
        nodes = list(_in_scope(body))
        assigned = bound_in([node for node in nodes if not isinstance(node, ast.alias)])
        bindings = {name: [own or self._defined(name)] for name in assigned}
        for name, origin in imports_of(nodes, self._path):
            origins = bindings.setdefault(name, [])
            if origin not in origins:
                origins.append(origin)
        return bindings


def is_same_origin(one: list[Origin], other: list[Origin]) -> bool:
    if len(one) != len(other):
        return False
    return all(
        left.dotted == right.dotted and (left.root == right.root or None in (left.root, right.root))
        for left, right in zip(one, other, strict=True)
    )


def bound_in(nodes: Iterable[ast.AST]) -> set[str]:
    """The names that these nodes bind in their own scope."""
    bound: set[str] = set()
    declared: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.Global | ast.Nonlocal):
            declared.update(node.names)
        else:
            bound.add(_name_bound_by(node))
    return bound - declared - {""}


def imports_of(nodes: Iterable[ast.AST], path: str) -> Iterator[tuple[str, Origin]]:
    """Each name that the nodes import into the file at `path`, and where it is from."""
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                name = _name_bound_by(alias)
                yield name, Origin("import", alias.name if alias.asname else name)
        elif isinstance(node, ast.ImportFrom):
            root, package = _imported_package(node, path)
            for alias in node.names:
                dotted = ".".join([*package, alias.name])
                yield _name_bound_by(alias), Origin("import", dotted, root)


def _imported_package(node: ast.ImportFrom, path: str) -> tuple[str | None, list[str]]:
    named = node.module.split(".") if node.module else []
    if not node.level:
        return None, named
    root, module = _module_of(path)
    return root, module[: -node.level] + named


def _module_of(path: str) -> tuple[str, list[str]]:
    """The folder that imports start from, taken to be `src` or the root, and the rest."""
    root, source_folder, rest = f"/{path}".rpartition("/src/")
    return root + source_folder, rest.lstrip("/").removesuffix(".py").split("/")


def _name_bound_by(node: ast.AST) -> str:
    if isinstance(node, ast.Name):
        return "" if isinstance(node.ctx, ast.Load) else node.id
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    if isinstance(node, ast.arg):
        return node.arg
    # A definition, an `except ... as`, or a pattern.
    name = getattr(node, "name", None) or getattr(node, "rest", None)
    return name if isinstance(name, str) else ""


def _in_scope(body: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes of one scope in source order, without the insides of the scopes that it holds."""
    pending = list(body)[::-1]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, Definition | ast.Lambda | ast.comprehension):
            pending += reversed(list(ast.iter_child_nodes(node)))
