"""A work tree at one moment, as a commit that no branch holds."""

import os
import shutil
import subprocess
from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.reading import MAX_FILE_BYTES
from pytest_gates.core.git.process import complaint_of, git_answer, run_git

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


def snapshot(top: Path, git_folder: Path, as_staged: Container[Path] = ()) -> str:
    """The commit's id. As with `git stash create`, the index and the files stay as they are.

    The files in `as_staged` are taken from the index, and not from the work tree.
    """
    edited = _listed(top, "--modified")
    new = [path for path in _listed(top, "--others", "--exclude-standard") if _is_read(path)]
    paths = [path for path in edited + new if path not in as_staged]
    names = b"".join(os.fsencode(path.relative_to(top).as_posix()) + b"\0" for path in paths)
    with TemporaryDirectory() as folder:
        index = Path(folder, "index")
        # A new repository has none. The copy keeps its time, by which git tells what to reread.
        with suppress(FileNotFoundError):
            shutil.copy2(git_folder / "index", index)
        update = "--no-split-index", "--add", "--remove", "--replace", "-z", "--stdin"
        _with_index(top, index, names, "update-index", *update)
        tree = _with_index(top, index, b"", "write-tree")
        return _with_index(top, index, b"snapshot", "commit-tree", "--no-gpg-sign", tree)


def paths_between(top: Path, old: str, new: str) -> list[Path]:
    names = git_answer(top, _FAILURE, "diff-tree", "-r", "--name-only", "-z", old, new)
    return _paths(top, names)


def head_of(top: Path) -> str:
    """The commit that is checked out, or "" before the first."""
    return run_git(top, "rev-parse", "--verify", "--quiet", "HEAD").stdout.decode().strip()


def arrival_since(top: Path, old_head: str, moment: int) -> str:
    """The newest commit older than `moment` that a pull or a checkout has brought in, or ""."""
    since = [f"^{old_head}"] if old_head else []
    listing = run_git(top, "rev-list", "-1", f"--min-age={moment - 1}", "HEAD", *since, "--")
    return listing.stdout.decode().strip()


def _listed(top: Path, *options: str) -> list[Path]:
    return _paths(top, git_answer(top, _FAILURE, "ls-files", "-z", *options))


def _paths(top: Path, names: bytes) -> list[Path]:
    return [top / os.fsdecode(name) for name in names.split(b"\0") if name]


def _is_read(path: Path) -> bool:
    if path.suffix not in _READ_SUFFIXES or not os.access(path, os.R_OK):
        return False
    return path.is_symlink() or (path.is_file() and path.stat().st_size <= MAX_FILE_BYTES)


def _with_index(top: Path, index: Path, feed: bytes, *arguments: str) -> str:
    environment = {**os.environ, **_SIGNATURE, "GIT_INDEX_FILE": str(index)}
    done = subprocess.run(
        ["git", *arguments], cwd=top, env=environment, input=feed, capture_output=True
    )
    if done.returncode:
        raise GatesError(f"{_FAILURE}: {complaint_of(done)}")
    return done.stdout.decode().strip()
