"""One member of a finding as a flat list of clauses: simple statements, and compound ones' heads.

A flat list can start inside one suite and end in another, and lines up with code that is nested
in another way.
"""

import ast
import re
from dataclasses import dataclass, field, replace
from functools import cached_property

from pytest_gates.code.explain.excerpts import Excerpt, Position, Range
from pytest_gates.code.parse.functions import SUITE_FIELDS
from pytest_gates.code.parse.syntax import (
    Definition,
    FunctionNode,
    formatted_parts,
    is_bare_string,
    parameters,
)
from pytest_gates.code.parse.unit import Span, numbered

# Their parts are a list, of which one member may have more than another.
LISTS = frozenset({"Call", "List", "Tuple", "Set", "Dict", "FunctionDef", "AnnAssign"})

# The place of a term that cannot be cut out of the text, such as a part of an f-string.
NOWHERE: Range = (0, 0), (0, 0)

_KEYWORDS = {"orelse": "else", "finalbody": "finally"}
_IGNORED_FIELDS = frozenset({"ctx", "type_comment", "annotation", "simple", "is_lazy"})
_OPERATORS = ast.operator | ast.unaryop | ast.boolop | ast.cmpop
_BINDERS = ast.ExceptHandler | ast.MatchAs | ast.MatchStar | FunctionNode | ast.ClassDef
_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_SCOPES = _COMPREHENSIONS | ast.Lambda
_TRAILING_COMMENTS = re.compile(r"(\n[ \t]*(#.*)?)+\Z")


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


@dataclass(eq=False)
class Clause:
    """A simple statement or a head. `parent` is the head that decides whether it runs."""

    term: Term
    depth: int
    parent: "Clause | None"

    @cached_property
    def key(self) -> int:
        """The same for clauses that differ only in their locals."""
        return hash(tuple((t.kind, t.is_local or t.detail) for t in self.term.walk()))

    @cached_property
    def tokens(self) -> frozenset[int]:
        terms = self.term.walk()
        words = [term.kind for term in terms] + [term.detail for term in terms if term.detail]
        return frozenset(numbered(sorted(map(hash, words))))


