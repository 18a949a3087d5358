"""A loop's generations: what changed in one, and what a line of them says to do next."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from pytest_gates.core.config.tables import ConvergenceOptions
from pytest_gates.core.exact import exact
from pytest_gates.core.words import count
from pytest_gates.loop.delta import Action, OntologyDelta, compute_delta, decide
from pytest_gates.loop.ontology import OntologyField
from pytest_gates.loop.snapshots import Snapshot

_STATE_NAMES = {True: "passed", False: "failed", None: "unresolved"}


@dataclass(frozen=True)
class Generation:
    """One turn of a loop.

    `delta` and `similarity` are against `parent`, which after a rewind is not the generation just
    before. `delta` compares the fields, and `similarity` also a value or an instance's content.
    """

    number: int
    parent: int | None
    fields: tuple[OntologyField, ...]
    criteria: Mapping[str, bool | None]
    delta: OntologyDelta | None
    action: Action
    similarity: float | None = None
    _snapshot: Snapshot | None = field(default=None, repr=False, compare=False)


def next_action(lineage: list[Generation], options: ConvergenceOptions) -> Action:
    """What to do after the last of these generations, of which each is the parent of the next."""
    latest = lineage[-1]
    scores = [generation.similarity for generation in lineage]
    action = decide([exact(score) for score in scores if score is not None], latest.number, options)
    if action is Action.CAPPED:
        return action
    if _is_stuck(lineage, options) or _flips(lineage, options):
        return Action.STAGNATED
    return Action.CONTINUE if not_passing(latest) else action


def parent_of(generation: Generation, history: Sequence[Generation]) -> Generation | None:
    return history[generation.parent - 1] if generation.parent else None


def similarity_of(old: Generation, new: Generation) -> float:
    """The similarity of the schemas, or of the values if both have one and that is lower."""
    similarity = compute_delta(old.fields, new.fields).similarity
    if old._snapshot and new._snapshot:
        return min(similarity, float(new._snapshot.likeness_to(old._snapshot)))
    return similarity


def values_differ(generation: Generation) -> bool:
    """Whether the content changed more than the schema did."""
    if generation.delta is None or generation.similarity is None:
        return False
    return generation.similarity < generation.delta.similarity


def not_passing(generation: Generation) -> list[str]:
    """The criteria that failed or are unresolved."""
    return [name for name, state in generation.criteria.items() if not state]


def describe_changes(generation: Generation, parent: Generation | None) -> Iterator[str]:
    """A few words for each field and criterion that differs from the parent's."""
    yield from _state_changes(generation)
    before = parent.criteria if parent else {}
    after = generation.criteria
    for name in {**before, **after}:
        if name not in after:
            yield f"{name}: left out"
        elif name not in before or before[name] != after[name]:
            yield f"{name}: {_STATE_NAMES[after[name]]}"


def _state_changes(generation: Generation) -> Iterator[str]:
    delta = generation.delta
    if delta:
        for sign, names in (("+", delta.added), ("-", delta.removed), ("~", delta.modified)):
            yield from (sign + name for name in names)
    elif generation.fields or not generation._snapshot:
        yield count(len(generation.fields), "field")
    if values_differ(generation):
        yield "content changed"


def _is_stuck(lineage: list[Generation], options: ConvergenceOptions) -> bool:
    """Whether the loop has stood still for a whole window, and never met all its criteria."""
    recent = lineage[-options.stagnation_window :]
    if len(recent) < options.stagnation_window or not all(map(not_passing, recent)):
        return False
    if _passes_more(recent[-1], than=recent[0]):
        return False
    return all(_is_stable(generation.similarity, options) for generation in recent[1:])


def _flips(lineage: list[Generation], options: ConvergenceOptions) -> bool:
    """Whether the last four generations go A, B, A, B, and the second B is no better."""
    if len(lineage) < 4:
        return False
    first, second, third, fourth = lineage[-4:]
    if _is_stable(fourth.similarity, options) or _passes_more(fourth, than=second):
        return False
    pairs = ((first, third), (second, fourth))
    return all(_is_stable(similarity_of(old, new), options) for old, new in pairs)


def _passes_more(generation: Generation, *, than: Generation) -> bool:
    return sum(map(bool, generation.criteria.values())) > sum(map(bool, than.criteria.values()))


def _is_stable(similarity: float | None, options: ConvergenceOptions) -> bool:
    return similarity is not None and exact(similarity) >= options.threshold
