"""The verdict on one lineage of an Ouroboros database: its convergence, rewinds and regressions."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from fractions import Fraction

from pytest_gates.core.config.tables import ConvergenceOptions
from pytest_gates.core.masking import mask
from pytest_gates.core.verdict import Level, Place, Remark, Verdict
from pytest_gates.core.words import count, excerpt, printable, some, table
from pytest_gates.loop.convergence import ConvergenceTracker, Regression
from pytest_gates.loop.generations import (
    HEADINGS,
    Action,
    Generation,
    generation_row,
    why_not_converged,
)
from pytest_gates.spec.history.events import Completed, RecordedLineage, Result

_States = dict[str, bool | None]


def check_recorded_lineage(
    lineage: RecordedLineage, label: str, options: ConvergenceOptions
) -> tuple[Verdict, str]:
    """Judge the generations that stand. Gives the verdict and a table of them."""
    generations = dict(sorted(lineage.generations.items()))
    states = _states(generations)
    tracker = ConvergenceTracker(**vars(options))
    action = Action.CONTINUE
    for number, generation in generations.items():
        action = tracker.record(generation.fields, states[number])
    regressions = _regressions(states)

    name = f"lineage {excerpt(lineage.name)}"
    findings = [
        *_on_convergence(generations, tracker.history, options.threshold),
        *_on_regressions(regressions, states),
    ]
    remarks = tuple(
        Remark(level, rule, f"{name} {message}", (Place(label),))
        for level, rule, message in findings
    )
    summary = (
        f"{action} after {count(len(generations), 'generation')}; "
        f"{count(len(lineage.rewinds), 'rewind')}; {count(len(regressions), 'regression')}"
    )
    data = {
        "id": lineage.name,
        "action": action,
        "generations": [
            {
                "number": number,
                "similarity": row.delta and row.delta.similarity,
                "action": row.action,
            }
            for number, row in zip(generations, tracker.history, strict=True)
        ],
        "rewinds": [rewind._asdict() for rewind in lineage.rewinds],
        "regressions": [asdict(regression) for regression in regressions],
    }
    text = "\n".join([printable(name), *_table(lineage, tracker.history, options.threshold)])
    return Verdict(name, summary, remarks, {"lineages": [data]}), text


def _states(generations: dict[int, Completed]) -> dict[int, _States]:
    """Each generation's results, under names that last through reordering and rewording."""
    names: dict[str, str] = {}
    previous: dict[int, str] = {}
    states: dict[int, _States] = {}
    for number, generation in generations.items():
        named = _named(generation.results, names, previous)
        states[number] = {}
        for result, name in named:
            # Of two criteria with one text, a pass must not hide a failure.
            states[number][name] = states[number].get(name, True) and result.passed
        previous = {result.position: name for result, name in named} or previous
    return states


def _named(
    results: tuple[Result, ...], names: dict[str, str], previous: dict[int, str]
) -> list[tuple[Result, str]]:
    """Name each result, and add its key and text to `names`.

    A new criterion in the position of one that is gone is that one, reworded.
    """
    known = [names.get(result.key or "") or names.get(result.text) for result in results]
    gone = {position: name for position, name in previous.items() if name not in known}
    named = []
    for result, known_name in zip(results, known, strict=True):
        name = known_name or gone.get(result.position) or mask(result.text)
        names.update(dict.fromkeys(filter(None, (result.key, result.text)), name))
        named.append((result, name))
    return named


def _regressions(states: dict[int, _States]) -> list[Regression]:
    """A generation that was not evaluated says nothing of any criterion."""
    evaluated = [number for number in states if states[number]]
    tracker = ConvergenceTracker()
    for number in evaluated:
        tracker.record((), states[number])
    return [
        replace(regression, last_passed=evaluated[regression.last_passed - 1])
        for regression in tracker.regressions
    ]


def _on_convergence(
    generations: dict[int, Completed], history: Sequence[Generation], threshold: Fraction
) -> Iterator[tuple[Level, str, str]]:
    latest = generations[max(generations)] if generations else None
    if latest is None or history[-1].action is not Action.CONVERGED:
        yield "fail", "convergence", f"has not converged: {why_not_converged(history, threshold)}"
    elif not latest.fields:
        yield "fail", "convergence", "has no ontology fields, so there is nothing to converge"
    elif latest.rejected:
        yield "warn", "evaluation", "ends in a generation that its evaluation did not approve"
    elif not latest.results:
        yield "warn", "evaluation", "ends in a generation with no results for its criteria"


def _on_regressions(
    regressions: list[Regression], states: dict[int, _States]
) -> Iterator[tuple[Level, str, str]]:
    latest = next((results for results in reversed(states.values()) if results), {})
    for regression in regressions:
        name = excerpt(regression.criterion, 60)
        start = f"has a regression: '{name}' last passed in generation {regression.last_passed}"
        if regression.criterion in latest:
            yield "fail", "regression", start
        else:
            yield "warn", "regression", f"{start}, and is gone"


def _table(
    lineage: RecordedLineage, history: Sequence[Generation], threshold: Fraction
) -> Iterator[str]:
    # The tracker counts from 1, while a generation that failed leaves a gap in Ouroboros's numbers.
    rows = [
        (str(number), *generation_row(generation, history, threshold)[1:])
        for number, generation in zip(sorted(lineage.generations), history, strict=True)
    ]
    yield from table([HEADINGS, *rows])
    for rewind in lineage.rewinds:
        discarded = some([str(number) for number in rewind.discarded]) or "none"
        yield f"rewound to generation {rewind.to_generation}, discarding {discarded}"
