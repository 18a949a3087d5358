"""All that a scan asks of a file system, so that a commit can stand in for the work tree."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from pytest_gates.code.scan.kinds import is_script
from pytest_gates.code.scan.listed import Listed, listed_in
from pytest_gates.core.config.finding import repository_top
from pytest_gates.core.files.reading import MAX_FILE_BYTES, read_bytes


class FolderEntry(Protocol):
    """The part of `os.DirEntry` that a walk uses."""

    @property
    def name(self) -> str: ...

    @property
    def path(self) -> str: ...

    def is_dir(self) -> bool: ...

    def is_symlink(self) -> bool: ...


class Disk:
    """The real file system. Paths are absolute, and links are followed."""

    def entries(self, folder: str) -> Mapping[str, FolderEntry]:
        """What a folder holds, by name. Its path ends in a slash. Raises OSError."""
        with os.scandir(folder) as listing:
            return {entry.name: entry for entry in listing}

    def read(self, path: str, label: str, limit: int = MAX_FILE_BYTES) -> bytes:
        """A regular file's content. Raises GatesError, which calls it `label`."""
        return read_bytes(path, label, limit)

    def is_folder(self, path: str | Path) -> bool:
        return os.path.isdir(path)

    def is_file(self, path: str | Path) -> bool:
        return os.path.isfile(path)

    def exists(self, path: str | Path) -> bool:
        return os.path.exists(path)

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
        return os.path.isfile(path) and is_script(path)

    def listed(self, folder: str) -> Listed | None:
        """What git lists in a folder, if it can be asked."""
        return listed_in(folder)

    def real_path(self, path: str | Path) -> Path:
        return Path(os.path.realpath(path))

    def repository_top(self, folder: Path, fallback: Path) -> Path:
        return repository_top(folder, fallback)


DISK: Disk = Disk()
