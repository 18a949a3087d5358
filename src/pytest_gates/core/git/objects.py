"""Reading a repository's objects, with no work tree and no index."""

import os
import subprocess
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple, Self

from pytest_gates.core.errors import GatesError

FOLDER_MODE, LINK_MODE, SUBMODULE_MODE = 0o040000, 0o120000, 0o160000
_TREES_KEPT = 20_000


class GitError(Exception):
    """git could not give an object.

    It is no GatesError, since readers pass over a file that raises one, and a damaged repository
    must not look like an absent file. It becomes one as it leaves the `GitObjects` block.
    """


class TreeEntry(NamedTuple):
    """A file, folder, link or submodule in a tree."""

    mode: int
    object_id: str


_Children = dict[str, TreeEntry]


class GitObjects:
    """The objects of the repository that holds `folder`, through one `git cat-file --batch`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # Most trees of a commit are those of its parent.
        self.tree = lru_cache(_TREES_KEPT)(self._tree)

    def __enter__(self) -> Self:
        # A file, as a pipe that nobody reads would fill up and stall git.
        self._complaints = TemporaryFile()
        self._git = subprocess.Popen(
            ["git", "cat-file", "--batch"],
            cwd=self._folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._complaints,
        )
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self._git.kill()
        with suppress(OSError):
            self._git.communicate()
        self._complaints.close()
        if isinstance(error, GitError):
            raise GatesError(str(error)) from error

    def read(self, object_id: str, what: str) -> bytes:
        """An object's content. `what` is its name in messages."""
        requests, answers = self._git.stdin, self._git.stdout
        assert requests
        assert answers
        with suppress(OSError):
            requests.write(f"{object_id}\n".encode())
            requests.flush()
        header = answers.readline().split()
        if header and header[-1].isdigit():
            size = int(header[-1])
            content = answers.read(size)
            if answers.read(1) == b"\n":
                return content
        self._complaints.seek(0)
        complaint = self._complaints.read().decode(errors="replace").strip().rpartition("\n")[2]
        cause = complaint or "the object is missing; `git fsck` may tell why"
        raise GitError(f"git cannot read {what} ({object_id[:10]}): {cause}")

    def root_of(self, commit_id: str) -> TreeEntry:
        """The top folder of a commit."""
        first_line = self.read(commit_id, "a commit").partition(b"\n")[0]
        return TreeEntry(FOLDER_MODE, first_line.removeprefix(b"tree ").decode())

    def children(self, entry: TreeEntry | None) -> _Children:
        """What a folder holds. Anything else, a submodule too, holds nothing."""
        return self.tree(entry.object_id) if entry and entry.mode == FOLDER_MODE else {}

    def _tree(self, object_id: str) -> _Children:
        content = self.read(object_id, "a folder")
        id_bytes = len(object_id) // 2
        entries = {}
        start = 0
        while start < len(content):
            name_end = content.index(b"\0", start)
            mode, _, name = content[start:name_end].partition(b" ")
            start = name_end + 1 + id_bytes
            child_id = content[name_end + 1 : start].hex()
            entries[os.fsdecode(name)] = TreeEntry(int(mode, 8), child_id)
        return entries
