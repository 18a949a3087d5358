"""What a project's code gates would have done to its history."""

from collections.abc import Sequence
from pathlib import Path

from pytest_gates.code.scan.commits import CommitDisk, Commits
from pytest_gates.code.scan.scanner import Progress
from pytest_gates.core.git.log import Commit, top_of
from pytest_gates.core.git.objects import GitObjects
from pytest_gates.tools.history.replaying import Replay
from pytest_gates.tools.history.results import History
from pytest_gates.tools.history.settings import replay_settings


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
        settings = replay_settings(here, top, newest, paths, overrides)
        replay = Replay(settings.config, repository, jobs)
        replay.run(commits, progress)
    return History(
        settings.table, settings.origin, tuple(commits), tuple(replay.outcomes), tuple(replay.trend)
    )
