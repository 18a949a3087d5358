"""One of two functions under comparison: its names, and how its parts are quoted."""

import ast
from typing import NamedTuple

from pytest_gates.code.explain.excerpts import Excerpt, Position
from pytest_gates.code.explain.nesting import Opening
from pytest_gates.code.parse.scope import Scope
from pytest_gates.code.parse.syntax import Definition, parameters
from pytest_gates.code.parse.walk import Walk
from pytest_gates.core.words import shorten


class Side(NamedTuple):
    """What one of the two functions has where they differ."""

    text: str
    start: Position
    end: Position


class Version:
    """One of the two functions, and what is known of its names."""

    def __init__(self, excerpt: Excerpt) -> None:
        function = excerpt.node
        self._excerpt = excerpt
        self._scope = Scope(function, None, is_method=False)
        self.fingerprints: dict[ast.stmt, int] = {}
        for statements, fingerprints, _ in Walk(function.body, self._scope).suites:
            self.fingerprints.update(zip(statements, fingerprints, strict=True))

        self.locals = self._scope.locals | self._scope.inner_names()
        if parameters(function.args)[:1] in (["self"], ["cls"]):
            # In a method, its bare name is another function.
            self.locals.discard(function.name)
        # What each local is called in the other function.
        self.renames: dict[str, str] = {}

    def add_locals_of(self, definition: Definition) -> None:
        for node in ast.walk(definition):
            if isinstance(node, ast.arg):
                self.locals.add(node.arg)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self.locals.add(node.id)

    def is_itself(self, attribute: ast.Attribute) -> bool:
        """Whether `attribute` is this very method, as in a recursive call."""
        return attribute.attr == self._excerpt.node.name and self._scope.is_self(attribute)

    def is_foreign(self, attribute: ast.Attribute) -> bool:
        """Whether `attribute` is a value from elsewhere, such as `sql.OR`."""
        return isinstance(attribute.value, ast.Name) and attribute.value.id not in self.locals

    def side(self, node: ast.AST, text: str | None = None) -> Side:
        if text is None:
            text = self._excerpt.text(node)
        return Side(text, *self._excerpt.span(node))

    def level(self, opening: Opening) -> Side:
        """A level that only this function has, in words, at the line that opens it."""
        if opening.kind == "wrapper":
            text, start, end = self._excerpt.header(opening.statement)
            return Side(f"an enclosing `{shorten(text.removesuffix(':'), 30)}`", start, end)
        text, start, end = self._excerpt.header(opening.freed[0], ("else", "elif"))
        words = "an elif made an if" if text.startswith("elif") else "an else that was dedented"
        if opening.kind == "branch":
            words = "an enclosing `else`"
        elif opening.kind == "else":
            words += " (which changes when it runs)"
        line, column = start
        return Side(words, start, (line, column + len("else")))
