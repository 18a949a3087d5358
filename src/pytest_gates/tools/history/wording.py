"""The sentences and tables that the text and the page of `gates history` share."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from pytest_gates.core.verdict import Place
from pytest_gates.core.words import count
from pytest_gates.tools.history.results import Debt, Failure, History, Outcome

Rows = list[list[str]]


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
    rows = [["Functions", "At adoption", "At the end", "Change"]]
    for gate in first.by_gate:
        change = last.by_gate[gate] - first.by_gate[gate]
        rows.append(
            [debt_name(gate), debt_text(first, gate), debt_text(last, gate), f"{change:+,}"]
        )
    growth = last.functions - first.functions
    rows.append(["all", f"{first.functions:,}", f"{last.functions:,}", f"{growth:+,}"])
    return rows


def debt_name(gate: str) -> str:
    return "duplicated" if gate == "originality" else f"over the {gate} limit"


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


def _flat(table: Mapping[str, Any], prefix: str) -> Iterator[str]:
    """Settings as `--set` takes them."""
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from _flat(value, f"{prefix}{key}.")
        elif isinstance(value, str):
            yield f"{prefix}{key}={value}"
        else:
            yield f"{prefix}{key}={json.dumps(value, ensure_ascii=False)}"
