"""The contract: what every enabled gate has to prove.

No fault of a gate can stop the run: each is the answer to the case that it was asked about.
"""

import re
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from copy import deepcopy
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.exact import exact, figure, limit_figure
from pytest_gates.core.importing import describe
from pytest_gates.core.intervals import wilson
from pytest_gates.core.verdict import Place, Remark, Verdict, unchecked
from pytest_gates.core.words import count, excerpt, shorten
from pytest_gates.registry.case_files import Case
from pytest_gates.registry.entry import GateEntry
from pytest_gates.registry.gates import run_gate

MIN_CASES = 5
SECONDS_PER_INPUT = 20
_MAX_LISTED = 20
_ODD_INPUTS = {
    "empty": "",
    "blank": " \t\n\u00a0 ",
    "non-English": "Où est la gare ? Где вокзал? 车站在哪里？ أين المحطة؟ स्टेशन कहाँ है? 🚉",
    "very long": "The quick brown fox jumps over 13 lazy dogs, doesn't it? " * 2000,
}
# For each rate: the cases that it is measured on, what a wrong answer is, and what a rate of 0 is.
_RATES = {
    "recall": ("positive", "missed", "never fires"),
    "specificity": ("negative", "fired on", "always fires"),
}


# What one clause found: a summary, the failure that follows the gate's id, its evidence, and data.
_Finding = tuple[str, str, list[str], dict[str, Any]]


class Answer(NamedTuple):
    """Whether a gate was right about a case, or the `fault` that it had in place of a result.

    A fault is worded to stand before the case, as in "took over 20 s on". `snapshot` is the result
    as text, taken at once, since the gate may go on changing a list that it returned.
    """

    case: Case
    right: bool = False
    snapshot: str = ""
    fault: str = ""


