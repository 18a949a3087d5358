"""A project's code as one commit has it, found and read by the same code as a work tree's."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from pytest_gates.code.scan.disk import FOLDER_MODES, Disk, Entries
from pytest_gates.code.scan.ignore import as_base
from pytest_gates.code.scan.kinds import has_python_shebang
from pytest_gates.code.scan.listed import Listed
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import MAX_FILE_BYTES, MEGABYTE, unreadable
from pytest_gates.core.git.objects import (
    LINK_MODE,
    GitObjects,
    TreeEntry,
)
from pytest_gates.core.git.queries import top_of

# As many as Linux follows.
_MAX_LINKS = 40


@contextmanager
def tree_at(commit_id: str, root: Path) -> Iterator["CommitTree"]:
    """The project at `root` as a commit has it. It can be read until the block ends."""
    top = top_of(root)
    with GitObjects(top) as objects:
        yield Commits(objects, top).tree(commit_id, root)


class Commits:
    """Gives the commits of the repository at `top` as trees, and keeps what they share."""

    def __init__(self, objects: GitObjects, top: Path) -> None:
        self.objects = objects
        self.top = top
        self._scripts: dict[str, bool] = {}

    def tree(self, commit_id: str, root: Path) -> "CommitTree":
        """The project at `root`, which is `top` or lies below it, as the commit has it."""
        return CommitTree(root, CommitDisk(self, commit_id))

    def is_script(self, object_id: str, what: str) -> bool:
        if object_id not in self._scripts:
            self._scripts[object_id] = has_python_shebang(self.objects.read(object_id, what))
        return self._scripts[object_id]


class CommitTree(Tree):
    """The files of a commit. A failure of git raises GitError, and is never an absent file."""

    disk: "CommitDisk"
    is_past = True

    def __init__(self, root: Path, disk: "CommitDisk") -> None:
        super().__init__(root, disk=disk)

    def object_id(self, path: str) -> str | None:
        """What a path from the root leads to. Files of one id have one content."""
        entry = self.disk.find(os.path.join(self.root, path)).entry
        return entry.object_id if entry else None


class _Located(NamedTuple):
    """A path from the top with no link in it, and what is there."""

    parts: tuple[str, ...]
    entry: TreeEntry | None


class CommitDisk(Disk):
    """A commit, as if it were checked out at the repository's top with nothing around it.

    So a submodule is an empty folder, and a link that leads out of the repository is broken.
    """

    def __init__(self, commits: Commits, commit_id: str) -> None:
        self._commits = commits
        self._objects = commits.objects
        self._commit_id = commit_id
        self._base = as_base(commits.top)
        self._located = {"": _Located((), commits.objects.root_of(commit_id))}

    def find(self, path: str | Path) -> _Located:
        """Where an absolute path leads."""
        spelt = os.fspath(path).replace(os.sep, "/") + "/"
        if not spelt.startswith(self._base):
            return _Located((), None)
        return self._locate(spelt.removeprefix(self._base).strip("/"), _MAX_LINKS)

    def entries(self, folder: str) -> Entries:
        children = self._objects.children(self.find(folder).entry)
        return {name: child.mode for name, child in children.items()}

    def read(self, path: str, label: str, limit: int = MAX_FILE_BYTES) -> bytes:
        entry = self.find(path).entry
        if entry is None:
            raise unreadable(OSError(errno.ENOENT, os.strerror(errno.ENOENT)), label)
        if entry.mode in FOLDER_MODES:
            raise GatesError(Problem("is not a regular file", label))
        content = self._objects.read(entry.object_id, self._name(path))
        if len(content) > limit:
            raise GatesError(Problem(f"is over the limit of {limit // MEGABYTE} MB", label))
        return content

    def mode(self, path: str | Path) -> int:
        entry = self.find(path).entry
        return entry.mode if entry else 0

    def is_absent(self, path: str | Path) -> bool | None:
        folder, name = os.path.split(path)
        return name not in self.entries(folder)

    def is_script(self, path: str) -> bool:
        entry = self.find(path).entry
        if entry is None or entry.mode in FOLDER_MODES:
            return False
        return self._commits.is_script(entry.object_id, self._name(path))

    def listed(self, folder: str) -> Listed:
        return _AllTracked(folder, ())

    def real_path(self, path: str | Path) -> Path:
        parts, entry = self.find(path)
        return self._commits.top.joinpath(*parts) if entry else Path(path)

    def repository_top(self, folder: Path, fallback: Path) -> Path:
        return self._commits.top

    def _name(self, path: str) -> str:
        return f"{path.removeprefix(self._base)} of commit {self._commit_id[:9]}"

    def _locate(self, path: str, links_left: int) -> _Located:
        if path not in self._located:
            folder, _, name = path.rpartition("/")
            self._located[path] = self._step(self._locate(folder, links_left), name, links_left)
        return self._located[path]

    def _step(self, folder: _Located, name: str, links_left: int) -> _Located:
        if folder.entry is None or name in ("", "."):
            return folder
        if name == "..":
            if not folder.parts:
                return _Located((), None)
            return self._locate("/".join(folder.parts[:-1]), links_left)
        entry = self._objects.children(folder.entry).get(name)
        if entry is None or entry.mode != LINK_MODE:
            return _Located((*folder.parts, name), entry)
        target = os.fsdecode(self._objects.read(entry.object_id, self._name(name)))
        if target.startswith("/") or not links_left:
            return _Located((), None)
        return self._locate("/".join((*folder.parts, target)), links_left - 1)


class _AllTracked(Listed):
    """A commit holds nothing that git does not track."""

    def __contains__(self, path: str) -> bool:
        return True

    def tracks(self, path: str) -> bool:
        return True
