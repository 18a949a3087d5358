"""Choosing a stretch of a repository's first-parent history."""

from pathlib import Path
from typing import NamedTuple

from pytest_gates.core.errors import GatesError
from pytest_gates.core.git.process import complaint_of, look_up_commit, run_git
from pytest_gates.core.git.queries import is_shallow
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


def top_of(folder: Path) -> Path:
    """The top of the repository that holds `folder`. It need have no checkout."""
    prefix = _ask(folder, "this needs a git repository", "rev-parse", "--show-prefix")
    depth = prefix.count("/")
    return folder.parents[depth - 1] if depth else folder


def last_commits(top: Path, number: int, until: str = "HEAD") -> list[Commit]:
    """The last commits up to `until`, oldest first, led by the one that they start from."""
    commits = _log(top, f"--max-count={number + 1}", _commit_id(top, until))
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


def commits_since(top: Path, ref: str, until: str = "HEAD") -> list[Commit]:
    """The commits that `ref` lacks, oldest first, led by the one that they start from."""
    end = _commit_id(top, until)
    later = _log(top, end, f"^{_commit_id(top, ref)}")
    if not later:
        raise GatesError(f"there is nothing to replay: {until} has no commit that '{ref}' lacks")
    commits = _log(top, f"--max-count={len(later) + 1}", end)
    if len(commits) > len(later):
        return commits
    if _is_cut_off(top, commits[0]):
        raise GatesError(f"this is a shallow clone that does not reach back to '{ref}'; {_DEEPEN}")
    raise GatesError(f"the first-parent history of {until} shares no commit with '{ref}'")


def _commit_id(top: Path, ref: str) -> str:
    done = look_up_commit(top, ref)
    if not done.returncode:
        return done.stdout.decode().strip()
    if ref == "HEAD":
        raise GatesError("there is nothing to replay: this branch has no commit yet")
    hint = f" in this shallow clone; {_DEEPEN}" if is_shallow(top) else ""
    raise GatesError(f"git cannot find '{ref}': no such commit{hint}")


def _log(top: Path, *revisions: str) -> list[Commit]:
    # rev-list, since a user's config can add to what `git log` prints.
    options = "--first-parent", "--reverse", "--encoding=UTF-8", "--format=%x00%H %cs %s"
    text = _ask(top, "git cannot list the commits", "rev-list", *options, *revisions, "--")
    lines = [line[1:] for line in text.split("\n") if line.startswith("\0")]
    return [Commit(*line.split(" ", 2)) for line in lines]


def _is_cut_off(top: Path, oldest: Commit) -> bool:
    """Whether a commit that git shows with no parent does have one."""
    stored = _ask(top, "git cannot read a commit", "cat-file", "commit", oldest.id)
    return "\nparent " in stored.partition("\n\n")[0]


def _ask(folder: Path, failure: str, *arguments: str) -> str:
    done = run_git(folder, *arguments)
    if done.returncode:
        raise GatesError(f"{failure}: {complaint_of(done).removeprefix('fatal: ')}")
    return done.stdout.decode(errors="replace")
