"""A review of all that a change does to the gates of a repository's projects."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pytest_gates.code.log import loosened_settings
from pytest_gates.code.scan.commits import Commits
from pytest_gates.code.scan.monorepo import files_below, may_hold_projects, projects_below
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.core.config.finding import config_in, find_config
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
from pytest_gates.tools.review.results import Loosening, Review
from pytest_gates.tools.review.unscanned import Unscanned


def review_since(
    here: Path, commit: str, scanner: Scanner, start: Path | None = None, *, asks: bool = False
) -> Review:
    """What is looser than at a commit, in the project around `here` or in those below it.

    Paths begin at `start`, or else at that project's root. If it `asks`, it has questions too.
    """
    top = top_of(here)
    with GitObjects(top) as objects:
        base = BaseCommit(Commits(objects, top), commit)
        files_before = _files_at_base(here, base)
        configs = list(map(read_config, projects_below(here)))
        was_monorepo = any(here in file.parents[1:] for file in files_before)
        if find_config(here) or not (configs or was_monorepo):
            configs = [load_config(here)]
        changes = [Change(config, base, scanner) for config in configs]
        if not files_before and not any(change.new.tables for change in changes):
            raise GatesError("no gate is configured here, now or at the base; run `gates init`")

        root = changes[0].new.root if changes else here
        start = start or (root if root in here.parents else here)
        found, asked = [], []
        for change in changes:
            change.start = start
            found += _placed_loosenings(change)
            if asks and change.keeps("originality"):
                asked.append(_questions(change))
        found[:0] = _project_loosenings(changes, files_before, base, start)

    # Each project finds what was loosened in a file above them all.
    found = list(dict.fromkeys(found))
    found.sort(key=lambda loosening: (not loosening.refusal, loosening.is_inherited))
    return Review(start, commit, found, asked)


def _questions(change: Change) -> Verdict:
    """By the old rules, so a copy that a new entry lets in is a loosening and no question too."""
    questions = change.old_rules.questions
    remarks = tuple(question.remark for question in questions)
    data = {"questions": [question.as_json() for question in questions]}
    return from_top(change.shown("."), Verdict("questions", "", remarks, data))


def _placed_loosenings(change: Change) -> list[Loosening]:
    """As they read from where the report's paths start."""
    try:
        return [replace(found, place=change.moved(found.place)) for found in _loosenings(change)]
    except GatesError as error:
        if change.start.is_relative_to(change.new.root):
            raise
        heading = f"the project in {change.shown('.')} cannot be reviewed:"
        raise GatesError(heading, *error.problems) from error


def _loosenings(change: Change) -> Iterator[Loosening]:
    yield from _settings(change)
    yield from pytest_loosenings(change)
    if change.keeps("registry"):
        from pytest_gates.tools.review.registries import registry_loosenings  # Slow to load.

        yield from registry_loosenings(change)
    yield from pinned_loosenings(change)

    if change.today.gates_on and change.today.scan.problems:
        raise GatesError(*change.today.scan.problems)
    yield from gate_loosenings(change)
    # With no gate left, that is the news, and not each file.
    if change.base.gates_on and change.today.gates_on:
        yield from Unscanned(change).loosenings()


def _settings(change: Change) -> Iterator[Loosening]:
    old, new = change.old, change.new
    if old.file and old.root != new.root and old.file.exists():
        message = f"this config takes over from {relative(old.file, new.root)}"
        yield Loosening("setting", message, Place(change.config_name))

    settings = list(loosened_settings(change.base, change.today))
    document = Node(None)
    if settings and new.file:
        document = toml_tree(read_text(new.file, new.file.name).text, new.file.name)
    for setting in settings:
        # The line of its key, or else of the nearest table around it.
        node = document
        for key in map(fold_key, ("tool", "gates", setting.table, setting.key)):
            children = node.value if isinstance(node.value, dict) else {}
            node = {fold_key(name): child for name, child in children.items()}.get(key, node)
        place = Place(change.config_name, node.line)
        yield Loosening("setting", setting.message, place, setting.table)


def _files_at_base(here: Path, base: BaseCommit) -> list[Path]:
    """The config file of the project that was around `here`, or those that were below it."""
    around = next(filter(None, map(base.config_file, (here, *here.parents))), None)
    if around:
        return [around]
    if base.disk.exists(here / Config.allowlist):
        return []
    return files_below(here, base.config_file, base.disk)


def _project_loosenings(
    changes: list[Change], files_before: list[Path], base: BaseCommit, start: Path
) -> Iterator[Loosening]:
    """The projects that were dropped, and configs put inside another. Paths begin at `start`."""
    for file in files_before:
        if not any(_carries_on(file.parent, change) for change in changes):
            message = f"this project is no longer checked: {_why_dropped(file, changes)}"
            yield Loosening("setting", message, Place(relative(file, start)))

    for file in filter(None, map(config_in, base.config_folders)):
        for change in changes:
            if not change.old.tables or change.new.root not in file.parents[1:]:
                continue
            # A config further down among the tests is a fixture.
            between = file.relative_to(change.new.root).parts[:-2]
            if all(map(may_hold_projects, between)) and not base.config_file(file.parent):
                outer = change.shown(change.config_name)
                message = f"this config takes over from {outer} for a run in its folder"
                yield Loosening("setting", message, Place(relative(file, start)))


def _why_dropped(file: Path, changes: list[Change]) -> str:
    if not config_in(file.parent):
        return "its config is gone"
    for change in changes:
        if change.new.root in file.parents:
            return f"the search for projects now stops at {change.shown(change.config_name)}"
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
