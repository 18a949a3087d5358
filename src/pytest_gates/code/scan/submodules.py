"""The git submodules that are declared, and not checked out."""

import re
from pathlib import Path

from pytest_gates.code.scan.disk import Disk
from pytest_gates.code.scan.ignore import as_base
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import composed

_PATH_SETTING = re.compile(
    r'^\s*path\s*=\s*(?:"(.*)"|([^#;\n]*[^#;\s]))', re.MULTILINE | re.IGNORECASE
)


def absent_submodules(root: Path, disk: Disk) -> list[str]:
    """Their folders below `root`, by their paths from it.

    This reads `.gitmodules` and does not run git, as an exported tree has the same empty folders.
    """
    root = disk.real_path(root)
    absent = [folder for folder in _declared_around(root, disk) if _is_empty(folder, disk)]
    below = [folder for folder in absent if root in folder.parents]
    return [composed(folder.relative_to(root).as_posix()) for folder in below]


def _declared_around(root: Path, disk: Disk) -> list[Path]:
    """The submodules of the repository that holds `root`, and theirs in turn."""
    declared: list[Path] = []
    for folder in (root, *root.parents):
        declared += _declared_in(folder, disk)
        if disk.exists(folder / ".git"):
            break
    for folder in declared:  # The list grows as nested ones are found.
        declared += _declared_in(folder, disk)
    return declared


def _declared_in(folder: Path, disk: Disk) -> list[Path]:
    try:
        text = disk.read(str(folder / ".gitmodules"), ".gitmodules").decode(
            "utf-8-sig", errors="replace"
        )
    except (GatesError, ValueError):
        return []
    paths = [folder / (quoted or bare) for quoted, bare in _PATH_SETTING.findall(text)]
    # A path that leads back up, or a link, could make the search endless.
    below = [path for path in paths if folder in path.parents and ".." not in path.parts]
    return [path for path in below if "\0" not in str(path) and disk.real_path(path) == path]


def _is_empty(folder: Path, disk: Disk) -> bool:
    try:
        return all(name == ".git" for name in disk.entries(as_base(folder)))
    except FileNotFoundError:
        return True
    except (OSError, ValueError):
        return False
