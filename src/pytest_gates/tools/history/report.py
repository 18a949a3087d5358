"""A replay of history as text and JSON, and the sentences and tables that its page shares."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from pytest_gates.core.git.log import Commit
from pytest_gates.core.verdict import Place, place_json
from pytest_gates.core.words import count, printable, shorten, some, table
from pytest_gates.report.json_report import to_json
from pytest_gates.tools.history.results import Debt, Failure, History, OpenFix, Outcome

Rows = list[list[str]]

DUPLICATED_LINES = "Lines duplicated"
_MAX_LINES_A_COMMIT = 10


def history_text(history: History) -> str:
    """The commits, the totals, and last what may be a live bug."""
    blocks = [_commit_lines(outcome) for outcome in history.outcomes if outcome.status != "passed"]
    blocks.append([scope(history), settings_line(history)])
    blocks.append(table(trend_rows(history)))
    if history.reds:
        blocks.append(table(cause_rows(history)))
    blocks.append([headline(history)])
    if history.open_fixes:
        blocks.append([fixes_headline(history)])
        blocks += map(_fix_lines, history.open_fixes)
    return "\n\n".join("\n".join(map(printable, block)) for block in blocks) + "\n"


def history_json(history: History) -> str:
    judged, reds = len(history.judged), len(history.reds)
    document = {
        "settings": history.settings,
        "adopted_at": _commit_data(history.adopted_at),
        "totals": {
            "commits": history.replayed,
            "touching_code": judged,
            "red": reds,
            "red_share": reds / judged if judged else None,
            "passed_over": len(history.passed_over),
            "most_commands": history.most_commands,
        },
        "causes": [
            {**cause._asdict(), "commits": commits, "alone": alone, "findings": findings}
            for cause, commits, alone, findings in history.cause_totals
        ],
        "commits": [_outcome_data(outcome) for outcome in history.outcomes],
        "trend": [_debt_data(debt) for debt in history.trend],
        "missed_fixes": [
            {**_commit_data(commit), **question.as_json()}
            for commit, question in history.open_fixes
        ],
    }
    return to_json(document)


def headline(history: History) -> str:
    judged, reds = len(history.judged), len(history.reds)
    if not judged:
        return (
            f"None of the {count(history.replayed, 'commit')} changed code that could be checked."
        )
    verb = "was" if reds == 1 else "were"
    line = f"{reds:,} of {count(judged, 'commit')} that touched code {verb} red"
    line += f" ({percent(reds, judged)})."
    uncleared = sum(not red.is_cleared for red in history.reds)
    if uncleared:
        return f"{line} No command cleared {uncleared:,} of them."
    if reds:
        return f"{line} None took more than {count(history.most_commands, 'command')} to clear."
    return line


def fixes_headline(history: History) -> str:
    return f"Missed fixes: {len(history.open_fixes):,} still open, newest first."


def scope(history: History) -> str:
    start = history.adopted_at
    line = f"Adopted at {start.short_id} ({start.date})"
    line += f", and replayed {count(history.replayed, 'commit')}"
    if history.passed_over:
        line += f"; passed over {len(history.passed_over):,} that could not be checked"
    return f"{line}."


def settings_line(history: History) -> str:
    return f"Settings, from {history.settings_origin}: {', '.join(_flat(history.settings, ''))}"


def cause_rows(history: History) -> Rows:
    rows = [["Gate", "Rule", "Red commits", "Share", "Only cause", "Findings"]]
    for cause, commits, alone, findings in history.cause_totals:
        share = percent(commits, len(history.judged))
        rows.append([*cause, f"{commits:,}", share, f"{alone:,}", f"{findings:,}"])
    return rows


def trend_rows(history: History) -> Rows:
    first, last = history.trend[0], history.trend[-1]
    rows = [["Trend", "At adoption", "At the end", "Change"]]
    start, end = first.duplicated_share, last.duplicated_share
    if start is not None and end is not None:
        points = f"{100 * (end - start):+z.1f} points"
        rows.append([DUPLICATED_LINES, f"{start:.1%}", f"{end:.1%}", points])
    for gate in first.by_gate:
        change = last.by_gate[gate] - first.by_gate[gate]
        rows.append(
            [debt_name(gate), debt_text(first, gate), debt_text(last, gate), f"{change:+,}"]
        )
    growth = last.functions - first.functions
    rows.append(["All functions", f"{first.functions:,}", f"{last.functions:,}", f"{growth:+,}"])
    return rows


def debt_name(gate: str) -> str:
    return "Functions with a copy" if gate == "originality" else f"Functions over the {gate} limit"


def debt_text(debt: Debt, gate: str) -> str:
    return f"{debt.by_gate[gate]:,} ({percent(debt.by_gate[gate], debt.functions)})"


def label(outcome: Outcome) -> str:
    return "passed over" if outcome.problems else "red"


def clearing(red: Outcome) -> str:
    """What it took to make a red commit green."""
    commands = ", then ".join(red.commands)
    return f"Cleared by: {commands}" if red.is_cleared else f"Still red after: {commands}"


def places_of(failure: Failure) -> tuple[Place, ...]:
    """Its places in the code. Those of a stale entry are in an allowlist that nobody can open."""
    return () if failure.is_stale_entry else failure.remark.places


def name_at(failure: Failure, place: Place) -> str:
    return f"{place.name} (new)" if place in failure.newcomers else place.name


def percent(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else "0.0%"


def _commit_lines(outcome: Outcome) -> list[str]:
    commit = outcome.commit
    lines = [*map(str, outcome.problems), *map(_finding_line, outcome.failures)]
    hidden = len(lines) - _MAX_LINES_A_COMMIT
    if hidden > 0:
        lines[_MAX_LINES_A_COMMIT:] = [f"and {hidden:,} more, which `--format json` lists"]
    if outcome.failures:
        lines.append(clearing(outcome))
    heading = f"{commit.short_id} {commit.date} {label(outcome)}: {shorten(commit.subject)}"
    return [heading, *(f"  {line}" for line in lines)]


def _fix_lines(fix: OpenFix) -> list[str]:
    commit, question = fix
    return [
        f"{commit.short_id} {commit.date} {shorten(commit.subject)}",
        f"  {question.changed.place}: {question.message}",
        *(f"    {row}" for row in question.detail),
    ]


def _finding_line(failure: Failure) -> str:
    places = places_of(failure)
    line = failure.remark.message
    if len(places) > 1:
        others = [f"{place} {name_at(failure, place)}" for place in places[1:]]
        line = f"{name_at(failure, places[0])}: {line}; also at {some(others, 2)}"
    if places:
        line = f"{places[0]}: {line}"
    return f"{line} [{failure.gate}: {failure.remark.rule}]"


def _commit_data(commit: Commit) -> dict[str, Any]:
    return {"commit": commit.id, "date": commit.date, "subject": commit.subject}


def _debt_data(debt: Debt) -> dict[str, Any]:
    return {
        **_commit_data(debt.commit),
        "functions": debt.functions,
        "failing": dict(debt.by_gate),
        "duplicated_share": debt.duplicated_share,
    }


def _outcome_data(outcome: Outcome) -> dict[str, Any]:
    return {
        **_commit_data(outcome.commit),
        "status": outcome.status,
        "findings": [_finding_data(failure) for failure in outcome.failures],
        "commands": outcome.commands,
        "cleared": outcome.is_cleared,
        "errors": [
            {"path": problem.path, "line": problem.line, "message": problem.message}
            for problem in outcome.problems
        ],
    }


def _finding_data(failure: Failure) -> dict[str, Any]:
    return {
        **failure.cause._asdict(),
        "message": failure.remark.message,
        "places": [{**place_json(place), "name": place.name} for place in places_of(failure)],
        "detail": failure.remark.evidence,
    }


def _flat(table: Mapping[str, Any], prefix: str) -> Iterator[str]:
    """Settings as `--set` takes them."""
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from _flat(value, f"{prefix}{key}.")
        elif isinstance(value, str):
            yield f"{prefix}{key}={value}"
        else:
            yield f"{prefix}{key}={json.dumps(value, ensure_ascii=False)}"