class Member:
    """The clauses of a span. With `has_head`, the first is the function's own `def`."""

    def __init__(self, excerpt: Excerpt, span: Span, *, has_head: bool) -> None:
        self.excerpt = excerpt
        self.span = span
        self.clauses: list[Clause] = []
        function = excerpt.node
        # The names in a class or a module are seen from outside, so a rename there is a change.
        self._locals: set[str] = set()
        if span.unit.is_function:
            # A function calls itself by its own name, but a method does not.
            own_name = set() if "." in span.unit.name else {function.name}
            self._locals = _locals_in(function, own_name)
        # In a function an annotation is only a note, but in a class it declares a field.
        self._has_fields = not span.unit.is_function or any(
            isinstance(node, ast.ClassDef) for node in function.body
        )
        if has_head:
            self._add(self._signature(function), self._head_of(function), 0, None)
        self._add_suite(function.body, 1, None)
        self.margin = min((clause.depth for clause in self.clauses), default=0)

    def text(self, clause: Clause) -> str:
        return self.excerpt.text(*clause.term.where) or f"{clause.term.kind}:"

    def _add(self, term: Term, where: Range, depth: int, parent: Clause | None) -> Clause:
        term.where = where  # A compound statement's own place would take in its suites.
        clause = Clause(term, depth, parent)
        if self.span.line <= where[0][0] <= self.span.end_line:
            self.clauses.append(clause)
        return clause

    def _add_suite(self, suite: list[ast.stmt], depth: int, parent: Clause | None) -> None:
        for node in suite:
            is_note = isinstance(node, ast.AnnAssign) and not (node.value or self._has_fields)
            if is_note or is_bare_string(node) or self._is_outside(node):
                continue
            for decorator in getattr(node, "decorator_list", ()):
                (line, column), end = self.excerpt.span(decorator)
                term = Term("decorator", parts=[self._term(decorator)])
                self._add(term, ((line, max(column - 1, 0)), end), depth, parent)
            outer = self._locals
            if isinstance(node, Definition):
                self._locals = _locals_in(node, outer)
            head = self._add(self._statement(node), self._head_of(node), depth, parent)
            for name in SUITE_FIELDS:
                self._add_branch(name, getattr(node, name, []), head)
            self._locals = outer

    def _is_outside(self, node: ast.AST) -> bool:
        if isinstance(node, ast.match_case):  # The parser gives it no place.
            return False
        _, (end_line, _) = self.excerpt.span(node)
        return end_line < self.span.line or self._start_of(node)[0] > self.span.end_line

    def _add_branch(self, name: str, suite: list[ast.stmt], head: Clause) -> None:
        """One suite of a compound statement, by the name of its field."""
        if not suite:
            return
        start = self._start_of(suite[0])
        is_elif = isinstance(suite[0], ast.If) and start[1] == head.term.where[0][1]
        if is_elif or name == "handlers":
            self._add_suite(suite, head.depth, head)
            return
        if name in _KEYWORDS:
            # The parser gives no place for the keyword.
            above = start[0] - 1, 0
            head = self._add(Term(_KEYWORDS[name]), (above, above), head.depth, head)
        self._add_suite(suite, head.depth + 1, head)

    def _start_of(self, node: ast.AST) -> Position:
        if isinstance(node, ast.match_case):
            (line, column), _ = self.excerpt.span(node.pattern)
            return line, max(self.excerpt.columns((line, 0), (line, column)).find("case"), 0)
        for decorator in getattr(node, "decorator_list", ()):
            (line, column), _ = self.excerpt.span(decorator)
            return line, max(column - 1, 0)
        return self.excerpt.span(node)[0]

    def _head_of(self, node: ast.AST) -> Range:
        """A compound statement up to its first suite, or all of a simple one."""
        suite = getattr(node, "body", None) or getattr(node, "cases", None)
        if not suite:
            return self.excerpt.span(node)
        is_case = isinstance(node, ast.match_case)
        start = self._start_of(node) if is_case else self.excerpt.span(node)[0]
        text = _TRAILING_COMMENTS.sub("", self.excerpt.columns(start, self._start_of(suite[0])))
        *earlier, last = text.encode().split(b"\n")
        return start, (start[0] + len(earlier), len(last) + (0 if earlier else start[1]))

    def _statement(self, node: ast.stmt) -> Term:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                names = [node.name, *parameters(node.args)]
                return Term("def", parts=[self._signature(node), *map(self._name, names)])
            case ast.AnnAssign(target, annotation, value) if self._has_fields:
                parts = [self._term(part) for part in (annotation, value) if part]
                # A field's name is no variable, and no parameter could stand for it.
                name = Term("word", ast.unparse(target), where=self.excerpt.span(target))
                return Term("AnnAssign", parts=[name, *parts])
            case ast.AnnAssign(target, _, ast.expr() as value):
                return self._term(ast.Assign([target], value))
        return self._term(node)

    def _signature(self, function: FunctionNode) -> Term:
        """Of a `def`, only the defaults count: the rest shows in how the body uses it."""
        arguments = function.args
        positional = reversed(arguments.posonlyargs + arguments.args)
        pairs = [*zip(positional, reversed(arguments.defaults), strict=False)][::-1]
        keywords = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
        pairs += [(argument, default) for argument, default in keywords if default]
        parts = [self._item(argument, default) for argument, default in pairs]
        # A default is evaluated outside, even where a parameter has the same name.
        for part in parts:
            for term in part.parts[1].walk():
                term.is_local = False
        is_async = isinstance(function, ast.AsyncFunctionDef)
        return Term("FunctionDef", "", parts, self._head_of(function), is_async=is_async)

    def _item(self, key: ast.AST | None, value: ast.expr) -> Term:
        """A key with its value, or a parameter with its default."""
        parts = [self._term(part) for part in (key, value) if part]
        where = self.excerpt.span(key or value)[0], self.excerpt.span(value)[1]
        return Term("item", "", parts, where, is_value=all(part.is_value for part in parts))

    def _name(self, name: str, where: Range = NOWHERE) -> Term:
        is_local = name in self._locals
        return Term("Name", name, [], where, is_local, is_value=not is_local)

    def _term(self, node: ast.AST) -> Term:
        where = self.excerpt.span(node) if hasattr(node, "lineno") else NOWHERE
        match node:
            case ast.Name(name) | ast.arg(name):
                return self._name(name, where)
            case ast.Constant(value):
                # `repr` refuses an integer of thousands of digits.
                detail = hex(value) if type(value) is int else repr(value)
                return Term("Constant", detail, [], where, is_value=True)
            case ast.Await(value):
                return replace(self._term(value), where=where, is_async=True)
        detail, parts = self._contents(node)
        name = type(node).__name__
        is_value = name != "Call" and all(part.is_value for part in parts)
        kind = name.removeprefix("Async")
        return Term(kind, detail, parts, where, is_value=is_value, is_async=kind != name)

    def _contents(self, node: ast.AST) -> tuple[str, list[Term]]:
        """The detail and the parts of a node's term."""
        match node:
            case ast.Call(callee, arguments, keywords):
                given = sorted([*arguments, *keywords], key=self.excerpt.span)
                return "", [self._term(part) for part in (callee, *given)]
            case ast.Dict(keys, values):
                return "", [self._item(*pair) for pair in zip(keys, values, strict=True)]
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return "", [self._term(item) for item in items]
            case ast.Attribute(value, name):
                owner = self._term(value)
                _, (line, column) = self.excerpt.span(node)
                # `errno.EPERM` is one value, but in `row.price` only the last word can vary.
                where = (line, column - len(name.encode())), (line, column)
                if owner.is_value:
                    return name, [owner]
                return "", [owner, Term("word", name, where=where)]
            case ast.JoinedStr():
                parts = [self._term(part) for part in formatted_parts(node)]
                # Python versions disagree on the places inside an f-string.
                for term in Term("", parts=parts).walk():
                    term.where = NOWHERE
                return "", parts
        return self._scoped_fields(node) if isinstance(node, _SCOPES) else self._fields(node)

    def _scoped_fields(self, node: ast.expr) -> tuple[str, list[Term]]:
        """The variables of a comprehension or a lambda are locals inside it, and nowhere else."""
        outer = self._locals
        self._locals = _locals_in(node, outer)
        detail, parts = self._fields(node)
        self._locals = outer
        # The first iterable and the defaults are evaluated outside.
        if isinstance(node, ast.Lambda):
            defaults = [*filter(None, node.args.kw_defaults), *node.args.defaults]
            if defaults:
                parts[0].parts[-len(defaults) :] = map(self._term, defaults)
        elif isinstance(node, _COMPREHENSIONS):
            parts[-len(node.generators)].parts[1] = self._term(node.generators[0].iter)
        return detail, parts

    def _fields(self, node: ast.AST) -> tuple[str, list[Term]]:
        words, parts = [], []
        skipped = _IGNORED_FIELDS
        if not isinstance(node, ast.expr):
            skipped = skipped.union(SUITE_FIELDS, ["decorator_list"])
        for name, content in ast.iter_fields(node):
            if name in skipped or content is None:
                continue
            for value in content if isinstance(content, list) else [content]:
                if isinstance(value, _OPERATORS):
                    words.append(type(value).__name__)
                elif isinstance(value, ast.AST):
                    words.append(name)
                    parts.append(self._term(value))
                elif name == "name" and isinstance(node, _BINDERS):
                    parts.append(self._name(value))
                else:
                    words.append(str(value))
        return " ".join(words), parts


def _locals_in(scope: ast.AST, outer: set[str]) -> set[str]:
    """The names that a rename could change inside a scope, given those around it."""
    if isinstance(scope, _COMPREHENSIONS):
        nodes: list[ast.AST] = [clause.target for clause in scope.generators]
    else:
        nodes = list(ast.iter_child_nodes(scope))
    bound, declared = set(outer), set()
    for node in nodes:
        match node:
            case ast.Name(name, context):
                if not isinstance(context, ast.Load):
                    bound.add(name)
            case ast.arg(name) | ast.MatchStar(str(name)):
                bound.add(name)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                bound.add(name)
            case ast.alias(name, alias):
                bound.add(alias or name.partition(".")[0])
            case ast.Global(names):
                declared.update(names)
            case ast.Nonlocal(names):
                declared.update(set(names) - outer)
            case ast.comprehension(_, source, conditions):
                nodes += source, *conditions  # Only a `:=` in these binds a name out here.
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)):
                bound.add(name)
                nodes += ast.iter_child_nodes(node)
            case ast.Lambda() | ast.Constant():
                pass
            case _:
                nodes += ast.iter_child_nodes(node)
    return bound - declared
