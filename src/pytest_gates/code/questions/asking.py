"""The questions about a change. They fail nothing, and no entry answers them."""

from itertools import zip_longest
from textwrap import dedent, wrap
from typing import Any, NamedTuple

from pytest_gates.code.allowlist.base import Base
from pytest_gates.code.explain.excerpts import Excerpt
from pytest_gates.code.explain.reuse import import_statement
from pytest_gates.code.parse.unit import Span
from pytest_gates.code.questions.missed_fix import MissedFix, missed_fixes
from pytest_gates.code.questions.rewritten import rewritten_helpers
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.verdict import Remark, place_json

MISSED_FIX, REWRITTEN = "missed-fix", "rewritten"
_COLUMN = 56
_MOST_ROWS = 10


class Question(NamedTuple):
    """`changed` is the change's own code, and `other` the twin or the existing helper."""

    kind: str
    changed: Span
    other: Span
    message: str
    detail: tuple[str, ...]

    @property
    def remark(self) -> Remark:
        places = self.changed.place, self.other.place
        key = f"{self.changed.unit.id} {self.other.unit.id}"
        return Remark(
            "info", self.kind, self.message, places, self.detail, key=key, is_question=True
        )

    def as_json(self) -> dict[str, Any]:
        spans = self.changed, self.other
        functions = [{"id": span.unit.id, **place_json(span.place)} for span in spans]
        return {"kind": self.kind, "message": self.message, "functions": functions}


def questions_about(scan: Scan, base: Base) -> list[Question]:
    """Those about the part of the change that the scan reports on."""
    fixes = [fix for fix in missed_fixes(scan, base) if scan.selection.reports(fix.fixed.unit.path)]
    questions = [about_a_fix(fix, scan.tree, scan.tree) for fix in fixes]
    for helper, existing in rewritten_helpers(scan, base):
        message = f"does {existing.place.named} already do the job of {helper.name}?"
        statement = import_statement(existing, scan)
        detail = (statement,) if statement and existing.path != helper.path else ()
        questions.append(Question(REWRITTEN, Span.of(helper), Span.of(existing), message, detail))
    return questions


def about_a_fix(fix: MissedFix, tree_of_fix: Tree, tree_of_twin: Tree) -> Question:
    """The edit and the twin's lines stand side by side."""
    fixed, twin = fix.fixed, fix.twin
    message = f"does this edit of {fixed.unit.name} belong in {twin.place.named} too?"
    columns = zip_longest(_lines(fixed, tree_of_fix), _lines(twin, tree_of_twin), fillvalue="")
    heads = (
        ("edited to:", "the twin still has:")
        if fix.edit.removed
        else ("added:", "its place in the twin:")
    )
    rows = [heads, *columns]
    width = max(len(left) for left, _ in rows)
    detail = tuple(f"{left:{width}} | {right}".rstrip() for left, right in rows)
    return Question(MISSED_FIX, fixed, twin, message, detail)


def _lines(span: Span, tree: Tree) -> list[str]:
    """Long lines are wrapped, as the edit is often at their end."""
    excerpt = Excerpt(tree, span.unit)
    text = excerpt.text(*excerpt.range_of_lines(span.line, span.end_line))
    lines = []
    for line in dedent(text.expandtabs(4)).split("\n"):
        lines += wrap(line, _COLUMN, subsequent_indent="      ")
    return lines if len(lines) <= _MOST_ROWS else [*lines[:_MOST_ROWS], "..."]
