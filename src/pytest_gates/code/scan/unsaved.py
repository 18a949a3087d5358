"""Whether a file that exists only in an editor would be scanned, once it is saved."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from pytest_gates.code.scan.discovery import find_files
from pytest_gates.code.scan.disk import Disk, FolderEntry
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError


def would_be_found(config: Config, path: str) -> bool:
    """`path` counts from the project's root."""
    try:
        found = find_files(config, Tree(config.root).roots(config), _WayTo(config.root / path))
    except GatesError:
        return False
    return path in found.files


class _Entry(NamedTuple):
    name: str
    path: str
    is_folder: bool

    def is_dir(self) -> bool:
        return self.is_folder

    def is_symlink(self) -> bool:
        return False


class _WayTo(Disk):
    """The disk with one more file, and with nothing in the folders that do not lead to it."""

    def __init__(self, file: Path) -> None:
        self._file = file

    def entries(self, folder: str) -> Mapping[str, FolderEntry]:
        if not self._file.is_relative_to(folder):
            return {}
        name, *below = self._file.relative_to(folder).parts
        stored = super().entries(folder) if self.is_folder(folder) else {}
        return {**stored, name: _Entry(name, folder + name, is_folder=bool(below))}
