"""A code gate's exhibits as the plain values that the HTML page is filled with.

They are plain so that an xdist worker can send them to the process that writes the page.
"""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from typing import Any

from pytest_gates.code.log import LogLine
from pytest_gates.code.page.exhibits import BINS_PER_UNIT, Comparison, Overview, Ranking
from pytest_gates.code.page.highlight import code_rows
from pytest_gates.code.page.side_by_side import aligned_rows
from pytest_gates.core.exact import limit_figure
from pytest_gates.core.verdict import Remark, Verdict

_MAX_ROWS = 300


def with_exhibits(
    verdict: Verdict, comparisons: list[Comparison | None], overview: Overview | None
) -> Verdict:
    remarks = tuple(map(_with_comparison, verdict.remarks, comparisons))
    return replace(verdict, remarks=remarks, overview=_overview(overview) if overview else None)


def _with_comparison(remark: Remark, comparison: Comparison | None) -> Remark:
    if not comparison:
        return remark
    rows = list(aligned_rows(comparison.explanation))
    shown = {
        "sides": [remark.places.index(place) for place in comparison.places],
        "rows": code_rows(rows[:_MAX_ROWS]),
        "cut": len(rows[_MAX_ROWS:]),
        "sections": comparison.explanation.sections,
        "advice": comparison.explanation.advice if comparison.explanation.left.is_whole else "",
    }
    return replace(remark, comparison=shown)


def _overview(overview: Overview) -> dict[str, Any]:
    return {
        "histogram": _histogram(overview),
        "log": list(map(_log_row, overview.log)),
        "unreviewed": overview.unreviewed,
        "rankings": list(map(_ranking, overview.rankings)),
    }


def _ranking(ranking: Ranking) -> dict[str, Any]:
    metric = ranking.metric
    functions = [
        {"score": metric.figure(score), "name": unit.name, "place": str(unit.place)}
        for unit, score in ranking.highest
    ]
    return {"heading": metric.noun.capitalize(), "max": ranking.maximum, "functions": functions}


def _log_row(line: LogLine) -> dict[str, Any]:
    return {
        "date": str(line.entry.date),
        "functions": line.entry.functions,
        "facts": "; ".join((line.scores, *line.notes)),
        "reason": " ".join(line.entry.reason.split()),
    }


def _histogram(overview: Overview) -> dict[str, Any]:
    options, floor = overview.options, overview.floor
    counts = Counter(int(score * BINS_PER_UNIT) for score in overview.nearest_scores)
    below = counts.pop(0, 0)
    bars = []
    for index in range(int(floor * BINS_PER_UNIT), BINS_PER_UNIT + 1):
        edge = Fraction(index, BINS_PER_UNIT)
        level = _level(edge, overview)
        bars.append({"label": limit_figure(edge), "count": counts[index], "level": level})
    lines = [
        (name, limit_figure(limit), float((limit - floor) * BINS_PER_UNIT))
        for name, limit in (("warn", options.warn_line), ("fail", options.fail))
    ]
    return {
        "bars": bars,
        "lines": lines,
        "most": max([1, *counts.values()]),
        "below": below,
        "floor": limit_figure(floor),
    }


def _level(score: Fraction, overview: Overview) -> str:
    if score >= overview.options.fail:
        return "fail"
    return "warn" if score >= overview.options.warn_line else "info"
