"""A project's findings when a turn began, and those that were added since."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from pytest_gates.code.explain.reuse import import_statement
from pytest_gates.code.run import CodeCheck
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.selection import select
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.checks import Check
from pytest_gates.core.config.loading import Config
from pytest_gates.core.verdict import Place, Remark
from pytest_gates.tools.check.project import Project
from pytest_gates.tools.hook.marks import Mark, is_among, marks_of, stamp_of, unit_at

_UPKEEP_RULES = ("stale-entry", "moved-entry")


class Debt(NamedTuple):
    """`stamps` has one for each function. Nothing is known of the `unread` files."""

    marks: list[Mark]
    stamps: list[int]
    unread: list[str]

    def joined(self, other: "Debt") -> "Debt":
        return Debt(
            self.marks + other.marks, self.stamps + other.stamps, self.unread + other.unread
        )

    @property
    def has_loose_entries(self) -> bool:
        """Whether an entry has lost a function, whose place another could take."""
        return any(mark.kind.endswith(_UPKEEP_RULES) for mark in self.marks)


class Addition(NamedTuple):
    """A finding that is new or worse. `place` is the new code, and `original` what it repeats."""

    root: Path
    remark: Remark
    mark: Mark
    place: Place | None
    original: Place | None = None
    import_line: str | None = None

    @property
    def is_unchecked(self) -> bool:
        return self.remark.level == "error" or self.remark.rule == "cannot-check"


class Survey:
    """One run of a project's gates. With `paths`, only the code gates, reporting on those files."""

    def __init__(
        self, config: Config, tree: Tree | None = None, paths: Collection[str] | None = None
    ) -> None:
        self.config = config
        selection = select(config, changed=None if paths is None else frozenset(paths))
        code = CodeCheck(config, selection, tree=tree)
        project = Project(config, code)
        gates = [gate for gate in project.gates if paths is None or gate in code.gates]
        self.has_only_code_gates = code.gates.keys() >= set(gates)
        self.scan: Scan | None = None
        self.findings: list[tuple[Remark, Mark]] = []
        # A slow gate may call a model, and the agent would wait for that at every turn.
        for check in project.checks(gates):
            if not check.slow:
                self._run(check, code)

    @property
    def has_loose_entries(self) -> bool:
        return any(remark.rule in _UPKEEP_RULES for remark, _ in self.findings)

    def has_judged(self, file: Path) -> bool:
        """Whether the file is no more than code, in which a finding fails."""
        path = self.config.label(file)
        if not self.scan or file.name == "conftest.py" or file.is_symlink():
            return False
        return path in self.scan.files and not self.scan.advises_only(path)

    def debt(self) -> Debt:
        marks = [mark for _, mark in self.findings]
        if not self.scan:
            return Debt(marks, [], [])
        unread = [problem.path for problem in self.scan.problems if problem.path]
        return Debt(marks, list(map(stamp_of, self.scan.with_lambdas.units)), unread)

    def additions(self, debt: Debt) -> Iterator[Addition]:
        stamps = set(debt.stamps)
        for remark, mark in self.findings:
            was_unread = any(place.path in debt.unread for place in remark.places)
            if not was_unread and not is_among(mark, debt.marks, self.scan):
                yield self._addition(remark, mark, stamps)

    def _run(self, check: Check, code: CodeCheck) -> None:
        verdict = check.run()
        scan = code.scan() if check.gate in code.gates and "files" in verdict.data else None
        self.scan = scan or self.scan
        self.findings += marks_of(verdict, scan)

    def _addition(self, remark: Remark, mark: Mark, stamps: set[int]) -> Addition:
        root, scan = self.config.root, self.scan
        if not scan or len(remark.places) < 2 or not mark.kind.startswith("originality "):
            return Addition(root, remark, mark, next(iter(remark.places), None))
        units = {place: unit_at(place, scan) for place in remark.places}
        untouched = {place for place, unit in units.items() if unit and stamp_of(unit) in stamps}
        # The gate goes by git, to which the user's uncommitted code is as new as the agent's.
        ranked = sorted(
            remark.places,
            key=lambda place: (place in untouched, place == remark.original),
        )
        unit = units[ranked[-1]]
        is_whole = remark.rule != "pasted-block"
        import_line = import_statement(unit, scan) if unit and is_whole else None
        return Addition(root, remark, mark, ranked[0], ranked[-1], import_line)
