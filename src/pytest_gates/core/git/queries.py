"""Running git, and the questions that we ask it."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pytest_gates.core.config.finding import repository_top
from pytest_gates.core.errors import GatesError

# How far back blame looks. All that is older is of one age.
MAX_COMMITS = 1000
_CANNOT_LIST = "git cannot list the tracked files"
_UNSHALLOW = "run `git fetch --unshallow`, or check out with `fetch-depth: 0`"


class Untracked:
    """The files that git does not track. Ask with `in`, for a path from `root`."""

    def __init__(self, root: Path) -> None:
        self._root = root
        top = repository_top(root, root)
        names = git_names(top, _CANNOT_LIST, "ls-files", "--others", "--directory")
        self._prefixes = tuple(os.path.join(top / name, "") for name in names)

    def __contains__(self, path: object) -> bool:
        file = os.path.abspath(os.path.join(self._root, str(path)))
        return (file + os.sep).startswith(self._prefixes)


def differing_files(root: Path, commit: str) -> frozenset[str]:
    """Paths from `root` that differ from a commit, new and deleted ones too."""
    failure = "git cannot list the changed files"
    options = "--name-only", "--relative", "--no-renames"
    edited = git_names(root, failure, "diff", *options, commit, "--")
    return frozenset(
        edited + git_names(root, failure, "ls-files", "--others", "--exclude-standard")
    )


def top_of(folder: Path) -> Path:
    """The top of the repository that holds `folder`. It need have no checkout."""
    prefix = git_answer(folder, "this needs a git repository", "rev-parse", "--show-prefix")
    depth = prefix.count("/")
    return folder.parents[depth - 1] if depth else folder


def merge_base(folder: Path, ref: str) -> str:
    """The commit at which this branch left `ref`. It is never guessed."""
    done = run_git(folder, "merge-base", commit_of(folder, ref), "HEAD")
    if not done.returncode:
        return done.stdout.decode().strip()
    cause = complaint_of(done) or "the two share no commit"
    if is_shallow(folder):
        cause = f"this is a shallow clone; {_UNSHALLOW}"
    raise GatesError(f"git cannot tell where this branch left '{ref}': {cause}")


def require_whole_clone(folder: Path) -> None:
    """Raise GatesError for a clone that lacks commits or files of its history."""
    if is_shallow(folder):
        raise GatesError(f"this is a shallow clone, which may hide the merge base; {_UNSHALLOW}")
    keys = r"^(remote\..*\.partialclonefilter|extensions\.partialclone)$"
    if git_text(folder, "config", "--local", "--get-regexp", keys):
        raise GatesError("this is a partial clone, which lacks old files; clone without --filter")


def commit_of(folder: Path, ref: str) -> str:
    """A ref that starts with a dash is no option."""
    options = "--verify", "--quiet", "--end-of-options"
    done = run_git(folder, "rev-parse", *options, f"{ref}^{{commit}}")
    if not done.returncode:
        return done.stdout.decode().strip()
    cause = complaint_of(done)
    if not cause:
        hint = f" in this shallow clone; {_UNSHALLOW}" if is_shallow(folder) else ""
        cause = f"no such commit{hint}"
    raise GatesError(f"git cannot find '{ref}': {cause}")


def head_of(top: Path) -> str:
    """The commit that is checked out, or "" before the first."""
    return git_text(top, "rev-parse", "--verify", "--quiet", "HEAD")


def tracked_modes(top: Path) -> dict[str, int]:
    """The mode of each path in the index, which tells links and submodules from files."""
    modes = {}
    for row in git_names(top, _CANNOT_LIST, "ls-files", "--stage"):
        facts, _, path = row.partition("\t")
        modes[path] = int(facts.split()[0], 8)
    return modes


def sparse_files(folder: Path) -> list[str]:
    """The files below a folder that git tracks and has not checked out. Outside git, none."""
    try:
        listed = git_names(folder, "git cannot list the files", "ls-files", "-t")
    except GatesError:
        return []
    return [line.removeprefix("S ") for line in listed if line.startswith("S ")]


def is_shallow(folder: Path) -> bool:
    question = "rev-parse", "--is-shallow-repository"
    return git_answer(folder, "this needs a git repository", *question) == "true"


def head_and_parents(folder: Path) -> list[str]:
    """The commit that is checked out, and then its parents."""
    return latest_commits(folder, "--parents", "--max-count=1", "HEAD")


def latest_commits(folder: Path, *revisions: str) -> list[str]:
    question = "rev-list", "--date-order", f"-{MAX_COMMITS}", *revisions, "--"
    return git_answer(folder, "git cannot list the commits", *question).split()


def run_git(
    folder: Path, *arguments: str, feed: bytes = b"", environment: Mapping[str, str] | None = None
) -> "subprocess.CompletedProcess[bytes]":
    """Raises GatesError only if git cannot be started."""
    environment = environment or os.environ
    # In a linked worktree, a commit hook is told only git's folder. Git would then take the
    # folder that it runs in for the top, also that of a project further down.
    if "GIT_DIR" in environment:
        environment = {"GIT_WORK_TREE": str(repository_top(folder, folder)), **environment}
    try:
        return subprocess.run(
            ["git", *arguments], cwd=folder, capture_output=True, input=feed, env=environment
        )
    except OSError as error:
        raise GatesError(f"this needs git, which cannot be run: {error.strerror}") from error


def git_answer(folder: Path, failure: str, *arguments: str, **options: Any) -> str:
    """What git prints. If it fails, raises GatesError with `failure` and git's own words."""
    done = run_git(folder, *arguments, **options)
    if done.returncode:
        raise GatesError(f"{failure}: {complaint_of(done)}")
    return os.fsdecode(done.stdout).removesuffix("\n")


def git_text(folder: Path, *arguments: str) -> str:
    """What git prints, for a question to which nothing is an answer too."""
    return os.fsdecode(run_git(folder, *arguments).stdout).removesuffix("\n")


def git_names(folder: Path, failure: str, command: str, *arguments: str) -> list[str]:
    """The paths that a command lists, whatever characters they hold."""
    return git_answer(folder, failure, command, "-z", *arguments).split("\0")[:-1]


def complaint_of(done: "subprocess.CompletedProcess[bytes]") -> str:
    return done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
