"""One member of a finding as a flat list of clauses: simple statements, and compound ones' heads.

A flat list can start inside one suite and end in another, and lines up with code that is nested
in another way.
"""

import ast
import re
from dataclasses import dataclass
from functools import cached_property

from pytest_gates.code.explain.excerpts import Excerpt, Range
from pytest_gates.code.explain.terms import Scope, Term
from pytest_gates.code.parse.functions import SUITE_FIELDS
from pytest_gates.code.parse.syntax import FunctionNode, deep_recursion, is_bare_string, parameters
from pytest_gates.code.parse.unit import Span, numbered
from pytest_gates.code.scan.tree import Tree

_KEYWORDS = {"orelse": "else", "finalbody": "finally"}
# These continue the statement above them, and so stand at its depth.
_CONTINUATION = re.compile(rb"(elif|except)\b")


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


class Member(Excerpt):
    """The clauses of a span. With `has_head`, the first is the function's own `def`."""

    def __init__(self, tree: Tree, span: Span, *, has_head: bool) -> None:
        unit = span.unit
        super().__init__(tree, unit)
        function = self.node
        self.clauses: list[Clause] = []
        self._start, self._end = self.range_of_lines(span.line, span.end_line)
        # In a function an annotation is only a note, but in a class it declares a field.
        self._has_fields = not unit.is_function or ast.ClassDef in map(type, function.body)

        # The names in a class or a module are seen from outside, so a rename there is a change.
        scope = Scope(self, set())
        with deep_recursion():
            if unit.is_function:
                # A function calls itself by its own name, but a method does not.
                scope = Scope(self, set() if "." in unit.name else {function.name}).inside(function)
            if has_head:
                self.clauses.append(Clause(self._signature(function, scope), 0, None))
            self._add_suite(function.body, scope, None)
        self.margin = min((clause.depth for clause in self.clauses), default=0)

    def text_of(self, clause: Clause) -> str:
        return self.text(*clause.term.where) or f"{clause.term.kind}:"

    def _add(self, term: Term, where: Range, parent: Clause | None) -> Clause:
        term.where = where  # A compound statement's own place would take in its suites.
        continues = term.kind in _KEYWORDS.values() or _CONTINUATION.match(self.source, where.start)
        depth = parent.depth if parent else 0
        clause = Clause(term, depth if continues else depth + 1, parent)
        if self._start <= where.start < self._end:
            self.clauses.append(clause)
        return clause

    def _add_suite(self, suite: list[ast.stmt], scope: Scope, parent: Clause | None) -> None:
        for node in suite:
            is_note = isinstance(node, ast.AnnAssign) and not (node.value or self._has_fields)
            is_outside = self.range_of(node).end < self._start or self.start_of(node) >= self._end
            if is_note or is_outside or is_bare_string(node):
                continue
            for decorator in getattr(node, "decorator_list", ()):
                term = Term("decorator", parts=scope.terms(decorator))
                start, end = self.range_of(decorator)
                self._add(term, Range(start - 1, end), parent)

            inner = scope.inside(node)
            head = self._add(self._statement(node, inner), self.head_of(node), parent)
            for name in SUITE_FIELDS:
                if branch := getattr(node, name, None):
                    self._add_suite(branch, inner, self._opening(name, branch[0], head))

    def _opening(self, name: str, first: ast.stmt, head: Clause) -> Clause:
        """The clause that opens a suite, by its field. The parser has no node for a keyword."""
        start = self.start_of(first)
        if name not in _KEYWORDS or _CONTINUATION.match(self.source, start):
            return head
        above = self.start_of_line(start) - 1
        return self._add(Term(_KEYWORDS[name]), Range(above, above), head)

    def _statement(self, node: ast.stmt, scope: Scope) -> Term:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                names = [node.name, *parameters(node.args)]
                return Term("def", parts=[self._signature(node, scope), *map(scope.name, names)])
            case ast.AnnAssign(target, annotation, value) if self._has_fields:
                # A field's name is no variable, and no parameter could stand for it.
                name = Term("word", ast.unparse(target), where=self.range_of(target))
                return Term("AnnAssign", parts=[name, *scope.terms(annotation, value)])
            case ast.AnnAssign(target, _, ast.expr() as value):
                return scope.term(ast.Assign([target], value))
        return scope.term(node)

    def _signature(self, function: FunctionNode, scope: Scope) -> Term:
        """Of a `def`, only the defaults count: the rest shows in how the body uses it."""
        given = function.args
        positional = given.posonlyargs + given.args
        optional = positional[len(positional) - len(given.defaults) :] + given.kwonlyargs
        parts = scope.items(optional, given.defaults + given.kw_defaults)
        is_async = isinstance(function, ast.AsyncFunctionDef)
        return Term("FunctionDef", "", parts, self.head_of(function), is_async=is_async)
