"""The fixes of the past that a twin of the fixed function still lacks."""

from collections.abc import Iterator
from dataclasses import dataclass

from pytest_gates.code.allowlist.base import Base
from pytest_gates.code.explain.excerpts import Excerpt
from pytest_gates.code.parse.unit import Span, Unit
from pytest_gates.code.questions.asking import about_a_fix
from pytest_gates.code.questions.missed_fix import Edit, MissedFix, missed_fixes
from pytest_gates.code.questions.statements import statements_of
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.git.log import Commit
from pytest_gates.tools.history.results import OpenFix


@dataclass
class _Trail:
    """A missed fix, and what its two functions have become. One that was split is several."""

    commit: Commit
    tree: Tree
    fix: MissedFix
    fixed: list[Unit]
    twins: list[Unit]


class FixTracker:
    """It is shown each commit in turn, oldest first."""

    def __init__(self) -> None:
        self._trails: list[_Trail] = []

    def meet(self, commit: Commit, scan: Scan, base: Base) -> None:
        """Follow the known functions through the commit, and note the fixes that it missed."""
        heirs: dict[Unit | None, list[Unit]] = {}
        for unit in scan.functions:
            heirs.setdefault(base.forerunner(unit), []).append(unit)
        for trail in self._trails:
            for units in (trail.fixed, trail.twins):
                units[:] = [heir for unit in units for heir in heirs.get(unit, ())]

        for fix in missed_fixes(scan, base):
            self._trails.append(_Trail(commit, scan.tree, fix, [fix.fixed.unit], [fix.twin.unit]))

    def still_open(self, head: Tree) -> list[OpenFix]:
        """Newest first. `head` is the tree of the last commit that it met."""
        found: dict[object, OpenFix] = {}
        for trail in reversed(self._trails):
            edit = trail.fix.edit
            # The fix was reverted if its own function has the old code again.
            if any(_old_code(edit, trail.fixed, head)):
                continue
            for twin in _old_code(edit, trail.twins, head):
                question = about_a_fix(trail.fix._replace(twin=twin), trail.tree, head)
                # A fix that was made twice, or in two functions, is one question about the twin.
                key = twin, *(statement.tokens for statement in edit.added)
                found.setdefault(key, OpenFix(trail.commit, question))
        return list(found.values())


def _old_code(edit: Edit, functions: list[Unit], tree: Tree) -> Iterator[Span]:
    """The lines at which these functions could take the edit."""
    for unit in functions:
        if place := edit.place_in(statements_of(Excerpt(tree, unit))):
            first, last = place
            yield Span(unit, first.line, last.end_line)
