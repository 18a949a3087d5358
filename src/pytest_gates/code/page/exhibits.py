"""The evidence that a page shows beside the verdicts. It is worked out only on request."""

from fractions import Fraction
from heapq import nlargest
from typing import NamedTuple

from pytest_gates.code.explain.explanation import Explanation
from pytest_gates.code.explain.listing import Listing, listing_of
from pytest_gates.code.log import LogLine, unreviewed, whole_log
from pytest_gates.code.matching.join import nearest_scores
from pytest_gates.code.originality.copies import large_enough
from pytest_gates.code.originality.newcomers import Ages
from pytest_gates.code.parse.unit import Span, Unit
from pytest_gates.code.ratchet.gate import RatchetGate
from pytest_gates.code.ratchet.metric import Metric
from pytest_gates.code.run import Run
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.config.tables import OriginalityOptions
from pytest_gates.core.verdict import Verdict

BINS_PER_UNIT = 40
_HIGHEST_FLOOR = Fraction(3, 5)
_RANKED = 15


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


def shared_forms(scan: Scan, verdict: Verdict) -> list[Listing | None]:
    """One for each remark, or None for a remark that is not about copies."""
    ages = Ages(scan)
    listings: list[Listing | None] = []
    for remark in verdict.remarks:
        spans = []
        for place in remark.places:
            for unit in scan.find(f"{place.path}::{place.name}"):
                spans.append(Span(unit, *unit.span_of(place)))
        if len(spans) < 2:
            listings.append(None)
            continue
        changed_last = ages.changed_last([span.place for span in spans])
        listings.append(listing_of(Explanation(scan, spans), changed_last))
    return listings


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


def _histogram_floor(options: OriginalityOptions) -> Fraction:
    """The edge of a bin, two bins or more under the warn line."""
    under_warn_line = int(options.warn_line * BINS_PER_UNIT) - 2
    first_bin = min(under_warn_line, int(_HIGHEST_FLOOR * BINS_PER_UNIT))
    return Fraction(max(first_bin, 1), BINS_PER_UNIT)
