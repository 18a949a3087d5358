"""Is a request clear enough to start from?"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, NamedTuple

from pytest_gates.core.config.declaring import argument, override
from pytest_gates.core.config.tables import AmbiguityOptions
from pytest_gates.core.documents import values
from pytest_gates.core.errors import GatesError
from pytest_gates.core.exact import figure, limit_figure
from pytest_gates.core.words import suggest, table

GREENFIELD = {"goal": Fraction("0.40"), "constraint": Fraction("0.30"), "success": Fraction("0.30")}
BROWNFIELD = {
    "goal": Fraction("0.35"),
    "constraint": Fraction("0.25"),
    "success": Fraction("0.25"),
    "context": Fraction("0.15"),
}
# What to ask the author of a request, where no model has said.
_QUESTIONS = {
    "goal": "What exactly should be different when the work is done?",
    "constraint": "Which limits on technology, scope and inputs must the work keep to?",
    "success": "What can be run or observed to tell that the work is done?",
    "context": "Which existing code is affected, and what must keep working?",
}


class Score(NamedTuple):
    """How clear a text is on one dimension, from 0 to 1, why, and what to ask its author."""

    score: float
    reason: str = ""
    question: str = ""


Scores = dict[str, Score]


@dataclass(frozen=True)
class AmbiguityResult:
    """Whether a request is clear enough, and why.

    `score` is the ambiguity, and `clarity` is 1 minus that. A blocking dimension is under its
    floor.
    """

    score: float
    clarity: float
    ready: bool
    blocking_dimensions: tuple[str, ...]
    _headline: str = field(repr=False)
    _table: tuple[str, ...] = field(repr=False)
    _weakest: str = field(repr=False)
    _advice: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.ready

    def explain(self) -> str:
        """The verdict, a table of the dimensions, and which of them to clarify first."""
        text = "\n  ".join([self._headline, *self._table])
        return text if self.ready else f"{text}\n{self._advice}"


def score_ambiguity(
    clarities: Mapping[str, float], *, brownfield: bool = False, **settings: Any
) -> AmbiguityResult:
    """Weigh clarity scores in 0..1. `settings` are the keys of `[tool.gates.ambiguity]`."""
    return assess(clarities, brownfield, override(AmbiguityOptions(), **settings))


def assess(
    clarities: Mapping[str, Any], brownfield: bool, options: AmbiguityOptions
) -> AmbiguityResult:
    """Weigh clarity scores, with options that are already read."""
    weights = BROWNFIELD if brownfield else GREENFIELD
    scores = _exact_scores(clarities, weights)
    costs, shortfalls = {}, {}
    rows = [("dimension", "clarity", "floor", "weight", "")]
    for name, weight in weights.items():
        clarity, floor = scores[name], getattr(options, f"{name}_floor")
        costs[name] = weight * (1 - clarity)
        if clarity < floor:
            shortfalls[name] = floor - clarity
        note = "under its floor" if name in shortfalls else ""
        rows.append((name, figure(clarity, floor), limit_figure(floor), figure(weight), note))

    score, limit = sum(costs.values()), options.max
    ready = score <= limit and not shortfalls
    state = "ready" if ready else "not ready"
    side = "over" if score > limit else "within"
    ambiguity = figure(score, limit, digits=3)
    worst = max(weights, key=lambda name: (shortfalls.get(name, 0), costs[name]))
    return AmbiguityResult(
        score=float(score),
        clarity=float(1 - score),
        ready=ready,
        blocking_dimensions=tuple(shortfalls),
        _headline=f"{state}: ambiguity {ambiguity} is {side} the limit of {limit_figure(limit)}",
        _table=tuple(table(rows)),
        _weakest=worst,
        _advice=f"Clarify {worst} first.",
    )


def assess_scores(scores: Scores, brownfield: bool, options: AmbiguityOptions) -> AmbiguityResult:
    """Weigh a model's scores, and add its reasons and its question on the weakest dimension."""
    result = assess(clarities(scores), brownfield, options)
    reasons = [f"{name}: {answer.reason}" for name, answer in scores.items() if answer.reason]
    question = scores[result._weakest].question or _QUESTIONS[result._weakest]
    return replace(
        result, _table=(*result._table, *reasons), _advice=f"{result._advice} {question}"
    )


def clarities(scores: Scores) -> dict[str, float]:
    return {name: answer.score for name, answer in scores.items()}


def _exact_scores(
    clarities: Mapping[str, Any], needed: Mapping[str, Fraction]
) -> dict[str, Fraction]:
    if not isinstance(clarities, Mapping):
        raise GatesError(
            f"expected a mapping from dimension to clarity, not a {type(clarities).__name__}"
        )
    problems = [
        f"unknown dimension {name!r}; {suggest(str(name), BROWNFIELD)}"
        for name in clarities
        if name not in BROWNFIELD
    ]
    problems += [f"the clarity of '{name}' is missing" for name in needed if name not in clarities]
    if problems:
        raise GatesError(*problems)
    return {
        name: argument(f"the clarity of '{name}'", value, values.score)
        for name, value in clarities.items()
    }
