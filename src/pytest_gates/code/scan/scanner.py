"""From tree to units, parsing only what the cache does not hold."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from pytest_gates.code.parse.unit import Cells, Unit, read_units
from pytest_gates.code.scan.cache import Cache
from pytest_gates.code.scan.discovery import NO_FILES, Found, is_within
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.records import Records, RecordStore
from pytest_gates.code.scan.selection import Selection
from pytest_gates.code.scan.sifting import Sieve
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import Problem

if TYPE_CHECKING:
    from pytest_gates.code.parse.syntax import UnparsableError

Progress = Callable[[int, int], None]


class Scanner(NamedTuple):
    """How to scan: with how many processes, whether through the cache, and whom to tell."""

    jobs: int | None = None
    use_cache: bool = True
    progress: Progress | None = None

    def scan(
        self, config: Config, selection: Selection, tree: Tree, cache: Cache | None = None
    ) -> Scan:
        found = tree.find(config, selection.roots)
        cache = cache or self.cache_of(config)
        store = RecordStore(cache, config.originality.block_nodes)
        sieve = Sieve(config, tree, selection.roots, cache, store.records)
        sieve.sift(found, found.files)
        files, unparsable = self._units(config, tree, sieve, store.records)
        store.save(sieve.kept[path] for path in files)
        scan = Scan(config, selection, tree, cache, files, [])
        return _with_unchecked(scan, found, sieve, unparsable)

    def cache_of(self, config: Config) -> Cache:
        return Cache(config.root if self.use_cache else None)

    def rescan(self, scan: Scan, tree: Tree, changed: Collection[str]) -> Scan:
        """A new scan that reads only the `changed` files, and those that `scan` has not checked."""
        found = tree.find(scan.config, scan.selection.roots)
        # A file that is as it was may have been set aside since, as by a new `.gitattributes`.
        to_read = {*changed, *found.set_aside}
        units = {path: own for path, own in scan.files.items() if path not in to_read}
        sieve = Sieve(scan.config, tree, scan.selection.roots, Cache(None))
        sieve.sift(found, [path for path in found.files if path not in units])
        new_units, unparsable = self._units(scan.config, tree, sieve, {})
        units.update(new_units)
        files = {path: units[path] for path in found.files if path in units}
        updated = replace(scan, tree=tree, files=files)
        return _with_unchecked(updated, found, sieve, unparsable)

    def _units(
        self, config: Config, tree: Tree, sieve: Sieve, records: Records
    ) -> tuple[dict[str, list[Unit]], list[Problem]]:
        """The units of each file that parses, and why the others do not. Adds to `records`."""
        failures = self._parse(config, sieve.unparsed, records) if sieve.unparsed else {}
        files = {}
        unparsable = {}
        for path, key in sorted(sieve.kept.items()):
            cells = tree.cells(path)
            if key in failures:
                unparsable[path] = failures[key]
                continue
            files[path] = read_units(path, records[key])
            if cells:
                for unit in files[path]:
                    unit.cells = cells
        return files, _parse_problems(unparsable, tree)

    def _parse(
        self, config: Config, unparsed: dict[bytes, bytes], records: Records
    ) -> dict[bytes, "UnparsableError"]:
        """Add to `records`, and return the error of each source that does not parse."""
        # A cached run parses nothing, and so does not load the parser.
        from pytest_gates.code.scan.batch import parse_batch

        batch = parse_batch(unparsed, config.originality.block_nodes, self.jobs, self.progress)
        records.update(batch.records)
        return batch.failures


def _parse_problems(errors: dict[str, "UnparsableError"], tree: Tree) -> list[Problem]:
    """The advice on newer syntax is given once, with the first file that it may concern."""
    first = next((path for path, error in errors.items() if error.may_be_newer_syntax), None)
    problems = []
    for path, error in errors.items():
        cause = error.cause
        if path == first:
            from pytest_gates.code.scan.python_version import newer_syntax_advice

            cause += f" ({newer_syntax_advice(tree.root)})"
        problems.append(_parse_problem(path, cause, error.line, tree.cells(path)))
    return problems


def _parse_problem(path: str, cause: str, line: int | None, cells: Cells | None) -> Problem:
    if cells is None or line is None:
        return Problem(cause, path, line)

    def in_its_cell(mention: re.Match[str]) -> str:
        return f"line {cells.place(path, int(mention[1])).line}"

    place = cells.place(path, line)
    return Problem(re.sub(r"\bline (\d+)", in_its_cell, cause), path, place.line, place.cell)


def _with_unchecked(scan: Scan, found: Found, sieve: Sieve, unparsable: list[Problem]) -> Scan:
    """The scan with all that it did not check, as errors, warnings and skipped files."""
    errors = sorted(found.problems, key=str)
    warnings = []
    roots = scan.selection.roots
    for problem in sorted(sieve.problems + unparsable, key=str):
        path = problem.path or ""
        if scan.advises_only(path) and path not in roots:
            warnings.append(problem)
        else:
            errors.append(problem)
    passed_over = [*sieve.skipped, *_paths(warnings)]
    errors += _empty_roots(roots, passed_over, [*scan.files, *_paths(errors)])
    skipped = found.left_out | sieve.skipped
    return replace(scan, problems=errors, warnings=warnings, skipped=skipped)


def _empty_roots(roots: Iterable[str], passed_over: list[str], judged: list[str]) -> list[Problem]:
    """A path of which nothing was checked must not pass, even if its files only advise."""
    return [
        Problem(NO_FILES, root)
        for root in roots
        if _any_within(passed_over, root) and not _any_within(judged, root)
    ]


def _paths(problems: list[Problem]) -> list[str]:
    return [problem.path for problem in problems if problem.path]


def _any_within(paths: list[str], folder: str) -> bool:
    return any(is_within(path, folder) for path in paths)
