"""The code that a change takes out of the scan, or writes where the scan does not look."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path, PurePosixPath

from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.run import Run
from pytest_gates.code.scan.cache import Cache
from pytest_gates.code.scan.ignore import PathPatterns
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.kinds import TEST_FILE
from pytest_gates.core.files.reading import MAX_FILE_BYTES
from pytest_gates.core.git.objects import LINK_MODE, SUBMODULE_MODE
from pytest_gates.core.verdict import Place
from pytest_gates.core.words import count
from pytest_gates.tools.review.change import Change, is_in_tree, units_in
from pytest_gates.tools.review.evidence import finding, plain_code
from pytest_gates.tools.review.imports import imported_among
from pytest_gates.tools.review.results import Excused, Loosening

_SKIPPED_AS = {
    "generated": "it is marked as generated",
    "migrations": "it counts as a migration",
    "examples": "it is among the docs or examples",
    "tool_folders": "its folder counts as a virtual environment, or as a tool's",
    "projects": "it is in another project",
    "excluded": "it is excluded",
    "tests": "it counts as a test",
    "test_folders": "it counts as a test",
}
_SIGNS_OF_TESTS = re.compile(rb"\b(?:pytest|unittest|doctest|def test|class Test)")
# Each file, what it did, and the code to show.
Hidden = Iterator[tuple[str, str, tuple[Excused, ...]]]


class Unscanned:
    """Works from git's list of files, so that it need not know each way of hiding one."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._root = change.new.root
        self._judged_before = _judged(change.base.scan)
        self._judged = _judged(change.today.scan)
        # The changed files that are not scanned.
        self._edited = list(filter(self._is_hidden, change.paths))

    def loosenings(self) -> Iterator[Loosening]:
        """One for each file, by the first of these that holds for it."""
        what_of = dict(self._links())
        code_of = {}
        for path, what, code in chain(self._left(), self._moved(), self._born()):
            if path not in what_of:
                what_of[path] = f"{what}: {_why_unscanned(path, self._change.today.scan)}"
                code_of[path] = code

        for path, what in sorted(what_of.items()):
            message = f"{self._change.shown(path)} {what}"
            yield Loosening("unscanned", message, Place(path), code=code_of.get(path, ()))

    def _links(self) -> Iterator[tuple[str, str]]:
        """Submodules and links that put code in the tree which the repository does not hold."""
        change = self._change
        for path, mode in change.modes.items():
            if mode not in (LINK_MODE, SUBMODULE_MODE) or not is_in_tree(path, change.new):
                continue
            if mode == SUBMODULE_MODE and change.mode_before(path) != mode:
                yield path, "is a new submodule, whose code is scanned only if checked out"
            elif mode == LINK_MODE and path in change.paths and Path(path).suffix in ("", ".py"):
                target = Path(os.path.realpath(self._root / path))
                if not (target.exists() and target.is_relative_to(change.top.resolve())):
                    yield path, "is a link to something that the repository does not hold"

    def _left(self) -> Hidden:
        """The files that are where they were, and are no longer scanned."""
        paths = [path for path in sorted(self._judged_before) if self._is_hidden(path)]
        units = units_in(self._change.old_rules, paths)
        for path in paths:
            # A file that no longer parses has no units to show, and is reported all the same.
            if units.get(path) or (path not in units and self._change.base.scan.files[path]):
                yield path, "left the scan", plain_code(self._change, units.get(path, []))

    def _moved(self) -> Hidden:
        """The files outside the scan that gained functions which the scan lost."""
        at_base = self._change.base.scan.with_lambdas
        old_file_of: dict[object, str] = {}
        for name in self._change.comparison.lost:
            for unit in at_base.find(name):
                old_file_of |= dict.fromkeys(_marks(unit), unit.path)

        for path, units in self._fresh.items():
            sources = {
                unit: old_file_of[mark]
                for unit in units
                for mark in _marks(unit)
                if mark in old_file_of
            }
            if sources:
                origin = min(sources.values())
                what = f"took {count(len(sources), 'function')} out of the scan, from {origin}"
                yield path, what, plain_code(self._change, sources)

    def _born(self) -> Hidden:
        """The files outside the scan whose new code the base's rules would fail."""
        scrutiny = self._scrutiny()
        if not scrutiny:
            return
        judged = self._with(scrutiny)

        code: dict[str, list[Excused]] = {}
        for gate in judged.gates_on:
            for functions in judged.failures(gate):
                paths = {function.path for function in functions}
                has_scanned_code = not paths.issubset(scrutiny)
                for path in paths.intersection(scrutiny):
                    if has_scanned_code or scrutiny[path]:
                        excused = finding(self._change, judged, gate, functions)
                        code.setdefault(path, []).append(excused)

        for path, findings in code.items():
            what = f"has {count(len(findings), 'new finding')} out of the gates' sight"
            if path in self._imported:
                what = f"is imported by scanned code, and {what}"
            yield path, what, tuple(findings)

    def _scrutiny(self) -> dict[str, bool]:
        """The unscanned files whose new code is worth a look, and whether every finding counts.

        Where not, only a copy of scanned code does.
        """
        scan = self._change.old_rules.scan
        excluded = PathPatterns(scan.config.exclude)
        scrutiny = {}
        for path in self._fresh:
            is_new, kind = self._change.mode_before(path) is None, scan.skipped.get(path)
            if path in self._imported and (is_new or kind != "generated"):
                scrutiny[path] = True
                continue

            is_test = _counts_as_test(path, scan)
            is_apart = _skipped_as(path, scan) in ("examples", "projects")
            if is_apart or not is_in_tree(path, scan.config):
                continue
            test_source = self._change.today.tree.read(path) if is_test else b""
            if _SIGNS_OF_TESTS.search(test_source):
                continue

            # Helpers of tests assert, and so does much other code.
            may_be_helper = b"assert" in test_source
            # Tools repeat themselves, and a team that excluded a folder knows what it holds.
            is_expected = kind == "migrations" or path in excluded
            scrutiny[path] = is_new and not (may_be_helper or is_expected)
        return scrutiny

    def _with(self, paths: Iterable[str]) -> Run:
        """Today's scan by the base's rules, as if it had been told to take these files too."""
        old_rules = self._change.old_rules
        scan = old_rules.scan
        selection = scan.selection._replace(roots=(*scan.selection.roots, *paths))
        config = replace(scan.config, include=(*scan.config.include, "notebooks"))
        files = {path: scan.files[path] for path in sorted(_judged(scan))}
        files |= {path: self._fresh[path] for path in paths}
        wider = replace(scan, config=config, selection=selection, files=files, cache=Cache(None))
        return Run.of(wider, old_rules.allowlist)

    @cached_property
    def _fresh(self) -> dict[str, list[Unit]]:
        """The code outside the scan that the base did not have there, or did not import."""
        outside = [path for path in self._change.paths if path not in self._judged_before]
        before = units_in(self._change.base, outside)
        known = {(unit.name, unit.shape) for units in before.values() for unit in units}
        files = {
            path: [unit for unit in units if (unit.name, unit.shape) not in known]
            for path, units in units_in(self._change.old_rules, self._edited).items()
        }
        files |= units_in(self._change.old_rules, sorted(self._newly_imported))
        return {path: units for path, units in files.items() if units}

    @cached_property
    def _imported(self) -> set[str]:
        """The unscanned files that scanned code imports, where the file or the import is new."""
        wanted = {path for path in self._edited if path.endswith(".py")}
        change = self._change
        # Their own folders too, which the importer may put on sys.path.
        roots = [*change.new.paths, *wanted]
        found = imported_among(wanted, self._judged, change.after, roots)
        return found | self._newly_imported

    @cached_property
    def _newly_imported(self) -> set[str]:
        """The unscanned files, changed or not, that only now are imported by scanned code."""
        change = self._change
        modules = {path for path in change.modes if path.endswith(".py")} - self._judged
        edited = self._judged.intersection(change.paths)
        now = imported_among(modules, edited, change.after, change.new.paths)
        before = imported_among(now, self._judged_before, change.before, change.old.paths)
        return set(filter(self._is_hidden, now - before))

    def _is_hidden(self, path: str) -> bool:
        """Whether a file is there, and is not judged under this name or by way of a link."""
        file = self._root / path
        if path in self._judged or not os.path.isfile(file):
            return False
        is_judged = os.path.realpath(file) in self._real_paths
        is_readable = path.endswith((".py", ".ipynb")) or file.stat().st_size <= MAX_FILE_BYTES
        return is_readable and not is_judged

    @cached_property
    def _real_paths(self) -> set[str]:
        return {os.path.realpath(self._root / path) for path in self._judged}


