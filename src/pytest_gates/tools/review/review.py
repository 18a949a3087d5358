"""A review of all that a change does to the gates of a repository's projects."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pytest_gates.code.log import loosened_settings
from pytest_gates.code.scan.commits import Commits
from pytest_gates.code.scan.monorepo import projects_below
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.core.config.directions import LooserSetting
from pytest_gates.core.config.finding import find_config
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
from pytest_gates.tools.review.change import BaseCommit, Change
from pytest_gates.tools.review.entries import gate_loosenings
from pytest_gates.tools.review.pinned_files import pinned_loosenings
from pytest_gates.tools.review.projects import files_at_base, project_loosenings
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
        files_before = files_at_base(here, base)
        configs = list(map(read_config, projects_below(here)))
        was_monorepo = any(here in file.parents[1:] for file in files_before)
        if find_config(here) or not (configs or was_monorepo):
            configs = [load_config(here)]
        changes = [Change(config, base, scanner) for config in configs]
        if not files_before and not any(change.new.tables for change in changes):
            raise GatesError("no gate is configured here, now or at the base; run `gates init`")

        root = changes[0].new.root if changes else here
        start = start or (root if root in here.parents else here)
        found = list(project_loosenings(changes, files_before, base, start))
        asked = []
        for change in changes:
            change.start = start
            found += _loosenings(change)
            if asks and change.keeps("originality"):
                asked.append(from_top(change.shown("."), _questions(change)))

    # Each project finds what was loosened in a file above them all.
    found = list(dict.fromkeys(found))
    found.sort(key=lambda loosening: (not loosening.refusal, loosening.is_inherited))
    return Review(start, commit, found, asked)


def _questions(change: Change) -> Verdict:
    """By the old rules, so a copy that a new entry lets in is a loosening and no question too."""
    questions = change.old_rules.questions
    remarks = tuple(question.remark for question in questions)
    data = {"questions": [question.as_json() for question in questions]}
    return Verdict("questions", "", remarks, data)


def _loosenings(change: Change) -> list[Loosening]:
    try:
        found = [
            *_settings(change),
            *pytest_loosenings(change),
            *_registry(change),
            *pinned_loosenings(change),
            *_code_gates(change),
        ]
    except GatesError as error:
        folder = change.shown(".")
        if change.start.is_relative_to(change.new.root):
            raise
        raise GatesError(f"the project in {folder} cannot be reviewed:", *error.problems) from error
    return [replace(loosening, place=change.moved(loosening.place)) for loosening in found]


def _registry(change: Change) -> Iterator[Loosening]:
    if change.keeps("registry"):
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
