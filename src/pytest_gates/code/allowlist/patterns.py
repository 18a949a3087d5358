"""Names with `*`, which cover a family of functions."""

import fnmatch
import re
from bisect import bisect_left
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache

from pytest_gates.code.ids import path_of, qualified_name
from pytest_gates.code.parse.unit import Unit, in_source_order
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import composed

_ANY_FOLDERS = "**"
_DEFINITION = re.compile(r"\bdef\s+(\w+)")


class Patterns:
    """Matches patterns against one scan. The indexes are built for the first that needs them."""

    def __init__(self, scan: Scan) -> None:
        self._scan = scan

    def is_pattern(self, name: str) -> bool:
        """Whether the name has a star that is not part of a real file's path."""
        path, _, own_name = name.rpartition("::")
        return "*" in own_name or ("*" in path and not self._is_file(path))

    def matches(self, pattern: str) -> list[Unit]:
        path, _, name = pattern.rpartition("::")
        glob = _glob(name)
        found = [
            function
            for function in self._candidates(path, name)
            if glob.match(function.name if "#" in name else function.qualified_name)
        ]
        paths = {file for file in {unit.path for unit in found} if self._is_at(path, file)}
        return sorted((unit for unit in found if unit.path in paths), key=in_source_order)

    def may_match_unscanned(self, pattern: str) -> bool:
        """Whether a file that was skipped or did not parse seems to hold a match."""
        path = path_of(pattern)
        glob = _glob(qualified_name(pattern).rpartition(".")[2])
        for file in self._unscanned:
            if self._is_at(path, file):
                with suppress(GatesError):
                    text = self._scan.tree.read(file).decode(errors="ignore")
                    if any(map(glob.match, _DEFINITION.findall(text.replace("\0", "")))):
                        return True
        return False

    def _candidates(self, path: str, name: str) -> set[Unit]:
        """The functions under whichever fixed start or end, of a folder or name, is the rarest."""
        choices = self._by_name.spans(name.partition("#")[0])
        for part in filter(None, path.split("/")):
            choices += self._by_path_part.spans(part)
        rows, span = min(choices, key=lambda choice: len(choice[1]))
        return {function for index in span for function in rows[index]}

    def _is_at(self, path: str, file: str) -> bool:
        if not path:
            return True
        if self._is_file(path):
            return composed(file) == path
        return _path_matches(path.split("/"), composed(file).split("/"))

    def _is_file(self, path: str) -> bool:
        return path in self._paths or path in self._starred_paths

    @cached_property
    def _paths(self) -> set[str]:
        return set(map(composed, self._scan.files))

    @cached_property
    def _starred_paths(self) -> set[str]:
        return {composed(path) for path in self._unscanned if "*" in path}

    @cached_property
    def _unscanned(self) -> list[str]:
        scan = self._scan
        paths = [problem.path for problem in scan.problems + scan.warnings if problem.path]
        everything = replace(scan.config, exclude=(), include_tests=True)
        with suppress(GatesError):
            paths += scan.tree.find(everything, ["."]).files
        return [path for path in dict.fromkeys(paths) if path not in scan.files]

    @cached_property
    def _by_name(self) -> "_Affixes":
        return _Affixes((unit.qualified_name, [unit]) for unit in self._scan.functions)

    @cached_property
    def _by_path_part(self) -> "_Affixes":
        rows = []
        for path, units in self._scan.files.items():
            functions = [unit for unit in units if unit.is_function]
            rows += [(part, functions) for part in composed(path).split("/")]
        return _Affixes(rows)


# Rows of functions, and the stretch of them that a glob may match.
_Span = tuple[list[list[Unit]], range]


class _Affixes:
    """Functions under words, sorted by how the words start and by how they end."""

    def __init__(self, rows: Iterable[tuple[str, list[Unit]]]) -> None:
        forwards = list(rows)
        self._starts = _Sorted(forwards)
        self._ends = _Sorted([(word[::-1], functions) for word, functions in forwards])

    def spans(self, glob: str) -> list[_Span]:
        pieces = glob.split("*")
        return [self._starts.span(pieces[0]), self._ends.span(pieces[-1][::-1])]


class _Sorted:
    def __init__(self, rows: list[tuple[str, list[Unit]]]) -> None:
        ordered = sorted(rows, key=lambda row: row[0])
        self._words = [word for word, _ in ordered]
        self._rows = [functions for _, functions in ordered]

    def span(self, start: str) -> _Span:
        first = bisect_left(self._words, start)
        return self._rows, range(first, bisect_left(self._words, start + "\U0010ffff"))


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
