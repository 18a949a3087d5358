"""Whether the same words mean the same in some functions, so that one could call another.

Whatever cannot be told from a function and the top level of its file counts as different.
"""

import ast
import builtins
import re
from collections import defaultdict
from functools import lru_cache
from posixpath import dirname

from pytest_gates.code.explain.clauses import Member
from pytest_gates.code.explain.form import Form
from pytest_gates.code.explain.reuse import is_nested
from pytest_gates.code.explain.terms import Term, name_bound_by, nodes_in_scope
from pytest_gates.code.parse.syntax import parse
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.words import some

_MAX_NAMED = 3
# `__name__` and its like are among the builtins, but each module has its own.
_BUILTINS = frozenset(name for name in vars(builtins) if not name.startswith("_"))
_RECEIVERS = frozenset({"self", "cls", "super", "__class__"})
# Python puts the class's name before these.
_PRIVATE = re.compile(r"__\w+(?<!__)")
_GLOBAL = re.compile(r"\bglobal ([\w, ]+)")


def obstacle(form: Form, scan: Scan) -> str:
    """Why functions with the same code cannot simply call one another. Empty if they can."""
    units = [span.unit for span in form.spans]
    paths = {unit.path for unit in units}
    owners = {unit.name.rpartition(".")[0] for unit in units}
    if len(paths) == len(owners) == 1:
        return ""
    nested = [is_nested(unit, scan) for unit in units]
    if any(nested):
        return f"{'each' if all(nested) else 'one'} is inside another function"

    # They have the same code, so the first speaks for all.
    member = form.members[0]
    terms = Term("function", parts=[clause.term for clause in member.clauses]).walk()
    tied = _tied_to_a_class(terms, _receiver_of(member, scan.tree))
    if tied and any(owners):
        return _clause(tied, "each class's own")
    if _has_relative_import(member.node) and len(set(map(dirname, paths))) > 1:
        return "a relative import starts from another package in each"
    return _clause(_globals_apart(terms, paths, scan.tree), "each module's own")


def _tied_to_a_class(terms: list[Term], receiver: str | None) -> set[str]:
    names = {term.detail for term in terms if term.kind == "Name"}
    private = {term.detail for term in terms if _PRIVATE.fullmatch(term.detail)}
    return private | (names & {receiver, *_RECEIVERS})


def _has_relative_import(function: ast.AST) -> bool:
    return any(isinstance(node, ast.ImportFrom) and node.level for node in ast.walk(function))


def _receiver_of(member: Member, tree: Tree) -> str | None:
    """The first parameter of a method, whatever it is called. A static method has none."""
    unit, given = member.unit, member.node.args
    for line in reversed(tree.lines(unit.path)[: unit.line - 1]):
        if line.split("#")[0].strip() == "@staticmethod":
            return None
        if not line.lstrip().startswith(("@", "#")):
            break
    positional = given.posonlyargs + given.args
    return positional[0].arg if positional and "." in unit.name else None


def _globals_apart(terms: list[Term], paths: set[str], tree: Tree) -> set[str]:
    """The names from outside a function that are not the same thing in all these files."""
    names = {term.detail for term in terms if term.kind == "Name" and not term.is_local}
    first: dict[str, set[str]] = {}
    apart = set()
    for path in paths:
        origins = _origins("\n".join(tree.lines(path)), path)
        for name in names:
            unbound = set() if name in _BUILTINS else {_own(name, path)}
            # A star import may bring in any name.
            places = (origins[name] or unbound) | origins["*"]
            if first.setdefault(name, places) != places:
                apart.add(name)
    return apart


def _clause(names: set[str], reason: str) -> str:
    verb = "is" if len(names) == 1 else "are"
    return f"{some(sorted(names), _MAX_NAMED)} {verb} {reason}" if names else ""


@lru_cache(maxsize=64)  # A copied file has a finding for each of its functions.
def _origins(source: str, path: str) -> defaultdict[str, set[str]]:
    """For each name that a module binds, the dotted names of all that it may stand for."""
    origins = defaultdict(set)
    for name in re.findall(r"\w+", " ".join(_GLOBAL.findall(source))):
        origins[name].add(_own(name, path))

    packages: dict[ast.AST, list[str]] = {}
    for node in nodes_in_scope([parse(source)]):
        name = name_bound_by(node)
        if isinstance(node, ast.ImportFrom):
            # An absolute import has the level 0, and takes nothing from the path.
            package = [*_dotted(path)[: -node.level], node.module or ""]
            packages.update(dict.fromkeys(node.names, package))
        elif isinstance(node, ast.alias):
            # `import a.b` binds `a`.
            parts = [*packages.get(node, ()), node.name if node.asname else name]
            origins[name].add(".".join(filter(None, parts)))
        elif name:
            origins[name].add(_own(name, path))
    return origins


def _own(name: str, path: str) -> str:
    """The dotted name of what a module defines."""
    module = ".".join(_dotted(path)).removesuffix(".__init__")
    return f"{module}.{name}"


def _dotted(path: str) -> list[str]:
    return path.removeprefix("src/").removesuffix(".py").split("/")
