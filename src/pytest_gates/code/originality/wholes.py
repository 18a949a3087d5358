"""Copies of whole functions: near-copies by their shapes, and edited copies by their words."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from fractions import Fraction
from functools import partial

from pytest_gates.code.matching.groups import Excuses, Group, find_groups
from pytest_gates.code.matching.jaccard import by_shape
from pytest_gates.code.matching.match import AnyMatch, FamilyMatch
from pytest_gates.code.matching.search import find_matches
from pytest_gates.code.matching.wordings import by_wording, find_edited_matches, strong_matches
from pytest_gates.code.originality.leniency import with_leniency
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.cache import Cache
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.config.tables import OriginalityOptions
from pytest_gates.core.verdict import Level

LEVELS: dict[str, Level] = {"fail": "fail", "warn": "warn", "info": "info"}
# Words are evidence that a shape is not, so edited copies may be smaller than `min-nodes`.
_TINY_NODES = 10


class Wholes:
    """The search among a scan's functions, or among some of them."""

    def __init__(self, scan: Scan, excuses: Excuses, lowest: Fraction | None = None) -> None:
        self._scan = scan
        self._options = scan.config.originality
        self._excuses = excuses
        self._lowest = min(lowest or self._options.warn_line, self._options.warn_line)

    def find(self, functions: list[Unit], cache: Cache | None) -> tuple[list[Group], list[Group]]:
        """The near-copies, and the edited copies that they do not show already."""
        functions = self._over_their_floors(functions)
        near = self._near_copies(comparable(functions, self._options), cache)
        near = with_leniency(near, self._near_copies, self._scan)
        if self._options.edited == "off":
            return near, []
        edited = self._edited_copies(functions, near, cache)
        failing = Known(group for group in edited if group.status == "fail")
        near = [
            group for group in near if group.status == "fail" or not failing.has(group.functions)
        ]
        return near, edited

    def matches(
        self, functions: list[Unit], cache: Cache
    ) -> Iterator[tuple[dict[int, list[Unit]], Iterable[AnyMatch]]]:
        """The classes and the matches of each measure, from which `find` makes its groups."""
        functions = self._over_their_floors(functions)
        settings = cache_settings(self._scan)
        compared = comparable(functions, self._options)
        yield by_shape(compared), find_matches(compared, self._lowest, cache, *settings)
        if self._options.edited != "off":
            classes = by_wording(self._large_enough_to_edit(functions))
            yield classes, find_edited_matches(classes, cache, *settings)

    def _over_their_floors(self, functions: list[Unit]) -> list[Unit]:
        floors = self._scan.min_nodes
        if not floors:
            return functions
        return [unit for unit in functions if unit.size >= floors.get(unit.path, 0)]

    def _near_copies(self, functions: list[Unit], cache: Cache | None = None) -> list[Group]:
        options = self._options
        matches = find_matches(functions, self._lowest, cache, *cache_settings(self._scan))
        lines: list[tuple[Level, Fraction]]
        lines = [("fail", options.fail), ("warn", options.warn_line), ("info", self._lowest)]
        return find_groups(by_shape(functions), matches, self._excuses, lines)

    def _edited_copies(
        self, functions: list[Unit], near: list[Group], cache: Cache | None
    ) -> list[Group]:
        classes = by_wording(self._large_enough_to_edit(functions))
        matches = list(find_edited_matches(classes, cache, *cache_settings(self._scan)))
        level = LEVELS[self._options.edited]
        strong = []
        if level != "info":
            louder = [group for group in near if group.status in ("fail", level)]
            strong = self._lenient_groups(level, self._excused_by(louder), classes, matches)
            shown = Known(near)
            strong = [
                group for group in strong if not (group.let_off_as and shown.has(group.functions))
            ]
        excuses = self._excused_by(near + strong)
        return strong + self._lenient_groups("info", excuses, classes, matches)

    def _large_enough_to_edit(self, functions: list[Unit]) -> Iterator[Unit]:
        """Those of `min-nodes`. Unless that was raised, also tiny ones of several statements."""
        min_nodes = self._options.min_nodes
        tiny = _TINY_NODES if min_nodes <= OriginalityOptions.min_nodes else min_nodes
        for unit in functions:
            is_large = unit.size >= min_nodes or (unit.size >= tiny and not unit.is_one_statement)
            if is_large and unit.comparable:
                yield unit

    def _lenient_groups(
        self,
        level: Level,
        excuses: Excuses,
        classes: dict[int, list[Unit]],
        matches: list[AnyMatch],
    ) -> list[Group]:
        # Every match informs. Only the strong ones take a higher level.
        if level != "info":
            matches = list(strong_matches(matches, classes))
        search = partial(_edited_groups, level, excuses, matches)
        return with_leniency(search(classes), lambda some: search(by_wording(some)), self._scan)

    def _excused_by(self, groups: list[Group]) -> Excuses:
        """Two functions that one finding shows are no pair for the next."""
        excuses: dict[Unit, frozenset[Hashable]] = dict(self._excuses)
        for number, group in enumerate(groups):
            for function in group.functions:
                excuses[function] = excuses.get(function, frozenset()) | {number}
        return excuses


class Known:
    """Groups, arranged to say quickly whether one of them has all of some functions."""

    def __init__(self, groups: Iterable[Group]) -> None:
        self._groups_of: dict[Unit, list[set[Unit]]] = {}
        for group in groups:
            members = set(group.functions)
            for function in members:
                self._groups_of.setdefault(function, []).append(members)

    def has(self, functions: Iterable[Unit]) -> bool:
        first, *others = functions
        return any(members.issuperset(others) for members in self._groups_of.get(first, ()))


def comparable(functions: Iterable[Unit], options: OriginalityOptions) -> list[Unit]:
    smallest = options.min_nodes
    return [unit for unit in functions if unit.size >= smallest and unit.comparable]


def cache_settings(scan: Scan) -> tuple[object, ...]:
    """What names a scan's cached matches, so that runs on other parts of a tree keep their own."""
    return scan.selection.roots, scan.config.originality.min_nodes, scan.config.include_tests


def _edited_groups(
    level: Level, excuses: Excuses, matches: list[AnyMatch], wordings: dict[int, list[Unit]]
) -> list[Group]:
    """The groups that the matches make of these functions, which may be only some of all."""
    classes = defaultdict(list, wordings)
    among = [match for match in matches if isinstance(match, FamilyMatch) or match.first in classes]
    groups = find_groups(classes, among, excuses, [(level, Fraction(0))])
    return [group._replace(is_edited=True) for group in groups]
