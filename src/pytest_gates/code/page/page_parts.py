"""A code gate's exhibits as the plain values that the HTML page is filled with.

They are plain so that an xdist worker can send them to the process that writes the page.
"""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from typing import Any

from pytest_gates.code.explain.listing import Listing
from pytest_gates.code.log import LogLine
from pytest_gates.code.page.exhibits import BINS_PER_UNIT, Overview, Ranking
from pytest_gates.code.page.highlight import highlighted
from pytest_gates.core.exact import limit_figure
from pytest_gates.core.verdict import Remark, Verdict


def with_exhibits(
    verdict: Verdict, listings: list[Listing | None], overview: Overview | None
) -> Verdict:
    remarks = tuple(map(_with_form, verdict.remarks, listings))
    return replace(verdict, remarks=remarks, overview=_overview(overview) if overview else None)


def _with_form(remark: Remark, listing: Listing | None) -> Remark:
    if not listing or remark.is_question:
        return remark
    code = [(highlighted(code), note) for code, note in listing.code]
    return replace(remark, comparison=listing._replace(code=code)._asdict())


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
