"""A project's findings in the midst of a turn, and which of them the turn has added."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from pytest_gates.code.compare import Comparison, Debt, Snapshot, compare
from pytest_gates.code.explain.reuse import import_statement
from pytest_gates.code.rules import Rules
from pytest_gates.code.run import check
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.loading import Config, relative
from pytest_gates.core.verdict import Place, Remark, Verdict
from pytest_gates.tools.check.project import Project


class Survey:
    """All of a project's gates, run once. With `paths`, only the code gates, on those files."""

    def __init__(
        self, tree: Tree, config: Config, paths: Sequence[str] = (), base: str = ""
    ) -> None:
        self.run = check(tree, Rules(config), base=base)
        project = Project(self.run)
        if paths:
            self.run.report_only(paths)
        gates = self.run.gates_on if paths else project.gates
        self.has_only_code_gates = gates == self.run.gates_on

        # A slow gate may call a model, and the agent would wait for that at every turn.
        verdicts = [one.run() for one in project.checks(gates) if not one.slow]
        checked = [one.gate for one in verdicts if one.gate in self.run.gates and one.data]
        self._may_ask = "originality" in checked
        self.scan = self.run.scan if checked else None

        code = self.run.snapshot(checked) if checked else Snapshot({})
        self.remarks = list(_with_debts(verdicts, code.debts))
        others = [debt for _, debt in self.remarks if not debt.members]
        self.snapshot = code._replace(debts=[*code.debts, *others])

    def additions(self, here: Path, *earlier: Snapshot) -> Iterator[tuple[Remark, Debt]]:
        """What none of the earlier snapshots had, with paths from `here`."""
        shown = self.snapshot._replace(debts=[debt for _, debt in self.remarks])
        comparisons = [compare(snapshot, shown) for snapshot in earlier]

        for remark, debt in self.remarks:
            if remark.level == "error" and self._is_old_fault(debt, earlier):
                continue
            if all(debt in comparison.new for comparison in comparisons):
                told = replace(remark, original=None, detail=())
                if len(remark.places) > 1 and debt.members:
                    told = self._as_a_copy(remark, comparisons[0], here)
                yield replace(told, places=self._from(here, told.places)), debt

    def questions(self, here: Path) -> Iterator[Remark]:
        """Those about the change since the base. Each has a key for the whole session."""
        for question in self.run.questions if self._may_ask else ():
            remark = question.remark
            places = self._from(here, remark.places)
            message = remark.message.replace(remark.places[1].named, places[1].named)
            key = f"{self.run.config.root} {remark.key}"
            yield replace(remark, message=message, places=places, key=key)

    def has_judged(self, file: Path) -> bool:
        """Whether the file is no more than code, in which a finding fails."""
        path = self.run.config.label(file)
        if not self.scan or file.name == "conftest.py" or file.is_symlink():
            return False
        return path in self.scan.files and not self.scan.advises_only(path)

    def _is_old_fault(self, fault: Debt, earlier: Sequence[Snapshot]) -> bool:
        """A file that stays broken has one fault, whatever its first error is. It may also move."""
        path, _, cause = fault.key.rpartition("\0")
        for old in chain.from_iterable(snapshot.debts for snapshot in earlier):
            old_path, _, old_cause = old.key.rpartition("\0")
            has_moved = cause == old_cause and not (self.run.config.root / old_path).exists()
            if has_moved or (path and path == old_path):
                return True
        return False

    def _as_a_copy(self, remark: Remark, comparison: Comparison, here: Path) -> Remark:
        """With the new code first, and as its detail the way to reuse the old."""

        # The gate goes by git, to which the user's uncommitted code is as new as the agent's.
        def seniority(place: Place) -> tuple[bool, bool]:
            is_untouched = comparison.is_untouched(f"{place.path}::{place.name}")
            return is_untouched, place == remark.original

        places = tuple(sorted(remark.places, key=seniority))
        newest, oldest = places[0], places[-1]
        [original] = self._from(here, [oldest])
        detail = [f"existing: {original.named}"]

        units = [] if remark.is_block else self.run.scan.find(f"{oldest.path}::{oldest.name}")
        if statement := units and import_statement(units[0], self.run.scan):
            is_beside = newest.path == oldest.path
            detail.append("in the same file" if is_beside else f"import: {statement}")

        message = f"{newest.name}: {remark.message}"
        return replace(remark, message=message, places=places, original=original, detail=(*detail,))

    def _from(self, here: Path, places: Sequence[Place]) -> tuple[Place, ...]:
        """The agent may stand in another folder than the project's root."""
        root = self.run.config.root
        return tuple(replace(place, path=relative(root / place.path, here)) for place in places)


def _with_debts(verdicts: list[Verdict], debts: Sequence[Debt]) -> Iterator[tuple[Remark, Debt]]:
    """Each remark with its debt in the code, or else with one that is known by its words."""
    by_key = {(debt.gate, debt.level, " ".join(debt.members)): debt for debt in debts}
    for verdict in verdicts:
        for remark in verdict.remarks:
            key = (verdict.gate, remark.level, remark.key)
            if key in by_key and any(place.name for place in remark.places):
                yield remark, by_key[key]
            elif remark.level != "allowed":
                words = f"{remark.rule} {remark.key or remark.message}"
                if remark.level == "error" and remark.places:
                    words = f"{remark.places[0].path}\0{words}"
                yield remark, Debt(verdict.gate, remark.level, (), key=words)
