"""Is a request clear enough to start from?"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from operator import attrgetter
from typing import Any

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


@dataclass(frozen=True)
class _Dimension:
    """One side of a request, such as its goal, and how clear it is."""

    name: str
    clarity: Fraction
    weight: Fraction
    floor: Fraction

    @property
    def cost(self) -> Fraction:
        return self.weight * (1 - self.clarity)

    @property
    def shortfall(self) -> Fraction:
        return max(self.floor - self.clarity, Fraction(0))

    def row(self) -> tuple[str, ...]:
        clarity = figure(self.clarity, self.floor)
        note = "under its floor" if self.shortfall else ""
        return self.name, clarity, limit_figure(self.floor), figure(self.weight), note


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
    _dimensions: tuple[_Dimension, ...] = field(repr=False)
    _limit: Fraction = field(repr=False)

    def __bool__(self) -> bool:
        return self.ready

    def explain(self) -> str:
        """The verdict, a table of the dimensions, and which of them to clarify first."""
        lines = [self._headline(), *(f"  {line}" for line in self._table())]
        if not self.ready:
            lines.append(self._advice())
        return "\n".join(lines)

    def _table(self) -> list[str]:
        header = ("dimension", "clarity", "floor", "weight", "")
        return table([header, *(dimension.row() for dimension in self._dimensions)])

    def _advice(self) -> str:
        worst = max(self._dimensions, key=attrgetter("shortfall", "cost"))
        return f"Clarify {worst.name} first."

    def _headline(self) -> str:
        score = sum(dimension.cost for dimension in self._dimensions)
        state = "ready" if self.ready else "not ready"
        side = "over" if score > self._limit else "within"
        ambiguity = figure(score, self._limit, digits=3)
        return f"{state}: ambiguity {ambiguity} is {side} the limit of {limit_figure(self._limit)}"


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
    dimensions = tuple(
        _Dimension(name, scores[name], weights[name], getattr(options, f"{name}_floor"))
        for name in weights
    )
    score = sum(dimension.cost for dimension in dimensions)
    blocking = tuple(dimension.name for dimension in dimensions if dimension.shortfall)
    ready = score <= options.max and not blocking
    return AmbiguityResult(float(score), float(1 - score), ready, blocking, dimensions, options.max)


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
