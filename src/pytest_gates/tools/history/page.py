"""A replay of history as one HTML page. The template lays the charts out."""

from math import ceil, floor, log10

from pytest_gates.core.words import count
from pytest_gates.report.page import render_page
from pytest_gates.tools.history import report
from pytest_gates.tools.history.results import History


def history_page(history: History) -> str:
    # The points of each gate's chart, by its caption.
    charts: dict[str, list[object]] = {}
    for debt in history.trend:
        for name, (value, text) in report.measures(debt).items():
            caption = f"{name}, in percent" if name == report.DUPLICATED_LINES else name
            point = {"commit": debt.commit, "value": value, "text": text}
            charts.setdefault(caption, []).append(point)
    # A count of functions would weigh a pasted block like a whole copied function.
    charts.pop(report.WITH_A_COPY, None)

    return render_page(
        "history.html",
        title="Gates history",
        status=f"{len(history.reds):,} of {len(history.judged):,} red",
        history=history,
        charts=charts,
        wording=report,
        count=count,
        ticks_to=_ticks_to,
        # Commits stand evenly and in their order, each at a share of the chart's width.
        across={
            commit: (position + 0.5) / len(history.commits)
            for position, commit in enumerate(history.commits)
        },
    )


def _ticks_to(highest: float) -> range:
    """The values of an axis's grid lines, from zero up to a round number."""
    rough = max(highest / 4, 1)
    power = 10 ** floor(log10(rough))
    step = next(power * size for size in (1, 2, 5, 10) if power * size >= rough)
    return range(0, max(ceil(highest / step), 1) * step + 1, step)
