"""Choosing a stretch of a repository's first-parent history."""

from pathlib import Path
from typing import NamedTuple

from pytest_gates.core.errors import GatesError
from pytest_gates.core.git.queries import (
    commit_of,
    git_answer,
    head_of,
)
from pytest_gates.core.words import count

_DEEPEN = "run `git fetch --unshallow`"


class Commit(NamedTuple):
    """`date` is the day on which it was committed, as YYYY-MM-DD."""

    id: str
    date: str
    subject: str

    @property
    def short_id(self) -> str:
        return self.id[:9]


def last_commits(top: Path, number: int) -> list[Commit]:
    """The last commits, oldest first, led by the one that they start from."""
    commits = _log(top, f"--max-count={number + 1}", _head(top))
    if len(commits) <= number and _is_cut_off(top, commits[0]):
        held = len(commits) - 1
        fewer = f", or ask for `--last {held}`" if held else ""
        raise GatesError(
            f"this is a shallow clone with {count(len(commits), 'commit')}, "
            f"and replaying {number:,} takes {number + 1:,}; {_DEEPEN}{fewer}"
        )
    if len(commits) == 1:
        raise GatesError("there is nothing to replay: the history has only one commit")
    return commits


def commits_since(top: Path, ref: str) -> list[Commit]:
    """The commits that `ref` lacks, oldest first, led by the one that they start from."""
    end = _head(top)
    later = _log(top, end, f"^{commit_of(top, ref)}")
    if not later:
        raise GatesError(f"there is nothing to replay: HEAD has no commit that '{ref}' lacks")
    commits = _log(top, f"--max-count={len(later) + 1}", end)
    if len(commits) > len(later):
        return commits
    if _is_cut_off(top, commits[0]):
        raise GatesError(f"this is a shallow clone that does not reach back to '{ref}'; {_DEEPEN}")
    raise GatesError(f"the first-parent history of HEAD shares no commit with '{ref}'")


def _head(top: Path) -> str:
    head = head_of(top)
    if not head:
        raise GatesError("there is nothing to replay: this branch has no commit yet")
    return head


def _log(top: Path, *revisions: str) -> list[Commit]:
    # rev-list, since a user's config can add to what `git log` prints.
    options = "--first-parent", "--reverse", "--encoding=UTF-8", "--format=%x00%H %cs %s"
    text = git_answer(top, "git cannot list the commits", "rev-list", *options, *revisions, "--")
    lines = [line[1:] for line in text.split("\n") if line.startswith("\0")]
    return [Commit(*line.split(" ", 2)) for line in lines]


def _is_cut_off(top: Path, oldest: Commit) -> bool:
    """Whether a commit that git shows with no parent does have one."""
    stored = git_answer(top, "git cannot read a commit", "cat-file", "commit", oldest.id)
    return "\nparent " in stored.partition("\n\n")[0]
