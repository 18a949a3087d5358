"""The projects that a change drops, and the configs that it puts inside another's."""

from collections.abc import Iterator
from pathlib import Path

from pytest_gates.code.scan.monorepo import files_below, may_hold_projects
from pytest_gates.core.config.finding import config_in
from pytest_gates.core.config.loading import Config, relative
from pytest_gates.core.verdict import Place
from pytest_gates.tools.review.change import BaseCommit, Change, is_in_tree
from pytest_gates.tools.review.results import Loosening


def files_at_base(here: Path, base: BaseCommit) -> list[Path]:
    """The config file of the project that was around `here`, or those that were below it."""
    around = next(filter(None, map(base.config_file, (here, *here.parents))), None)
    if around:
        return [around]
    if base.disk.exists(here / Config.allowlist):
        return []
    return files_below(here, base.config_file, base.disk)


def project_loosenings(
    changes: list[Change], files_before: list[Path], base: BaseCommit, start: Path
) -> Iterator[Loosening]:
    """Their paths begin at `start`."""
    names = {change: relative(change.new.root / change.config_name, start) for change in changes}

    for file in files_before:
        if not any(_carries_on(file.parent, change) for change in changes):
            message = f"this project is no longer checked: {_why_dropped(file, names)}"
            yield Loosening("setting", message, Place(relative(file, start)))

    for file in filter(None, map(config_in, base.config_folders)):
        for change in changes:
            if _lies_inside(file.parent, change) and not base.config_file(file.parent):
                message = f"this config takes over from {names[change]} for a run in its folder"
                yield Loosening("setting", message, Place(relative(file, start)))


def _why_dropped(file: Path, config_names: dict[Change, str]) -> str:
    if not config_in(file.parent):
        return "its config is gone"
    for change, name in config_names.items():
        if change.new.root in file.parents:
            return f"the search for projects now stops at {name}"
    return "its folder is now ignored or a virtual environment, or an allowlist lies above it"


def _carries_on(root: Path, change: Change) -> bool:
    """Whether the change is of the project that was at `root`. If it moved, its code must have."""
    if change.old.root != root:
        return False
    if change.new.root == root or config_in(root):
        return True
    for path in change.modes:
        if path.startswith("../") and path.endswith(".py"):
            left_behind = relative(change.new.root / path, root)
            if not left_behind.startswith("../") and is_in_tree(left_behind, change.old):
                return False
    return True


def _lies_inside(folder: Path, change: Change) -> bool:
    """A config further down among the tests is a fixture."""
    if not change.old.tables or change.new.root not in folder.parents:
        return False
    return all(map(may_hold_projects, folder.relative_to(change.new.root).parts[:-1]))
