"""Names with `*`, which cover a family of functions."""

import fnmatch
import re
from collections.abc import Iterable
from functools import lru_cache

from pytest_gates.code.ids import path_of
from pytest_gates.code.parse.unit import Unit, in_source_order
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.words import composed

_ANY_FOLDERS = "**"


class Patterns:
    """Matches patterns against one scan."""

    def __init__(self, scan: Scan) -> None:
        self._scan = scan

    def is_pattern(self, name: str) -> bool:
        """Whether the name has a star that is not part of a real file's path."""
        path, _, own_name = name.rpartition("::")
        return "*" in own_name or ("*" in path and not self._is_file(path))

    def matches(self, pattern: str) -> list[Unit]:
        name = pattern.rpartition("::")[2]
        files = set(self.files_at(pattern, self._scan.files))
        found = []
        for function in self._scan.only(files).functions:
            if glob(name).match(function.name if "#" in name else function.qualified_name):
                found.append(function)
        return sorted(found, key=in_source_order)

    def files_at(self, pattern: str, files: Iterable[str]) -> list[str]:
        """Those of the files that the pattern's path matches."""
        path = path_of(pattern)
        if self._is_file(path):
            return [file for file in files if composed(file) == path]
        globs = (path or _ANY_FOLDERS).split("/")
        # Most files are ruled out by the start of their path, which is quick to test.
        start = path.partition("*")[0].rpartition("/")[0]
        near = (file for file in files if composed(file).startswith(start))
        return [file for file in near if _path_matches(globs, composed(file).split("/"))]

    def _is_file(self, path: str) -> bool:
        tree = self._scan.tree
        return path in self._scan.files or tree.disk.is_file(tree.root / path)


def _path_matches(globs: list[str], parts: list[str]) -> bool:
    # How many of the parts the globs so far can have taken.
    taken = {0}
    for step in globs:
        if step == _ANY_FOLDERS:
            taken = set(range(min(taken), len(parts) + 1))
        else:
            taken = {n + 1 for n in taken if n < len(parts) and glob(step).match(parts[n])}
        if not taken:
            return False
    return len(parts) in taken


@lru_cache(maxsize=1024)
def glob(text: str) -> re.Pattern[str]:
    """Only the star is special, as paths such as `[id]/page.py` are common."""
    return re.compile(fnmatch.translate(re.sub(r"([\[?])", r"[\1]", text)))
