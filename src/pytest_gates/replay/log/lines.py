"""One line of a replay log, or one result of tau-bench, as a record."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pytest_gates.core.documents.json_lines import read_records
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.loop.traces.eval_archive import is_archive, read_archive
from pytest_gates.replay.actions import label
from pytest_gates.replay.log.evaluations import Evaluations
from pytest_gates.replay.log.fields import (
    ABSTAINED,
    LOG_VERSION,
    as_steps,
    as_verdict,
    parse_fields,
)
from pytest_gates.replay.record import ReplayRecord

NO_REPLAY = -1

_ENCODER = json.JSONEncoder(separators=(",", ":"), allow_nan=False)


class Origin(NamedTuple):
    """What a resumed run needs to know of a line.

    `attempt` is new each time that a run starts afresh, and is to make `planned` replays of each
    agent type. `test` keeps apart the tests of one pytest run. `judged_live` are the steps that
    had a benchmark of their own. `state` is that of the levers afterwards.
    """

    run_id: str = ""
    attempt: str = ""
    test: str = ""
    planned: int = 0
    input_hash: str = ""
    stepwise: bool = False
    judged_live: tuple[int, ...] = ()
    state: dict[str, Any] | None = None


_NO_ORIGIN = Origin()


def line_text(record: ReplayRecord, origin: Origin) -> str:
    """A record as a line of the log. Rare fields are left out while they hold their default."""
    line = {
        "version": LOG_VERSION,
        "episode": record.episode,
        "family": record.family,
        "agent_type": record.agent_type,
        "replay": record.replay,
        "seed": record.seed,
        "actions": record.actions,
        "correct": record.correct,
        "outcome": record.outcome,
        "features": record.features,
    }
    rare = {
        "payoffs": record.payoffs,
        "error": record.error,
        "message": record.message,
        "retried": record.retried,
        "trace_loop": record.trace_loop,
        **origin._asdict(),
    }
    line |= {name: value for name, value in rare.items() if value}
    if record.expected_steps is not None:
        line["expected_steps"] = record.expected_steps
    if record.trace_steps is not None:
        line["trace_steps"] = record.trace_steps
    if record.calls != 1:
        line["calls"] = record.calls
    return _ENCODER.encode(line) + "\n"


def read_lines(
    path: Path, name: str, notices: list[Problem]
) -> Iterator[tuple[int, ReplayRecord, Origin]]:
    """Each replay of a file, with its line number. A last line that is cut off adds a notice."""
    cut_off: list[Problem] = []
    for number, value in _values(path, name, cut_off):
        is_list = isinstance(value, list)
        items = value if is_list else [value]
        for position, item in enumerate(items, 1):
            try:
                record, origin = _parse(item)
            except (ValueError, OverflowError, RecursionError) as error:
                cause = _cause_of(error)
                if is_list:
                    cause = f"item {position}: {cause}"
                raise GatesError(Problem(cause, name, number)) from None
            yield number, record, origin
    for problem in cut_off:
        notices.append(Problem("the last line is cut off, and was left out", name, problem.line))


def _values(path: Path, name: str, cut_off: list[Problem]) -> Iterator[tuple[int, Any]]:
    """Each value in a file, with the results of an evaluation tool in place of its log."""
    evaluations = Evaluations()
    values = read_records(path, name, cut_off=cut_off)
    if is_archive(path):
        values = ((1, value) for _, value in read_archive(path, name))
    for number, value in values:
        try:
            is_ours = isinstance(value, dict) and "episode" in value
            results = None if is_ours else evaluations.results_in(value)
        except (ValueError, OverflowError, GatesError) as error:
            raise GatesError(Problem(str(error), name, number)) from None
        yield number, value if results is None else results
    if evaluations.lacks_samples:
        raise GatesError(Problem("is an inspect_ai log with no samples, so holds no replay", name))


def _cause_of(error: Exception) -> str:
    return "is nested too deeply" if isinstance(error, RecursionError) else str(error)


def _parse(item: object) -> tuple[ReplayRecord, Origin]:
    if not isinstance(item, dict):
        raise ValueError("expected an object with 'episode' and 'actions'")
    own, origin, other = parse_fields(item)
    if "episode" not in own:
        _from_tau_bench(own, other)
    actions, correct = _judged_actions(other, bool(own.get("error")))
    own.setdefault("replay", NO_REPLAY)
    own.setdefault("seed", None)
    record = ReplayRecord(actions=actions, correct=correct, **own)
    return record, Origin(**origin) if origin else _NO_ORIGIN


def _from_tau_bench(own: dict[str, Any], other: dict[str, Any]) -> None:
    """Add to a tau-bench result the fields that a line of ours would have."""
    if "task_id" not in other:
        raise ValueError(
            "expected 'episode' as in a replay log, or 'task_id' as in a tau-bench result"
        )
    if "reward" not in other:
        raise ValueError("a tau-bench result needs 'reward'")
    # The margin is tau-bench's own.
    passed = abs(other["reward"] - 1) <= 1e-6
    own |= {"episode": other["task_id"], "replay": other.get("trial", NO_REPLAY)}
    other |= {"actions": ["pass" if passed else "fail"], "correct": (passed,)}


def _judged_actions(
    line: dict[str, Any], crashed: bool
) -> tuple[tuple[Any, ...], tuple[bool | None, ...]]:
    """A line's actions, and the verdict on each."""
    if "actions" not in line and "action" not in line and not crashed:
        raise ValueError("a replay needs 'actions', or a single 'action'")
    actions = as_steps(line.get("actions", [line.get("action")]))
    if line.get("outcome") == ABSTAINED and None not in actions:
        return (None,), (None,)
    correct = line.get("correct")
    if correct is None:
        return _judged_whole(actions, as_verdict(line.get("outcome")), line.get("expected"))
    if len(correct) != len(actions):
        raise ValueError(f"'correct' has {len(correct)} items, and 'actions' has {len(actions)}")
    return actions, correct


def _judged_whole(
    actions: tuple[Any, ...], verdict: bool | None, expected: object
) -> tuple[tuple[Any, ...], tuple[bool | None, ...]]:
    """Judge a replay as a whole. One verdict on several actions makes them one decision."""
    whole = actions[0] if len(actions) == 1 else list(actions)
    if verdict is None and expected is not None:
        verdict = label(expected) in (label(whole), label(actions))
    if verdict is None:
        return actions, (None,) * len(actions)
    return (whole,), (verdict,)
