"""The commit that a review compares with, as all of a repository's projects share it."""

import os
import posixpath
from functools import cached_property, partial
from pathlib import Path

from pytest_gates.code.scan.commits import CommitDisk, Commits
from pytest_gates.code.scan.disk import Disk
from pytest_gates.core.config.finding import CONFIG_NAMES
from pytest_gates.core.config.loading import Config
from pytest_gates.core.files.reading import MEGABYTE
from pytest_gates.core.git.queries import differing_files, tracked_modes
from pytest_gates.tools.allowlist.changes import config_in

_MAX_BYTES = 200 * MEGABYTE


class BaseCommit:
    """`differing` are the paths from `top` that were added, edited or deleted since."""

    def __init__(self, commits: Commits, commit_id: str) -> None:
        self.top = commits.top
        self.disk = CommitDisk(commits, commit_id)
        self.differing = differing_files(self.top, commit_id)

    @cached_property
    def modes_today(self) -> dict[str, int]:
        return tracked_modes(self.top)

    def config_file(self, folder: Path) -> Path | None:
        config = self._config_in(folder, folder)
        return config.file if config else None

    def config_for(self, root: Path) -> Config:
        """The config that ruled this folder, or else the one that has moved here."""
        for folder in (root, *root.parents):
            config = self._config_in(folder, root)
            if config:
                return config
        return self._moved_to(root)

    def _moved_to(self, root: Path) -> Config:
        gone = {
            (self.top / path).parent
            for path in self.differing
            if posixpath.basename(path) in CONFIG_NAMES and not (self.top / path).exists()
        }
        configs = list(filter(None, (self._config_in(folder, root) for folder in sorted(gone))))
        if len(configs) > 1:
            # As when the folder that holds several projects is renamed.
            configs = [config for config in configs if config.root.name == root.name]
        return configs[0] if len(configs) == 1 else Config(root)

    def _config_in(self, folder: Path, hooks: Path) -> Config | None:
        return config_in(folder, partial(content_of, self.disk), hooks)


def content_of(disk: Disk, file: Path) -> bytes | None:
    """Raises for a file that is there and cannot be read, so that it never counts as absent."""
    path = os.path.normpath(file)
    return disk.read(path, file.name, _MAX_BYTES) if disk.is_file(path) else None
