"""Whether the same words mean the same in some functions, so that one could call another.

Whatever cannot be told from a function and the top level of its file counts as different.
"""

import ast
import builtins
import re
from collections.abc import Set
from functools import lru_cache
from posixpath import dirname

from pytest_gates.code.explain.clauses import Member, Term
from pytest_gates.code.explain.form import Form
from pytest_gates.code.explain.reuse import is_nested
from pytest_gates.code.parse.syntax import FunctionNode, parse
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.words import some

_MAX_NAMED = 3
# `__name__` and its like are among the builtins, but each module has its own.
_BUILTINS = frozenset(name for name in vars(builtins) if not name.startswith("_"))
_RECEIVERS = frozenset({"self", "cls", "super", "__class__"})
_GLOBAL = re.compile(r"\bglobal ([\w, ]+)")


def obstacle(form: Form, scan: Scan) -> str:
    """Why functions with the same code cannot simply call one another. Empty if they can."""
    units = [span.unit for span in form.spans]
    homes = {(unit.path, unit.name.rpartition(".")[0]) for unit in units}
    if len(homes) == 1:
        return ""
    nested = [is_nested(unit, scan) for unit in units]
    if any(nested):
        return f"{'each' if all(nested) else 'one'} is inside another function"

    # They have the same code, so the first speaks for all.
    member = form.members[0]
    terms = Term("function", parts=[clause.term for clause in member.clauses]).walk()
    tied = _tied_to_a_class(terms, _RECEIVERS | _receiver_of(member, scan))
    if tied and any(owner for _, owner in homes):
        return _clause(tied, "each class's own")

    paths = {unit.path for unit in units}
    if _has_relative_import(member.excerpt.node) and len(set(map(dirname, paths))) > 1:
        return "a relative import starts from another package in each"
    apart = _globals_apart(terms, paths, scan)
    return _clause(apart, "each module's own") if apart else ""


def _receiver_of(member: Member, scan: Scan) -> set[str]:
    """The first parameter of a method, whatever it is called. A static method has none."""
    unit = member.span.unit
    if "." not in unit.name:
        return set()
    for line in reversed(scan.tree.lines(unit.path)[: unit.line - 1]):
        if line.split("#")[0].strip() == "@staticmethod":
            return set()
        if not line.lstrip().startswith(("@", "#")):
            break
    arguments = member.excerpt.node.args
    return {first.arg for first in (arguments.posonlyargs + arguments.args)[:1]}


def _tied_to_a_class(terms: list[Term], receivers: Set[str]) -> set[str]:
    tied = set()
    for term in terms:
        # Python puts the class's name before a private name.
        is_private = re.fullmatch(r"__\w+(?<!__)", term.detail)
        if is_private or (term.kind == "Name" and term.detail in receivers):
            tied.add(term.detail)
    return tied


def _globals_apart(terms: list[Term], paths: set[str], scan: Scan) -> set[str]:
    """The names from outside a function that are not the same thing in all these files."""
    names = {term.detail for term in terms if term.kind == "Name" and not term.is_local}
    first: dict[str, set[str]] = {}
    apart = set()
    for path in paths:
        origins = _origins("\n".join(scan.tree.lines(path)), path)
        for name in names:
            unbound = set() if name in _BUILTINS else {f"{_module(path)}.{name}"}
            # A star import may bring in any name.
            places = origins.get(name, unbound) | origins.get("*", set())
            if first.setdefault(name, places) != places:
                apart.add(name)
    return apart


def _has_relative_import(function: FunctionNode) -> bool:
    return any(isinstance(node, ast.ImportFrom) and node.level for node in ast.walk(function))


def _clause(names: set[str], reason: str) -> str:
    verb = "is" if len(names) == 1 else "are"
    return f"{some(sorted(names), _MAX_NAMED)} {verb} {reason}"


@lru_cache(maxsize=64)  # A copied file has a finding for each of its functions.
def _origins(source: str, path: str) -> dict[str, set[str]]:
    """For each name that a module binds, the dotted names of all that it may stand for."""
    own = re.findall(r"\w+", " ".join(_GLOBAL.findall(source)))
    origins: dict[str, set[str]] = {}
    pending: list[ast.AST] = [parse(source)]
    for node in pending:
        if isinstance(node, FunctionNode | ast.ClassDef):
            own.append(node.name)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            for name, place in _imported(node, path).items():
                origins.setdefault(name, set()).add(place)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            own.append(node.id)
        else:
            pending += ast.iter_child_nodes(node)
    for name in own:
        origins.setdefault(name, set()).add(f"{_module(path)}.{name}")
    return origins


def _imported(node: ast.Import | ast.ImportFrom, path: str) -> dict[str, str]:
    """From each name that an import binds to the dotted name of what it stands for."""
    package = []
    if isinstance(node, ast.ImportFrom):
        if node.level:
            package = _dotted(path)[: -node.level]
        package += filter(None, [node.module])
    places = {}
    for alias in node.names:
        # `import a.b` binds `a`.
        target = alias.name if alias.asname else alias.name.partition(".")[0]
        places[alias.asname or target] = ".".join([*package, target])
    return places


def _module(path: str) -> str:
    return ".".join(_dotted(path)).removesuffix(".__init__")


def _dotted(path: str) -> list[str]:
    return path.removeprefix("src/").removesuffix(".py").split("/")
