"""A replay of history for a terminal: the commits first, and the totals last."""

from collections.abc import Iterator

from pytest_gates.core.words import printable, shorten, some, table
from pytest_gates.tools.history import wording
from pytest_gates.tools.history.results import Failure, History, Outcome

_MAX_LINES_A_COMMIT = 10


def history_text(history: History) -> str:
    blocks = [list(_commit(outcome)) for outcome in history.outcomes if outcome.status != "passed"]
    blocks.append([wording.scope(history), wording.settings_line(history)])
    blocks.append(table(wording.trend_rows(history)))
    if history.reds:
        blocks.append(table(wording.cause_rows(history)))
    blocks.append([wording.headline(history)])
    return "\n\n".join("\n".join(map(printable, block)) for block in blocks) + "\n"


def _commit(outcome: Outcome) -> Iterator[str]:
    commit = outcome.commit
    yield f"{commit.short_id} {commit.date} {wording.label(outcome)}: {shorten(commit.subject)}"
    lines = [*map(str, outcome.problems), *map(_finding, outcome.failures)]
    for line in lines[:_MAX_LINES_A_COMMIT]:
        yield f"  {line}"
    if len(lines) > _MAX_LINES_A_COMMIT:
        yield f"  and {len(lines) - _MAX_LINES_A_COMMIT:,} more, which `--format json` lists"
    if outcome.failures:
        yield f"  {wording.clearing(outcome)}"


def _finding(failure: Failure) -> str:
    places = wording.places_of(failure)
    line = failure.remark.message
    if len(places) > 1:
        others = [f"{place} {wording.name_at(failure, place)}" for place in places[1:]]
        line = f"{wording.name_at(failure, places[0])}: {line}; also at {some(others, 2)}"
    if places:
        line = f"{places[0]}: {line}"
    return f"{line} [{failure.gate}: {failure.remark.rule}]"
