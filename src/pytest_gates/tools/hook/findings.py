"""A project's findings in the midst of a turn, and which of them the turn has added."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from pytest_gates.code.compare import Comparison, Debt, Snapshot, compare
from pytest_gates.code.explain.reuse import import_statement
from pytest_gates.code.rules import Rules
from pytest_gates.code.run import check
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.loading import Config
from pytest_gates.core.verdict import Place, Remark, Verdict
from pytest_gates.tools.check.project import Project


class Addition(NamedTuple):
    """A finding that is new or worse. `place` is the new code, and `original` what it repeats."""

    root: Path
    remark: Remark
    debt: Debt
    place: Place | None
    original: Place | None = None
    import_line: str | None = None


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

    def additions(self, *earlier: Snapshot) -> Iterator[Addition]:
        """What none of the earlier snapshots had."""
        shown = self.snapshot._replace(debts=[debt for _, debt in self.remarks])
        comparisons = [compare(snapshot, shown) for snapshot in earlier]
        for remark, debt in self.remarks:
            if remark.level == "error" and self._is_old_fault(debt, earlier):
                continue
            if all(debt in comparison.new for comparison in comparisons):
                yield self._addition(remark, debt, comparisons[0])

    def questions(self) -> list[Addition]:
        """Those about the change since the base. Each is known by its two functions."""
        root = self.run.config.root
        questions = []
        for question in self.run.questions if self._may_ask else ():
            remark = question.remark
            debt = Debt(question.kind, remark.level, (), key=f"{root} {remark.key}")
            questions.append(Addition(root, remark, debt, remark.places[0], remark.places[1]))
        return questions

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

    def _addition(self, remark: Remark, debt: Debt, comparison: Comparison) -> Addition:
        root = self.run.config.root
        if not self.scan or len(remark.places) < 2 or not debt.members:
            return Addition(root, remark, debt, next(iter(remark.places), None))

        # The gate goes by git, to which the user's uncommitted code is as new as the agent's.
        def seniority(place: Place) -> tuple[bool, bool]:
            is_untouched = comparison.is_untouched(f"{place.path}::{place.name}")
            return is_untouched, place == remark.original

        newest, *_, oldest = sorted(remark.places, key=seniority)
        units = self.scan.find(f"{oldest.path}::{oldest.name}")
        is_whole = units and not remark.is_block
        import_line = import_statement(units[0], self.scan) if is_whole else None
        return Addition(root, remark, debt, newest, oldest, import_line)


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
