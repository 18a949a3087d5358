"""The replay dashboard: one page, in the style of the gates' report."""

from math import log2
from typing import TYPE_CHECKING, Any

from pytest_gates.core.verdict import Verdict
from pytest_gates.replay.metrics.summary import ReplayReport
from pytest_gates.replay.report.charts import (
    Chart,
    Point,
    lever_charts,
    report_charts,
    scaling_charts,
)
from pytest_gates.replay.report.tables import Table, report_notes, report_tables, sweep_tables
from pytest_gates.report.page import render_page

if TYPE_CHECKING:
    from pytest_gates.replay.sweep.tiers import Sweep

_WORST_EPISODES = 50
_MAX_TICKS = 9
_QUARTERS = (0.0, 0.25, 0.5, 0.75, 1.0)
# The class in page.css that colours each series.
_TONES = ("info", "fail", "warn", "passed", "other", "plain")
# The plot area within each SVG.
_LEFT, _RIGHT, _TOP, _BOTTOM = 62, 362, 12, 202


def dashboard(verdict: Verdict, report: ReplayReport | None, sweep: "Sweep | None") -> str:
    """The page for a run or a sweep. With neither, it shows only why there is none."""
    title = "Replay"
    overview: list[Chart] = []
    scaling: list[Chart] = []
    tables: list[Table] = []
    notes: list[str] = []
    if report:
        overview += report_charts(report)
        tables += report_tables(report, _WORST_EPISODES)
        notes += report_notes(report)
    if sweep:
        title = f"Sweep: {sweep.name}"
        overview += lever_charts(sweep)
        scaling += scaling_charts(sweep)
        # After the run's two tables of totals, and before its long list of episodes.
        tables = [*tables[:2], *sweep_tables(sweep), *tables[2:]]
    sections = {
        "Errors that repeat, and errors that scatter": [_drawing(chart) for chart in overview],
        "Scaling, with 95% intervals": [_drawing(chart) for chart in scaling],
    }
    return render_page(
        "dashboard.html",
        title=title,
        status=verdict.status,
        verdict=verdict,
        notes=notes,
        sections=sections,
        tables=tables,
    )


def _drawing(chart: Chart) -> dict[str, Any]:
    """A chart in the coordinates of its SVG."""
    ticks = _x_ticks(chart)
    margin = 0.4 if chart.names else 0
    x_range = (min(ticks) - margin, max(ticks) + margin)
    middle = (len(chart.series) - 1) / 2
    series = []
    for index, (name, tone) in enumerate(zip(chart.series, _TONES, strict=False)):
        shift = _series_gap(chart) * (index - middle)
        dots = [_dot(point, x_range, shift) for point in chart.series[name]]
        series.append((name, tone, dots))
    return {
        "chart": chart,
        "series": series,
        "x_ticks": [(_across(x, x_range), label) for x, label in ticks.items()],
        "y_ticks": [(_up(share), f"{share:g}") for share in _QUARTERS],
    }


def _series_gap(chart: Chart) -> int:
    """How far apart the series are set, so that equal values do not hide each other."""
    if chart.names:
        return 8
    return 3 if chart.joined else 0


def _x_ticks(chart: Chart) -> dict[float, str]:
    """The label for each x that gets one."""
    if chart.names:
        return dict(enumerate(chart.names))
    values = chart.x_values if chart.joined else list(_QUARTERS)
    if not values:
        return {0: "0"}
    stride = len(values) // _MAX_TICKS + 1
    # The last value is always labelled, and none that would crowd it.
    labelled = [*values[:-stride:stride], values[-1]]
    return {x: f"{x:g}" for x in labelled}


def _dot(point: Point, x_range: tuple[float, float], shift: float) -> dict[str, Any]:
    title = f"{point.y:.3f}"
    if point.weight > 1:
        title += f", {point.weight:,} episodes"
    return {
        "x": round(_across(point.x, x_range) + shift, 1),
        "y": _up(point.y),
        "radius": round(min(10, 3 + log2(point.weight)), 1),
        "range": [_up(bound) for bound in point.interval or ()],
        "title": title,
    }


def _across(x: float, x_range: tuple[float, float]) -> float:
    low, high = x_range
    share = (x - low) / (high - low) if high > low else 0.5
    return round(_LEFT + (_RIGHT - _LEFT) * share, 1)


def _up(share: float) -> float:
    return round(_BOTTOM - (_BOTTOM - _TOP) * share, 1)
