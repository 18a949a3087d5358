"""The evidence that a page shows beside the verdicts. It is worked out only on request.

It is in plain values, so that an xdist worker can send it to the process that writes the page.
"""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from heapq import nlargest
from typing import Any

from pytest_gates.code.explain.explanation import Explanation
from pytest_gates.code.explain.listing import listing_of
from pytest_gates.code.log import LogLine, unreviewed, whole_log
from pytest_gates.code.matching.join import nearest_scores
from pytest_gates.code.originality.copies import compared_in
from pytest_gates.code.originality.newcomers import Ages
from pytest_gates.code.page.highlight import highlighted
from pytest_gates.code.parse.unit import Span
from pytest_gates.code.ratchet.gate import RatchetGate
from pytest_gates.code.run import Run
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.config.tables import OriginalityOptions
from pytest_gates.core.errors import GatesError
from pytest_gates.core.exact import limit_figure
from pytest_gates.core.verdict import Remark, Verdict

# The histogram has this many bins from 0 to 1, and starts no higher than a score of 0.6.
_BINS = 40
_HIGHEST_FIRST_BIN = 24
_RANKED = 15


def with_exhibits(run: Run, verdict: Verdict) -> Verdict:
    """The verdict with the state of the whole project, and the shared form of each finding."""
    try:
        overview = _overview(run)
    except GatesError:
        overview = None  # The gate that met this error reports it.

    ages = Ages(run.scan)
    remarks = tuple(_with_form(remark, run.scan, ages) for remark in verdict.remarks)
    return replace(verdict, remarks=remarks, overview=overview)


def _with_form(remark: Remark, scan: Scan, ages: Ages) -> Remark:
    """A remark that is not about copies stays as it is."""
    spans = []
    for place in remark.places:
        for unit in scan.find(f"{place.path}::{place.name}"):
            spans.append(Span(unit, *unit.span_of(place)))
    if len(spans) < 2 or remark.is_question:
        return remark

    changed_last = ages.changed_last([span.place for span in spans])
    listing = listing_of(Explanation(scan, spans), changed_last)
    code = [(highlighted(code), note) for code, note in listing.code]
    return replace(remark, comparison=listing._replace(code=code)._asdict())


def _overview(run: Run) -> dict[str, Any]:
    shown = {"complexity", *run.config.tables}
    rankings = [
        _ranking(gate, run.scan)
        for gate in run.gates.values()
        if isinstance(gate, RatchetGate) and gate.name in shown
    ]
    return {
        "histogram": _histogram(run.scan, run.config.originality),
        "log": list(map(_log_row, whole_log(run))),
        "unreviewed": unreviewed(run.allowlist),
        "rankings": rankings,
    }


def _ranking(gate: RatchetGate, scan: Scan) -> dict[str, Any]:
    """The functions with the highest scores."""
    metric = gate.metric
    scored = scan.with_lambdas if metric.scores_lambdas else scan
    functions = [
        {"score": metric.figure(metric.score(unit)), "name": unit.name, "place": str(unit.place)}
        for unit in nlargest(_RANKED, scored.functions, key=metric.score)
    ]
    return {"heading": metric.noun.capitalize(), "max": gate.options.max, "functions": functions}


def _log_row(line: LogLine) -> dict[str, Any]:
    return {
        "date": str(line.entry.date),
        "functions": line.entry.functions,
        "facts": line.facts,
        "reason": " ".join(line.entry.reason.split()),
    }


def _histogram(scan: Scan, options: OriginalityOptions) -> dict[str, Any]:
    """Each function's score against its closest match, from two bins under the warn line."""
    under_warn_line = int(options.warn_line * _BINS) - 2
    first_bin = max(min(under_warn_line, _HIGHEST_FIRST_BIN), 1)
    floor = Fraction(first_bin, _BINS)

    counts = Counter(int(score * _BINS) for score in nearest_scores(compared_in(scan), floor))
    below = counts.pop(0, 0)  # A score under the floor comes as 0.

    bars = []
    for index in range(first_bin, _BINS + 1):
        edge = Fraction(index, _BINS)
        level = _level(edge, options)
        bars.append({"label": limit_figure(edge), "count": counts[index], "level": level})
    lines = [
        (name, limit_figure(limit), float(limit * _BINS - first_bin))
        for name, limit in (("warn", options.warn_line), ("fail", options.fail))
    ]
    return {
        "bars": bars,
        "lines": lines,
        "most": max([1, *counts.values()]),
        "below": below,
        "floor": limit_figure(floor),
    }


def _level(score: Fraction, options: OriginalityOptions) -> str:
    if score >= options.fail:
        return "fail"
    return "warn" if score >= options.warn_line else "info"
