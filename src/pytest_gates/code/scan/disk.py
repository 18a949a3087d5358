"""All that a scan asks of a file system, so that a commit can stand in for the work tree."""

import os
from collections.abc import Mapping
from pathlib import Path
from stat import S_IFDIR, S_IFLNK, S_IFMT, S_IFREG, S_ISREG

from pytest_gates.code.scan.kinds import is_script
from pytest_gates.code.scan.listed import Listed, listed_in
from pytest_gates.core.config.finding import repository_top
from pytest_gates.core.files.reading import MAX_FILE_BYTES, read_bytes

# The mode of each name in a folder, with links not followed. Git has the same modes as the system.
Entries = Mapping[str, int]
# The second is git's for a submodule.
FOLDER_MODES = (S_IFDIR, S_IFDIR | S_IFLNK)


class Disk:
    """The real file system. Paths are absolute, and links are followed."""

    def entries(self, folder: str) -> Entries:
        """The folder's path ends in a slash. Raises OSError."""
        with os.scandir(folder) as listing:
            return {entry.name: _mode_of(entry) for entry in listing}

    def mode(self, path: str | Path) -> int:
        """What a path leads to, or 0 for nothing."""
        try:
            return os.stat(path).st_mode
        except (OSError, ValueError):
            return 0

    def read(self, path: str, label: str, limit: int = MAX_FILE_BYTES) -> bytes:
        """A regular file's content. Raises GatesError, which calls it `label`."""
        return read_bytes(path, label, limit)

    def is_folder(self, path: str | Path) -> bool:
        return S_IFMT(self.mode(path)) in FOLDER_MODES

    def is_file(self, path: str | Path) -> bool:
        return S_ISREG(self.mode(path))

    def exists(self, path: str | Path) -> bool:
        return bool(self.mode(path))

    def is_absent(self, path: str | Path) -> bool | None:
        """Whether nothing has this name, not even a broken link. None if that cannot be told."""
        try:
            os.lstat(path)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return True
        except OSError:
            return None
        return False

    def is_script(self, path: str) -> bool:
        """Whether it is a regular file that starts with a Python shebang."""
        return self.is_file(path) and is_script(path)

    def listed(self, folder: str) -> Listed | None:
        """What git lists in a folder, if it can be asked."""
        return listed_in(folder)

    def real_path(self, path: str | Path) -> Path:
        return Path(os.path.realpath(path))

    def repository_top(self, folder: Path, fallback: Path) -> Path:
        return repository_top(folder, fallback)


def _mode_of(entry: os.DirEntry[str]) -> int:
    """The listing tells this much with no further call to the system."""
    if entry.is_symlink():
        return S_IFLNK
    return S_IFDIR if entry.is_dir() else S_IFREG


DISK: Disk = Disk()
