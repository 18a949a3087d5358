"""Whether the same words mean the same in two functions, so that one could call the other."""

import ast
import builtins
from collections.abc import Iterator
from typing import NamedTuple

from pytest_gates.code.explain.excerpts import Excerpt
from pytest_gates.code.explain.origins import Namespace, bound_in, imports_of, is_same_origin
from pytest_gates.code.parse.syntax import parameters
from pytest_gates.core.words import some

_MAX_NAMED = 3
# `__name__` and its like are among the builtins, but each module has its own.
_BUILTINS = frozenset(name for name in vars(builtins) if not name.startswith("_")) | {"__import__"}


class _Usage(NamedTuple):
    """The names in one function: those that it binds, those from outside, and its attributes."""

    bound: set[str]
    free: set[str]
    attributes: set[str]
    read: set[str]


def other_meanings(left: Excerpt, right: Excerpt) -> list[str]:
    """A clause for each reason why neither could call the other, though their code be the same."""
    left_usage, right_usage = _usage(left), _usage(right)
    local_in_one = (left_usage.free & right_usage.bound) | (right_usage.free & left_usage.bound)
    reasons = {
        "local in only one": local_in_one,
        **_from_elsewhere(left, right, left_usage.free & right_usage.free),
        "imported from another place in each": _imported_apart(left, right),
        "each class's own": _of_each_class(left, right, left_usage, right_usage),
    }
    clauses = [_clause(names, reason) for reason, names in reasons.items() if names]
    if not clauses and _are_out_of_reach(left, right):
        return ["each is inside another function"]
    return clauses


def _are_out_of_reach(left: Excerpt, right: Excerpt) -> bool:
    if _are_siblings(left, right) or not (_owner(left) and _owner(right)):
        return False
    return Namespace(left).is_inside_a_function and Namespace(right).is_inside_a_function


def _clause(names: set[str], reason: str) -> str:
    verb = "is" if len(names) == 1 else "are"
    return f"{some(sorted(names), _MAX_NAMED)} {verb} {reason}"


def _usage(excerpt: Excerpt) -> _Usage:
    function = excerpt.node
    defaults = [*function.args.defaults, *filter(None, function.args.kw_defaults)]
    nodes = list(_evaluated(function.body))
    bound = bound_in(nodes) | set(parameters(function.args))
    read = {node.id for node in nodes if isinstance(node, ast.Name)}
    # A default is evaluated outside, even where a parameter has the same name.
    outside = {node.id for node in _evaluated(defaults) if isinstance(node, ast.Name)}
    free = (read - bound) | outside
    if not _receiver(excerpt):
        free.discard(function.name)
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    return _Usage(bound - free, free - {"__class__"}, attributes, read)


def _evaluated(roots: list[ast.stmt] | list[ast.expr]) -> Iterator[ast.AST]:
    """Every node but those of annotations."""
    pending: list[ast.AST] = list(roots)
    while pending:
        node = pending.pop()
        yield node
        annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
        pending += [child for child in ast.iter_child_nodes(node) if child is not annotation]


def _from_elsewhere(left: Excerpt, right: Excerpt, names: set[str]) -> dict[str, set[str]]:
    """The non-local names that are not the same thing in both, by the reason."""
    reasons: dict[str, set[str]] = {}
    if not names or _are_siblings(left, right):
        return reasons
    namespaces = Namespace(left), Namespace(right)
    for name in sorted(names):
        one, other = (namespace.origins(name, _BUILTINS) for namespace in namespaces)
        if is_same_origin(one, other):
            continue
        if any(origin.kind == "enclosing" for origin in (*one, *other)):
            reason = "each enclosing function's own"
        elif all(origin.kind == "import" for origin in (*one, *other)):
            reason = "imported from different places"
        else:
            reason = "each module's own"
        reasons.setdefault(reason, set()).add(name)
    return reasons


def _imported_apart(left: Excerpt, right: Excerpt) -> set[str]:
    """The names that both import in their bodies, where `from . import` starts elsewhere."""
    one, other = (
        dict(imports_of(ast.walk(excerpt.node), excerpt.function.path)) for excerpt in (left, right)
    )
    shared = one.keys() & other.keys()
    return {name for name in shared if not is_same_origin([one[name]], [other[name]])}


def _of_each_class(left: Excerpt, right: Excerpt, one: _Usage, other: _Usage) -> set[str]:
    """What ties a method to its class."""
    if _are_siblings(left, right) or not (_owner(left) or _owner(right)):
        return set()
    words = (one.read | one.attributes) & (other.read | other.attributes)
    tied = {word for word in words if _is_private(word) and _owner(left) != _owner(right)}
    if "super" in one.free & other.free:
        tied.add("super()")
    tied |= one.read & other.read & {"__class__"}
    return tied or _unrelated_receiver(left, right, one, other)


def _unrelated_receiver(left: Excerpt, right: Excerpt, one: _Usage, other: _Usage) -> set[str]:
    """`self`, if both use it and neither class is a base of the other."""
    uses_both = _receiver(left) in one.read and _receiver(right) in other.read
    return {_receiver(left)} if uses_both and not _are_related(left, right) else set()


def _are_related(left: Excerpt, right: Excerpt) -> bool:
    one, other = Namespace(left), Namespace(right)
    return one.derives_from(other) or other.derives_from(one)


def _are_siblings(left: Excerpt, right: Excerpt) -> bool:
    return left.function.path == right.function.path and _owner(left) == _owner(right)


def _owner(excerpt: Excerpt) -> str:
    return excerpt.function.name.rpartition(".")[0]


def _receiver(excerpt: Excerpt) -> str:
    """`self` or `cls` for a method, or else nothing."""
    first = "".join(parameters(excerpt.node.args)[:1])
    return first if _owner(excerpt) and first in ("self", "cls") else ""


def _is_private(name: str) -> bool:
    """Whether Python puts the class's name before it."""
    return name.startswith("__") and not name.endswith("__")
