"""Has a spec stopped changing from one generation to the next?

The generations are spec files, or the events of an Ouroboros database.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from fractions import Fraction

from pytest_gates.core.config.tables import ConvergenceOptions
from pytest_gates.core.errors import GatesError, Problem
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
from pytest_gates.spec.database import Completed, RecordedLineage, is_database, read_lineages
from pytest_gates.spec.spec_file import Spec, load_spec

# Whether each criterion passed, by the number of the generation and then by the criterion's name.
_States = dict[int, dict[str, bool | None]]


def check_lineages(files: list[str], options: ConvergenceOptions) -> tuple[list[Verdict], str]:
    """The verdict on each lineage, and the tables of their generations."""
    if not files:
        raise GatesError("name the spec's generations, oldest first, or an Ouroboros database")
    if not any(map(is_database, files)):
        results = [_check_specs(list(map(load_spec, files)), options)]
    elif len(files) == 1:
        results = [_check_recorded(each, files[0], options) for each in read_lineages(files[0])]
    else:
        raise GatesError("a database holds whole lineages, so name it alone")
    verdicts, tables = zip(*results, strict=True)
    return list(verdicts), "\n\n".join(tables) + "\n\n"


def _check_specs(specs: list[Spec], options: ConvergenceOptions) -> tuple[Verdict, str]:
    """Judge a spec's files, oldest first. Gives the verdict and a table of them."""
    latest = specs[-1]
    if not latest.fields:
        message = "has no ontology_schema.fields, so there is nothing to converge"
        raise GatesError(Problem(message, latest._label))

    tracker = ConvergenceTracker(**vars(options))
    last_seen = {}
    for spec in specs:
        action = tracker.record(spec.fields)
        for criterion in spec.criteria:
            last_seen[criterion.key] = spec, criterion.description

    # A spec holds no results, so a criterion that is gone is the one regression that it can show.
    remarks = []
    place = Place(latest._label, latest._lines.get("acceptance_criteria"))
    for key, (spec, text) in last_seen.items():
        if spec is not latest:
            message = (
                f"the criterion '{excerpt(text, 60)}' ({key}) of {spec._label} is gone or changed"
            )
            remarks.append(Remark("warn", "regression", message, (place,)))
    if action is not Action.CONVERGED:
        message = f"has not converged: {why_not_converged(tracker.history, options.threshold)}"
        remarks.append(Remark("fail", "convergence", message, (Place(latest._label),)))

    summary = f"{action} after {count(len(specs), 'generation')}"
    rows = _generation_data("file", [spec._label for spec in specs], tracker)
    data = {"action": action, "generations": rows}
    return Verdict("lineage", summary, tuple(remarks), data), tracker.explain()


def _check_recorded(
    lineage: RecordedLineage, label: str, options: ConvergenceOptions
) -> tuple[Verdict, str]:
    """Judge the generations that stand. Gives the verdict and a table of them."""
    generations = dict(sorted(lineage.generations.items()))
    states = _states(generations)
    tracker = ConvergenceTracker(**vars(options))
    action = Action.CONTINUE
    for number, generation in generations.items():
        action = tracker.record(generation.fields, states[number])

    name = f"lineage {excerpt(lineage.name)}"
    remarks = []

    def report(level: Level, rule: str, message: str) -> None:
        remarks.append(Remark(level, rule, f"{name} {message}", (Place(label),)))

    if action is not Action.CONVERGED:
        cause = f"has not converged: {why_not_converged(tracker.history, options.threshold)}"
        if generations and not generation.fields:
            cause = "has no ontology fields, so nothing to converge"
        report("fail", "convergence", cause)
    elif generation.rejected:
        report("warn", "evaluation", "ends in a generation that its evaluation did not approve")
    elif not generation.results:
        report("warn", "evaluation", "ends in a generation with no results for its criteria")

    regressions = []
    for criterion, passed, later in _lapses(states):
        regressions.append(asdict(Regression(criterion, passed, len(later))))
        message = f"has a regression: '{excerpt(criterion, 60)}' last passed in generation {passed}"
        if criterion in states[later[-1]]:
            report("fail", "regression", message)
        else:
            report("warn", "regression", f"{message}, and is gone")

    summary = (
        f"{action} after {count(len(generations), 'generation')}; "
        f"{count(len(lineage.rewinds), 'rewind')}; {count(len(regressions), 'regression')}"
    )
    data = {
        "id": lineage.name,
        "action": action,
        "generations": _generation_data("number", generations, tracker),
        "rewinds": lineage.rewinds,
        "regressions": regressions,
    }
    text = "\n".join([printable(name), *_table(lineage, tracker.history, options.threshold)])
    return Verdict(name, summary, tuple(remarks), {"lineages": [data]}), text


def _generation_data(key: str, names: Iterable[object], tracker: ConvergenceTracker) -> object:
    return [
        {key: name, "similarity": row.similarity, "action": row.action}
        for name, row in zip(names, tracker.history, strict=True)
    ]


def _table(
    lineage: RecordedLineage, history: Sequence[Generation], threshold: Fraction
) -> Iterator[str]:
    rows = [HEADINGS]
    # The tracker counts from 1, while a generation that failed leaves a gap in Ouroboros's numbers.
    for number, generation in zip(sorted(lineage.generations), history, strict=True):
        _, similarity, action, changes = generation_row(generation, history, threshold)
        rows.append((str(number), similarity, action, changes))
    yield from table(rows)

    for rewind in lineage.rewinds:
        discarded = some(list(map(str, rewind["discarded"]))) or "none"
        yield f"rewound to generation {rewind['to_generation']}, discarding {discarded}"


def _lapses(states: _States) -> Iterator[tuple[str, int, list[int]]]:
    """Each criterion that no longer passes, the last generation in which it did, and those since.

    A lineage is a record that nobody can change, so a regression that it mended is let pass.
    """
    # A generation that was not evaluated says nothing of any criterion.
    later = list(filter(states.get, states))
    while len(later) > 1:
        number, *later = later
        for name, passed in states[number].items():
            if passed and not any(states[each].get(name) for each in later):
                yield name, number, later


def _states(generations: dict[int, Completed]) -> _States:
    """Each generation's results, under names that last through reordering and rewording.

    A new criterion in the position of one that is gone is that one, reworded.
    """
    names: dict[str | None, str] = {}  # By key, and by text.
    by_position: dict[int, str] = {}
    states: _States = {}
    for number, generation in generations.items():
        results = generation.results
        known = [names.get(result.key, names.get(result.text)) for result in results]
        gone = {position: name for position, name in by_position.items() if name not in known}
        if results:
            by_position = {}

        passed = states[number] = {}
        for result, known_name in zip(results, known, strict=True):
            name = known_name or gone.get(result.position) or mask(result.text)
            names.update(dict.fromkeys(filter(None, (result.key, result.text)), name))
            by_position[result.position] = name
            # Of two criteria with one text, a pass must not hide a failure.
            passed[name] = passed.get(name, True) and result.passed
    return states
