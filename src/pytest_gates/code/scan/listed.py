"""The files that git lists in a folder: those that it tracks, and new ones that it would add."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from pytest_gates.code.scan.kinds import CODE_SUFFIXES
from pytest_gates.core.config.finding import find_repository
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import composed

# A tracked file's line has its mode, and a new one's has only a question mark.
_LINE = re.compile(r"(?:\? |\S (\d+) [^\t]*\t)([^\0]*)\0")
_REGULAR_FILE = "100"


class Listed:
    """Ask with absolute paths, in which a folder's ends in a slash."""

    def __init__(self, top: str, files: Iterable[tuple[str, str]]) -> None:
        """`files` are modes and paths from `top`. One that git does not track has no mode."""
        self._tracked: set[str] = set()
        self._new: set[str] = set()
        for mode, name in files:
            # So that no walk enters a folder of translations or pictures.
            has_other_suffix = "." in name.rpartition("/")[2] and not name.endswith(CODE_SUFFIXES)
            if has_other_suffix and mode.startswith(_REGULAR_FILE):
                continue
            paths = self._tracked if mode else self._new
            # Git and the file system may spell one name in two ways, as on macOS.
            path = _key(top + name)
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
    top = find_repository(real)
    if top is None:
        return None

    from pytest_gates.core.git.queries import git_answer

    inside = "".join(f"{part}/" for part in real.relative_to(top).parts)
    options = "-z", "-t", "--stage", "--cached", "--others", "--exclude-standard"
    try:
        # From the top, as a commit hook's environment may make git take its folder for the top.
        answer = git_answer(
            top, "no list", "ls-files", *options, "--", f":(literal){inside or '.'}"
        )
    except GatesError:
        return None
    files = [(mode, path[len(inside) :]) for mode, path in _LINE.findall(answer)]
    return Listed(folder, files) if files else None


def _key(path: str) -> str:
    return composed(path).casefold().removesuffix("/")
