"""A change: one project as a commit has it, and as it is today."""

import ast
import os
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pytest_gates.code.parse.syntax import UnparsableError, parse
from pytest_gates.code.scan.commits import CommitTree
from pytest_gates.code.scan.discovery import is_within
from pytest_gates.code.scan.disk import DISK
from pytest_gates.core.config.loading import Config, relative
from pytest_gates.tools.allowlist.changes import with_paths
from pytest_gates.tools.review.base_commit import BaseCommit, content_of


class Change:
    """`old` and `new` are the two configs. Each side's paths start at its own root.

    So a project whose folder was renamed is compared with its former self.
    """

    def __init__(self, new: Config, base: BaseCommit) -> None:
        self.top = base.top
        self._base = base
        self._disk = base.disk
        old = base.config_for(new.root)
        if not new.file:
            new = Config(old.root)
        self.old = with_paths(old, self._disk.is_folder(old.root / "src"))
        self.new = with_paths(new, (new.root / "src").is_dir())
        self.old_tree = CommitTree(old.root, self._disk)

    @cached_property
    def paths(self) -> list[str]:
        """The files that were added, edited or deleted. After a move of the root, all of them."""
        return sorted(set(map(self._label, self._base.differing)))

    @cached_property
    def modes(self) -> dict[str, int]:
        """git's mode for each path that it tracks today."""
        return {self._label(path): mode for path, mode in self._base.modes_today.items()}

    @property
    def config_name(self) -> str:
        file = self.new.file or self.old.file
        return file.name if file else "pyproject.toml"

    def before(self, path: str) -> bytes | None:
        """A file's content at the base, or None if it was not there."""
        return content_of(self._disk, self.old.root / path)

    def after(self, path: str) -> bytes | None:
        return content_of(DISK, self.new.root / path)

    def mode_before(self, path: str) -> int | None:
        """git's mode at the base, for a link that of the link itself."""
        file = Path(os.path.normpath(self.old.root / path))
        entries = self._disk.entries(f"{file.parent.as_posix()}/")
        return getattr(entries.get(file.name), "mode", None)

    def _label(self, path_from_top: str) -> str:
        file = self.top / path_from_top
        has_moved = self.old.root != self.new.root and not file.is_relative_to(self.new.root)
        if has_moved and file.is_relative_to(self.old.root) and not os.path.lexists(file):
            return relative(file, self.old.root)
        return relative(file, self.new.root)


def rules_for_today(change: Change) -> Config:
    """The base's config, for today's tree. A path that was renamed gives way to today's."""
    root = change.new.root
    paths = [path for path in change.old.paths if (root / path).exists()]
    if len(paths) < len(change.old.paths):
        paths += change.new.paths
    return replace(change.old, root=root, paths=tuple(dict.fromkeys(paths)))


def is_in_tree(path: str, config: Config) -> bool:
    return any(is_within(path, folder) for folder in config.paths)


def python_in(content: bytes | None) -> ast.Module | None:
    """The syntax tree of a file, or None if it is absent or no Python."""
    with suppress(UnparsableError):
        return parse(content) if content else None
    return None
