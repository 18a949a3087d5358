"""The originality gate's findings: copies and pasted blocks, set against the allowlist."""

from collections.abc import Hashable, Iterator
from fractions import Fraction
from typing import NamedTuple, TypeVar

from pytest_gates.code.allowlist.entries import Allowlist
from pytest_gates.code.allowlist.resolving import Listing, by_function, unexpired
from pytest_gates.code.matching.blocks import Block
from pytest_gates.code.matching.components import Components
from pytest_gates.code.matching.groups import Excuses, Group
from pytest_gates.code.matching.search import closest_score
from pytest_gates.code.originality.cover import Cover
from pytest_gates.code.originality.nearby import Part, near_the_focus
from pytest_gates.code.originality.pasted import block_level, find_pasted
from pytest_gates.code.originality.remembered import Searched, remembered
from pytest_gates.code.originality.wholes import Wholes
from pytest_gates.code.parse.unit import Unit, in_source_order
from pytest_gates.code.scan.cache import Cache
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.verdict import Level

_RANKS = {"fail": 0, "warn": 1, "info": 2, "allowed": 3}

Found = TypeVar("Found", Group, Block)


class View(NamedTuple):
    """How `check-originality` narrows or widens the report."""

    threshold: Fraction | None = None
    top: int | None = None
    cross_module: bool = False


class Copies(NamedTuple):
    """`groups`, `edited` and `blocks` are ranked. `compared` are the functions large enough."""

    scan: Scan
    allowlist: Allowlist
    listings: list[Listing]
    cover: Cover
    compared: list[Unit]
    groups: list[Group]
    edited: list[Group]
    blocks: list[Block]

    def block_status(self, block: Block) -> Level:
        if len(block.functions) > 1 and self.cover.accepts(block.functions):
            return "allowed"
        return block_level(block, self.scan)


def find_copies(
    scan: Scan, allowlist: Allowlist, listings: list[Listing], compared: list[Unit], view: View
) -> Copies:
    live = unexpired(listings, allowlist)
    cover = Cover(by_function(live))
    if scan.selection.finds_only_focus:
        searched = _search_focus(scan, live, cover, view)
    else:
        whole = Part(scan.functions, scan.units, live, scan.cache)
        searched = remembered(lambda: _search(scan, whole, cover, view), scan, live, view)
    return Copies(scan, allowlist, listings, cover, compared, *searched)


def failing_among(units: list[Unit], scan: Scan) -> set[Unit]:
    """Those that would fail against another of the units, if no entry named them."""
    near, edited = Wholes(scan, {}).find(units, None)
    failing = {
        unit for group in near + edited if group.status == "fail" for unit in group.functions
    }
    if scan.config.originality.blocks == "fail":
        for block in find_pasted(scan, units, [], lambda _: False, Cache(None), cross_module=False):
            if block_level(block, scan) == "fail":
                failing.update(block.functions)
    return failing


def reported(findings: list[Found], scan: Scan) -> list[Found]:
    reports = scan.selection.reports
    return [found for found in findings if any(reports(unit.path) for unit in found.functions)]


def _search_focus(scan: Scan, live: list[Listing], cover: Cover, view: View) -> Searched:
    part = near_the_focus(scan, live, Wholes(scan, {}, view.threshold))
    groups, edited, blocks = _search(scan, part, cover, view)
    # The others were judged on a part of their evidence.
    return Searched(reported(groups, scan), reported(edited, scan), reported(blocks, scan))


def _search(scan: Scan, part: Part, cover: Cover, view: View) -> Searched:
    groups, edited = _unaccepted(scan, part, cover, view)
    groups += _allowed_groups(part.listings, view)
    groups.sort(key=_rank)
    edited.sort(key=_rank)
    blocks = find_pasted(
        scan, part.units, groups + edited, cover.accepts, part.cache, cross_module=view.cross_module
    )
    return Searched(groups, edited, blocks)


def _unaccepted(
    scan: Scan, part: Part, cover: Cover, view: View
) -> tuple[list[Group], list[Group]]:
    """The near-copies and the edited copies that no entry accepts."""
    excuses = dict(_excuses(cover, part.functions, view))
    groups, edited = Wholes(scan, excuses, view.threshold).find(part.functions, part.cache)
    # Siblings are rare and cost comparisons, so they are sought only in what would be reported.
    families = list(cover.siblings(groups + edited, scan))
    if not families:
        return groups, edited
    for siblings in families:
        for function in siblings:
            excuses[function] |= {siblings}
    return Wholes(scan, excuses, view.threshold).find(part.functions, part.cache)


def _excuses(cover: Cover, functions: list[Unit], view: View) -> Excuses:
    excuses: dict[Unit, frozenset[Hashable]] = {
        function: frozenset(listings) for function, listings in cover.items()
    }
    if view.cross_module:
        return {unit: excuses.get(unit, frozenset()) | {unit.path} for unit in functions}
    return excuses


def _allowed_groups(listings: list[Listing], view: View) -> Iterator[Group]:
    """Entries that share a function are one group."""
    components: Components[Unit] = Components()
    scores: dict[Unit, Fraction] = {}
    for listing in listings:
        functions = listing.functions
        distinct = {function.path for function in functions} if view.cross_module else functions
        if len(distinct) > 1:
            first, *others = functions
            scores[first] = max(closest_score(functions), scores.get(first, Fraction(0)))
            for other in others:
                components.link(first, other)
    for members in components:
        score = max(scores.get(function, Fraction(0)) for function in members)
        yield Group("allowed", score, tuple(sorted(members, key=in_source_order)))


def _rank(group: Group) -> tuple[int, int, float, tuple[str, int, str]]:
    first = in_source_order(group.functions[0])
    return _RANKS[group.status], -group.savings, -float(group.score), first
