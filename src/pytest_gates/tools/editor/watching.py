"""The disk as a long-lived process sees it: what has changed, and what a new file would be."""

import os
import time
from pathlib import Path
from stat import S_IFDIR, S_IFREG

from pytest_gates.code.scan.discovery import find_files
from pytest_gates.code.scan.disk import Disk, Entries
from pytest_gates.code.scan.listed import Listed
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.reading import MAX_FILE_BYTES

# A second write within one tick of the file system's clock would leave the times as they were.
# The tick is a few milliseconds, or up to two seconds where times are whole seconds.
_SECOND_NS = 10**9
_FINE_TICK_NS = _SECOND_NS // 50
_COARSE_TICK_NS = 2 * _SECOND_NS


def stamp_of(path: str | Path) -> object:
    """A value that differs once the file or folder may have changed. Take it before reading."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None

    times = status.st_ctime_ns, status.st_mtime_ns
    for written in times:
        tick = _FINE_TICK_NS if written % _SECOND_NS else _COARSE_TICK_NS
        if abs(time.time_ns() - written) < tick:
            return object()  # It is too recent to rely on, so it must equal no other.
    return times, status.st_size, status.st_ino


class WatchedDisk(Disk):
    """It remembers all that it was asked about."""

    def __init__(self) -> None:
        self._stamps: dict[str | Path, object] = {}

    def watch(self, path: str | Path) -> None:
        self._stamps.setdefault(path, stamp_of(path))

    def has_changed(self) -> bool:
        return any(stamp_of(path) != stamp for path, stamp in self._stamps.items())

    def entries(self, folder: str) -> Entries:
        self.watch(folder)
        entries = super().entries(folder)
        if ".gitignore" in entries:
            self.watch(f"{folder}.gitignore")
        return entries

    def listed(self, folder: str) -> Listed | None:
        top = self.repository_top(Path(folder), Path(folder))
        for name in (".gitignore", ".git/index", ".git/info/exclude"):
            self.watch(top / name)
        return super().listed(folder)

    def read(self, path: str, label: str, limit: int = MAX_FILE_BYTES) -> bytes:
        self.watch(path)
        return super().read(path, label, limit)

    def mode(self, path: str | Path) -> int:
        self.watch(path)
        return super().mode(path)


def would_be_found(config: Config, path: str) -> bool:
    """`path` counts from the project's root."""
    try:
        found = find_files(config, Tree(config.root).roots(config), _WayTo(config.root / path))
    except GatesError:
        return False
    return path in found.files


class _WayTo(Disk):
    """The disk with one more file, and with nothing in the folders that do not lead to it."""

    def __init__(self, file: Path) -> None:
        self._file = file

    def listed(self, folder: str) -> None:
        """Git lists no file that is not there yet."""

    def entries(self, folder: str) -> Entries:
        if not self._file.is_relative_to(folder):
            return {}
        name, *below = self._file.relative_to(folder).parts
        stored = super().entries(folder) if self.is_folder(folder) else {}
        return {**stored, name: S_IFDIR if below else S_IFREG}
