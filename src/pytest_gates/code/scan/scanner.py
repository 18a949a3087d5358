"""From a tree to its units, parsing only what the cache does not hold."""

import re
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from pytest_gates.code.parse.unit import Cells, Unit, read_units
from pytest_gates.code.scan.cache import Cache
from pytest_gates.code.scan.discovery import NO_FILES, Found, is_within
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.selection import Selection
from pytest_gates.code.scan.sifting import Sieve
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError, Problem

Records = dict[bytes, bytes]
# The cause and the line of a parse error, and whether a newer Python might parse the file.
_Failure = tuple[str, int | None, bool]

# Below this much source for each process, starting one costs more than it saves.
BYTES_PER_JOB = 400_000
# Records of files that are not in this scan are kept too, for other branches and other paths.
_SPARE_RECORDS = 500
# The recent records join the others once they come to one part in so many of those.
_RECENT_SHARE = 8


class Scanner(NamedTuple):
    """How to scan: with how many processes, through which cache, and whom to tell.

    With no `cache` it uses the project's. With `takes_nothing`, a tree with nothing to scan is no
    error, and gives an empty scan whose `problems` say so.
    """

    jobs: int | None = None
    cache: Cache | None = None
    progress: Callable[[int, int], None] | None = None
    takes_nothing: bool = False

    def scan(
        self,
        config: Config,
        selection: Selection,
        tree: Tree,
        unchanged: Mapping[str, list[Unit]] | None = None,
    ) -> Scan:
        """`unchanged` has the units of the files that an earlier scan has read already."""
        cache = self.cache_of(config)
        try:
            found = tree.find(config, selection.roots)
        except GatesError as error:
            if not self.takes_nothing:
                raise
            return Scan(config, selection, tree, cache, {}, list(error.problems))
        # A file that is as it was may have been set aside since, as by a new `.gitattributes`.
        units = {
            path: own for path, own in (unchanged or {}).items() if path not in found.set_aside
        }
        # The few files of a rescan would push all the others out of the cache.
        file_cache = Cache(None) if unchanged else cache
        store = RecordStore(file_cache)
        sieve = Sieve(config, tree, selection.roots, file_cache, store.records)
        sieve.sift(found, [path for path in found.files if path not in units])
        new_units, unparsable = self._units(tree, sieve, store.records)
        store.save(sieve.kept[path] for path in new_units)
        units.update(new_units)
        files = {path: units[path] for path in found.files if path in units}
        scan = Scan(config, selection, tree, cache, files, [], jobs=self.jobs)
        return _with_unchecked(scan, found, sieve, unparsable)

    def rescan(self, scan: Scan, tree: Tree, changed: Set[str]) -> Scan:
        """The scan, with the `changed` files as another tree has them. No folder is walked."""
        present = sorted(path for path in changed if not tree.is_deleted(path))
        # Most of them were scanned when they were as that tree has them.
        records = RecordStore(scan.cache).records
        sieve = Sieve(scan.config, tree, (), Cache(None), records)
        sieve.sift(Found(present, [], {}, {}), present)
        units, unparsable = self._units(tree, sieve, records)

        files = {path: own for path, own in scan.files.items() if path not in changed} | units
        problems = [problem for problem in scan.problems if problem.path not in changed]
        problems += sieve.problems + unparsable
        return replace(scan, tree=tree, files=dict(sorted(files.items())), problems=problems)

    def cache_of(self, config: Config) -> Cache:
        return self.cache or Cache(config.root)

    def _units(
        self, tree: Tree, sieve: Sieve, records: Records
    ) -> tuple[dict[str, list[Unit]], list[Problem]]:
        """The units of each file that parses, and why the others do not. Adds to `records`."""
        failures = self._parse(sieve.unparsed, records) if sieve.unparsed else {}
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

    def _parse(self, unparsed: dict[bytes, bytes], records: Records) -> dict[bytes, _Failure]:
        """Add to `records`, and return the failure of each source that does not parse."""
        # A cached run parses nothing, and so does not load the parser.
        from pytest_gates.code.parse.extract import records_of
        from pytest_gates.code.scan.workers import processes_for, share_out

        keys = sorted(unparsed, key=lambda key: len(unparsed[key]), reverse=True)
        sources = [unparsed.pop(key) for key in keys]
        processes = processes_for(sum(map(len, sources)) // BYTES_PER_JOB, self.jobs)
        results = share_out(records_of, sources, len(sources), processes, self.progress)

        failures = {}
        for key, result in zip(keys, results, strict=True):
            if isinstance(result, bytes):
                records[key] = result
            else:
                failures[key] = result
        return failures


def _parse_problems(failures: dict[str, _Failure], tree: Tree) -> list[Problem]:
    """The advice on newer syntax is given once, with the first file that it may concern."""
    problems = []
    is_advised = False
    for path, (cause, line, may_be_newer_syntax) in failures.items():
        advice = ""
        if may_be_newer_syntax and not is_advised:
            from pytest_gates.code.scan.python_version import newer_syntax_advice

            advice, is_advised = f" ({newer_syntax_advice(tree.root)})", True
        problems.append(_parse_problem(path, cause + advice, line, tree.cells(path)))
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


class RecordStore:
    """`records` by content key. The recent ones lie apart, so that an edit writes only those."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._settled = cache.load("functions")
        self.records: Records = self._settled | cache.load("recent-functions")
        self._known = len(self.records)

    def save(self, live_keys: Iterable[bytes]) -> None:
        """Keep what was added to `records`. `live_keys` are those of the scan's files."""
        if len(self.records) == self._known:
            return
        recent = {key: record for key, record in self.records.items() if key not in self._settled}
        if _size(recent) * _RECENT_SHARE > _size(self._settled):
            self._cache.save(self._worth_keeping(live_keys), "functions")
            recent = {}
        self._cache.save(recent, "recent-functions")

    def _worth_keeping(self, live_keys: Iterable[bytes]) -> Records:
        live = {key: self.records[key] for key in live_keys}
        spare = ((key, record) for key, record in self.records.items() if key not in live)
        return live | dict(islice(spare, max(len(live), _SPARE_RECORDS)))


def _size(records: Records) -> int:
    return sum(map(len, records.values()))
