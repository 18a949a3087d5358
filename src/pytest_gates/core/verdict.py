"""The one result type: every gate gives a verdict, and every format renders one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pytest_gates.core.errors import GatesError, Problem, place_text
from pytest_gates.core.words import printable

Level = Literal["error", "fail", "warn", "info", "allowed"]
Status = Literal["passed", "failed", "error", "skipped"]

_MAX_ASSERTED = 50


@dataclass(frozen=True)
class Place:
    """A stretch of a file. The path is relative to the project root.

    In a notebook, the lines count from the top of `cell`.
    """

    path: str
    line: int | None = None
    end_line: int | None = None
    name: str = ""
    cell: int | None = None

    def __str__(self) -> str:
        return place_text(self.path, self.line, self.cell)


def place_json(place: Place) -> dict[str, object]:
    """A place in a JSON report. Only one in a notebook has `cell`."""
    in_cell = {"cell": place.cell} if place.cell else {}
    return {"path": place.path, **in_cell, "line": place.line, "end_line": place.end_line}


@dataclass(frozen=True)
class Remark:
    """One thing that a gate has to say.

    `detail` is evidence and `advice` is what to type next, one line each. `key` identifies the
    remark from run to run without line numbers. `reason` is why an allowed finding was accepted.
    The last two are for our own reports: `_gist` is the message in brief, for a list of many like
    it, and `_original` names the code that a failing copy repeats, with its place.
    """

    level: Level
    rule: str
    message: str
    places: tuple[Place, ...] = ()
    detail: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    key: str = ""
    reason: str = ""
    _gist: str = ""
    _original: str = ""

    @property
    def is_failure(self) -> bool:
        return self.level in ("error", "fail")


@dataclass(frozen=True)
class Verdict:
    """A gate's result. `data` holds the gate's own part of the JSON report."""

    gate: str
    summary: str
    remarks: tuple[Remark, ...] = ()
    data: Mapping[str, Any] = field(default_factory=dict, repr=False)
    skipped: bool = False

    @property
    def status(self) -> Status:
        levels = {remark.level for remark in self.remarks}
        if "error" in levels:
            return "error"
        if "fail" in levels:
            return "failed"
        return "skipped" if self.skipped else "passed"

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    def __bool__(self) -> bool:
        """So that `assert verdict` cannot pass by accident."""
        return self.passed


def unchecked(gate: str, problems: tuple[Problem, ...]) -> Verdict:
    """The verdict of a gate that could not check."""
    return Verdict(gate, "could not check", tuple(map(error_remark, problems)))


def error_remark(problem: Problem, *advice: str) -> Remark:
    places = (Place(problem.path, problem.line, cell=problem.cell),) if problem.path else ()
    return Remark("error", "cannot-check", problem.message, places, advice=advice)


def assert_passed(verdict: Verdict) -> None:
    """Raise AssertionError for a gate that failed, and GatesError for one that could not check."""
    __tracebackhide__ = True
    errors = [remark.message for remark in verdict.remarks if remark.level == "error"]
    if errors:
        raise GatesError(*errors)
    if not verdict.passed:
        raise AssertionError(_failure_text(verdict))


def overall_status(verdicts: Iterable[Verdict]) -> Status:
    """The worst status of several gates."""
    statuses = {verdict.status for verdict in verdicts}
    if "error" in statuses:
        return "error"
    return "failed" if "failed" in statuses else "passed"


def combine(gate: str, verdicts: Sequence[Verdict], key: str) -> Verdict:
    """One verdict for several files, with the lists under `key` in their data joined."""
    summary = "; ".join(f"{verdict.gate}: {verdict.summary}" for verdict in verdicts)
    remarks = tuple(remark for verdict in verdicts for remark in verdict.remarks)
    items = [item for verdict in verdicts for item in verdict.data.get(key, ())]
    return Verdict(gate, summary, remarks, {key: items})


def _failure_text(verdict: Verdict) -> str:
    failures_first = sorted(verdict.remarks, key=lambda remark: not remark.is_failure)
    lines = []
    for remark in failures_first[:_MAX_ASSERTED]:
        place = f"{remark.places[0]}: " if remark.places else ""
        lines.append(place + remark.message)
        lines += [f"  {line}" for line in remark.detail]
        lines += remark.advice
    lines.append(verdict.summary)
    return "\n".join(map(printable, lines))
