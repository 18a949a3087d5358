"""A review of all that a change does to a project's gates."""

from collections.abc import Iterator
from pathlib import Path

from pytest_gates.code.scan.commits import Commits
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.core.config.directions import LooserSetting
from pytest_gates.core.config.loading import Config, relative
from pytest_gates.core.documents.fields import fold_key
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.documents.toml_reader import toml_tree
from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.reading import read_text
from pytest_gates.core.git.log import top_of
from pytest_gates.core.git.objects import GitObjects
from pytest_gates.core.verdict import Place
from pytest_gates.tools.allowlist.changes import loosened_settings
from pytest_gates.tools.review.base_commit import BaseCommit
from pytest_gates.tools.review.change import Change
from pytest_gates.tools.review.code_gates import code_loosenings
from pytest_gates.tools.review.pinned_files import pinned_loosenings
from pytest_gates.tools.review.projects import Projects
from pytest_gates.tools.review.pytest_options import pytest_loosenings
from pytest_gates.tools.review.registries import registry_loosenings
from pytest_gates.tools.review.results import Loosening


def loosenings_since(here: Path, base: str, scanner: Scanner) -> tuple[Config, list[Loosening]]:
    """What is looser than at a commit, in the project around `here` or in those below it.

    The paths start at the root of the config that is returned.
    """
    top = top_of(here)
    with GitObjects(top) as objects:
        projects = Projects(here, BaseCommit(Commits(objects, top), base))
        if not projects.has_gates:
            raise GatesError("no gate is configured here, now or at the base; run `gates init`")
        found = list(projects.loosenings())
        for change in projects.changes:
            folder = relative(change.new.root, projects.root)
            found += _from_above(folder, change, scanner)
    # Each project finds what was loosened in a file above them all.
    found = list(dict.fromkeys(found))
    found.sort(key=lambda loosening: (not loosening.refusal, loosening.is_inherited))
    return Config(projects.root), found


def _from_above(folder: str, change: Change, scanner: Scanner) -> list[Loosening]:
    """One project's loosenings, or its errors, with `folder` before their paths."""
    try:
        found = [
            *_settings(change),
            *pytest_loosenings(change),
            *registry_loosenings(change),
            *pinned_loosenings(change),
            *code_loosenings(change, scanner),
        ]
    except GatesError as error:
        if folder == ".":
            raise
        raise GatesError(f"the project in {folder} cannot be reviewed:", *error.problems) from error
    return [loosening.below(folder) for loosening in found]


def _settings(change: Change) -> Iterator[Loosening]:
    old, new = change.old, change.new
    if old.file and old.root != new.root and old.file.exists():
        message = f"this config takes over from {relative(old.file, new.root)}"
        yield Loosening("setting", message, Place(change.config_name))
    for setting in loosened_settings(old, new):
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