def _marks(unit: Unit) -> list[object]:
    """What a function keeps through a move with a new name, an edit, or a new folder."""
    if not unit.is_function:
        return []
    marks: list[object] = [(unit.qualified_name, unit.wording), (Path(unit.path).stem, unit.name)]
    if unit.comparable:
        marks += [unit.wording, (unit.qualified_name, "shape", unit.shape)]
    return marks


def _judged(scan: Scan) -> set[str]:
    """The files in which a finding fails."""
    return {path for path in scan.files if not scan.advises_only(path)}


def _why_unscanned(path: str, scan: Scan) -> str:
    if path in scan.files:
        return "findings in it only advise"
    if kind := _SKIPPED_AS.get(_skipped_as(path, scan)):
        return kind
    if not is_in_tree(path, scan.config):
        return "it is outside `paths`"
    if not path.endswith(".py"):
        return "its name is not that of a Python file"
    return "git ignores it, or its name or folder is one that is never scanned"


def _skipped_as(path: str, scan: Scan) -> str:
    """The kind by which the file, or a folder above it, was left out."""
    labels = [path, *(f"{folder}/" for folder in PurePosixPath(path).parents)]
    return next(filter(None, map(scan.skipped.get, labels)), "")


def _counts_as_test(path: str, scan: Scan) -> bool:
    if scan.config.include_tests:
        return False
    *folders, name = path.split("/")
    is_named_so = "tests" in folders or bool(TEST_FILE.fullmatch(name))
    return is_named_so or scan.skipped.get(path) == "tests"
