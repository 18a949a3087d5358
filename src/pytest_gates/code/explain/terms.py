"""Syntax in the one shape in which members are compared: trees of terms that know their locals."""

import ast
from collections.abc import Iterable, Set
from dataclasses import dataclass, field, replace
from typing import Any

from pytest_gates.code.explain.excerpts import Excerpt, Range
from pytest_gates.code.parse.functions import SUITE_FIELDS
from pytest_gates.code.parse.syntax import Definition, formatted_parts

# Their parts are a list, of which one member may have more than another.
LISTS = frozenset({"Call", "List", "Tuple", "Set", "Dict", "FunctionDef", "AnnAssign"})

# The place of a term that cannot be cut out of the text, such as a part of an f-string.
NOWHERE = Range(-1, -1)

_IGNORED_FIELDS = frozenset({"ctx", "type_comment", "annotation", "simple", "is_lazy"})
_IGNORED_IN_A_HEAD = _IGNORED_FIELDS.union(SUITE_FIELDS, ["decorator_list"])
_OPERATORS = ast.operator | ast.unaryop | ast.boolop | ast.cmpop
_BINDERS = ast.ExceptHandler | ast.MatchAs | ast.MatchStar | Definition
_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_SCOPES = _COMPREHENSIONS | Definition | ast.Lambda
_LEAVES = Definition | ast.Lambda | ast.Name | ast.Constant


@dataclass(slots=True, eq=False)
class Term:
    """A piece of syntax. Two are the same if their kinds, details and parts are.

    `is_value` says that it uses no local and calls nothing, so that a parameter could pass it.
    """

    kind: str
    detail: str = ""
    parts: list["Term"] = field(default_factory=list)
    where: Range = NOWHERE
    is_local: bool = False
    is_value: bool = False
    # Whether its text starts with `await` or `async`.
    is_async: bool = False

    def walk(self) -> list["Term"]:
        terms = [self]
        for term in terms:
            terms += term.parts
        return terms


class Scope:
    """Makes terms of the nodes in one scope. `local` has the names that a rename could change."""

    def __init__(self, excerpt: Excerpt, local: Set[str]) -> None:
        self._excerpt = excerpt
        self._local = local
        # The nodes that stand in this scope, but are evaluated in the one around it.
        self._outside: dict[ast.AST | None, Scope] = {}

    def inside(self, node: ast.AST) -> "Scope":
        """The scope that a node opens, or this one if it opens none."""
        if not isinstance(node, _SCOPES):
            return self
        binding: Iterable[ast.AST] = ast.iter_child_nodes(node)
        outside: list[ast.expr | None] = []
        if isinstance(node, _COMPREHENSIONS):
            binding = [clause.target for clause in node.generators]
            outside = [node.generators[0].iter]
        elif not isinstance(node, ast.ClassDef):
            outside = node.args.kw_defaults + node.args.defaults
        inner = Scope(self._excerpt, _locals_in(binding, self._local))
        inner._outside = dict.fromkeys(outside, self)
        return inner

    def term(self, node: ast.AST) -> Term:
        """Of a compound statement, only its head counts."""
        if node in self._outside:
            return self._outside[node].term(node)
        where = self._excerpt.range_of(node) if hasattr(node, "lineno") else NOWHERE
        match node:
            case ast.Name(name) | ast.arg(name):
                return self.name(name, where)
            case ast.Constant(value):
                # `repr` refuses an integer of thousands of digits.
                detail = hex(value) if type(value) is int else repr(value)
                return Term("Constant", detail, [], where, is_value=True)
            case ast.Await(value):
                return replace(self.term(value), where=where, is_async=True)

        detail, parts = self._contents(node, where)
        name = type(node).__name__
        is_value = name != "Call" and all(part.is_value for part in parts)
        kind = name.removeprefix("Async")
        return Term(kind, detail, parts, where, is_value=is_value, is_async=kind != name)

    def terms(self, *nodes: ast.AST | None) -> list[Term]:
        return [self.term(node) for node in nodes if node]

    def name(self, name: str, where: Range = NOWHERE) -> Term:
        is_local = name in self._local
        return Term("Name", name, [], where, is_local, is_value=not is_local)

    def items(self, keys: Iterable[ast.AST | None], values: Iterable[Any]) -> list[Term]:
        """Keys with their values, or parameters with their defaults."""
        items = []
        for key, value in zip(keys, values, strict=True):
            if value:
                parts = self.terms(key, value)
                where = Range(parts[0].where.start, parts[-1].where.end)
                is_value = all(part.is_value for part in parts)
                items.append(Term("item", "", parts, where, is_value=is_value))
        return items

    def _contents(self, node: ast.AST, where: Range) -> tuple[str, list[Term]]:
        """The detail and the parts of a node's term."""
        match node:
            case ast.Call(callee, arguments, keywords):
                given = sorted([*arguments, *keywords], key=self._excerpt.range_of)
                return "", self.terms(callee, *given)
            case ast.Dict(keys, values):
                return "", self.items(keys, values)
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return "", self.terms(*items)
            case ast.Attribute(value, name):
                # `errno.EPERM` is one value, but in `row.price` only the last word can vary.
                owner = self.term(value)
                if owner.is_value:
                    return name, [owner]
                word = Range(where.end - len(name.encode()), where.end)
                return "", [owner, Term("word", name, where=word)]
            case ast.JoinedStr():
                parts = self.terms(*formatted_parts(node))
                # Python versions disagree on the places inside an f-string.
                for term in Term("", parts=parts).walk():
                    term.where = NOWHERE
                return "", parts
        return self.inside(node)._fields(node)

    def _fields(self, node: ast.AST) -> tuple[str, list[Term]]:
        words, parts = [], []
        ignored = _IGNORED_FIELDS if isinstance(node, ast.expr) else _IGNORED_IN_A_HEAD
        for name, content in ast.iter_fields(node):
            if name in ignored or content is None:
                continue
            for value in content if isinstance(content, list) else [content]:
                if isinstance(value, _OPERATORS):
                    words.append(type(value).__name__)
                elif isinstance(value, ast.AST):
                    words.append(name)
                    parts.append(self.term(value))
                elif isinstance(node, _BINDERS):
                    parts.append(self.name(value))
                else:
                    words.append(str(value))
        return " ".join(words), parts


def nodes_in_scope(roots: Iterable[ast.AST]) -> list[ast.AST]:
    """These and all below them, but not what binds its names in a scope of its own."""
    nodes = list(roots)
    for node in nodes:
        if isinstance(node, ast.comprehension):
            nodes += node.iter, *node.ifs  # Only a `:=` in these binds a name out here.
        elif not isinstance(node, _LEAVES):
            nodes += ast.iter_child_nodes(node)
    return nodes


def name_bound_by(node: ast.AST) -> str:
    """Empty if it binds none."""
    match node:
        case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name):
            return name
        case ast.alias(name, alias):
            return alias or name.partition(".")[0]
    return (node.name or "") if isinstance(node, _BINDERS) else ""


def _locals_in(roots: Iterable[ast.AST], outer: Set[str]) -> set[str]:
    bound, declared = set(outer), set()
    for node in nodes_in_scope(roots):
        if isinstance(node, ast.Global):
            declared.update(node.names)
        elif isinstance(node, ast.Nonlocal):
            declared.update(set(node.names) - outer)
        elif name := name_bound_by(node):
            bound.add(name)
    return bound - declared
