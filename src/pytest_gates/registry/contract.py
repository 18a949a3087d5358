"""The contract: what every enabled gate has to prove."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.exact import exact, figure, limit_figure
from pytest_gates.core.intervals import wilson
from pytest_gates.core.verdict import Place, Remark, Verdict, unchecked
from pytest_gates.core.words import count, excerpt, shorten
from pytest_gates.registry.answers import Answer, ask
from pytest_gates.registry.case_files import Case, Cases
from pytest_gates.registry.entry import GateEntry
from pytest_gates.registry.gates import Registry
from pytest_gates.registry.outcomes import Outcome, Outcomes, case_hash, case_name

MIN_CASES = 5
_MAX_LISTED = 20
_ODD_INPUTS = {
    "empty": "",
    "blank": " \t\n\u00a0 ",
    "non-English": "Où est la gare ? Где вокзал? 车站在哪里？ أين المحطة؟ स्टेशन कहाँ है? 🚉",
    "very long": "The quick brown fox jumps over 13 lazy dogs, doesn't it? " * 2000,
}


class Contract:
    """The clauses that one gate must meet. They share one pass over its cases."""

    def __init__(self, registry: Registry, entry: GateEntry) -> None:
        self._registry = registry
        self.entry = entry

    @property
    def clauses(self) -> tuple[str, ...]:
        """The names of the clauses that apply to this gate."""
        if not self.entry.enabled:
            return ("disabled",)
        clauses = ("cases", "recall", "specificity", "result")
        if self.entry.input == "text":
            return (*clauses, "robustness")
        return clauses

    def check(self, clause: str) -> Verdict:
        """Judge the gate by one of its `clauses`."""
        if clause == "disabled":
            return Verdict(self._name(clause), f"{self.entry.gate_id} is disabled", skipped=True)
        if self._loading_problems:
            return unchecked(self._name(clause), self._loading_problems)
        checks = {
            "cases": self._check_cases,
            "recall": self._check_recall,
            "specificity": self._check_specificity,
            "result": self._check_result,
            "robustness": self._check_robustness,
        }
        return checks[clause]()

    @cached_property
    def outcomes(self) -> Outcomes:
        """Which cases the gate gets right. Raises GatesError if it or its cases do not load."""
        if self._loading_problems:
            raise GatesError(*self._loading_problems)
        by_hash = {}
        for positive, answers in ((True, self._positive_answers), (False, self._negative_answers)):
            for answer in answers:
                case = answer.case
                place = f"{self._cases.label}:{case.line}" if case.line else ""
                outcome = Outcome(positive, answer.says(positive), case_name(case), place)
                by_hash[case_hash(case)] = outcome
        return Outcomes(by_hash, self.entry._has_built_in_cases)

    @property
    def _cases(self) -> Cases:
        return self.entry._cases()

    @cached_property
    def _loading_problems(self) -> tuple[Problem, ...]:
        """Why the cases or the implementation do not load, if so."""
        try:
            self.entry._cases()
            self._registry._function(self.entry)
        except GatesError as error:
            return tuple(_placed(problem, self.entry._place) for problem in error.problems)
        return ()

    @cached_property
    def _positive_answers(self) -> list[Answer]:
        return [self._ask(case) for case in self._cases.positive]

    @cached_property
    def _negative_answers(self) -> list[Answer]:
        return [self._ask(case) for case in self._cases.negative]

    def _check_cases(self) -> Verdict:
        """There are enough cases on each side."""
        positive = len(self._cases.positive)
        negative = len(self._cases.negative)
        summary = f"{positive:,} positive and {negative:,} negative cases"
        failure = None
        if min(positive, negative) < MIN_CASES:
            failure = f"has {summary}; it needs {MIN_CASES} different ones on each side"
        data = {"positive": positive, "negative": negative}
        return self._verdict("cases", summary, failure, data=data)

    def _check_recall(self) -> Verdict:
        """The gate fires on enough of the positive cases."""
        threshold = exact(self.entry.recall_threshold)
        return self._check_rate("recall", self._positive_answers, threshold, fires=True)

    def _check_specificity(self) -> Verdict:
        """The gate stays quiet on enough of the negative cases."""
        threshold = exact(self.entry.specificity_threshold)
        return self._check_rate("specificity", self._negative_answers, threshold, fires=False)

    def _check_rate(
        self, clause: str, answers: list[Answer], threshold: Fraction, *, fires: bool
    ) -> Verdict:
        wrong = [answer for answer in answers if not answer.says(fires)]
        right = len(answers) - len(wrong)
        share = Fraction(right, len(answers) or 1)
        summary = f"{clause} {figure(share, threshold, 1)} ({right:,} of {len(answers):,})"
        data = {
            "share": float(share),
            "interval": wilson(float(share), len(answers)),
            "threshold": float(threshold),
        }

        shortfall = _shortfall(share, threshold, wrong, fires=fires)
        failure = f"has {summary}, {shortfall}" if shortfall else None
        mistake = "missed" if fires else "fired on"
        evidence = [self._case_line(answer.case, answer.fault or mistake) for answer in wrong]
        return self._verdict(clause, summary, failure, evidence, data)

    def _check_result(self) -> Verdict:
        """Every case gets a valid result, and the same one each time."""
        answers = self._positive_answers + self._negative_answers
        evidence = []
        for answer in answers:
            fault = answer.fault or self._fault_on_repeating(answer)
            if fault:
                evidence.append(self._case_line(answer.case, fault))
        failure = None
        if evidence:
            failure = f"gives no valid and repeatable result on {count(len(evidence), 'case')}"
        summary = f"{count(len(answers), 'case')} asked again"
        return self._verdict("result", summary, failure, evidence)

    def _fault_on_repeating(self, first: Answer) -> str | None:
        # Twice in a row, since a gate that alternates could match its first answer once.
        for _ in range(2):
            again = self._ask(first.case)
            if again.fault:
                return again.fault
            if again.snapshot != first.snapshot:
                return f"gave {shorten(first.snapshot)}, then {shorten(again.snapshot)}, on"
        return None

    def _check_robustness(self) -> Verdict:
        """Odd text gets a result, whichever it is."""
        evidence = []
        for kind, text in _ODD_INPUTS.items():
            answer = self._ask(Case(text, line=None))
            if answer.fault:
                evidence.append(f"{answer.fault} {kind} input: {_shown(answer.case)}")
        failure = "does not survive odd input" if evidence else None
        return self._verdict("robustness", f"{', '.join(_ODD_INPUTS)} input", failure, evidence)

    def _ask(self, case: Case) -> Answer:
        return ask(self._registry, self.entry, case)

    def _name(self, clause: str) -> str:
        return f"{self.entry.gate_id}::{clause}"

    def _case_line(self, case: Case, what_happened: str) -> str:
        place = f"{self._cases.label}:{case.line}: " if case.line else ""
        return f"{place}{what_happened} {_shown(case)}"

    def _verdict(
        self,
        clause: str,
        summary: str,
        failure: str | None,
        evidence: Sequence[str] = (),
        data: dict[str, Any] | None = None,
    ) -> Verdict:
        """Build a clause's verdict. `failure` follows the gate's id, and is None for a pass."""
        name = self._name(clause)
        if failure is None:
            return Verdict(name, summary, (), data or {})
        gate_id = self.entry.gate_id
        remark = Remark(
            "fail",
            "contract",
            f"{gate_id} {failure}",
            places=(Place(self.entry._place.path, self.entry._place.line or 1),),
            detail=first_lines(evidence),
            advice=(f"Fix the gate or its cases, then run: gates check {gate_id}",),
            key=name,
        )
        return Verdict(name, summary, (remark,), data or {})


def first_lines(lines: Sequence[str]) -> tuple[str, ...]:
    """The start of a list of cases, and a count of the rest."""
    if len(lines) <= _MAX_LISTED:
        return tuple(lines)
    return (*lines[:_MAX_LISTED], f"and {len(lines) - _MAX_LISTED:,} more")


def _placed(problem: Problem, entry_place: Place) -> Problem:
    """Point a problem that names no file at the gate's entry."""
    if problem.path:
        return problem
    return Problem(problem.message, entry_place.path, entry_place.line)


def _shortfall(
    share: Fraction, threshold: Fraction, wrong: list[Answer], *, fires: bool
) -> str | None:
    """Why a share of right answers fails its clause, if it does."""
    if any(answer.fault for answer in wrong):
        return "and gives no result on some cases"
    if share < threshold:
        return f"under its threshold of {limit_figure(threshold)}"
    if share == 0:
        how_often = "never" if fires else "always"
        return f"so it {how_often} fires, which no threshold allows"
    return None


def _shown(case: Case) -> str:
    return excerpt(repr(case.input), 120)
