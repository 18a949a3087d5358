"""Telling a function that is gone from one in a file that the scan did not see."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from pytest_gates.code.allowlist.patterns import Patterns, glob
from pytest_gates.code.ids import own_name, path_of, qualified_name
from pytest_gates.code.parse.tokens import Memo
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.submodules import absent_submodules
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import composed


class Absence:
    """Answers for the names that a scan did not find. It reads other files only when asked."""

    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        self._broken = [problem.path for problem in scan.problems + scan.warnings if problem.path]
        self._names = Memo(self._names_in)

    def is_gone(self, name: str) -> bool:
        path = path_of(name)
        parts = qualified_name(name).split(".")
        if any(parts[-1] in self._names[file].anywhere for file in self._broken):
            return False
        if not path:
            return not self._may_be_unscanned(parts)
        if path in self._scanned_paths:
            return True
        if path.startswith(self._not_checked_out):
            return False
        return self._scan.tree.is_deleted(path) and self._scan.selection.covers(path)

    def may_match(self, pattern: str) -> bool:
        """Whether a file that was skipped or did not parse seems to hold a match."""
        name = glob(own_name(pattern))
        files = Patterns(self._scan).files_at(pattern, self._broken + self._skipped)
        return any(name.match(found) for file in files for found in self._names[file].functions)

    def _may_be_unscanned(self, parts: list[str]) -> bool:
        """Whether a bare name may be that of a function in a file that the scan did not see."""
        if any(map(self._scan.selection.covers, self._not_checked_out)):
            return True
        return any(self._names[file].may_hold(parts) for file in self._skipped)

    @cached_property
    def _not_checked_out(self) -> tuple[str, ...]:
        """The folders of absent submodules, and the modules that a sparse checkout leaves out."""
        from pytest_gates.core.git.queries import sparse_files

        tree = self._scan.tree
        absent = [f"{folder}/" for folder in absent_submodules(tree.root, tree.disk)]
        for path in () if tree.is_past else sparse_files(tree.root):
            if path.endswith(".py") and path not in self._scan.files:
                absent.append(composed(path))
        return tuple(absent)

    @cached_property
    def _scanned_paths(self) -> set[str]:
        return set(map(composed, self._scan.files))

    @cached_property
    def _skipped(self) -> list[str]:
        """The project's other Python files: tests, excluded ones, and those outside `paths`."""
        everything = replace(self._scan.config, exclude=(), include_tests=True)
        try:
            paths = self._scan.tree.find(everything, ["."]).files
        except GatesError:
            return []
        return [path for path in paths if path not in self._scan.files]

    def _names_in(self, path: str) -> "_Names":
        with suppress(GatesError):
            # The file may be broken by its very encoding, so take whatever can be read as names.
            return _Names(self._scan.tree.read(path).decode(errors="ignore").replace("\0", ""))
        return _Names("")


class _Names:
    """What a file that was not parsed seems to define."""

    def __init__(self, text: str) -> None:
        found = re.findall(r"\bdef\s+(\w+)\s*(?:\(\s*(self|cls)\b)?", text)
        self.functions = {name for name, _ in found}
        self.anywhere = self.functions.union(re.findall(r"\bclass\s+(\w+)", text))
        self._outside_classes = {name for name, owner in found if not owner}

    def may_hold(self, parts: list[str]) -> bool:
        known = self.anywhere if len(parts) > 1 else self._outside_classes
        return known.issuperset(parts)
