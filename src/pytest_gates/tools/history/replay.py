"""Replaying the code gates over a range of commits."""

from collections.abc import Iterator, Sequence
from math import ceil
from pathlib import Path

from pytest_gates.code.allowlist.base import Base
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.cache import MemoryCache
from pytest_gates.code.scan.commits import CommitDisk, Commits
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.code.scan.selection import select
from pytest_gates.code.scan.workers import Progress
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.git.log import Commit
from pytest_gates.core.git.objects import GitObjects
from pytest_gates.core.git.queries import top_of
from pytest_gates.tools.history.open_fixes import FixTracker
from pytest_gates.tools.history.results import History, Outcome
from pytest_gates.tools.history.settings import replay_settings
from pytest_gates.tools.history.team import Team

# A point of the trend costs a second search, so a long range has no more than about these.
_TREND_POINTS = 30


def replay_history(
    here: Path,
    commits: Sequence[Commit],
    *,
    paths: Sequence[str] = (),
    overrides: Sequence[str] = (),
    jobs: int | None = None,
    progress: Progress | None = None,
) -> History:
    """Replay `commits`, oldest first, for the project around `here`. Nothing is written."""
    top = top_of(here)
    with GitObjects(top) as objects:
        repository = Commits(objects, top)
        newest = CommitDisk(repository, commits[-1].id)
        config, table, origin = replay_settings(here, top, newest, paths, overrides)
        for path in map(config.label, config.paths):
            trees = (repository.tree(commit.id, config.root) for commit in reversed(commits))
            if not any(tree.object_id(path) for tree in trees):
                raise GatesError(Problem("no such file or folder in any commit of the range", path))

        history = History(table, origin, commits, [], [], [])
        try:
            _replay(history, Team(config), _scans(config, repository, commits, jobs, progress))
        finally:
            if progress:
                progress(len(commits), len(commits))
    return history


def _replay(history: History, team: Team, scans: Iterator[tuple[int, Commit, Scan]]) -> None:
    """Adopts the gates at the first commit that can be checked, and judges each later one."""
    outcomes, trend = history.outcomes, history.trend
    fixes = FixTracker()
    last: tuple[Commit, Scan] | None = None
    next_point = 0
    for number, commit, scan in scans:
        if scan.problems:
            outcomes.append(Outcome(commit, problems=scan.problems))
            continue
        if last:
            base = Base.of(scan, last[1], team.allowlist.entries)
            outcomes.append(team.meet(commit, scan, base))
            fixes.meet(commit, scan, base)
        else:
            team.adopt(scan)
        last = commit, scan
        if number >= next_point:
            trend.append(team.debt(*last))
            next_point = number + ceil(len(history.commits) / _TREND_POINTS)

    if not last:
        advice = "name the paths to scan, or skip files with `--set exclude=PATTERN`"
        raise GatesError(*outcomes[-1].problems, f"no commit of the range can be checked; {advice}")
    if trend[-1].commit != last[0]:
        trend.append(team.debt(*last))
    history.open_fixes.extend(fixes.still_open(last[1].tree))


def _scans(
    config: Config,
    repository: Commits,
    commits: Sequence[Commit],
    jobs: int | None,
    progress: Progress | None,
) -> Iterator[tuple[int, Commit, Scan]]:
    """The commits that touch code, by number. Each scan is made from the one before."""
    scanner = Scanner(jobs, MemoryCache(), takes_nothing=True)
    known: dict[str, list[Unit]] = {}
    # The content of each file that was checked, or could not be.
    contents: dict[str, str | None] = {}
    for number, commit in enumerate(commits):
        if progress:
            progress(number, len(commits))
        tree = repository.tree(commit.id, config.root)
        unchanged = {path: known[path] for path in known if tree.object_id(path) == contents[path]}
        scan = scanner.scan(config, select(tree, config), tree, unchanged)
        known = scan.files

        unchecked = [problem.path for problem in scan.problems + scan.warnings if problem.path]
        earlier = contents
        contents = {path: tree.object_id(path) for path in [*known, *unchecked]}
        if contents != earlier or not number:
            yield number, commit, scan
