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


class Answer(NamedTuple):
    """Whether a gate fired on a case, or the `fault` that it had in place of a result.

    A fault is worded to stand before the case, as in "took over 20 s on". `snapshot` is the result
    as text, taken at once, since the gate may go on changing a list that it returned.
    """

    case: Case
    fired: bool | None = None
    snapshot: str = ""
    fault: str = ""

    def is_right(self, side: str) -> bool:
        return self.fired == (side == "positive")


class Contract:
    """The clauses that one gate must meet. They share one pass over its cases."""

    def __init__(self, entry: GateEntry) -> None:
        self.entry = entry
        self._answers: dict[str, list[Answer]] = {}

    @property
    def clauses(self) -> tuple[str, ...]:
        """The names of the clauses that apply to this gate."""
        if not self.entry.enabled:
            return ("disabled",)
        clauses = ("cases", "recall", "specificity", "result")
        if self.entry.input == "text":
            return (*clauses, "robustness")
        return clauses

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

    def check(self, clause: str) -> Verdict:
        """Judge the gate by one of its `clauses`."""
        gate_id, place = self.entry.gate_id, self.entry._place
        name = f"{gate_id}::{clause}"
        if clause == "disabled":
            return Verdict(name, f"{gate_id} is disabled", skipped=True)
        if self.loading_problems:
            return unchecked(name, self.loading_problems)

        others = {
            "cases": self._count_cases,
            "result": self._ask_again,
            "robustness": self._ask_oddly,
        }
        finding = self._measure(clause) if clause in _RATES else others[clause]()
        remark = Remark(
            "fail",
            "contract",
            f"{gate_id} {finding.failure}",
            places=(Place(place.path, place.line or 1),),
            detail=first_lines(finding.evidence),
            advice=(f"Fix the gate or its cases, then run: gates check {gate_id}",),
            key=name,
        )
        return Verdict(name, finding.summary, (remark,) if finding.failure else (), finding.data)

    def answers(self, side: str) -> list[Answer]:
        """What the gate says about each case of one side."""
        if side not in self._answers:
            cases = getattr(self.entry._cases(), side)
            self._answers[side] = list(map(self._ask, cases))
        return self._answers[side]

    def place_of(self, case: Case) -> str:
        """The start of a line about a case."""
        if not case.line:
            return ""
        return f"{self.entry._cases().label}:{case.line}: "

    def _count_cases(self) -> "_Finding":
        """There are enough cases on each side."""
        cases = self.entry._cases()
        positive, negative = len(cases.positive), len(cases.negative)
        summary = f"{positive:,} positive and {negative:,} negative cases"
        failure = ""
        if min(positive, negative) < MIN_CASES:
            failure = f"has {summary}; it needs {MIN_CASES} different ones on each side"
        return _Finding(summary, failure, [], {"positive": positive, "negative": negative})

    def _measure(self, rate: str) -> "_Finding":
        """The gate is right about enough of the cases on one side."""
        side, mistake, extreme = _RATES[rate]
        threshold = getattr(self.entry, f"{rate}_threshold")
        total = len(self.answers(side))
        wrong = [answer for answer in self.answers(side) if not answer.is_right(side)]
        right = total - len(wrong)
        share = Fraction(right, total or 1)
        summary = f"{rate} {figure(share, threshold, 1)} ({right:,} of {total:,})"

        failure = ""
        if any(answer.fault for answer in wrong):
            failure = f"has {summary}, and gives no result on some cases"
        elif share < exact(threshold):
            failure = f"has {summary}, under its threshold of {limit_figure(threshold)}"
        elif share == 0:
            failure = f"has {summary}, so it {extreme}, which no threshold allows"
        elif side == "negative" and 0 < self._recall() <= 1 - share:
            failure = f"has {summary}, which with its recall is no better than chance"

        data = {
            "share": float(share),
            "interval": wilson(float(share), total),
            "threshold": threshold,
            "right": right,
            "total": total,
        }
        evidence = [self._line_on(answer.case, answer.fault or mistake) for answer in wrong]
        return _Finding(summary, failure, evidence, data)

    def _recall(self) -> Fraction:
        fired = [answer.fired for answer in self.answers("positive")]
        return Fraction(fired.count(True), len(fired) or 1)

    def _ask_again(self) -> "_Finding":
        """Every case gets a valid result, and the same one each time."""
        answers = self.answers("positive") + self.answers("negative")
        evidence = []
        for first in answers:
            # Twice in a row, since a gate that alternates could match its first answer once.
            if fault := first.fault or self._difference(first) or self._difference(first):
                evidence.append(self._line_on(first.case, fault))
        failure = f"gives no valid and repeatable result on {count(len(evidence), 'case')}"
        summary = f"{count(len(answers), 'case')} asked again"
        return _Finding(summary, failure if evidence else "", evidence, {})

    def _difference(self, first: Answer) -> str:
        """Ask once more, and say how the answer differs from the first, if it does."""
        again = self._ask(first.case)
        if again.fault or again.snapshot == first.snapshot:
            return again.fault
        return f"gave {shorten(first.snapshot)}, then {shorten(again.snapshot)}, on"

    def _ask_oddly(self) -> "_Finding":
        """Odd text gets a result, whichever it is."""
        evidence = []
        for kind, text in _ODD_INPUTS.items():
            case = Case(text, line=None)
            if fault := self._ask(case).fault:
                evidence.append(self._line_on(case, f"{fault} {kind} input:"))
        failure = "does not survive odd input" if evidence else ""
        return _Finding(f"{', '.join(_ODD_INPUTS)} input", failure, evidence, {})

    def _ask(self, case: Case) -> Answer:
        """Run the gate on a copy of the case. Only a slow gate may take as long as it likes."""
        try:
            with nullcontext() if self.entry.slow else _deadline(SECONDS_PER_INPUT):
                result = run_gate(self.entry, deepcopy(case.input))
                # Match objects and arrays have no useful `==`, and a default repr holds an address.
                return Answer(case, result.fired, re.sub(r" at 0x[0-9a-fA-F]+", "", repr(result)))
        except KeyboardInterrupt:
            raise
        except _TooSlow:
            return Answer(case, fault=f"took over {SECONDS_PER_INPUT} s on")
        except BaseException as error:
            # Also sys.exit() and pytest.skip(): neither may pass for success.
            cause = str(error) if isinstance(error, GatesError) else f"raised {describe(error)}"
            return Answer(case, fault=f"{excerpt(cause, 200)}, on")

    def _line_on(self, case: Case, what_happened: str) -> str:
        return f"{self.place_of(case)}{what_happened} {excerpt(repr(case.input), 120)}"


def first_lines(lines: list[str]) -> tuple[str, ...]:
    """The start of a list of cases, and a count of the rest."""
    if len(lines) <= _MAX_LISTED:
        return tuple(lines)
    return *lines[:_MAX_LISTED], f"and {len(lines) - _MAX_LISTED:,} more"


class _Finding(NamedTuple):
    """What one clause found. `failure` follows the gate's id, and is empty for a pass."""

    summary: str
    failure: str
    evidence: list[str]
    data: dict[str, Any]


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
