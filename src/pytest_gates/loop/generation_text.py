"""A loop's generations in words: a table of them, and why they have not converged."""

from collections.abc import Sequence
from fractions import Fraction

from pytest_gates.core.exact import exact, figure, limit_figure
from pytest_gates.core.words import excerpt, some
from pytest_gates.loop.delta import Action
from pytest_gates.loop.generations import (
    Generation,
    describe_changes,
    not_passing,
    parent_of,
    values_differ,
)

HEADINGS = ("generation", "similarity", "action", "changes")

_INSTANCES_DIFFER = (
    "the instances differ in content (record their class to compare only the schema, "
    "or use record_value to choose the similarity)"
)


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
        if last.fields and values_differ(last):
            reasons.append(_INSTANCES_DIFFER)
    waiting = not_passing(last)
    if waiting:
        reasons.append(f"not passing: {some(waiting)}")
    return "; ".join(reasons) or "it has too few stable generations"


def generation_row(
    generation: Generation, history: Sequence[Generation], threshold: Fraction
) -> tuple[str, ...]:
    """A cell for each of `HEADINGS`. `history` has every generation, to find the parent in."""
    parent = parent_of(generation, history)
    name = str(generation.number)
    if parent and parent.number != generation.number - 1:
        name += f" (from {parent.number})"
    similarity = "-"
    if generation.similarity is not None:
        similarity = figure(generation.similarity, threshold, 1)
    changes = [excerpt(change, 60) for change in describe_changes(generation, parent)]
    return name, similarity, generation.action, some(changes, 8) or "none"
