"""A sweep's scaling curves as one PNG, with matplotlib."""

import io

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pytest_gates.core.words import printable, shorten
from pytest_gates.replay.report.charts import METRICS, Chart, Point, scaling_charts
from pytest_gates.replay.sweep.tiers import Sweep

_MARKERS = "os^Dv*"
_MAX_TICKS = 8


def sweep_png(sweep: Sweep) -> bytes:
    """Draw a grid of charts, with a row for each factor and a column for each metric."""
    charts = list(scaling_charts(sweep))
    rows = len(charts) // len(METRICS)
    figure = Figure(figsize=(10.5, 2.7 * rows + 0.8), layout="constrained")
    figure.suptitle(f"{shorten(printable(sweep.name))}: 95% intervals", parse_math=False)
    grid = figure.subplots(rows, len(METRICS), squeeze=False)
    for axes, chart in zip(grid.flat, charts, strict=True):
        _draw_chart(axes, chart)
    if sweep.levers:
        handles, labels = figure.axes[0].get_legend_handles_labels()
        figure.legend(handles, labels, loc="outside lower center", ncols=len(labels), frameon=False)
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=100, metadata={"Software": None})
    return image.getvalue()


def _draw_chart(axes: Axes, chart: Chart) -> None:
    for (name, points), marker in zip(chart.series.items(), _MARKERS, strict=False):
        _draw_curve(axes, name, points, marker)
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label, ylim=(-0.03, 1.03))
    if len(chart.x_values) <= _MAX_TICKS:
        axes.set_xticks(chart.x_values)
    axes.grid(alpha=0.3)


def _draw_curve(axes: Axes, name: str, points: list[Point], marker: str) -> None:
    levels = [point.x for point in points]
    shares = [point.y for point in points]
    [curve] = axes.plot(levels, shares, marker=marker, markersize=4, label=name)
    band = [(point.x, *point.interval) for point in points if point.interval]
    if band:
        xs, lows, highs = zip(*band, strict=True)
        axes.fill_between(xs, lows, highs, color=curve.get_color(), alpha=0.15, linewidth=1.5)
