"""A project as the next commit will have it, which is what a pre-commit hook must judge."""

import atexit
import os
from pathlib import Path

from pytest_gates.code.scan.commits import CommitDisk, Commits
from pytest_gates.code.scan.disk import DISK, Disk, Entries
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.loading import Config, parse_config
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import MAX_FILE_BYTES, decode
from pytest_gates.core.git.objects import SUBMODULE_MODE, GitObjects
from pytest_gates.core.git.queries import git_names, tracked_modes
from pytest_gates.core.git.snapshot import staged_commit


class StagedTree(Tree):
    """The files in git's index. Unlike a commit's, they are judged as today's."""

    disk: "_StagedDisk"

    def __init__(self, root: Path) -> None:
        super().__init__(root, disk=_StagedDisk(DISK.repository_top(root, root)))

    def config(self, saved: Config) -> Config:
        """What is staged of a config that was found in the work tree."""
        if not saved.file:
            return saved
        name = saved.file.name
        content = self.content(name)
        if content is None:
            raise GatesError(Problem("is no part of the commit; `git add` it", name))
        if self.is_on_disk(name):
            return saved  # It has the command line's settings too.
        return parse_config(decode(content, name).text, saved.file)

    def is_on_disk(self, path: str) -> bool:
        return self.disk.is_as_saved(os.path.join(self.root, path))


class _StagedDisk(Disk):
    """The index, and the real disk for what no index holds: submodules, and all outside `top`."""

    def __init__(self, top: Path) -> None:
        commit = staged_commit(top)
        # A run reads files until its report is written, which is the end of the command.
        objects = GitObjects(top).__enter__()
        atexit.register(objects.__exit__, None, None, None)
        self._index = CommitDisk(Commits(objects, top), commit)
        edited = git_names(top, "git cannot list the changed files", "ls-files", "--modified")
        self._edited = {os.path.realpath(top / name) for name in edited}
        self._inside = os.path.join(os.path.realpath(top), "")
        self._submodules = tuple(
            os.path.join(os.path.realpath(top / path), "")
            for path, mode in tracked_modes(top).items()
            if mode == SUBMODULE_MODE
        )

    def is_as_saved(self, path: str) -> bool:
        """Whether the work tree has the file just as it is staged."""
        is_edited = os.path.realpath(path) in self._edited
        return not is_edited and self.is_file(path) and DISK.is_file(path)

    def entries(self, folder: str) -> Entries:
        return self._holder(folder).entries(folder)

    def read(self, path: str, label: str, limit: int = MAX_FILE_BYTES) -> bytes:
        # The saved file is quicker to read, and has been through filters such as that of Git LFS.
        disk = DISK if self.is_as_saved(path) else self._holder(path)
        return disk.read(path, label, limit)

    def mode(self, path: str | Path) -> int:
        return self._holder(path).mode(path)

    def is_absent(self, path: str | Path) -> bool | None:
        return self._holder(path).is_absent(path)

    def is_script(self, path: str) -> bool:
        return self._holder(path).is_script(path)

    def _holder(self, path: str | Path) -> Disk:
        real = os.path.join(os.path.realpath(path), "")
        is_beyond = not real.startswith(self._inside) or real.startswith(self._submodules)
        return DISK if is_beyond else self._index
