"""How much a schema changed, and whether a loop should go on."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from typing import Any

from pytest_gates.core.config.declaring import argument, override
from pytest_gates.core.config.tables import ConvergenceOptions
from pytest_gates.core.documents import values
from pytest_gates.loop.schemas.reading import fields_by_name


class Action(StrEnum):
    """What a loop should do next: go on, or stop for one of three reasons."""

    CONTINUE = "continue"
    CONVERGED = "converged"
    STAGNATED = "stagnated"
    CAPPED = "capped"


@dataclass(frozen=True)
class OntologyDelta:
    """The names of the fields that differ between two schemas, and their similarity in 0..1."""

    added: tuple[str, ...]
    removed: tuple[str, ...]
    modified: tuple[str, ...]
    similarity: float


def compute_delta(old: Any, new: Any) -> OntologyDelta:
    """Compare two schemas: lists of fields, dicts, dataclasses, pydantic models or JSON Schemas."""
    before, after = fields_by_name(old), fields_by_name(new)
    shared = before.keys() & after.keys()
    same_type = sum(before[name].field_type == after[name].field_type for name in shared)
    modified = sorted(name for name in shared if before[name] != after[name])
    unchanged = len(shared) - len(modified)
    # Name, type and full equality weigh 0.5, 0.3 and 0.2. Whole tenths keep the sum exact.
    tenths = 5 * len(shared) + 3 * same_type + 2 * unchanged
    union = len(before.keys() | after.keys())
    similarity = tenths / (10 * union) if union else 1.0
    return OntologyDelta(
        added=tuple(sorted(after.keys() - shared)),
        removed=tuple(sorted(before.keys() - shared)),
        modified=tuple(modified),
        similarity=similarity,
    )


def decide_next_generation(
    similarities: Iterable[float], generation: int, **settings: Any
) -> Action:
    """Say whether a loop should go on, from the similarity of each generation to the one before.

    `generation` counts from 1. `settings` are the keys of `[tool.gates.convergence]`.
    """
    scores = [argument("a similarity", similarity, values.score) for similarity in similarities]
    number = argument("generation", generation, values.whole(0))
    return decide(scores, number, override(ConvergenceOptions(), **settings))


def decide(similarities: list[Fraction], generation: int, options: ConvergenceOptions) -> Action:
    if generation >= options.max_generations:
        return Action.CAPPED
    if generation < options.min_generations or len(similarities) < options.window:
        return Action.CONTINUE
    if min(similarities[-options.window :]) < options.threshold:
        return Action.CONTINUE
    return Action.CONVERGED
