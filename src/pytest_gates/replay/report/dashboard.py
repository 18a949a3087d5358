"""The replay dashboard: its charts, and the page that draws them as SVG."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from math import log2
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from pytest_gates.core.verdict import Verdict
from pytest_gates.replay.metrics.episode import METRICS
from pytest_gates.replay.metrics.summary import ReplayReport
from pytest_gates.replay.report.formats import (
    Table,
    report_notes,
    report_tables,
    sweep_tables,
)
from pytest_gates.report.page import render_page

if TYPE_CHECKING:
    from pytest_gates.replay.sweep.tiers import Sweep

_MAX_STEPS_DRAWN = 200
_WORST_EPISODES = 50
_MAX_TICKS = 9
_QUARTERS = (0.0, 0.25, 0.5, 0.75, 1.0)
# The class in page.css that colours each series.
_TONES = ("info", "fail", "warn", "passed", "other", "plain")
# The plot area within each SVG.
_LEFT, _RIGHT, _TOP, _BOTTOM = 62, 362, 12, 202


class Point(NamedTuple):
    """A dot in a chart. `interval` is around y, and `weight` counts the episodes that it holds."""

    x: float
    y: float
    interval: tuple[float, float] | None = None
    weight: int = 1


@dataclass(frozen=True)
class Chart:
    """Named series of points, which a line connects if `joined` is set.

    Every y is a share, from 0 to 1. Where `names` is given, each x is an index into it.
    """

    title: str
    x_label: str
    y_label: str
    series: dict[str, list[Point]]
    joined: bool = True
    names: tuple[str, ...] = ()
    # How far apart the series are drawn, so that equal values do not hide each other.
    gap: int = 3

    @property
    def x_values(self) -> list[float]:
        """Every x that has a point, in order."""
        return sorted({point.x for points in self.series.values() for point in points})


def dashboard(verdict: Verdict, report: ReplayReport | None, sweep: "Sweep | None") -> str:
    """The page for a run or a sweep. With neither, it shows only why there is none."""
    overview = []
    tables: list[Table] = []
    if report:
        overview.append(_steps_chart(report))
        if report.error is not None:
            overview.append(_episodes_chart(report))
        tables += report_tables(report, _WORST_EPISODES)
    if sweep:
        # After the run's two tables of totals, and before its long list of episodes.
        tables[2:2] = sweep_tables(sweep)
        if sweep.levers:
            overview.append(_levers_chart(sweep))
    scaling = scaling_charts(sweep) if sweep else ()
    return render_page(
        "dashboard.html",
        title=f"Sweep: {sweep.name}" if sweep else "Replay",
        status=verdict.status,
        verdict=verdict,
        notes=list(report_notes(report)) if report else [],
        sections={
            "Errors that repeat, and errors that scatter": list(map(_drawing, overview)),
            "Scaling, with 95% intervals": list(map(_drawing, scaling)),
        },
        tables=tables,
    )


def scaling_charts(sweep: "Sweep") -> Iterator[Chart]:
    """A chart for each factor and metric, with a curve for each lever."""
    factors = dict.fromkeys(point.factor for point in sweep.points)
    for factor, metric in product(factors, METRICS):
        curves: dict[str, list[Point]] = {point.lever: [] for point in sweep.points}
        for point in sweep.points:
            share = getattr(point, metric)
            if point.factor == factor and share is not None:
                interval = getattr(point, f"{metric}_interval")
                curves[point.lever].append(Point(point.level, share, interval))
        yield Chart(f"{metric.capitalize()} by {factor}", factor, metric, curves)


def _levers_chart(sweep: "Sweep") -> Chart:
    metrics = (*METRICS, "abstention")
    series = {
        lever: _known_points(enumerate(attrgetter(*metrics)(result)))
        for lever, result in sweep.levers.items()
    }
    names = ("E", "D", "I", "abstention")
    title = "Levers, over all tiers"
    return Chart(title, ", ".join(metrics), "share", series, joined=False, names=names, gap=8)


def _steps_chart(report: ReplayReport) -> Chart:
    stride = len(report.by_step) // _MAX_STEPS_DRAWN + 1
    steps = list(enumerate(report.by_step, 1))[::stride]
    series = {}
    for metric in METRICS:
        series[metric] = _known_points((number, getattr(step, metric)) for number, step in steps)
    return Chart("Incoherence over steps", "step", "share", series)


def _episodes_chart(report: ReplayReport) -> Chart:
    """Episodes of one kind that fall on the same spot make one heavier point."""
    spots = Counter(
        (episode.kind or "no error", round(episode.disagreement or 0, 2), round(episode.error, 2))
        for episode in report.episodes
        if episode.error is not None
    )
    series: dict[str, list[Point]] = {"no error": [], "coherent": [], "incoherent": []}
    for (kind, disagreement, error), episodes in spots.items():
        series[kind].append(Point(disagreement, error, weight=episodes))
    title = "Error against disagreement, by episode"
    return Chart(title, "disagreement", "error", series, joined=False, gap=0)


def _known_points(pairs: Iterable[tuple[int, float | None]]) -> list[Point]:
    return [Point(x, y) for x, y in pairs if y is not None]


def _drawing(chart: Chart) -> dict[str, Any]:
    """A chart in the coordinates of its SVG."""
    ticks = _x_ticks(chart)
    margin = 0.4 if chart.names else 0
    low, high = min(ticks) - margin, max(ticks) + margin

    def across(x: float, shift: float = 0) -> float:
        share = (x - low) / (high - low) if high > low else 0.5
        return round(_LEFT + (_RIGHT - _LEFT) * share + shift, 1)

    series = []
    for index, (name, tone) in enumerate(zip(chart.series, _TONES, strict=False)):
        shift = chart.gap * (index - (len(chart.series) - 1) / 2)
        dots = [_dot(point, across(point.x, shift)) for point in chart.series[name]]
        series.append((name, tone, dots))
    return {
        "chart": chart,
        "series": series,
        "x_ticks": [(across(x), label) for x, label in ticks.items()],
        "y_ticks": [(_up(share), f"{share:g}") for share in _QUARTERS],
    }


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


def _dot(point: Point, x: float) -> dict[str, Any]:
    title = f"{point.y:.3f}"
    if point.weight > 1:
        title += f", {point.weight:,} episodes"
    return {
        "x": x,
        "y": _up(point.y),
        "radius": round(min(10, 3 + log2(point.weight)), 1),
        "range": [_up(bound) for bound in point.interval or ()],
        "title": title,
    }


def _up(share: float) -> float:
    return round(_BOTTOM - (_BOTTOM - _TOP) * share, 1)
