"""The files that an edit to a `.gitignore` or `.gitattributes` brought into the scan."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from pytest_gates.code.scan import attributes
from pytest_gates.code.scan.discovery import find_files
from pytest_gates.code.scan.disk import Disk, FolderEntry
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.reading import MAX_FILE_BYTES
from pytest_gates.core.git.changes import ChangedFiles
from pytest_gates.core.git.queries import file_at


def unignored_files(scan: Scan, changed: ChangedFiles) -> set[str]:
    """The scanned files that the base's rule files would have skipped."""
    edited = changed.named(".gitignore", attributes.FILE_NAME)
    if not edited:
        return set()
    disk = _WithOldFiles({file: file_at(file, changed.base) for file in edited})
    try:
        found = find_files(scan.config, scan.selection.roots, disk)
    except GatesError:  # They left no file at all.
        return set(scan.files)
    return scan.files.keys() - (set(found.files) - found.set_aside.keys())


class _OldEntry(NamedTuple):
    name: str
    path: str

    def is_dir(self) -> bool:
        return False

    def is_symlink(self) -> bool:
        return False


class _WithOldFiles(Disk):
    """The work tree, with some files as they once were."""

    def __init__(self, contents: Mapping[Path, bytes]) -> None:
        self._contents = contents

    def entries(self, folder: str) -> Mapping[str, FolderEntry]:
        real = self.real_path(folder)
        names = [file.name for file in self._contents if file.parent == real]
        return {
            **super().entries(folder),
            **{name: _OldEntry(name, folder + name) for name in names},
        }

    def read(self, path: str, label: str, limit: int = MAX_FILE_BYTES) -> bytes:
        folder, name = os.path.split(path)
        old = self._contents.get(self.real_path(folder) / name)
        return super().read(path, label, limit) if old is None else old
