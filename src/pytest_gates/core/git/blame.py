"""How old each line of a file is."""

import re
from collections.abc import Container
from functools import cached_property
from pathlib import Path

from pytest_gates.core.errors import GatesError
from pytest_gates.core.git.changes import ChangedFiles
from pytest_gates.core.git.queries import MAX_COMMITS, Untracked, commit_of, latest_commits, run_git

_BLAMED_LINES = re.compile(rb"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$", re.MULTILINE)


class RecentPast:
    """The latest commits, and the work that is new: uncommitted, or done since a given commit."""

    def __init__(self, root: Path, since: str | None) -> None:
        self._root = root
        self._since = since
        commits = latest_commits(root, "HEAD")
        new = latest_commits(root, "HEAD", f"^{commit_of(root, since)}") if since else []
        # By order and not by time, which ties within a second and lies after a rebase.
        youngest_first = dict.fromkeys(new + commits)
        self._ages = {commit: age for age, commit in enumerate(youngest_first, 1)}
        self._new_commits = len(new)
        self._horizon = [f"^{commits[-1]}"] if len(commits) == MAX_COMMITS else []
        self.untracked = Untracked(root)
        # Equal for two pasts in which a file's lines have the same ages.
        self.key = " ".join([commits[0], commits[-1], *new])

    @cached_property
    def changed(self) -> Container[str]:
        """The files that new work has touched. None, where git cannot tell."""
        try:
            return ChangedFiles(self._root, self._since or "HEAD")
        except GatesError:
            return ()

    def is_new(self, age: int) -> bool:
        return age <= self._new_commits

    def line_ages(self, path: str) -> list[int]:
        """How many commits ago each line was written, 0 if in none yet. Empty if git cannot say."""
        options = ["--incremental", "-w", "--no-textconv", *self._horizon]
        blame = run_git(self._root, "blame", *options, "--", path)
        if blame.returncode:
            return []
        stretches = {}
        for commit, first_line, length in _BLAMED_LINES.findall(blame.stdout):
            is_committed = bool(commit.strip(b"0"))
            age = self._ages.get(commit.decode(), len(self._ages)) if is_committed else 0
            stretches[int(first_line)] = [age] * int(length)
        return [age for first_line in sorted(stretches) for age in stretches[first_line]]
