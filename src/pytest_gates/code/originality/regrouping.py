"""Recognising an entry in a finding that no entry accepts, where names and paths do not tell."""

from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from functools import cached_property
from posixpath import dirname
from typing import TypeVar

from pytest_gates.code.allowlist.entries import Entry
from pytest_gates.code.allowlist.ids import own_name, path_of, qualified_name
from pytest_gates.code.allowlist.resolving import Listing
from pytest_gates.code.originality.copies import closest_score
from pytest_gates.code.originality.findings import families
from pytest_gates.code.originality.kinship import DRIFT_OF_A_NAMESAKE, ROUNDING
from pytest_gates.code.originality.levels import Copy
from pytest_gates.code.parse.unit import Unit, in_source_order

T = TypeVar("T", Listing, "Finding")

# What a move may have left of an id, from the most to the least.
_REMAINS: tuple[Callable[[str], str], ...] = (
    lambda name: f"{dirname(path_of(name))}::{qualified_name(name)}",
    qualified_name,
    lambda name: f"{dirname(path_of(name))}::{own_name(name)}",
    own_name,
)


class Finding:
    """Units that are copies of each other or share a block, by any of the gate's measures."""

    def __init__(self, units: frozenset[Unit], *, fails: bool) -> None:
        self.units = sorted(units, key=in_source_order)
        self.ids = [unit.id for unit in self.units]
        self.fails = fails

    @cached_property
    def score(self) -> Fraction:
        return closest_score(self.units)

    def could_be(self, entry: Entry) -> bool:
        """Whether it scores as the entry did. One that does not fail may have been there before."""
        if entry.score is None:
            return self.fails
        if self.fails:
            return abs(self.score - entry.score) <= DRIFT_OF_A_NAMESAKE
        return entry.score < 1 and abs(self.score - entry.score) <= ROUNDING


def open_findings(copies: list[Copy], excuses: dict[Unit, frozenset[Hashable]]) -> list[Finding]:
    """What the gate finds among units that share no excuse."""
    none: frozenset[Hashable] = frozenset()
    unexcused = [
        copy
        for copy in copies
        if excuses.get(copy.one.unit, none).isdisjoint(excuses.get(copy.other.unit, none))
    ]
    found = [family for family in families(unexcused) if len(family.functions) > 1]
    return [Finding(frozenset(one.functions), fails=one.level == "fail") for one in found]


def regrouped(listings: list[Listing], findings: list[Finding]) -> Iterator[dict[str, Unit]]:
    """For entries with no member left, the members of a finding that has just their names."""
    paired: set[Listing | Finding] = set()
    for remains in _REMAINS:
        wanted = _by_signature({listing: listing.gone for listing in listings}, remains, paired)
        offered = _by_signature({finding: finding.ids for finding in findings}, remains, paired)
        for signature, rivals in wanted.items():
            for listing, finding in _pairs(rivals, offered.get(signature, [])):
                paired.update((listing, finding))
                names = sorted(listing.gone, key=lambda name: (remains(name), name))
                units = sorted(finding.units, key=lambda unit: remains(unit.id))
                yield dict(zip(names, units, strict=True))


def _by_signature(
    ids: dict[T, list[str]], remains: Callable[[str], str], paired: set[Listing | Finding]
) -> dict[Hashable, list[T]]:
    index: dict[Hashable, list[T]] = {}
    for holder, names in ids.items():
        if holder not in paired:
            index.setdefault(tuple(sorted(map(remains, names))), []).append(holder)
    return index


def _pairs(listings: list[Listing], findings: list[Finding]) -> Iterator[tuple[Listing, Finding]]:
    """Entries and findings of one signature, told apart by their scores."""
    by_score: dict[Fraction | None, list[Listing]] = {}
    for listing in listings:
        by_score.setdefault(listing.entry.score, []).append(listing)
    for rivals in by_score.values():
        fitting = _fitting(rivals, findings, is_contested=len(by_score) > 1)
        # Entries that nothing tells apart may swap findings only if no reason is misplaced by it.
        terms = {(rival.entry.reason, rival.entry.expires) for rival in rivals}
        if len(fitting) <= len(rivals) and len(terms) == 1:
            yield from zip(rivals, fitting, strict=False)


def _fitting(
    rivals: list[Listing], findings: list[Finding], *, is_contested: bool
) -> list[Finding]:
    """The findings that entries of one score could be: of just that score, if there is doubt."""
    entry = rivals[0].entry
    fitting = [finding for finding in findings if finding.could_be(entry)]
    if entry.score is not None and (is_contested or len(fitting) > len(rivals)):
        return [finding for finding in fitting if abs(finding.score - entry.score) <= ROUNDING]
    return fitting
