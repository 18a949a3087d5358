"""Which files changed since a branch left a commit, wherever links and submodules put them."""

import os
from pathlib import Path
from typing import NamedTuple

from pytest_gates.core.config.finding import repository_top
from pytest_gates.core.errors import GatesError
from pytest_gates.core.git.queries import (
    commit_of,
    differing_files,
    git_answer,
    merge_base,
    top_of,
    tracked_modes,
)


class _Repository(NamedTuple):
    """A work tree, set against the commit `base`. Paths are from its top."""

    top: Path
    base: str
    differing: frozenset[str]
    tracked: frozenset[str]

    @classmethod
    def at(cls, top: Path, base: str) -> "_Repository":
        return cls(top, base, differing_files(top, base), frozenset(tracked_modes(top)))

    def has_changed(self, file: Path) -> bool:
        name = file.relative_to(self.top).as_posix()
        return name in self.differing or (name not in self.tracked and file.is_file())


class ChangedFiles:
    """Ask with `in`, for a path from `root`. New and deleted files count.

    So does any file whose past git cannot show, such as one in a repository that is no submodule.
    """

    def __init__(self, root: Path, ref: str) -> None:
        self.base = merge_base(root, ref)
        self._root = Path(os.path.realpath(root))
        self._own = _Repository.at(top_of(self._root), self.base)
        self._repositories: dict[Path, _Repository | None] = {self._own.top: self._own}
        self._known: dict[Path, bool] = {}

    def __contains__(self, path: object) -> bool:
        file = Path(os.path.normpath(self._root / str(path)))
        if file not in self._known:
            self._known[file] = self._has_changed(Path(os.path.realpath(file))) or (
                self._is_behind_a_changed_link(file, set())
            )
        return self._known[file]

    def named(self, *names: str) -> list[Path]:
        """The repository's own changed files that have one of these names, in any folder."""
        paths = (path for path in self._own.differing if path.rpartition("/")[2] in names)
        return [self._own.top / path for path in paths]

    def _is_behind_a_changed_link(self, path: Path, seen: set[Path]) -> bool:
        """A link that is new, or leads elsewhere, brings in code that did not change itself."""
        for step in filter(os.path.islink, (path, *path.parents)):
            link = Path(os.path.realpath(step.parent), step.name)
            if link in seen or not link.is_relative_to(self._own.top):
                continue
            seen.add(link)
            target = link.parent / os.readlink(link)
            if self._has_changed(link) or self._is_behind_a_changed_link(target, seen):
                return True
        return False

    def _has_changed(self, file: Path) -> bool:
        repository = self._holding(file)
        return repository.has_changed(file) if repository else os.path.lexists(file)

    def _holding(self, path: Path) -> _Repository | None:
        if self._own.top not in path.parents:
            return None
        top = repository_top(path.parent, self._own.top)
        if self._own.top not in top.parents:
            return self._own
        if top not in self._repositories:
            self._repositories[top] = self._submodule(top)
        return self._repositories[top]

    def _submodule(self, top: Path) -> _Repository | None:
        """It is set against the commit that the base pinned, if there was one and it is here."""
        outer = self._holding(top)
        if outer is None:
            return None
        pin = f"{outer.base}:{top.relative_to(outer.top).as_posix()}"
        try:
            pinned = git_answer(outer.top, "no such submodule", "rev-parse", "--verify", pin)
            return _Repository.at(top, commit_of(top, pinned))
        except GatesError:
            return None
