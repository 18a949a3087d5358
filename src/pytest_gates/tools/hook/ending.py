"""All that a turn has added to the findings, and taken from the gates."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pytest_gates.code.scan.monorepo import may_hold_projects
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.core.config.finding import find_config
from pytest_gates.core.config.loading import read_config, relative
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.git.snapshot import arrival_since, paths_between, snapshot
from pytest_gates.tools.hook.beginning import checksums, config_files, debt_at, debt_of
from pytest_gates.tools.hook.debt import Addition, Survey
from pytest_gates.tools.hook.store import Store, Turn
from pytest_gates.tools.review.results import Loosening

_PROSE = (".md", ".rst")


class Ending:
    """The paths of `loosenings` are absolute. `problems` are what could not be checked."""

    def __init__(self, turn: Turn, store: Store) -> None:
        self._turn = turn
        self._store = store
        self._changed: list[Path] = []
        # A commit of other people's, whose code and rules are no more the agent's than the base's.
        self._arrival = ""
        self._surveys: list[Survey] = []
        self.additions: list[Addition] = []
        self.loosenings: list[Loosening] = []
        self.problems: list[Problem] = []

    def judge(self) -> None:
        with self._noting_problems():
            self._find_changes()
        folder = Path(self._turn.folder)
        reached = config_files(folder) if folder.is_dir() else []
        others = sorted(self._touched_projects() - set(reached))
        for file in reached + others:
            with self._noting_problems():
                self._check(file)
        if self._may_have_loosened():
            for start in (folder, *(file.parent for file in others)):
                with self._noting_problems():
                    self._review(start)

    @contextmanager
    def _noting_problems(self) -> Iterator[None]:
        """One project's error must not keep the others from being checked."""
        try:
            yield
        except GatesError as error:
            self.problems += error.problems

    def _find_changes(self) -> None:
        turn, top, git_folder = self._turn, self._store.top, self._store.git_folder
        if turn.base and git_folder:
            self._changed = paths_between(top, turn.base, snapshot(top, git_folder))
            self._arrival = arrival_since(top, turn.head, turn.began)
            return
        for file, checksum in checksums(map(Path, turn.rules)).items():
            if checksum != turn.rules[file]:
                message = "changed in this turn, and it takes git to tell whether a gate is looser"
                self.problems.append(Problem(message, relative(file, top)))

    def _touched_projects(self) -> set[Path]:
        """Their config files. One that lies among tests is a fixture."""
        top = self._store.top
        files = filter(None, map(find_config, {file.parent for file in self._changed}))
        inside = (file for file in files if file.is_relative_to(top))
        return {
            file for file in inside if all(map(may_hold_projects, file.relative_to(top).parts[:-1]))
        }

    def _check(self, config_file: Path) -> None:
        config = read_config(config_file)
        debt = debt_of(self._turn, self._store, config)
        if self._arrival:
            debt = debt.joined(debt_at(self._arrival, self._store, config))
        survey = Survey(config)
        self._surveys.append(survey)
        self.additions += [found for found in survey.additions(debt) if found.remark.is_failure]

    def _may_have_loosened(self) -> bool:
        """A review scans twice, and most turns change only code that the gates have just judged."""
        changed = {file for file in self._changed if file.suffix not in _PROSE}
        for survey in self._surveys:
            debt = self._turn.debts[str(survey.config.root)]
            has_loose_entries = debt.has_loose_entries or survey.has_loose_entries
            if has_loose_entries or not survey.has_only_code_gates:
                return bool(self._changed)
            changed = {file for file in changed if not survey.has_judged(file)}
        return bool(changed)

    def _review(self, folder: Path) -> None:
        found = _loosenings(folder, self._turn.base)
        if found and self._arrival:
            also = {(one.kind, one.place) for one in _loosenings(folder, self._arrival)}
            found = [one for one in found if (one.kind, one.place) in also]
        self.loosenings += found


def _loosenings(folder: Path, base: str) -> list[Loosening]:
    from pytest_gates.tools.review.whole import loosenings_since  # It loads every kind of gate.

    config, loosenings = loosenings_since(folder, base, Scanner(use_cache=False))
    # Adopting the gates pins old debt, and lets nothing new in.
    return [found.below(config.root.as_posix()) for found in loosenings if not found.is_inherited]
