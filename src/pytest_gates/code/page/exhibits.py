"""The evidence that a page shows beside the verdicts. It is worked out only on request."""

from fractions import Fraction
from heapq import nlargest
from typing import NamedTuple

from pytest_gates.code.explain.excerpts import Excerpt
from pytest_gates.code.explain.explanation import Explanation, explain
from pytest_gates.code.explain.outlines import Outlines
from pytest_gates.code.log import LogLine, unreviewed, whole_log
from pytest_gates.code.matching.join import nearest_scores
from pytest_gates.code.originality.copies import large_enough
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.ratchet.gate import RatchetGate
from pytest_gates.code.ratchet.metric import Metric
from pytest_gates.code.run import Run
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.config.tables import OriginalityOptions
from pytest_gates.core.verdict import MAX_LISTED, Place, Remark, Verdict

BINS_PER_UNIT = 40
_HIGHEST_FLOOR = Fraction(3, 5)
_RANKED = 15


class Comparison(NamedTuple):
    """The closest two places of a remark, and what differs between them."""

    places: tuple[Place, Place]
    explanation: Explanation


class Ranking(NamedTuple):
    """The functions with the highest scores on one ratchet gate."""

    metric: Metric
    maximum: int
    highest: list[tuple[Unit, int]]


class Overview(NamedTuple):
    """The state of the whole project.

    `nearest_scores` has each compared function's score against its closest match, or 0 where that
    is under `floor`.
    """

    options: OriginalityOptions
    floor: Fraction
    nearest_scores: list[Fraction]
    rankings: list[Ranking]
    log: list[LogLine]
    unreviewed: int


def comparisons(scan: Scan, verdict: Verdict) -> list[Comparison | None]:
    """One for each remark."""
    outlines = Outlines(scan.files)
    return [_compare(scan, remark, outlines) for remark in verdict.remarks]


def overview(check: Run) -> Overview:
    scan, options = check.scan, check.config.originality
    floor = _histogram_floor(options)
    scores = nearest_scores([unit for unit in large_enough(scan) if unit.comparable], floor)
    ratchets = [gate for gate in check.gates.values() if isinstance(gate, RatchetGate)]
    shown = [gate for gate in ratchets if gate.name in {"complexity", *check.config.tables}]
    return Overview(
        options,
        floor,
        scores,
        [_ranking(gate, scan) for gate in shown],
        whole_log(check),
        unreviewed(check.allowlist),
    )


def _ranking(gate: RatchetGate, scan: Scan) -> Ranking:
    metric = gate.metric
    highest = nlargest(_RANKED, metric.scored(scan), key=metric.score)
    return Ranking(metric, gate.options.max, [(unit, metric.score(unit)) for unit in highest])


def _compare(scan: Scan, remark: Remark, outlines: Outlines) -> Comparison | None:
    located = [
        (unit, place)
        for place in remark.places[:MAX_LISTED]
        for unit in scan.find(f"{place.path}::{place.name}")
    ]
    if len(located) < 2:
        return None
    if remark.is_block:
        pair = located[:2]
        excerpts = [Excerpt(scan.tree, unit, unit.span_of(place)) for unit, place in pair]
    else:
        pair = located[:2]
        excerpts = [Excerpt(scan.tree, unit, outlines=outlines) for unit, _ in pair]
    (_, first_place), (_, second_place) = pair
    return Comparison((first_place, second_place), explain(*excerpts))


def _histogram_floor(options: OriginalityOptions) -> Fraction:
    """The edge of a bin, two bins or more under the warn line."""
    under_warn_line = int(options.warn_line * BINS_PER_UNIT) - 2
    first_bin = min(under_warn_line, int(_HIGHEST_FLOOR * BINS_PER_UNIT))
    return Fraction(max(first_bin, 1), BINS_PER_UNIT)
