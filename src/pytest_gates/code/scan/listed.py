"""The files that git lists in a folder: those that it tracks, and new ones that it would add."""

import os
from collections.abc import Iterable
from pathlib import Path

from pytest_gates.core.config.finding import repository_top
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import composed

_UNTRACKED = "? "


class Listed:
    """Ask with absolute paths, in which a folder's ends in a slash."""

    def __init__(self, top: str, lines: Iterable[str]) -> None:
        self._tracked: set[str] = set()
        self._new: set[str] = set()
        for line in lines:
            paths = self._new if line.startswith(_UNTRACKED) else self._tracked
            # Git and the file system may spell one name in two ways, as on macOS.
            path = _key(top + line[len(_UNTRACKED) :])
            while path and path not in paths:
                paths.add(path)
                path = path.rpartition("/")[0]

    def __contains__(self, path: str) -> bool:
        key = _key(path)
        return key in self._tracked or key in self._new

    def tracks(self, path: str) -> bool:
        """Whether git tracks the file, or one in the folder."""
        return _key(path) in self._tracked


def listed_in(folder: str) -> Listed | None:
    """None where git cannot tell: outside a work tree, or in a folder that it ignores whole."""
    real = Path(os.path.realpath(folder))
    top = repository_top(real, real)
    if not (top / ".git").exists():
        return None

    from pytest_gates.core.git.queries import git_names

    inside = "".join(f"{part}/" for part in real.relative_to(top).parts)
    options = "-t", "--cached", "--others", "--exclude-standard", "--", f":(literal){inside or '.'}"
    try:
        # From the top, as a commit hook's environment may make git take its folder for the top.
        lines = git_names(top, "git cannot list the files", "ls-files", *options)
    except GatesError:
        return None
    start = len(_UNTRACKED)
    below = [line[:start] + line[start + len(inside) :] for line in lines]
    return Listed(folder, below) if below else None


def _key(path: str) -> str:
    return composed(path).casefold().removesuffix("/")
