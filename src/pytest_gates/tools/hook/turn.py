"""A turn: what it starts from, and all that it has added to the findings when it ends."""

import time
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from pathlib import Path
from zlib import crc32

from pytest_gates.code.compare import Snapshot
from pytest_gates.code.scan.commits import tree_at
from pytest_gates.code.scan.monorepo import may_hold_projects, projects_below
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.finding import find_config
from pytest_gates.core.config.loading import Config, parse_config, read_config, relative
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import decode
from pytest_gates.core.files.user_cache import prune
from pytest_gates.core.git.queries import head_of
from pytest_gates.core.git.snapshot import (
    arrival_since,
    fork_from,
    paths_between,
    snapshot,
    work_trees,
)
from pytest_gates.core.verdict import Remark
from pytest_gates.tools.hook.findings import Survey
from pytest_gates.tools.hook.store import Store, Turn

_KEPT_DAYS = 7
_PROSE = (".md", ".rst")
_NEEDS_GIT = "changed in this turn, and it takes git to tell whether a gate is looser"


def config_files(here: Path) -> list[Path]:
    """That of the project around `here`, or else those below it."""
    file = find_config(here)
    return [file] if file else projects_below(here)


def begin(store: Store, here: Path, before_edit: Mapping[Path, bytes] = {}) -> Turn:
    """A turn that starts now. If an edit has been made already, `before_edit` has its files."""
    turn = Turn(int(time.time()))
    if store.has_git:
        turn.head = head_of(store.top)
        # The agent may move into any of them, and what you left there is not its own.
        for top in work_trees(store.top):
            turn.starts[str(top)] = "", ""
            # In the midst of a merge git may refuse. The findings can be recorded all the same.
            with suppress(GatesError):
                turn.starts[str(top)] = snapshot(top, before_edit), head_of(top)
    for file in config_files(here):
        turn.rules[str(file)] = _checksum(file)
        # A broken config is reported when there is something to check.
        with suppress(GatesError):
            config = read_config(file)
            inside = [file for file in before_edit if file.is_relative_to(config.root)]
            tree = Tree(config.root, {config.label(file): before_edit[file] for file in inside})
            turn.began_with[str(config.root)] = Survey(tree, config).snapshot.to_store()
            allowlist = config.root / config.allowlist
            turn.rules[str(allowlist)] = _checksum(allowlist)
    prune(store.file.parent, _KEPT_DAYS)
    return turn


def begin_at_head(store: Store, here: Path) -> Turn:
    """For a turn of which only the end is seen: all that is uncommitted counts as its own."""
    head = head_of(store.top) if store.has_git else ""
    if not head:
        return begin(store, here)
    # A second on, so that the last commit is surely older than the turn.
    return Turn(int(time.time()) + 1, head)


def enter(turn: Turn, store: Store, here: Path) -> str:
    """Note that the agent works in this work tree. Gives the commit that it is compared with."""
    top = str(store.top)
    turn.folders.setdefault(top, str(here))
    if top not in turn.starts:
        # It was made during the turn, so it began as a commit.
        fork = turn.head and fork_from(store.top, turn.head)
        turn.starts[top] = fork, fork
    return turn.starts[top][0]


def start_of(turn: Turn, config: Config, base: str) -> Snapshot:
    """For a project that the turn did not begin in, it is worked out when first needed."""
    root = str(config.root)
    if root not in turn.began_with:
        turn.began_with[root] = snapshot_at(base, config)
    return turn.began_with[root]


def snapshot_at(commit: str, config: Config) -> Snapshot:
    """With no commit, that of the work tree."""
    with tree_at(commit, config.root) if commit else nullcontext(Tree(config.root)) as tree:
        return Survey(tree, config).snapshot.to_store()


def _checksum(file: Path) -> int:
    return crc32(file.read_bytes()) if file.is_file() else 0


