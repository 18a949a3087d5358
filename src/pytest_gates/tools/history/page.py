"""A replay of history as one HTML page, with its charts laid out for SVG."""

from collections.abc import Callable
from math import ceil, floor, log10
from typing import NamedTuple

from pytest_gates.core.git.log import Commit
from pytest_gates.core.words import count
from pytest_gates.report.page import render_page
from pytest_gates.tools.history import wording
from pytest_gates.tools.history.results import History, Outcome

# The plot's edges in the template's view boxes.
_LEFT, _TOP, _BOTTOM = 50, 12, 150
_RIGHT_OF_WIDE, _RIGHT_OF_NARROW = 890, 370
_STUB_HEIGHT = 4
_WIDEST_BAR = 14
_TREND_TONES = ("info", "other", "warn", "plain")


class Mark(NamedTuple):
    """A dot, or the top of a bar. `link` is the id of the commit that it leads to."""

    x: float
    y: float
    tone: str
    title: str
    link: str = ""


class Drawing(NamedTuple):
    """`ticks` has the height and the value of each grid line, and `dates` those of both ends."""

    title: str
    marks: list[Mark]
    ticks: list[tuple[float, int]]
    dates: tuple[str, str]


class _Axis:
    """Heights for counts, from zero up to a round number."""

    def __init__(self, highest: int) -> None:
        rough = max(highest / 4, 1)
        power = 10 ** floor(log10(rough))
        self._step: int = next(power * size for size in (1, 2, 5, 10) if power * size >= rough)
        self._end: int = max(ceil(highest / self._step), 1) * self._step

    def y(self, value: int) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * value / self._end, 1)

    def ticks(self) -> list[tuple[float, int]]:
        return [(self.y(value), value) for value in range(0, self._end + 1, self._step)]


def history_page(history: History) -> str:
    gates = history.trend[0].by_gate
    room = (_RIGHT_OF_WIDE - _LEFT) / len(history.commits)
    return render_page(
        "history.html",
        title="Gates history",
        status=f"{len(history.reds):,} of {len(history.judged):,} red",
        history=history,
        wording=wording,
        timeline=_timeline(history),
        bar_width=round(min(max(room * 0.7, 1), _WIDEST_BAR), 1),
        trends=[_trend(history, gate, number) for number, gate in enumerate(gates)],
    )


def _timeline(history: History) -> Drawing:
    x_of = _x_scale(history, _RIGHT_OF_WIDE)
    axis = _Axis(max((len(red.failures) for red in history.reds), default=0))
    bars = [_bar(outcome, x_of(outcome.commit), axis) for outcome in history.outcomes]
    return Drawing("Findings of each commit that touched code", bars, axis.ticks(), _dates(history))


def _bar(outcome: Outcome, x: float, axis: _Axis) -> Mark:
    commit = outcome.commit
    what = "passed over" if outcome.problems else count(len(outcome.failures), "finding")
    top = min(axis.y(len(outcome.failures)), _BOTTOM - _STUB_HEIGHT)
    link = "" if outcome.status == "passed" else commit.id
    return Mark(x, top, outcome.status, f"{commit.short_id} {commit.subject}: {what}", link)


def _trend(history: History, gate: str, number: int) -> Drawing:
    x_of = _x_scale(history, _RIGHT_OF_NARROW)
    axis = _Axis(max(debt.by_gate[gate] for debt in history.trend))
    tone = _TREND_TONES[number % len(_TREND_TONES)]
    dots = []
    for debt in history.trend:
        title = f"{debt.commit.short_id} {debt.commit.date}: {wording.debt_text(debt, gate)}"
        dots.append(Mark(x_of(debt.commit), axis.y(debt.by_gate[gate]), tone, title))
    return Drawing(f"Functions {wording.debt_name(gate)}", dots, axis.ticks(), _dates(history))


def _x_scale(history: History, right: int) -> Callable[[Commit], float]:
    """Commits stand evenly, in their order."""
    room = (right - _LEFT) / len(history.commits)
    places = {commit: place for place, commit in enumerate(history.commits)}
    return lambda commit: round(_LEFT + room * (places[commit] + 0.5), 1)


def _dates(history: History) -> tuple[str, str]:
    return history.commits[0].date, history.commits[-1].date
