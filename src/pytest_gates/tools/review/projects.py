"""The projects that `gates check` reaches from a folder, today and at the base."""

import posixpath
from collections.abc import Iterator
from pathlib import Path

from pytest_gates.code.scan.monorepo import files_below, may_hold_projects, projects_below
from pytest_gates.core.config.finding import CONFIG_NAMES, config_in, find_config
from pytest_gates.core.config.loading import Config, load_config, read_config, relative
from pytest_gates.core.verdict import Place
from pytest_gates.tools.review.base_commit import BaseCommit
from pytest_gates.tools.review.change import Change, is_in_tree
from pytest_gates.tools.review.results import Loosening


class Projects:
    """`changes` has one for each project. A report's paths start at `root`."""

    def __init__(self, here: Path, base: BaseCommit) -> None:
        self._base = base
        self._files_before = _files_at_base(here, base)
        configs = list(map(read_config, projects_below(here)))
        was_monorepo = any(here in file.parents[1:] for file in self._files_before)
        if find_config(here) or not (configs or was_monorepo):
            configs = [load_config(here)]
        self.changes = [Change(config, base) for config in configs]
        is_inside = len(configs) == 1 and here.is_relative_to(self.changes[0].new.root)
        self.root = self.changes[0].new.root if is_inside else here

    @property
    def has_gates(self) -> bool:
        return bool(self._files_before) or any(change.new.tables for change in self.changes)

    def loosenings(self) -> Iterator[Loosening]:
        """The projects that were dropped, and the configs that were put inside another's."""
        for file in self._files_before:
            if not any(_carries_on(file.parent, change) for change in self.changes):
                why = self._why_dropped(file)
                yield self._setting(file, f"this project is no longer checked: {why}")
        for file in self._new_files():
            for change in self.changes:
                if _lies_inside(file.parent, change):
                    outer = relative(change.new.root / change.config_name, self.root)
                    message = f"this config takes over from {outer} for a run in its folder"
                    yield self._setting(file, message)

    def _why_dropped(self, file: Path) -> str:
        if not config_in(file.parent):
            return "its config is gone"
        for change in self.changes:
            if change.new.root in file.parents:
                outer = relative(change.new.root / change.config_name, self.root)
                return f"the search for projects now stops at {outer}"
        return "its folder is now ignored or a virtual environment, or an allowlist lies above it"

    def _new_files(self) -> list[Path]:
        base = self._base
        paths = [path for path in base.differing if posixpath.basename(path) in CONFIG_NAMES]
        folders = sorted({(base.top / path).parent for path in paths})
        return [
            file for file in map(config_in, folders) if file and not base.config_file(file.parent)
        ]

    def _setting(self, file: Path, message: str) -> Loosening:
        return Loosening("setting", message, Place(relative(file, self.root)))


def _files_at_base(here: Path, base: BaseCommit) -> list[Path]:
    around = next(filter(None, map(base.config_file, (here, *here.parents))), None)
    if around:
        return [around]
    if base.disk.exists(here / Config.allowlist):
        return []
    return files_below(here, base.config_file, base.disk)


def _carries_on(root: Path, change: Change) -> bool:
    """Whether the change is of the project that was at `root`. If it moved, its code must have."""
    if change.old.root != root:
        return False
    if change.new.root == root or config_in(root):
        return True
    left_behind = [
        change.new.root / path
        for path in change.modes
        if path.startswith("../") and path.endswith(".py")
    ]
    return not any(_is_code_of(change.old, file) for file in left_behind)


def _is_code_of(config: Config, file: Path) -> bool:
    path = relative(file, config.root)
    return not path.startswith("../") and is_in_tree(path, config)


def _lies_inside(folder: Path, change: Change) -> bool:
    """A config further down among the tests is a fixture."""
    if not change.old.tables or change.new.root not in folder.parents:
        return False
    return all(map(may_hold_projects, folder.relative_to(change.new.root).parts[:-1]))
