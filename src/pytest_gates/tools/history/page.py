"""A replay of history as one HTML page. The template lays the charts out."""

from math import ceil, floor, log10
from typing import NamedTuple

from pytest_gates.core.git.log import Commit
from pytest_gates.core.words import count
from pytest_gates.report.page import render_page
from pytest_gates.tools.history import report
from pytest_gates.tools.history.results import Debt, History


class Point(NamedTuple):
    """A point of a chart of the trend. `text` is its value for a person."""

    commit: Commit
    value: float
    text: str


def history_page(history: History) -> str:
    return render_page(
        "history.html",
        title="Gates history",
        status=f"{len(history.reds):,} of {len(history.judged):,} red",
        history=history,
        charts=_charts(history.trend),
        wording=report,
        count=count,
        ticks_to=_ticks_to,
        # Commits stand evenly and in their order, each at a share of the chart's width.
        across={
            commit: (position + 0.5) / len(history.commits)
            for position, commit in enumerate(history.commits)
        },
    )


def _charts(trend: tuple[Debt, ...]) -> dict[str, list[Point]]:
    """The points of each gate's chart, by its caption."""
    charts: dict[str, list[Point]] = {}
    for debt in trend:
        for gate, functions in debt.by_gate.items():
            caption = report.debt_name(gate)
            point = Point(debt.commit, functions, report.debt_text(debt, gate))
            # A count of functions would weigh a pasted block like a whole copied function.
            if gate == "originality" and debt.duplicated_share is not None:
                share = debt.duplicated_share
                caption = f"{report.DUPLICATED_LINES}, in percent"
                point = Point(debt.commit, 100 * share, f"{share:.1%}")
            charts.setdefault(caption, []).append(point)
    return charts


def _ticks_to(highest: float) -> range:
    """The values of an axis's grid lines, from zero up to a round number."""
    rough = max(highest / 4, 1)
    power = 10 ** floor(log10(rough))
    step = next(power * size for size in (1, 2, 5, 10) if power * size >= rough)
    return range(0, max(ceil(highest / step), 1) * step + 1, step)
