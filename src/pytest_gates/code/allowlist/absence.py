"""Telling a function that is gone from one in a file that the scan did not see."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from pytest_gates.code.ids import path_of, qualified_name
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.submodules import absent_submodules
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import composed


def broken_files(scan: Scan) -> list[str]:
    """Those that could not be read or parsed."""
    return [problem.path for problem in scan.problems + scan.warnings if problem.path]


def skipped_files(scan: Scan) -> list[str]:
    """The project's other Python files: tests, excluded ones, and those outside `paths`."""
    everything = replace(scan.config, exclude=(), include_tests=True)
    try:
        paths = scan.tree.find(everything, ["."]).files
    except GatesError:
        return []
    return [path for path in paths if path not in scan.files]


class Absence:
    """Answers for the names that a scan did not find. It reads other files only when asked."""

    def __init__(self, scan: Scan) -> None:
        self._scan = scan

    def is_gone(self, name: str) -> bool:
        path = path_of(name)
        parts = qualified_name(name).split(".")
        if any(parts[-1] in names.anywhere for names in self._in_broken_files):
            return False
        if not path:
            return not self._may_be_unscanned(parts)
        if path in self._scanned_paths:
            return True
        if path.startswith(self._absent_submodules) or path in self._not_checked_out:
            return False
        return self._scan.tree.is_deleted(path) and self._scan.selection.covers(path)

    def _may_be_unscanned(self, parts: list[str]) -> bool:
        """Whether a bare name may be that of a function in a file that the scan did not see."""
        absent = [*self._absent_submodules, *self._not_checked_out]
        if any(map(self._scan.selection.covers, absent)):
            return True
        return any(names.may_hold(parts) for names in self._in_skipped_files)

    @cached_property
    def _absent_submodules(self) -> tuple[str, ...]:
        tree = self._scan.tree
        return tuple(f"{folder}/" for folder in absent_submodules(tree.root, tree.disk))

    @cached_property
    def _not_checked_out(self) -> set[str]:
        """The modules that a sparse checkout leaves out."""
        from pytest_gates.core.git.queries import sparse_files

        tree = self._scan.tree
        if tree.is_past:
            return set()
        modules = (path for path in sparse_files(tree.root) if path.endswith(".py"))
        return {composed(path) for path in modules if path not in self._scan.files}

    @cached_property
    def _scanned_paths(self) -> set[str]:
        return set(map(composed, self._scan.files))

    @cached_property
    def _in_broken_files(self) -> list["_Names"]:
        return self._defined_in(broken_files(self._scan))

    @cached_property
    def _in_skipped_files(self) -> list["_Names"]:
        return self._defined_in(skipped_files(self._scan))

    def _defined_in(self, paths: Iterable[str]) -> list["_Names"]:
        found = []
        for path in paths:
            with suppress(GatesError):
                found.append(_Names.seen_in(self._scan.tree.read(path)))
        return found


class _Names(NamedTuple):
    """What a file that was not parsed seems to define."""

    anywhere: set[str]
    outside_classes: set[str]

    @classmethod
    def seen_in(cls, source: bytes) -> "_Names":
        # The file may be broken by its very encoding, so take whatever can be read as names.
        text = source.decode(errors="ignore").replace("\0", "")
        functions = re.findall(r"\bdef\s+(\w+)\s*(?:\(\s*(self|cls)\b)?", text)
        classes = re.findall(r"\bclass\s+(\w+)", text)
        return cls(
            anywhere={*classes, *(name for name, _ in functions)},
            outside_classes={name for name, owner in functions if not owner},
        )

    def may_hold(self, parts: list[str]) -> bool:
        if len(parts) > 1:
            return self.anywhere.issuperset(parts)
        return parts[0] in self.outside_classes
