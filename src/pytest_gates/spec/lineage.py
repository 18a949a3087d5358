"""Has a spec stopped changing from one generation to the next?"""

from collections.abc import Iterator, Sequence
from typing import Any

from pytest_gates.core.config.tables import ConvergenceOptions
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.verdict import Place, Remark, Verdict
from pytest_gates.core.words import count, excerpt
from pytest_gates.loop.convergence import ConvergenceTracker
from pytest_gates.loop.generations import Action, why_not_converged
from pytest_gates.spec.criteria import Criterion
from pytest_gates.spec.spec_file import Spec


def check_lineage(specs: Sequence[Spec], options: ConvergenceOptions) -> tuple[Verdict, str]:
    """Judge a spec's generations, oldest first. Gives the verdict and a table of them."""
    latest = specs[-1]
    if not latest.fields:
        message = "has no ontology_schema.fields, so there is nothing to converge"
        raise GatesError(Problem(message, latest._label))

    tracker = ConvergenceTracker(**vars(options))
    for spec in specs:
        action = tracker.record(spec.fields)

    remarks = list(_dropped_criteria(specs))
    if action is not Action.CONVERGED:
        message = f"has not converged: {why_not_converged(tracker.history, options.threshold)}"
        remarks.append(Remark("fail", "convergence", message, (Place(latest._label),)))
    summary = f"{action} after {count(len(specs), 'generation')}"
    data = {"action": action, "generations": list(_generation_data(specs, tracker))}
    return Verdict("lineage", summary, tuple(remarks), data), tracker.explain()


def _generation_data(
    specs: Sequence[Spec], tracker: ConvergenceTracker
) -> Iterator[dict[str, Any]]:
    for spec, generation in zip(specs, tracker.history, strict=True):
        similarity = None if generation.delta is None else generation.delta.similarity
        yield {"file": spec._label, "similarity": similarity, "action": generation.action}


def _dropped_criteria(specs: Sequence[Spec]) -> Iterator[Remark]:
    """Warn of each criterion that the latest generation lacks.

    A spec holds no results, so that is the one regression that it can show.
    """
    last_seen: dict[str, tuple[Spec, Criterion]] = {}
    for spec in specs:
        for criterion in spec.criteria:
            last_seen[criterion.key] = (spec, criterion)

    latest = specs[-1]
    place = Place(latest._label, latest._lines.get("acceptance_criteria"))
    for key, (spec, criterion) in last_seen.items():
        if spec is not latest:
            name = f"'{excerpt(criterion.description, 60)}' ({key})"
            message = f"the criterion {name} of {spec._label} is gone or changed"
            yield Remark("warn", "regression", message, (place,))