class Contract:
    """The clauses that one gate must meet. They share one pass over its cases."""

    def __init__(self, entry: GateEntry) -> None:
        self.entry = entry
        self.clauses = ["cases", "recall", "specificity", "result"]
        if not entry.enabled:
            self.clauses = ["disabled"]
        elif entry.input == "text":
            self.clauses.append("robustness")

    @cached_property
    def loading_problems(self) -> tuple[Problem, ...]:
        """Why the cases or the implementation do not load, if so."""
        try:
            self.entry._cases()
            self.entry._function()
        except GatesError as error:
            place = self.entry._place
            return tuple(
                problem if problem.path else Problem(problem.message, place.path, place.line)
                for problem in error.problems
            )
        return ()

    @cached_property
    def answers(self) -> list[Answer]:
        """What the gate says about each of its cases."""
        return list(map(self._ask, self.entry._cases()))

    def check(self, clause: str) -> Verdict:
        """Judge the gate by one of its `clauses`."""
        gate_id, place = self.entry.gate_id, self.entry._place
        name = f"{gate_id}::{clause}"
        if clause == "disabled":
            return Verdict(name, f"{gate_id} is disabled", skipped=True)
        if self.loading_problems:
            return unchecked(name, self.loading_problems)

        match clause:
            case "cases":
                finding = self._count_cases()
            case "result":
                finding = self._ask_again()
            case "robustness":
                finding = self._ask_oddly()
            case _:
                finding = self._measure(clause)

        summary, failure, evidence, data = finding
        remark = Remark(
            "fail",
            "contract",
            f"{gate_id} {failure}",
            places=(Place(place.path, place.line or 1),),
            detail=first_lines(evidence),
            advice=(f"Fix the gate or its cases, then run: gates check {gate_id}",),
            key=name,
        )
        return Verdict(name, summary, (remark,) if failure else (), data)

    def _count_cases(self) -> _Finding:
        """There are enough cases on each side."""
        sides = [case.side for case in self.entry._cases()]
        positive, negative = sides.count("positive"), sides.count("negative")
        summary = f"{positive:,} positive and {negative:,} negative cases"
        failure = ""
        if min(positive, negative) < MIN_CASES:
            failure = f"has {summary}; it needs {MIN_CASES} different ones on each side"
        return summary, failure, [], {"positive": positive, "negative": negative}

    def _measure(self, rate: str) -> _Finding:
        """The gate is right about enough of the cases on one side."""
        side, mistake, extreme = _RATES[rate]
        threshold = getattr(self.entry, f"{rate}_threshold")
        right, total, share = self._tally(side)
        wrong = [answer for answer in self.answers if answer.case.side == side and not answer.right]
        summary = f"{rate} {figure(share, threshold, 1)} ({right:,} of {total:,})"

        failure = ""
        if any(answer.fault for answer in wrong):
            failure = "and gives no result on some cases"
        elif share < exact(threshold):
            failure = f"under its threshold of {limit_figure(threshold)}"
        elif share == 0:
            failure = f"so it {extreme}, which no threshold allows"
        elif side == "negative" and 0 < self._tally("positive")[2] <= 1 - share:
            failure = "which with its recall is no better than chance"

        data = {
            "share": float(share),
            "interval": wilson(float(share), total),
            "threshold": threshold,
            "right": right,
            "total": total,
        }
        evidence = [_line_on(answer.case, answer.fault or mistake) for answer in wrong]
        return summary, failure and f"has {summary}, {failure}", evidence, data

    def _tally(self, side: str) -> tuple[int, int, Fraction]:
        """How many cases of a side the gate got right, of how many, and which share that is."""
        marks = [answer.right for answer in self.answers if answer.case.side == side]
        return sum(marks), len(marks), Fraction(sum(marks), len(marks) or 1)

    def _ask_again(self) -> _Finding:
        """Every case gets a valid result, and the same one each time."""
        evidence = []
        for first in self.answers:
            # Twice in a row, since a gate that alternates could match its first answer once.
            if fault := first.fault or self._difference(first) or self._difference(first):
                evidence.append(_line_on(first.case, fault))
        failure = f"gives no valid and repeatable result on {count(len(evidence), 'case')}"
        summary = f"{count(len(self.answers), 'case')} asked again"
        return summary, failure if evidence else "", evidence, {}

    def _difference(self, first: Answer) -> str:
        """Ask once more, and say how the answer differs from the first, if it does."""
        again = self._ask(first.case)
        if again.fault or again.snapshot == first.snapshot:
            return again.fault
        return f"gave {shorten(first.snapshot)}, then {shorten(again.snapshot)}, on"

    def _ask_oddly(self) -> _Finding:
        """Odd text gets a result, whichever it is."""
        evidence = []
        for kind, text in _ODD_INPUTS.items():
            case = Case(text)
            if fault := self._ask(case).fault:
                evidence.append(_line_on(case, f"{fault} {kind} input:"))
        failure = "does not survive odd input" if evidence else ""
        return f"{', '.join(_ODD_INPUTS)} input", failure, evidence, {}

    def _ask(self, case: Case) -> Answer:
        """Run the gate on a copy of the case. Only a slow gate may take as long as it likes."""
        try:
            with nullcontext() if self.entry.slow else _deadline(SECONDS_PER_INPUT):
                result = run_gate(self.entry, deepcopy(case.input))
                # Match objects and arrays have no useful `==`, and a default repr holds an address.
                snapshot = re.sub(r" at 0x[0-9a-fA-F]+", "", repr(result))
                return Answer(case, result.fired == (case.side == "positive"), snapshot)
        except KeyboardInterrupt:
            raise
        except _TooSlow:
            fault = f"took over {SECONDS_PER_INPUT} s on"
        except BaseException as error:
            # Also sys.exit() and pytest.skip(): neither may pass for success.
            cause = str(error) if isinstance(error, GatesError) else f"raised {describe(error)}"
            fault = f"{excerpt(cause, 200)}, on"
        return Answer(case, fault=fault)


# By gate id.
Contracts = dict[str, Contract]


def first_lines(lines: list[str]) -> tuple[str, ...]:
    """The start of a list of cases, and a count of the rest."""
    if len(lines) <= _MAX_LISTED:
        return tuple(lines)
    return *lines[:_MAX_LISTED], f"and {len(lines) - _MAX_LISTED:,} more"


def _line_on(case: Case, what_happened: str) -> str:
    return f"{case.place}{what_happened} {excerpt(repr(case.input), 120)}"


class _TooSlow(BaseException):
    """Ends a call at its deadline. An implementation might swallow an Exception."""


@contextmanager
def _deadline(seconds: float) -> Iterator[None]:
    """Interrupt the block after `seconds`. Only a signal stops a regex that backtracks for ever.

    The process has one timer, which only the main thread can use, and somebody may have set it.
    """
    has_timer = threading.current_thread() is threading.main_thread() and hasattr(
        signal, "setitimer"
    )
    if not has_timer or signal.getitimer(signal.ITIMER_REAL)[0]:
        yield
        return

    def expire(*_: object) -> None:
        raise _TooSlow

    previous_handler = signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous_handler or signal.SIG_DFL)
