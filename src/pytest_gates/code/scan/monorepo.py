"""Finding the projects below a folder that has no gates of its own."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from pytest_gates.code.scan.disk import DISK, FOLDER_MODES, Disk
from pytest_gates.code.scan.ignore import as_base, ignored_in, is_ignored, rules_above
from pytest_gates.code.scan.patterns import Rule
from pytest_gates.core.config.finding import config_in, find_config
from pytest_gates.core.config.loading import Config, load_config, read_config
from pytest_gates.core.files.reading import unreadable

# A config below one of these is a dependency's, or a fixture that may be meant to fail.
_NO_PROJECTS = frozenset({"node_modules", "__pycache__", "site-packages", "test", "tests"})


def configs_at(here: Path) -> list[Config]:
    """The project that `here` lies in, or else each project below it."""
    return [read_config(file) for file in projects_below(here)] or [load_config(here)]


def projects_below(top: Path) -> list[Path]:
    """The config files below `top`, or none if `top` has a config or an allowlist itself.

    The search stops at each project, and enters no link, hidden folder or virtual environment,
    and nothing that git ignores.
    """
    if find_config(top) or os.path.exists(top / Config.allowlist):
        return []
    return files_below(top, config_in, DISK)


def files_below(top: Path, config_of: Callable[[Path], Path | None], disk: Disk) -> list[Path]:
    """The same search on any disk, such as a commit's."""

    def below(folder: Path, ignored: tuple[Rule, ...]) -> Iterator[Path]:
        ignored += ignored_in(as_base(folder), disk)
        for child in _subfolders(folder, top, disk):
            if is_ignored(as_base(child), ignored) or disk.exists(child / "pyvenv.cfg"):
                continue
            file = config_of(child)
            yield from [file] if file else below(child, ignored)

    return sorted(below(top, rules_above(top, top, disk, ignored_in)))


def may_hold_projects(folder_name: str) -> bool:
    return not folder_name.startswith(".") and folder_name not in _NO_PROJECTS


def _subfolders(folder: Path, top: Path, disk: Disk) -> list[Path]:
    try:
        entries = disk.entries(as_base(folder))
    except OSError as error:
        raise unreadable(error, os.path.relpath(folder, top)) from error
    return [
        folder / name
        for name in entries
        if entries[name] in FOLDER_MODES and may_hold_projects(name)
    ]
