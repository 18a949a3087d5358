"""A loop's generations: what a line of them says to do next, and how they are shown."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from typing import Any

from pytest_gates.core.config.declaring import argument, override
from pytest_gates.core.config.tables import ConvergenceOptions
from pytest_gates.core.documents import values
from pytest_gates.core.exact import exact, figure, limit_figure
from pytest_gates.core.words import count, excerpt, some
from pytest_gates.loop.schemas.delta import OntologyDelta, compute_delta
from pytest_gates.loop.schemas.fields import OntologyField
from pytest_gates.loop.snapshots import Snapshot

Criteria = Mapping[str, bool | None]

# A criterion that a generation fails by being None, empty or an error. Any other does not have it.
HAS_RESULT = "has a result"

HEADINGS = ("generation", "similarity", "action", "changes")

_INSTANCES_DIFFER = (
    "the instances differ in content (record their class to compare only the schema, "
    "or use record_value to choose the similarity)"
)
# A number may flip in its last digits for ever, and has settled all the same.
_ROUNDING = 1e-9
_STATE_NAMES = {True: "passed", False: "failed", None: "unresolved"}


class Action(StrEnum):
    """What a loop should do next: go on, or stop for one of three reasons."""

    CONTINUE = "continue"
    CONVERGED = "converged"
    STAGNATED = "stagnated"
    CAPPED = "capped"


@dataclass(frozen=True)
class Generation:
    """One turn of a loop.

    `delta` and `similarity` are against `parent`, which after a rewind is not the generation just
    before. `delta` compares the fields, and `similarity` also a value or an instance's content.
    """

    number: int
    parent: int | None
    fields: tuple[OntologyField, ...]
    criteria: Criteria
    delta: OntologyDelta | None
    action: Action
    similarity: float | None = None
    _snapshot: Snapshot | None = field(default=None, repr=False, compare=False)

    @property
    def not_passing(self) -> list[str]:
        """The criteria that failed or are unresolved."""
        return [name for name, state in self.criteria.items() if not state]

    @property
    def _passes(self) -> int:
        return sum(map(bool, self.criteria.values()))

    @property
    def _content_changed(self) -> bool:
        """Whether the content changed more than the schema did."""
        return self.delta is not None and self.similarity != self.delta.similarity


def decide_next_generation(
    similarities: Iterable[float], generation: int, **settings: Any
) -> Action:
    """Say whether a loop should go on, from the similarity of each generation to the one before.

    `generation` counts from 1. `settings` are the keys of `[tool.gates.convergence]`.
    """
    scores = [argument("a similarity", similarity, values.score) for similarity in similarities]
    number = argument("generation", generation, values.whole(0))
    return _decide(scores, number, override(ConvergenceOptions(), **settings))


def next_action(lineage: list[Generation], options: ConvergenceOptions) -> Action:
    """What to do after the last of these generations, of which each is the parent of the next."""
    latest = lineage[-1]
    scores = [exact(one.similarity) for one in lineage if one.similarity is not None]
    action = _decide(scores, latest.number, options)
    if action is Action.CAPPED:
        return action

    # It was stable for a whole window, and never met all its criteria.
    start = len(lineage) - options.stagnation_window
    stands_still = (
        start >= 0
        and all(generation.not_passing for generation in lineage[start:])
        and latest._passes <= lineage[start]._passes
        and min(scores[start:], default=1) >= options.threshold
    )
    if stands_still or _flips(lineage, scores, options.threshold):
        return Action.STAGNATED
    return Action.CONTINUE if latest.not_passing else action


def similarity_of(old: Generation, new: Generation) -> float:
    """The similarity of the schemas, or of the values if both have one and that is lower."""
    similarity = compute_delta(old.fields, new.fields).similarity
    if old._snapshot and new._snapshot:
        return min(similarity, float(new._snapshot.likeness_to(old._snapshot)))
    return similarity


def why_not_converged(lineage: Sequence[Generation], threshold: Fraction) -> str:
    """The reasons, for a line of generations that ends in the current one."""
    if not lineage:
        return "no generation was recorded"
    last = lineage[-1]
    reasons = []
    if last.action is not Action.CONTINUE:
        reasons.append(f"it is {last.action} at generation {last.number}")
    if last.similarity is not None and exact(last.similarity) < threshold:
        similarity = figure(last.similarity, threshold)
        reasons.append(f"similarity {similarity} is under {limit_figure(threshold)}")
        if last.fields and last._content_changed:
            reasons.append(_INSTANCES_DIFFER)
    if last.not_passing:
        reasons.append(f"not passing: {some(last.not_passing)}")
    return "; ".join(reasons) or "it has too few stable generations"


def generation_row(
    generation: Generation, history: Sequence[Generation], threshold: Fraction
) -> tuple[str, ...]:
    """A cell for each of `HEADINGS`. `history` has every generation, to find the parent in."""
    parent = history[generation.parent - 1] if generation.parent else None
    name = str(generation.number)
    if parent and parent.number != generation.number - 1:
        name += f" (from {parent.number})"
    similarity = "-"
    if generation.similarity is not None:
        similarity = figure(generation.similarity, threshold, 1)
    changes = [excerpt(change, 60) for change in _changes(generation, parent)]
    return name, similarity, generation.action, some(changes, 8) or "none"


def _decide(similarities: list[Fraction], generation: int, options: ConvergenceOptions) -> Action:
    if generation >= options.max_generations:
        return Action.CAPPED
    is_early = generation < options.min_generations or len(similarities) < options.window
    if is_early or min(similarities[-options.window :]) < options.threshold:
        return Action.CONTINUE
    return Action.CONVERGED


def _flips(lineage: list[Generation], scores: list[Fraction], threshold: Fraction) -> bool:
    """Whether the last four generations go A, B, A, B, and the second B is no better."""
    if len(lineage) < 4 or scores[-1] > 1 - _ROUNDING:
        return False
    first, second, third, fourth = lineage[-4:]
    likeness = min(similarity_of(first, third), similarity_of(second, fourth))
    # However small a change is, to undo it exactly is a flip.
    comes_back = likeness == 1 or exact(likeness) >= threshold > scores[-1]
    return comes_back and fourth._passes <= second._passes


def _changes(generation: Generation, parent: Generation | None) -> Iterator[str]:
    """A few words for each field and criterion that differs from the parent's."""
    delta = generation.delta
    if delta:
        for sign, names in (("+", delta.added), ("-", delta.removed), ("~", delta.modified)):
            yield from (sign + name for name in names)
    elif generation.fields or not generation._snapshot:
        yield count(len(generation.fields), "field")
    if generation._content_changed:
        yield "content changed"
    before, after = parent.criteria if parent else {}, generation.criteria
    for name in {**before, **after}:
        if name not in after:
            yield f"{name}: {'passed' if name == HAS_RESULT else 'left out'}"
        elif (name, after[name]) not in before.items():
            yield f"{name}: {_STATE_NAMES[after[name]]}"
