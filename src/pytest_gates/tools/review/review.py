"""A review of all that a change does to the gates of a repository's projects."""

import posixpath
from collections.abc import Iterator
from pathlib import Path

from pytest_gates.code.log import loosened_settings
from pytest_gates.code.scan.commits import Commits
from pytest_gates.code.scan.monorepo import files_below, may_hold_projects, projects_below
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.core.config.directions import LooserSetting
from pytest_gates.core.config.finding import CONFIG_NAMES, config_in, find_config
from pytest_gates.core.config.loading import Config, load_config, read_config, relative
from pytest_gates.core.documents.fields import fold_key
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.documents.toml_reader import toml_tree
from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.reading import read_text
from pytest_gates.core.git.objects import GitObjects
from pytest_gates.core.git.queries import top_of
from pytest_gates.core.verdict import Place, Verdict
from pytest_gates.tools.check.from_top import from_top
from pytest_gates.tools.review.change import BaseCommit, Change, is_in_tree
from pytest_gates.tools.review.entries import gate_loosenings
from pytest_gates.tools.review.pinned_files import pinned_loosenings
from pytest_gates.tools.review.pytest_options import pytest_loosenings
from pytest_gates.tools.review.results import Loosening
from pytest_gates.tools.review.unscanned import Unscanned


def review_since(
    here: Path, base: str, scanner: Scanner, *, asks: bool
) -> tuple[Config, list[Loosening], list[Verdict]]:
    """What is looser than at a commit, in the project around `here` or in those below it.

    If it `asks`, each project's questions follow, as a verdict.
    The paths start at the root of the config that is returned.
    """
    top = top_of(here)
    with GitObjects(top) as objects:
        projects = _Projects(here, BaseCommit(Commits(objects, top), base), scanner)
        if not projects.has_gates:
            raise GatesError("no gate is configured here, now or at the base; run `gates init`")
        found = list(projects.loosenings())
        asked = []
        for change in projects.changes:
            folder = relative(change.new.root, projects.root)
            found += _from_above(folder, change)
            if asks and "originality" in change.old.tables & change.new.tables:
                asked.append(from_top(folder, _questions(change)))
    # Each project finds what was loosened in a file above them all.
    found = list(dict.fromkeys(found))
    found.sort(key=lambda loosening: (not loosening.refusal, loosening.is_inherited))
    return Config(projects.root), found, asked


def _questions(change: Change) -> Verdict:
    """By the old rules, so a copy that a new entry lets in is a loosening and no question too."""
    questions = change.old_rules.questions
    remarks = tuple(question.remark for question in questions)
    data = {"questions": [question.as_json() for question in questions]}
    return Verdict("questions", "", remarks, data)


def _from_above(folder: str, change: Change) -> list[Loosening]:
    """One project's loosenings, or its errors, with `folder` before their paths."""
    try:
        found = [
            *_settings(change),
            *pytest_loosenings(change),
            *_registry(change),
            *pinned_loosenings(change),
            *_code_gates(change),
        ]
    except GatesError as error:
        if folder == ".":
            raise
        raise GatesError(f"the project in {folder} cannot be reviewed:", *error.problems) from error
    return [loosening.below(folder) for loosening in found]


def _registry(change: Change) -> Iterator[Loosening]:
    if "registry" in change.old.tables & change.new.tables:
        from pytest_gates.tools.review.registries import registry_loosenings  # Slow to load.

        yield from registry_loosenings(change)


def _code_gates(change: Change) -> Iterator[Loosening]:
    were_on, are_on = change.base.gates_on, change.today.gates_on
    if are_on and change.today.scan.problems:
        raise GatesError(*change.today.scan.problems)
    yield from gate_loosenings(change)
    # With no gate left, that is the news, and not each file.
    if were_on and are_on:
        yield from Unscanned(change).loosenings()


def _settings(change: Change) -> Iterator[Loosening]:
    old, new = change.old, change.new
    if old.file and old.root != new.root and old.file.exists():
        message = f"this config takes over from {relative(old.file, new.root)}"
        yield Loosening("setting", message, Place(change.config_name))
    for setting in loosened_settings(change.base, change.today):
        place = Place(change.config_name, _line_of(setting, new))
        yield Loosening("setting", setting.message, place, setting.table)


def _line_of(setting: LooserSetting, config: Config) -> int | None:
    """That of its key, or else of the nearest table around it."""
    if not config.file:
        return None
    node: Node = toml_tree(read_text(config.file, config.file.name).text, config.file.name)
    for key in ("tool", "gates", setting.table, setting.key):
        children = node.value if isinstance(node.value, dict) else {}
        node = {fold_key(name): child for name, child in children.items()}.get(fold_key(key), node)
    return node.line


class _Projects:
    """`changes` has one for each project. A report's paths start at `root`."""

    def __init__(self, here: Path, base: BaseCommit, scanner: Scanner) -> None:
        self._base = base
        self._files_before = _files_at_base(here, base)
        configs = list(map(read_config, projects_below(here)))
        was_monorepo = any(here in file.parents[1:] for file in self._files_before)
        if find_config(here) or not (configs or was_monorepo):
            configs = [load_config(here)]
        self.changes = [Change(config, base, scanner) for config in configs]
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