class Ending:
    """What a turn has done to the work trees that it was in.

    `faults` keep a gate from checking, and are the agent's doing. `problems` are not known to be.
    Paths start `here`, where the agent stands.
    """

    def __init__(self, turn: Turn, here: Path) -> None:
        self._turn, self._here = turn, here
        self.additions: list[Remark] = []
        self.loosenings: list[str] = []
        self.faults: list[Problem] = []
        self.problems: list[Problem] = []
        for top, folder in turn.folders.items():
            if Path(top).is_dir():
                self._judge(Path(top), Path(folder))

    def _judge(self, top: Path, folder: Path) -> None:
        self._base, head = self._turn.starts[str(top)]
        # A commit of other people's, whose code and rules are no more the agent's than the base's.
        self._arrival = ""
        changed = self._changes_in(top, head)

        # A review scans twice, and most turns change only code that the gates judge.
        self._unjudged = {file for file in changed if file.suffix not in _PROSE}
        self._has_other_gates = False
        reached = config_files(folder) if folder.is_dir() else []
        others = sorted(_projects_of(changed, top).difference(reached))
        # One project's error must not keep the others from being checked.
        for file in reached + others:
            try:
                self._check(file)
            except GatesError as error:
                blamed = self.faults if self._was_sound(file) else self.problems
                blamed += error.problems

        if self._unjudged or (changed and self._has_other_gates):
            for start in (folder, *(file.parent for file in others)):
                try:
                    self._review(start)
                except GatesError as error:
                    self.problems += error.problems

    def _changes_in(self, top: Path, head: str) -> list[Path]:
        if not self._base:
            for file, checksum in self._turn.rules.items():
                if checksum != _checksum(Path(file)):
                    self.problems.append(Problem(_NEEDS_GIT, relative(file, top)))
            return []

        try:
            changed = paths_between(top, self._base, snapshot(top))
            self._arrival = arrival_since(top, head, self._turn.began)
        except GatesError as error:
            self.problems += error.problems
            return []
        return changed

    def _was_sound(self, config_file: Path) -> bool:
        """Whether the project could be checked before the agent changed it."""
        commits = [self._arrival]
        if str(config_file.parent) not in self._turn.began_with:
            if str(config_file) in self._turn.rules:
                return False  # That was tried when the turn began.
            commits.append(self._base)
        try:
            for commit in filter(None, commits):
                with tree_at(commit, config_file.parent) as tree:
                    text = decode(tree.content(config_file.name) or b"", config_file.name).text
                    Survey(tree, parse_config(text, config_file))
        except GatesError:
            return False
        return True

    def _check(self, config_file: Path) -> None:
        config = read_config(config_file)
        earlier = [start_of(self._turn, config, self._base)]
        if self._arrival:
            earlier.append(snapshot_at(self._arrival, config))
        survey = Survey(Tree(config.root), config, base=self._arrival or self._base)
        self._unjudged = {file for file in self._unjudged if not survey.has_judged(file)}
        if not survey.has_only_code_gates:
            self._has_other_gates = True
        for remark, _ in survey.additions(self._here, *earlier):
            if remark.is_failure:
                self.additions.append(remark)

    def _review(self, folder: Path) -> None:
        from pytest_gates.tools.review.review import review_since

        review = review_since(folder, self._base, Scanner(), self._here)
        # Adopting the gates pins old debt, and lets nothing new in.
        found = [one for one in review.loosenings if not one.is_inherited]
        if found and self._arrival:
            also = review_since(folder, self._arrival, Scanner(), self._here).loosenings
            places = {(one.kind, one.place) for one in also if not one.is_inherited}
            found = [one for one in found if (one.kind, one.place) in places]
        self.loosenings += [f"loosened: {one.place}: {one.message}" for one in found]


def _projects_of(changed: list[Path], top: Path) -> set[Path]:
    """Their config files. One that lies among tests is a fixture."""
    projects = set()
    for file in filter(None, map(find_config, {file.parent for file in changed})):
        if top in file.parents and all(map(may_hold_projects, file.parent.relative_to(top).parts)):
            projects.add(file)
    return projects
