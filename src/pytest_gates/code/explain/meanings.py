"""Whether the same words mean the same in some functions, so that one could call another.

Whatever cannot be told from a function and the top level of its file counts as different.
"""

import ast
import builtins
import re
from functools import lru_cache
from pathlib import PurePosixPath

from pytest_gates.code.explain.form import Form
from pytest_gates.code.parse.syntax import FunctionNode, parameters, parse
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.words import some

_MAX_NAMED = 3
# `__name__` and its like are among the builtins, but each module has its own.
_BUILTINS = frozenset(name for name in vars(builtins) if not name.startswith("_"))
_GLOBAL = re.compile(r"\bglobal ([\w, ]+)")


def obstacle(form: Form, scan: Scan) -> str:
    """Why functions with the same code cannot simply call one another. Empty if they can."""
    units = [span.unit for span in form.spans]
    homes = {(unit.path, unit.name.rpartition(".")[0]) for unit in units}
    if len(homes) == 1:
        return ""
    nested = [unit for unit in units if _is_nested(unit, scan)]
    if nested:
        return f"{'each' if nested == units else 'one'} is inside another function"

    function = form.members[0].excerpt.node
    terms = [term for clause in form.members[0].clauses for term in clause.term.walk()]
    names = {term.detail for term in terms if term.kind == "Name"}
    outer = {term.detail for term in terms if term.kind == "Name" and not term.is_local}
    if any(owner for _, owner in homes):
        receivers = {*parameters(function.args)[:1]} & names & {"self", "cls"}
        private = {term.detail for term in terms if re.fullmatch(r"__\w+(?<!__)", term.detail)}
        tied = receivers | private | (names & {"super", "__class__"})
        if tied:
            return _clause(tied, "each class's own")

    paths = {unit.path for unit in units}
    is_relative = any(getattr(node, "level", 0) for node in ast.walk(function))
    if is_relative and len({PurePosixPath(path).parent for path in paths}) > 1:
        return "a relative import starts from another package in each"
    meanings: dict[str, set[frozenset[str]]] = {name: set() for name in outer}
    for path in paths:
        origins = _origins("\n".join(scan.tree.lines(path)), path)
        for name in outer:
            places = origins.get(name, set())
            if not places and name not in _BUILTINS:
                places = {f"{_module(path)}.{name}"}
            # A star import may bring in any name.
            meanings[name].add(frozenset(places | origins.get("*", set())))
    apart = {name for name in outer if len(meanings[name]) > 1}
    return _clause(apart, "each module's own") if apart else ""


def _is_nested(unit: Unit, scan: Scan) -> bool:
    return "." in unit.name and any(
        other.is_function and other.line < unit.line <= other.end_line
        for other in scan.files.get(unit.path, ())
    )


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
    return list(PurePosixPath(path.removeprefix("src/").removesuffix(".py")).parts)
