"""Names with `*`, which cover a family of functions."""

import fnmatch
import re
from contextlib import suppress
from functools import cached_property, lru_cache

from pytest_gates.code.allowlist.absence import broken_files, skipped_files
from pytest_gates.code.ids import path_of, qualified_name
from pytest_gates.code.parse.unit import Unit, in_source_order
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import composed

_ANY_FOLDERS = "**"
_DEFINITION = re.compile(r"\bdef\s+(\w+)")


class Patterns:
    """Matches patterns against one scan."""

    def __init__(self, scan: Scan) -> None:
        self._scan = scan

    def is_pattern(self, name: str) -> bool:
        """Whether the name has a star that is not part of a real file's path."""
        path, _, own_name = name.rpartition("::")
        return "*" in own_name or ("*" in path and not self._is_file(path))

    def matches(self, pattern: str) -> list[Unit]:
        path, _, name = pattern.rpartition("::")
        glob = _glob(name)
        # Most files are ruled out by the start of their path, which is quick to test.
        start = path.partition("*")[0].rpartition("/")[0]
        found = []
        for file, functions in self._functions.items():
            if file.startswith(start) and self._is_at(path, file):
                found += [
                    function
                    for function in functions
                    if glob.match(function.name if "#" in name else function.qualified_name)
                ]
        return sorted(found, key=in_source_order)

    def may_match_unscanned(self, pattern: str) -> bool:
        """Whether a file that was skipped or did not parse seems to hold a match."""
        path = path_of(pattern)
        glob = _glob(qualified_name(pattern).rpartition(".")[2])
        for file in self._unscanned:
            if self._is_at(path, composed(file)):
                with suppress(GatesError):
                    text = self._scan.tree.read(file).decode(errors="ignore")
                    if any(map(glob.match, _DEFINITION.findall(text.replace("\0", "")))):
                        return True
        return False

    def _is_at(self, path: str, file: str) -> bool:
        if not path:
            return True
        if self._is_file(path):
            return file == path
        return _path_matches(path.split("/"), file.split("/"))

    def _is_file(self, path: str) -> bool:
        return path in self._functions or path in self._starred_paths

    @cached_property
    def _functions(self) -> dict[str, list[Unit]]:
        """Those of each scanned file, by the spelling of its path that entries have."""
        functions: dict[str, list[Unit]] = {composed(path): [] for path in self._scan.files}
        for function in self._scan.functions:
            functions[composed(function.path)].append(function)
        return functions

    @cached_property
    def _starred_paths(self) -> set[str]:
        return {composed(path) for path in self._unscanned if "*" in path}

    @cached_property
    def _unscanned(self) -> list[str]:
        return broken_files(self._scan) + skipped_files(self._scan)


def _path_matches(globs: list[str], parts: list[str]) -> bool:
    # How many of the parts the globs so far can have taken.
    taken = {0}
    for glob in globs:
        if glob == _ANY_FOLDERS:
            taken = set(range(min(taken), len(parts) + 1))
        else:
            taken = {n + 1 for n in taken if n < len(parts) and _glob(glob).match(parts[n])}
        if not taken:
            return False
    return len(parts) in taken


@lru_cache(maxsize=1024)
def _glob(text: str) -> re.Pattern[str]:
    """Only the star is special, as paths such as `[id]/page.py` are common."""
    return re.compile(fnmatch.translate(re.sub(r"([\[?])", r"[\1]", text)))
