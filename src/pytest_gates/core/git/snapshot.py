"""A work tree at one moment, as a commit that no branch holds."""

import os
import re
import shutil
from collections.abc import Container, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from pytest_gates.core.files.reading import MAX_FILE_BYTES
from pytest_gates.core.git.queries import git_answer, git_names, git_text

# The untracked files that gates and pytest read. Others may be data by the gigabyte.
_READ_SUFFIXES = (
    *("", ".py", ".pyi", ".pyw", ".ipynb", ".md", ".json"),
    *(".toml", ".yaml", ".yml", ".ini", ".cfg", ".lock", ".score"),
)
# With no clock and no user in it, one tree always gives one commit.
_SIGNATURE = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in {"NAME": "gates", "EMAIL": "gates", "DATE": "@1000000000 +0000"}.items()
}
_FAILURE = "git cannot record the work tree"


def snapshot(top: Path, as_staged: Container[Path] = ()) -> str:
    """The commit's id. As with `git stash create`, the index and the files stay as they are.

    The files in `as_staged` are taken from the index, and not from the work tree.
    """
    edited = _listed(top, "ls-files", "--modified")
    new = list(filter(_is_read, _listed(top, "ls-files", "--others", "--exclude-standard")))
    paths = [path for path in edited + new if path not in as_staged]
    names = b"".join(os.fsencode(path.relative_to(top).as_posix()) + b"\0" for path in paths)
    with TemporaryDirectory() as folder:
        index = Path(folder, "index")
        # A new repository has none. The copy keeps its time, by which git tells what to reread.
        with suppress(FileNotFoundError):
            shutil.copy2(git_folder(top) / "index", index)
        update = "--no-split-index", "--add", "--remove", "--replace", "-z", "--stdin"
        environment = {**os.environ, "GIT_INDEX_FILE": str(index)}
        git_answer(top, _FAILURE, "update-index", *update, feed=names, environment=environment)
        return staged_commit(top, environment)


def git_folder(top: Path, *, shared: bool = False) -> Path:
    """That of this work tree, or the one that all work trees of the repository share."""
    if (top / ".git").is_dir():
        return top / ".git"
    option = "--git-common-dir" if shared else "--git-dir"
    return top / git_answer(top, "git cannot find its folder", "rev-parse", option)


def work_trees(top: Path) -> set[Path]:
    """The tops of this work tree and of the others that its repository has."""
    listing = git_text(top, "worktree", "list", "--porcelain")
    folders = map(Path, re.findall("(?m)^worktree (.*)", listing))
    return {top, *(folder.resolve() for folder in folders if (folder / ".git").exists())}


def fork_from(top: Path, commit: str) -> str:
    """The last commit that the checked-out branch shares with `commit`, or ""."""
    return git_text(top, "merge-base", commit, "HEAD")


def staged_commit(top: Path, environment: Mapping[str, str] = os.environ) -> str:
    """A commit of the index. In a commit hook, git's environment says which index that is."""
    git = partial(git_answer, top, _FAILURE, environment={**environment, **_SIGNATURE})
    return git("commit-tree", "--no-gpg-sign", git("write-tree"), feed=b"snapshot")


def paths_between(top: Path, old: str, new: str) -> list[Path]:
    return _listed(top, "diff-tree", "-r", "--name-only", old, new)


def arrival_since(top: Path, old_head: str, moment: int) -> str:
    """The newest commit older than `moment` that a pull or a checkout has brought in, or ""."""
    since = [f"^{old_head}"] if old_head else []
    return git_text(top, "rev-list", "-1", f"--min-age={moment - 1}", "HEAD", *since, "--")


def _listed(top: Path, *question: str) -> list[Path]:
    return [top / name for name in git_names(top, _FAILURE, *question)]


def _is_read(path: Path) -> bool:
    if path.suffix not in _READ_SUFFIXES or not os.access(path, os.R_OK):
        return False
    return path.is_symlink() or (path.is_file() and path.stat().st_size <= MAX_FILE_BYTES)
