"""The ways in which a loop gets stuck, judged on the end of a running loop's history."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from itertools import pairwise
from types import MappingProxyType
from typing import Any

from pytest_gates.core.config.declaring import argument, override
from pytest_gates.core.config.tables import StagnationOptions
from pytest_gates.core.documents import values


class Pattern(StrEnum):
    SPINNING = "spinning"
    OSCILLATION = "oscillation"
    NO_DRIFT = "no_drift"
    DIMINISHING_RETURNS = "diminishing_returns"


PERSONA_FOR_PATTERN: Mapping[str, str] = MappingProxyType(
    {
        Pattern.SPINNING: "hacker",
        Pattern.OSCILLATION: "architect",
        Pattern.NO_DRIFT: "researcher",
        Pattern.DIMINISHING_RETURNS: "simplifier",
    }
)
_STANCES = {
    "hacker": "go round the obstacle",
    "architect": "change the structure",
    "researcher": "gather facts",
    "simplifier": "cut scope",
}


def persona_advice(pattern: str) -> str:
    """The persona and what it stands for, as its name alone tells a person or an agent little."""
    persona = PERSONA_FOR_PATTERN[pattern]
    return f"Suggested persona: {persona} ({_STANCES[persona]})"


@dataclass(frozen=True)
class ExecutionHistory:
    """What a loop has produced so far, oldest first. A lower drift score is better."""

    output_hashes: Sequence[Hashable] = ()
    drift_scores: Sequence[float] = ()


def detect_stagnation(history: ExecutionHistory, **settings: Any) -> Pattern | None:
    """The first pattern that holds. `settings` are the keys of `[tool.gates.stagnation]`."""
    options = override(StagnationOptions(), **settings)
    repeated = _last(history.output_hashes, options.repeats)
    if repeated and repeated.count(repeated[0]) == len(repeated):
        return Pattern.SPINNING
    cycle = _last(history.output_hashes, 2 * options.cycles)
    if cycle and cycle[0] != cycle[1] and cycle == cycle[:2] * options.cycles:
        return Pattern.OSCILLATION
    return drift_stall(history.drift_scores, options)


def drift_stall(scores: Sequence[float], options: StagnationOptions) -> Pattern | None:
    """How the last scores fail to fall, if they do. A loop at zero has arrived."""
    flat = _last_scores(scores, options.drift_window)
    if _last(scores, 1) == [0]:
        return None
    slowing = _last_scores(scores, options.improvement_window)
    if flat and max(flat) - min(flat) < options.min_drift:
        return Pattern.NO_DRIFT
    gains = [before - after for before, after in pairwise(slowing)]
    if gains and max(gains) <= 0:
        return Pattern.NO_DRIFT
    if gains and min(gains) >= 0 and max(gains) < options.min_improvement:
        return Pattern.DIMINISHING_RETURNS
    return None


def _last_scores(scores: Sequence[float], length: int) -> list[Fraction]:
    return [argument("a drift score", score, values.number) for score in _last(scores, length)]


def _last(items: Sequence[Any], length: int) -> list[Any]:
    """All of the last `length` items, or none."""
    if len(items) < length:
        return []
    # By index, as a deque has no slices.
    return [items[index] for index in range(-length, 0)]
