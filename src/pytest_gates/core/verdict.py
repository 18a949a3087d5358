"""The one result type: every gate gives a verdict, and every format renders one."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pytest_gates.core.errors import GatesError, Problem, place_text
from pytest_gates.core.words import printable, shell_path, table

Level = Literal["error", "fail", "warn", "info", "allowed"]
Status = Literal["passed", "failed", "error", "skipped"]

# The gravest first.
LEVELS = ("error", "fail", "warn", "info", "allowed")
# How many of a gate's findings a terminal shows, and how many places of each.
MAX_FINDINGS = 20
MAX_LISTED = 12
# In advice, it stands for the remark's original or else its first place, whose path may yet change.
THE_PLACE = "\0place"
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

    @property
    def named(self) -> str:
        """The place in a sentence: `load (src/a.py:3)`."""
        return f"{self.name} ({self})"

    @property
    def caption(self) -> str:
        """The place in a list: `src/a.py:3 load`."""
        return f"{self} {self.name}" if self.name else str(self)

    def below(self, folder: str) -> "Place":
        """The same place, as seen from above the project's `folder`."""
        return replace(self, path=posixpath.normpath(posixpath.join(folder, self.path)))


def place_json(place: Place) -> dict[str, object]:
    """A place in a JSON report. Only one in a notebook has `cell`."""
    in_cell = {"cell": place.cell} if place.cell else {}
    return {"path": place.path, **in_cell, "line": place.line, "end_line": place.end_line}


@dataclass(frozen=True)
class Remark:
    """One thing that a gate has to say.

    `message`, `detail` and `advice` are for a person, a line each. What a report needs to know
    stands in a field of its own, so that none has to take those sentences apart.
    """

    level: Level
    rule: str
    message: str
    places: tuple[Place, ...] = ()
    detail: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    # Identifies the remark from run to run, without line numbers.
    key: str = ""
    # Why an allowed finding was accepted.
    reason: str = ""
    # The `gates` command that the advice leads up to: its arguments, each quoted for the shell.
    command: tuple[str, ...] = ()
    # Where the command is to run, if that is not the current folder.
    folder: str = ""
    # Where the places are to be listed, the words beside each.
    labels: tuple[str, ...] = ()
    # Whether the places are runs of statements, and not whole functions.
    is_block: bool = False
    # The code that a failing copy repeats.
    original: Place | None = None
    # The message in brief, for a list of many like it.
    gist: str = ""
    # Where a function is over a limit, the end of the message: its score, and that limit.
    excess: str = ""
    # In an agent's trace, the tool call and the result of each step that the detail shows.
    calls: tuple[str, ...] = ()
    # Whether it asks about a change, and claims nothing.
    is_question: bool = False
    # For the HTML page: the shared form of the places. `Check.exhibit` adds it.
    comparison: Mapping[str, Any] | None = field(default=None, compare=False, repr=False)

    @property
    def is_failure(self) -> bool:
        return self.level in ("error", "fail")

    @property
    def tag(self) -> str:
        """The word that a person reads before the message."""
        return "question" if self.is_question else self.level

    @property
    def gravity(self) -> int:
        """A sort key that puts the gravest remark first."""
        return LEVELS.index(self.level)

    @property
    def evidence(self) -> list[str]:
        """The labelled places in two columns, and then the detail."""
        rows = []
        for place, label in zip(self.places[:MAX_LISTED], self.labels, strict=False):
            rows.append([f"{place}-{place.end_line}" if self.is_block else str(place), label])
        lines = table(rows)
        if len(self.labels) > MAX_LISTED:
            lines.append(f"and {len(self.labels) - MAX_LISTED:,} more")
        return [*lines, *self.detail]

    @property
    def next_steps(self) -> tuple[str, ...]:
        """The advice, and then its command."""
        advice = self.advice
        if self.places:
            place = self.original or self.places[0]
            advice = tuple(line.replace(THE_PLACE, place.named) for line in advice)
        if not self.command:
            return advice
        program = f"gates -C {shell_path(self.folder)}" if self.folder else "gates"
        return *advice, f"  {program} {' '.join(self.command)}"


@dataclass(frozen=True)
class Verdict:
    """A gate's result. `data` holds the gate's own part of the JSON report."""

    gate: str
    summary: str
    remarks: tuple[Remark, ...] = ()
    data: Mapping[str, Any] = field(default_factory=dict, repr=False)
    skipped: bool = False
    # For the HTML page: the state of the whole project. `Check.exhibit` adds it.
    overview: Mapping[str, Any] | None = field(default=None, compare=False, repr=False)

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
    if verdict.passed:
        return

    failures_first = sorted(verdict.remarks, key=lambda remark: not remark.is_failure)
    lines = []
    for remark in failures_first[:_MAX_ASSERTED]:
        place = f"{remark.places[0]}: " if remark.places else ""
        lines.append(place + remark.message)
        lines += [f"  {line}" for line in remark.evidence]
        lines += remark.next_steps
    lines.append(verdict.summary)
    raise AssertionError("\n".join(map(printable, lines)))


def overall_status(verdicts: Iterable[Verdict]) -> Status:
    """The worst status of several gates."""
    statuses = {verdict.status for verdict in verdicts}
    if "error" in statuses:
        return "error"
    return "failed" if "failed" in statuses else "passed"


def distinct_remarks(verdicts: Sequence[Verdict]) -> list[Remark]:
    """The remarks of a run in their order, with what several gates say listed once."""
    remarks = [remark for verdict in verdicts for remark in verdict.remarks]
    return list(said_once(remarks).values())


def said_once(remarks: Iterable[Remark]) -> dict[Remark, Remark]:
    """The remarks that are worth showing, each with the form to show it in.

    A repeated remark is left out. So is one on a function that is over an earlier gate's limit
    too: one split cures both, so the earlier remark gives both numbers.
    """
    shown: dict[Remark, Remark] = {}
    first_on: dict[object, Remark] = {}
    for remark in dict.fromkeys(remarks):
        function = (remark.level, remark.key, remark.places)
        first = first_on.setdefault(function, remark) if remark.excess else remark
        if first is remark:
            shown[remark] = remark
        else:
            message = f"{shown[first].message}, and {remark.excess}"
            shown[first] = replace(first, message=message)
    return shown


def combine(gate: str, verdicts: Sequence[Verdict], key: str) -> Verdict:
    """One verdict for several files, with the lists under `key` in their data joined."""
    summary = "; ".join(f"{verdict.gate}: {verdict.summary}" for verdict in verdicts)
    remarks = tuple(remark for verdict in verdicts for remark in verdict.remarks)
    items = [item for verdict in verdicts for item in verdict.data.get(key, ())]
    return Verdict(gate, summary, remarks, {key: items})
