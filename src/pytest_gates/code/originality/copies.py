"""The originality gate's findings in a scan, set against the allowlist."""

from collections.abc import Sequence
from fractions import Fraction
from operator import attrgetter
from typing import Literal, NamedTuple

from pytest_gates.code.allowlist.base import Base
from pytest_gates.code.allowlist.entries import Allowlist
from pytest_gates.code.allowlist.resolving import Listing, resolve, unexpired
from pytest_gates.code.matching.jaccard import jaccard
from pytest_gates.code.matching.pairs import find_pairs
from pytest_gates.code.originality.cover import SECTION, Cover
from pytest_gates.code.originality.findings import Finding, families, merged
from pytest_gates.code.originality.levels import Copy, judged
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan


class View(NamedTuple):
    """How a report narrows or widens the findings.

    A hint takes a second parse, so `hints` says which findings are shown, and so get one: the first
    few "failures", the "first" few of any level, or "all".
    """

    threshold: Fraction | None = None
    top: int | None = None
    cross_module: bool = False
    hints: Literal["failures", "first", "all"] = "failures"


class Copies(NamedTuple):
    """`compared` are the functions large enough. `failing` would fail with no allowlist."""

    scan: Scan
    allowlist: Allowlist
    listings: list[Listing]
    cover: Cover
    compared: list[Unit]
    findings: list[Finding]
    failing: list[Copy]
    # Those that hold a block twice. It only warns, but would fail once they are split.
    repeating: list[Unit]

    @property
    def duplicated_share(self) -> Fraction:
        """Of all lines of code, those in a copy that fails or that an entry keeps from failing."""
        spans = merged(span for copy in self.failing for span in (copy.one, copy.other))
        all_lines = sum(unit.code_lines for unit in self.scan.units)
        return Fraction(sum(span.code_lines for span in spans), all_lines or 1)


def find_copies(scan: Scan, view: View) -> list[Copy]:
    """Every pair that has a level, whatever the allowlist says."""
    lowest = Fraction(min(view.threshold or 1, scan.config.originality.warn_line))
    pairs = find_pairs(scan, large_enough(scan), lowest)
    copies = filter(None, (judged(pair, scan, lowest) for pair in pairs))
    if view.cross_module:
        return [copy for copy in copies if copy.one.unit.path != copy.other.unit.path]
    return list(copies)


def large_enough(scan: Scan) -> list[Unit]:
    least = scan.config.originality.min_nodes
    return [unit for unit in scan.units if unit.size >= scan.min_nodes.get(unit.path, least)]


def compared_in(scan: Scan) -> list[Unit]:
    return [unit for unit in large_enough(scan) if unit.comparable]


def set_against(scan: Scan, allowlist: Allowlist, base: Base | None, copies: list[Copy]) -> Copies:
    failing = [copy for copy in copies if copy.level == "fail"]
    suspects = {span.unit for copy in failing for span in (copy.one, copy.other)}
    listings = resolve(scan, allowlist, SECTION, suspects, base)
    cover = Cover(unexpired(listings, allowlist), failing)
    judged_copies = [
        copy._replace(level="allowed") if cover.accepts(copy) else copy for copy in copies
    ]
    repeating = [copy.one.unit for copy in copies if copy.one.unit is copy.other.unit]
    findings = families(judged_copies)
    return Copies(scan, allowlist, listings, cover, compared_in(scan), findings, failing, repeating)


def closest_score(functions: Sequence[Unit]) -> Fraction:
    """The score of the closest two, as far as neighbours in size show it."""
    ordered = sorted(functions, key=attrgetter("size", "shape"))
    return max(map(jaccard, ordered, ordered[1:]), default=Fraction(1))
