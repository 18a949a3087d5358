"""A replay of history as text and JSON, and the sentences and tables that its page shares."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from pytest_gates.core.git.log import Commit
from pytest_gates.core.verdict import place_json
from pytest_gates.core.words import count, printable, shorten, some, table
from pytest_gates.report.json_report import to_json
from pytest_gates.tools.history.results import History, Outcome, TrendPoint

Rows = list[list[str]]

DUPLICATED_LINES, WITH_A_COPY = "Lines duplicated", "Functions with a copy"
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
    for commit, question in history.open_fixes:
        heading = f"{commit.short_id} {commit.date} {shorten(commit.subject)}"
        detail = [f"    {row}" for row in question.detail]
        blocks.append([heading, f"  {question.changed.place}: {question.message}", *detail])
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
        "causes": [total._asdict() for total in history.cause_totals],
        "commits": list(map(_outcome_data, history.outcomes)),
        "trend": [debt._asdict() | _commit_data(debt.commit) for debt in history.trend],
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
    for gate, rule, commits, alone, findings in history.cause_totals:
        share = percent(commits, len(history.judged))
        rows.append([gate, rule, f"{commits:,}", share, f"{alone:,}", f"{findings:,}"])
    return rows


def trend_rows(history: History) -> Rows:
    first, last = history.trend[0], history.trend[-1]
    rows = [["Trend", "At adoption", "At the end", "Change"]]
    at_the_end = measures(last)
    for caption, (start, start_text) in measures(first).items():
        end, end_text = at_the_end[caption]
        change = (
            f"{end - start:+z.1f} points" if caption == DUPLICATED_LINES else f"{end - start:+,}"
        )
        rows.append([caption, start_text, end_text, change])
    growth = last.functions - first.functions
    rows.append(["All functions", f"{first.functions:,}", f"{last.functions:,}", f"{growth:+,}"])
    return rows


def measures(debt: TrendPoint) -> dict[str, tuple[float, str]]:
    """By caption, each as a number and for a person."""
    found = {}
    if debt.duplicated_share is not None:
        found[DUPLICATED_LINES] = 100 * debt.duplicated_share, f"{debt.duplicated_share:.1%}"
    for gate, functions in debt.failing.items():
        caption = WITH_A_COPY if gate == "originality" else f"Functions over the {gate} limit"
        found[caption] = functions, f"{functions:,} ({percent(functions, debt.functions)})"
    return found


def label(outcome: Outcome) -> str:
    return "passed over" if outcome.problems else "red"


def clearing(red: Outcome) -> str:
    """What it took to make a red commit green."""
    commands = ", then ".join(red.commands)
    return f"Cleared by: {commands}" if red.is_cleared else f"Still red after: {commands}"


def percent(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else "0.0%"


def _commit_lines(outcome: Outcome) -> list[str]:
    commit = outcome.commit
    lines = list(map(str, outcome.problems))
    for gate, remark, names, _ in outcome.failures:
        line = remark.message
        if names:
            (first, name), *others = names.items()
            if others:
                also = some([f"{place} {other}" for place, other in others], 2)
                line = f"{name}: {line}; also at {also}"
            line = f"{first}: {line}"
        lines.append(f"{line} [{gate}: {remark.rule}]")

    hidden = len(lines) - _MAX_LINES_A_COMMIT
    if hidden > 0:
        lines[_MAX_LINES_A_COMMIT:] = [f"and {hidden:,} more, which `--format json` lists"]
    if outcome.failures:
        lines.append(clearing(outcome))
    heading = f"{commit.short_id} {commit.date} {label(outcome)}: {shorten(commit.subject)}"
    return [heading, *(f"  {line}" for line in lines)]


def _commit_data(commit: Commit) -> dict[str, Any]:
    return {"commit": commit.id, "date": commit.date, "subject": commit.subject}


def _outcome_data(outcome: Outcome) -> dict[str, Any]:
    findings = [
        {
            "gate": gate,
            "rule": remark.rule,
            "message": remark.message,
            "places": [{**place_json(place), "name": place.name} for place in names],
            "detail": remark.evidence,
        }
        for gate, remark, names, _ in outcome.failures
    ]
    return {
        **_commit_data(outcome.commit),
        "status": outcome.status,
        "findings": findings,
        "commands": outcome.commands,
        "cleared": outcome.is_cleared,
        "errors": [
            {"path": problem.path, "line": problem.line, "message": problem.message}
            for problem in outcome.problems
        ],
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
