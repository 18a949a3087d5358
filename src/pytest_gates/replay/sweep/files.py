"""The files of a sweep: its points as CSV, and its scaling curves as one PNG."""

import csv
import io
from typing import Any

from pytest_gates.core.words import printable, shorten
from pytest_gates.replay.metrics.episode import METRICS
from pytest_gates.replay.report.dashboard import Chart, scaling_charts
from pytest_gates.replay.sweep.tiers import Sweep

# What stands near the start of each file, and tells it from a user's file of the same name.
MARKS = {
    "sweep.csv": b"version,scenario,lever,",
    "sweep.png": b"pytest-gates",
    "forecaster.json": b'"high_disagreement":',
}
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_MARKERS = "os^Dv*"
_MAX_TICKS = 8


def sweep_csv(sweep: Sweep) -> bytes:
    """A row for each tier and lever, and a column for each field of `SweepPoint`."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for point in sweep.points:
        row = {"version": 1, "scenario": sweep.name}
        for name, value in vars(point).items():
            if name.endswith("_interval"):
                metric = name.removesuffix("_interval")
                row[f"{metric}_low"], row[f"{metric}_high"] = value or (None, None)
            else:
                row[name] = value
        if not text.tell():
            writer.writerow(row)
        writer.writerow(map(_cell, row.values()))
    return text.getvalue().encode()


def sweep_png(sweep: Sweep) -> bytes:
    """Draw a grid of charts, with a row for each factor and a column for each metric."""
    from matplotlib.figure import Figure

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
    figure.savefig(image, format="png", dpi=100, metadata={"Software": "pytest-gates"})
    return image.getvalue()


def _draw_chart(axes: Any, chart: Chart) -> None:
    for (name, points), marker in zip(chart.series.items(), _MARKERS, strict=False):
        levels = [point.x for point in points]
        heights = [point.y for point in points]
        [curve] = axes.plot(levels, heights, marker=marker, markersize=4, label=name)
        band = [(point.x, *point.interval) for point in points if point.interval]
        if band:
            edges = zip(*band, strict=True)
            axes.fill_between(*edges, color=curve.get_color(), alpha=0.15, linewidth=1.5)
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label, ylim=(-0.03, 1.03))
    if len(chart.x_values) <= _MAX_TICKS:
        axes.set_xticks(chart.x_values)
    axes.grid(alpha=0.3)


def _cell(value: object) -> object:
    if isinstance(value, str):
        # Where the separator is a semicolon, one in the text starts a new cell.
        parts = printable(value).split(";")
        return ";".join(map(_inert, parts))
    if isinstance(value, float):
        return round(value, 6)
    return value


def _inert(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if text.lstrip(' "').startswith(_FORMULA_STARTS):
        return f"'{text}"
    return text
