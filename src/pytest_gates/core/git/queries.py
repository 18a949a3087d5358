"""The questions that we ask git."""

import os
from pathlib import Path

from pytest_gates.core.config.finding import repository_top
from pytest_gates.core.errors import GatesError
from pytest_gates.core.git.process import complaint_of, git_answer, look_up_commit, run_git

# How far back blame looks. All that is older is of one age.
MAX_COMMITS = 1000
_UNSHALLOW = "run `git fetch --unshallow`, or check out with `fetch-depth: 0`"


class Untracked:
    """The files that git does not track. Ask with `in`, for a path from `root`."""

    def __init__(self, root: Path) -> None:
        self._root = root
        # From the top, as a commit hook's environment may make git take its folder for the top.
        top = repository_top(root, root)
        listing = run_git(top, "ls-files", "--others", "--directory", "-z")
        if listing.returncode:
            raise GatesError(f"git cannot list the tracked files: {complaint_of(listing)}")
        self._paths = {top / os.fsdecode(name) for name in listing.stdout.split(b"\0") if name}

    def __contains__(self, path: object) -> bool:
        file = Path(os.path.normpath(self._root / str(path)))
        return file in self._paths or not self._paths.isdisjoint(file.parents)


def file_at(path: Path, ref: str) -> bytes:
    """A file's content at a commit, or nothing if it was not there. A failure of git raises."""
    if not is_at(path, ref):
        return b""
    folder, name = _from_nearest_folder(path)
    failure = f"git cannot read {path.name} at '{ref}'"
    return git_answer(folder, failure, "cat-file", "blob", f"{commit_of(folder, ref)}:{name}")


def is_at(path: Path, ref: str) -> bool:
    """Whether a commit has a file or folder."""
    folder, name = _from_nearest_folder(path)
    question = "--literal-pathspecs", "ls-tree", commit_of(folder, ref), "--", name
    return bool(git_answer(folder, f"git cannot look for {path.name} at '{ref}'", *question))


def _from_nearest_folder(path: Path) -> tuple[Path, str]:
    folder = next(parent for parent in path.parents if parent.is_dir())
    return folder, f"./{path.relative_to(folder).as_posix()}"


def differing_files(root: Path, commit: str) -> frozenset[str]:
    """Paths from `root` that differ from a commit, new and deleted ones too."""
    failure = "git cannot list the changed files"
    options = "--name-only", "--relative", "--no-renames", "-z"
    names = git_answer(root, failure, "diff", *options, commit, "--")
    names += git_answer(root, failure, "ls-files", "--others", "--exclude-standard", "-z")
    return frozenset(os.fsdecode(name) for name in names.split(b"\0") if name)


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
    if run_git(folder, "config", "--local", "--get-regexp", keys).stdout:
        raise GatesError("this is a partial clone, which lacks old files; clone without --filter")


def commit_of(folder: Path, ref: str) -> str:
    done = look_up_commit(folder, ref)
    if done.returncode:
        cause = complaint_of(done) or "no such commit (a shallow clone may need `git fetch` first)"
        raise GatesError(f"git cannot find '{ref}': {cause}")
    return done.stdout.decode().strip()


def tracked_modes(top: Path) -> dict[str, int]:
    """The mode of each path in the index, which tells links and submodules from files."""
    listing = git_answer(top, "git cannot list the tracked files", "ls-files", "--stage", "-z")
    rows = (row.partition(b"\t") for row in listing.split(b"\0") if row)
    return {os.fsdecode(path): int(facts.split()[0], 8) for facts, _, path in rows}


def is_shallow(folder: Path) -> bool:
    question = "rev-parse", "--is-shallow-repository"
    return git_answer(folder, "this needs a git repository", *question).strip() == b"true"


def head_and_parents(folder: Path) -> list[str]:
    """The commit that is checked out, and then its parents."""
    return latest_commits(folder, "--parents", "--max-count=1", "HEAD")


def latest_commits(folder: Path, *revisions: str) -> list[str]:
    done = run_git(folder, "rev-list", "--date-order", f"-{MAX_COMMITS}", *revisions, "--")
    if done.returncode:
        raise GatesError(f"git cannot list the commits: {complaint_of(done)}")
    return done.stdout.decode().split()
