"""A change: one project as a commit has it, and as it is today."""

import ast
import datetime
import os
import posixpath
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pytest_gates.code.allowlist.file import parse_allowlist
from pytest_gates.code.compare import Comparison, compare
from pytest_gates.code.gates import code_gates, sections_of
from pytest_gates.code.parse.syntax import UnparsableError, parse
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.rules import Rules, config_in_tree
from pytest_gates.code.run import Run, by_old_rules, check
from pytest_gates.code.scan.cache import Cache
from pytest_gates.code.scan.commits import CommitDisk, Commits, CommitTree
from pytest_gates.code.scan.discovery import is_within
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.finding import CONFIG_NAMES
from pytest_gates.core.config.loading import Config, relative
from pytest_gates.core.files.reading import decode
from pytest_gates.core.git.queries import differing_files, tracked_modes
from pytest_gates.core.verdict import Place


class BaseCommit:
    """The commit that all of a repository's projects are compared with.

    `differing` are the files that were added, edited or deleted since, by their paths from `top`.
    `config_folders` hold those of them that are named as a config is.
    """

    def __init__(self, commits: Commits, commit_id: str) -> None:
        self.top = commits.top
        self.disk = CommitDisk(commits, commit_id)
        self.differing = differing_files(self.top, commit_id)
        named = (path for path in self.differing if posixpath.basename(path) in CONFIG_NAMES)
        self._named = sorted(self.top / path for path in named)
        self.config_folders = dict.fromkeys(file.parent for file in self._named)

    @cached_property
    def modes_today(self) -> dict[str, int]:
        return tracked_modes(self.top)

    def config_file(self, folder: Path) -> Path | None:
        config = self._config_in(folder, folder)
        return config.file if config else None

    def config_for(self, root: Path) -> Config:
        """The config that ruled this folder, or else the one that has moved here."""
        for folder in (root, *root.parents):
            if config := self._config_in(folder, root):
                return config

        gone = {file.parent for file in self._named if not file.exists()}
        configs = list(filter(None, (self._config_in(folder, root) for folder in sorted(gone))))
        if len(configs) > 1:
            # As when the folder that holds several projects is renamed.
            configs = [config for config in configs if config.root.name == root.name]
        return configs[0] if len(configs) == 1 else Config(root)

    def _config_in(self, folder: Path, hooks: Path) -> Config | None:
        return config_in_tree(CommitTree(folder, self.disk), hooks)


class Change:
    """`base` and `today` check each side by its own rules, and `old` and `new` are their configs.

    Each side's paths start at its own root, so a project whose folder was renamed is compared with
    its former self. Those of a report begin at `start`.
    """

    start: Path

    def __init__(self, new: Config, base: BaseCommit, scanner: Scanner) -> None:
        self.top = base.top
        self._commit = base
        old = base.config_for(new.root)
        if not new.file:
            new = Config(old.root)
        old_tree, new_tree = CommitTree(old.root, base.disk), Tree(new.root)
        self.old = replace(old, paths=old_tree.roots(old))
        self.new = replace(new, paths=new_tree.roots(new))
        self.before, self.after = old_tree.content, new_tree.content
        self._scanner = scanner._replace(cache=scanner.cache_of(new), takes_nothing=True)
        self._old_tree = old_tree

    @cached_property
    def base(self) -> Run:
        run = check(self._old_tree, Rules(self.old), self._scanner)
        if self.old != self.new or not self.today.gates_on:
            return run
        # Where modules were only edited, the base has the same files, and needs no walk.
        scan = self.today.scan
        is_module = (
            path.endswith(".py") and not path.endswith("__init__.py") for path in self.paths
        )
        if all(is_module) and all(path in scan.files and self.before(path) for path in self.paths):
            run.scan = self._scanner.rescan(scan, self._old_tree, set(self.paths))
        return run

    @cached_property
    def today(self) -> Run:
        """With no base, as CI will check it. A placeholder for a reason is no error here."""
        label, gates = self.new.label(self.new.allowlist), code_gates(self.new)
        data = None if self.new.tables.isdisjoint(gates) else self.after(self.new.allowlist)
        file, day = decode(data or b"", label), datetime.date.today()
        allowlist = parse_allowlist(file, label, sections_of(gates), day, takes_placeholders=True)
        return check(Tree(self.new.root), Rules(self.new, allowlist), self._scanner, base=None)

    @cached_property
    def old_rules(self) -> Run:
        """Today's code by the base's rules."""
        return by_old_rules(self.base, self.today)

    @cached_property
    def comparison(self) -> Comparison:
        """What became of the base's functions."""
        return compare(self.base.snapshot([]), self.today.snapshot([]))

    @cached_property
    def paths(self) -> list[str]:
        """The files that were added, edited or deleted. After a move of the root, all of them."""
        return sorted(set(map(self._label, self._commit.differing)))

    @cached_property
    def modes(self) -> dict[str, int]:
        """git's mode for each path that it tracks today."""
        return {self._label(path): mode for path, mode in self._commit.modes_today.items()}

    @property
    def config_name(self) -> str:
        file = self.new.file or self.old.file
        return file.name if file else "pyproject.toml"

    def keeps(self, table: str) -> bool:
        """Whether a gate is on at both sides."""
        return table in self.old.tables & self.new.tables

    def shown(self, path: str) -> str:
        """A path as a report spells it. Ids stay as the project's allowlist spells them."""
        return relative(self.new.root / path, self.start)

    def moved(self, place: Place) -> Place:
        return replace(place, path=self.shown(place.path))

    def mode_before(self, path: str) -> int | None:
        """git's mode at the base, for a link that of the link itself."""
        file = Path(os.path.normpath(self.old.root / path))
        return self._commit.disk.entries(f"{file.parent.as_posix()}/").get(file.name)

    def _label(self, path_from_top: str) -> str:
        if self.old.root == self.new.root == self.top:
            return path_from_top
        file = self.top / path_from_top
        has_moved = self.old.root != self.new.root and not file.is_relative_to(self.new.root)
        if has_moved and file.is_relative_to(self.old.root) and not os.path.lexists(file):
            return relative(file, self.old.root)
        return relative(file, self.new.root)


def is_in_tree(path: str, config: Config) -> bool:
    return any(is_within(path, folder) for folder in config.paths)


def python_in(content: bytes | None) -> ast.Module | None:
    """The syntax tree of a file, or None if it is absent or no Python."""
    with suppress(UnparsableError):
        return parse(content) if content else None
    return None


def units_in(run: Run, paths: Iterable[str]) -> dict[str, list[Unit]]:
    """The units of those of the files that are Python, whatever would keep them out of a scan."""
    present = tuple(path for path in paths if run.tree.disk.is_file(run.tree.root / path))
    if not present:
        return {}
    # Past the cache, from which so few files would push the others out.
    scanner = Scanner(run.scanner.jobs, Cache(None), takes_nothing=True)
    return check(run.tree, Rules(replace(run.config, paths=present)), scanner).scan.files
