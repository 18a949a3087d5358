"""A replay of history as the values of its JSON report."""

from typing import Any

from pytest_gates.core.git.log import Commit
from pytest_gates.core.verdict import place_json
from pytest_gates.tools.history.results import Failure, History, Outcome
from pytest_gates.tools.history.wording import places_of


def history_data(history: History) -> dict[str, Any]:
    judged, reds = len(history.judged), len(history.reds)
    return {
        "settings": history.settings,
        "adopted_at": _commit(history.adopted_at),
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
        "commits": [_outcome(outcome) for outcome in history.outcomes],
        "trend": [
            {**_commit(debt.commit), "functions": debt.functions, "failing": dict(debt.by_gate)}
            for debt in history.trend
        ],
    }


def _commit(commit: Commit) -> dict[str, Any]:
    return {"commit": commit.id, "date": commit.date, "subject": commit.subject}


def _outcome(outcome: Outcome) -> dict[str, Any]:
    return {
        **_commit(outcome.commit),
        "status": outcome.status,
        "findings": [_finding(failure) for failure in outcome.failures],
        "commands": outcome.commands,
        "cleared": outcome.is_cleared,
        "errors": [
            {"path": problem.path, "line": problem.line, "message": problem.message}
            for problem in outcome.problems
        ],
    }


def _finding(failure: Failure) -> dict[str, Any]:
    return {
        **failure.cause._asdict(),
        "message": failure.remark.message,
        "places": [{**place_json(place), "name": place.name} for place in places_of(failure)],
        "detail": failure.remark.evidence,
    }
