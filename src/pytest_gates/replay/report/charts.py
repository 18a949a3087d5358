"""What the replay charts show. The dashboard draws them as SVG, and `gates sweep` as PNG."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from pytest_gates.replay.metrics.summary import ReplayReport

if TYPE_CHECKING:
    from pytest_gates.replay.sweep.tiers import Sweep

METRICS = ("error", "disagreement", "incoherence")
_MAX_STEPS_DRAWN = 200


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

    @property
    def x_values(self) -> list[float]:
        """Every x that has a point, in order."""
        return sorted({point.x for points in self.series.values() for point in points})


def report_charts(report: ReplayReport) -> Iterator[Chart]:
    """The charts of one run: its metrics by step, and its episodes if any has a benchmark."""
    yield _steps_chart(report)
    if any(episode.error is not None for episode in report.episodes):
        yield _episodes_chart(report)


def scaling_charts(sweep: "Sweep") -> Iterator[Chart]:
    """A chart for each factor and metric, with a curve for each lever."""
    for factor in dict.fromkeys(point.factor for point in sweep.points):
        for metric in METRICS:
            curves = _curves(sweep, factor, metric)
            yield Chart(f"{metric.capitalize()} by {factor}", factor, metric, curves)


def lever_charts(sweep: "Sweep") -> Iterator[Chart]:
    """The chart that compares the levers, if the sweep has any."""
    if not sweep.levers:
        return
    metrics = (*METRICS, "abstention")
    series = {}
    for lever, result in sweep.levers.items():
        shares = [getattr(result, metric) for metric in metrics]
        series[lever] = _known_points(enumerate(shares))
    yield Chart(
        title="Levers, over all tiers",
        x_label=", ".join(metrics),
        y_label="share",
        series=series,
        joined=False,
        names=("E", "D", "I", "abstention"),
    )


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
    return Chart(title, "disagreement", "error", series, joined=False)


def _curves(sweep: "Sweep", factor: str, metric: str) -> dict[str, list[Point]]:
    curves: dict[str, list[Point]] = {point.lever: [] for point in sweep.points}
    for point in sweep.points:
        share = getattr(point, metric)
        if point.factor == factor and share is not None:
            interval = getattr(point, f"{metric}_interval")
            curves[point.lever].append(Point(point.level, share, interval))
    return curves


def _known_points(pairs: Iterable[tuple[int, float | None]]) -> list[Point]:
    return [Point(x, y) for x, y in pairs if y is not None]
