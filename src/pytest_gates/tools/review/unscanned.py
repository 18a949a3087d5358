"""The code that a change takes out of the scan, or writes where the scan does not look."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.cache import Cache
from pytest_gates.core.files.reading import MAX_FILE_BYTES
from pytest_gates.core.git.objects import LINK_MODE, SUBMODULE_MODE
from pytest_gates.core.verdict import Place
from pytest_gates.core.words import count
from pytest_gates.tools.review.blind_spots import Scrutiny, scrutiny_of, why_unscanned
from pytest_gates.tools.review.change import is_in_tree
from pytest_gates.tools.review.evidence import finding, plain_code
from pytest_gates.tools.review.imports import imported_among
from pytest_gates.tools.review.results import Excused, Loosening
from pytest_gates.tools.review.rules import Judged
from pytest_gates.tools.review.sides import Sides

Files = dict[str, list[Unit]]


class Unscanned:
    """Works from git's list of files, so that it need not know each way of hiding one."""

    def __init__(self, sides: Sides) -> None:
        self._sides = sides
        self._change = sides.change
        self._root = sides.change.new.root

    def loosenings(self) -> Iterator[Loosening]:
        """One for each file, by the first of these that holds for it."""
        found: dict[str, Loosening] = {}
        for loosening in (*self._links(), *self._left(), *self._moved(), *self._born()):
            found.setdefault(loosening.place.path, loosening)
        yield from (found[path] for path in sorted(found))

    def _links(self) -> Iterator[Loosening]:
        """Submodules and links that put code in the tree which the repository does not hold."""
        change = self._change
        for path, mode in change.modes.items():
            if mode not in (LINK_MODE, SUBMODULE_MODE) or not is_in_tree(path, change.new):
                continue
            if mode == SUBMODULE_MODE and change.mode_before(path) != mode:
                message = f"{path} is a new submodule, whose code is scanned only if checked out"
                yield Loosening("unscanned", message, Place(path))
            elif mode == LINK_MODE and path in change.paths and self._leads_away(path):
                message = f"{path} is a link to something that the repository does not hold"
                yield Loosening("unscanned", message, Place(path))

    def _leads_away(self, link: str) -> bool:
        if Path(link).suffix not in ("", ".py"):
            return False
        target = Path(os.path.realpath(self._root / link))
        return not (target.exists() and target.is_relative_to(self._change.top.resolve()))

    def _left(self) -> Iterator[Loosening]:
        """The files that are where they were, and are no longer scanned."""
        paths = [path for path in sorted(self._sides.base.paths) if self._is_hidden(path)]
        units = self._sides.units_today(paths)
        for path in paths:
            # A file that no longer parses has no units to show, and is reported all the same.
            if units.get(path) or (path not in units and self._sides.base.scan.files[path]):
                yield self._hidden(path, "left the scan", self._shown(units.get(path, [])))

    def _moved(self) -> Iterator[Loosening]:
        """The files outside the scan that gained functions which the scan lost."""
        lost = self._lost()
        for path, units in self._fresh.items():
            sources = {unit: lost[mark] for unit in units for mark in _marks(unit) if mark in lost}
            if sources:
                origin = min(sources.values())
                what = f"took {count(len(sources), 'function')} out of the scan, from {origin}"
                yield self._hidden(path, what, self._shown(list(sources)))

    def _lost(self) -> dict[object, str]:
        """The marks of the functions that were scanned and are not, each with its old file."""
        before, now = self._sides.base.functions, self._sides.today.functions
        # What reappears in the scan has only moved.
        arrived = {mark for name in now.keys() - before.keys() for mark in _marks(now[name])}
        gone = [unit for name, unit in before.items() if name not in now]
        lost = [unit for unit in gone if arrived.isdisjoint(_marks(unit))]
        return {mark: unit.path for unit in lost for mark in _marks(unit)}

    def _born(self) -> Iterator[Loosening]:
        """The files outside the scan whose new code the base's rules would fail."""
        scrutiny = self._scrutiny()
        if not scrutiny:
            return
        judged = self._with({path: self._fresh[path] for path in scrutiny})
        code: dict[str, list[Excused]] = {}
        for gate in judged.gates_on:
            for functions in judged.failures(gate):
                for path in _answerable(functions, scrutiny):
                    code.setdefault(path, []).append(finding(self._sides, judged, gate, functions))
        for path, findings in code.items():
            is_imported = " is imported by scanned code, and" if path in self._imported else ""
            what = (
                f"{is_imported} has {count(len(findings), 'new finding')} out of the gates' sight"
            )
            yield self._hidden(path, what.strip(), tuple(findings))

    def _scrutiny(self) -> dict[str, Scrutiny]:
        scan = self._sides.old_rules.scan
        scrutiny: dict[str, Scrutiny] = {}
        for path in self._fresh:
            is_new = self._change.mode_before(path) is None
            level = scrutiny_of(path, self._sides.tree.read(path), scan, is_new=is_new)
            is_regenerated = not is_new and scan.skipped.get(path) == "generated"
            if path in self._imported and not is_regenerated:
                level = Scrutiny.ALL
            if level is not Scrutiny.NONE:
                scrutiny[path] = level
        return scrutiny

    def _with(self, files: Files) -> Judged:
        """Today's scan by the base's rules, as if it had been told to take these files too."""
        old_rules = self._sides.old_rules
        scan = old_rules.scan
        selection = scan.selection._replace(roots=(*scan.selection.roots, *files))
        config = replace(scan.config, include=(*scan.config.include, "notebooks"))
        kept = {path: scan.files[path] for path in sorted(old_rules.paths)}
        wider = replace(
            scan, config=config, selection=selection, files=kept | files, cache=Cache(None)
        )
        return Judged(wider, old_rules.allowlist)

    @cached_property
    def _fresh(self) -> Files:
        """The code outside the scan that the base did not have there, or did not import."""
        sides = self._sides
        outside = [path for path in self._change.paths if path not in sides.base.paths]
        before = sides.units_at_base(outside)
        known = {(unit.name, unit.shape) for units in before.values() for unit in units}
        files = {
            path: [unit for unit in units if (unit.name, unit.shape) not in known]
            for path, units in sides.units_today(self._edited).items()
        }
        files |= sides.units_today(sorted(self._newly_imported))
        return {path: units for path, units in files.items() if units}

    @cached_property
    def _edited(self) -> list[str]:
        return [path for path in self._change.paths if self._is_hidden(path)]

    @cached_property
    def _imported(self) -> set[str]:
        wanted = {path for path in self._edited if path.endswith(".py")}
        change = self._change
        # Their own folders too, which the importer may put on sys.path.
        roots = [*change.new.paths, *wanted]
        found = imported_among(wanted, self._sides.today.paths, change.after, roots)
        return found | self._newly_imported

    @cached_property
    def _newly_imported(self) -> set[str]:
        change, today, base = self._change, self._sides.today, self._sides.base
        modules = {path for path in change.modes if path.endswith(".py")} - today.paths
        edited = today.paths.intersection(change.paths)
        now = imported_among(modules, edited, change.after, change.new.paths)
        before = imported_among(now, base.paths, change.before, change.old.paths)
        return set(filter(self._is_hidden, now - before))

    def _is_hidden(self, path: str) -> bool:
        """Whether a file is there, and is not judged under this name or by way of a link."""
        file = self._root / path
        if path in self._sides.today.paths or not os.path.isfile(file):
            return False
        is_judged = os.path.realpath(file) in self._real_paths
        is_readable = path.endswith((".py", ".ipynb")) or file.stat().st_size <= MAX_FILE_BYTES
        return is_readable and not is_judged

    @cached_property
    def _real_paths(self) -> set[str]:
        return {os.path.realpath(self._root / path) for path in self._sides.today.paths}

    def _shown(self, units: list[Unit]) -> tuple[Excused, ...]:
        functions = sorted(
            (unit for unit in units if unit.is_function), key=lambda unit: -unit.size
        )
        summary = count(len(functions), "function")
        return (plain_code(self._sides, summary, functions),) if functions else ()

    def _hidden(self, path: str, what: str, code: tuple[Excused, ...]) -> Loosening:
        message = f"{path} {what}: {why_unscanned(path, self._sides.today.scan)}"
        return Loosening("unscanned", message, Place(path), code=code)


def _marks(unit: Unit) -> list[object]:
    """What a function keeps through a move with a new name, an edit, or a new folder."""
    if not unit.is_function:
        return []
    marks: list[object] = [(unit.qualified_name, unit.wording), (Path(unit.path).stem, unit.name)]
    if unit.comparable:
        marks += [unit.wording, (unit.qualified_name, "shape", unit.shape)]
    return marks


def _answerable(functions: tuple[Unit, ...], scrutiny: dict[str, Scrutiny]) -> list[str]:
    """The files outside the scan for which a finding counts."""
    paths = {function.path for function in functions}
    has_scanned_code = not paths <= scrutiny.keys()
    outside = sorted(paths & scrutiny.keys())
    return [path for path in outside if has_scanned_code or scrutiny[path] is Scrutiny.ALL]
