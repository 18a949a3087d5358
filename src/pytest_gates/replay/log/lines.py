"""One line of a replay log, or one result of tau-bench, as a record, however it was spelt."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from pytest_gates.core.config.declaring import Parser, argument
from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import newer_version, proper_name
from pytest_gates.core.documents.json_lines import read_records
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.masking import mask_data, tagged
from pytest_gates.core.words import shorten
from pytest_gates.loop.traces.eval_archive import is_archive, read_archive
from pytest_gates.replay.episodes import parse_name
from pytest_gates.replay.log.evaluations import Evaluations
from pytest_gates.replay.records import NO_REPLAY, ReplayRecord, label, plain

LOG_VERSION = 1
MAX_STEPS = 100_000

_ABSTAINED = "abstained"
_OUTCOMES: dict[str, bool | None] = {
    **dict.fromkeys(("pass", "passed", "right", "correct", "success", "ok"), True),
    **dict.fromkeys(("fail", "failed", "wrong", "incorrect", "failure", "error", "timeout"), False),
    **dict.fromkeys(("", "unknown", "abstained", "abstain"), None),
}
_COUNT = values.whole(0)
_ENCODER = json.JSONEncoder(separators=(",", ":"), allow_nan=False)
_RECORD_DEFAULTS = {field.name: field.default for field in fields(ReplayRecord)}
_GROUPS = ("family", "agent_type")


class Origin(NamedTuple):
    """What a resumed run needs to know of a line.

    `attempt` is new each time that a run starts afresh, and is to make `planned` replays of each
    agent type. `test` keeps apart the tests of one pytest run. `judged_live` are the steps that
    had a benchmark of their own. `state` is that of the levers afterwards. `code` is a hash of
    the agent's code.
    """

    run_id: str = ""
    attempt: str = ""
    test: str = ""
    planned: int = 0
    input_hash: str = ""
    code: str = ""
    stepwise: bool = False
    judged_live: tuple[int, ...] = ()
    state: dict[str, Any] | None = None


_DEFAULTS = _RECORD_DEFAULTS | Origin._field_defaults
_OF_RECORD = itemgetter(*_RECORD_DEFAULTS)
_OF_ORIGIN = itemgetter(*Origin._fields)


def line_text(record: ReplayRecord, origin: Origin) -> str:
    """A record as a line of the log, without its secrets."""
    line: dict[str, object] = {"version": LOG_VERSION}
    for name, default in _RECORD_DEFAULTS.items():
        value = getattr(record, name)
        if value != default or name in _GROUPS:
            line[name] = value
    line["outcome"] = record.outcome
    line |= {name: value for name, value in origin._asdict().items() if value}

    # These hold a user's data. The levers' state is only counts and fractions.
    for name in line.keys() & {"episode", *_GROUPS, "test", "actions", "features"}:
        line[name] = mask_data(line[name], hide=tagged)
    return _ENCODER.encode(line) + "\n"


def split_line(line: dict[str, Any]) -> tuple[ReplayRecord, Origin]:
    """The record and the origin that the fields of a line make."""
    line = _DEFAULTS | line
    return ReplayRecord(*_OF_RECORD(line)), Origin(*_OF_ORIGIN(line))


def read_lines(name: str, notices: list[Problem]) -> Iterator[tuple[int, ReplayRecord, Origin]]:
    """Each replay of a file, with its line number. A last line that is cut off adds a notice."""
    path = Path(name)
    cut_off: list[Problem] = []
    documents = read_records(path, name, cut_off=cut_off)
    if is_archive(path):
        documents = ((1, value) for _, value in read_archive(path, name))

    evaluations = Evaluations()
    for number, value in documents:
        where = ""
        try:
            items = evaluations.replays_in(value)
            if not isinstance(items, list):
                yield number, *_parse(items)
                continue
            for position, item in enumerate(items, 1):
                where = f"item {position}: "
                yield number, *_parse(item)
        except (ValueError, OverflowError, RecursionError) as error:
            cause = "is nested too deeply" if isinstance(error, RecursionError) else error
            raise GatesError(Problem(f"{where}{cause}", name, number)) from None

    if evaluations.lacks_samples:
        raise GatesError(Problem("is an inspect_ai log with no samples, so holds no replay", name))
    for problem in cut_off:
        notices.append(Problem("the last line is cut off, and was left out", name, problem.line))


def _parse(item: object) -> tuple[ReplayRecord, Origin]:
    """An empty field is an absent one, but for an action."""
    if not isinstance(item, dict):
        raise ValueError("expected an object with 'episode' and 'actions'")
    line: dict[str, Any] = {"replay": NO_REPLAY, "seed": None, "features": {}}
    for key, value in item.items():
        name = _field_name(key)
        if name in _ACTION_FIELDS:
            line[name] = value
        elif name and value is not None and value != "":
            line[name] = argument(name, value, _PARSERS[name])

    if "episode" not in line:
        line |= _from_tau_bench(line)
    if "actions" not in line and "action" not in line and not line.get("error"):
        raise ValueError("a replay needs 'actions', or a single 'action'")
    line["actions"], line["correct"] = _judged_actions(line)
    return split_line(line)


def _from_tau_bench(result: dict[str, Any]) -> dict[str, Any]:
    """The fields that a line of ours would have."""
    if "task_id" not in result:
        raise ValueError(
            "expected 'episode' as in a replay log, or 'task_id' as in a tau-bench result"
        )
    if "reward" not in result:
        raise ValueError("a tau-bench result needs 'reward'")
    # The margin is tau-bench's own.
    passed = abs(result["reward"] - 1) <= 1e-6
    return {
        "episode": result["task_id"],
        "replay": result.get("trial", NO_REPLAY),
        "actions": "pass" if passed else "fail",
        "correct": (passed,),
    }


def _judged_actions(line: dict[str, Any]) -> tuple[tuple[Any, ...], tuple[bool | None, ...]]:
    """A line's actions, and the verdict on each. One verdict on several makes them one decision."""
    actions = _steps(line.get("actions", [line.get("action")]))
    if line.get("outcome") == _ABSTAINED and None not in actions:
        return (None,), (None,)
    if "correct" in line:
        correct = line["correct"]
        if len(correct) != len(actions):
            raise ValueError(
                f"'correct' has {len(correct)} items, and 'actions' has {len(actions)}"
            )
        return actions, correct
    whole = actions[0] if len(actions) == 1 else list(actions)
    verdict = _verdict(line.get("outcome"))
    if verdict is None and line.get("expected") is not None:
        verdict = label(line["expected"]) in (label(whole), label(actions))
    if verdict is None:
        return actions, (None,) * len(actions)
    return (whole,), (verdict,)


@lru_cache(maxsize=256)
def _field_name(key: str) -> str:
    return proper_name(key, [*_ACTION_FIELDS, *_PARSERS])


def _steps(value: object) -> tuple[Any, ...]:
    """The items of a list, or any other value as a single step."""
    if not isinstance(value, list):
        return (value,)
    if len(value) > MAX_STEPS:
        raise ValueError(f"expected at most {MAX_STEPS:,} steps")
    return tuple(value)


def _verdict(value: object) -> bool | None:
    """Whether a value says right or wrong. None if it says neither, as `unknown` does."""
    if value is None or type(value) is bool:
        return value
    if isinstance(value, str) and value in _OUTCOMES:
        return _OUTCOMES[value]  # Most lines need no tidying, which is slow.
    word = values.word(value)
    if word in _OUTCOMES:
        return _OUTCOMES[word]
    with suppress(ValueError):
        return values.flag(value)
    raise ValueError("expected pass, fail, true or false")


def _name(value: object) -> str:
    # A spreadsheet writes the id 1 as 1.0.
    return parse_name(plain(value) if type(value) is float else value)


def _integer(value: Any) -> int:
    with suppress(ValueError, TypeError, OverflowError):
        return int(value)
    return _COUNT(value)


def _mapping(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("expected an object")
    return value


def _payoffs(value: object) -> tuple[float | None, ...]:
    return tuple(None if step is None else float(values.number(step)) for step in _steps(value))


def _brief(value: object) -> str:
    return shorten(str(value or ""), 100)


def _version(value: object) -> int:
    version = _COUNT(value)
    if version > LOG_VERSION:
        raise ValueError(f"the log {newer_version(version, LOG_VERSION)}")
    return version


def _outcome(value: object) -> bool | str | None:
    verdict = _verdict(value)
    if verdict is None and values.word(value).startswith("abstain"):
        return _ABSTAINED
    return verdict


_ACTION_FIELDS = ("actions", "action", "expected")
_PARSERS: dict[str, Parser] = {
    **dict.fromkeys(("episode", *_GROUPS, "task_id"), _name),
    **dict.fromkeys(("run_id", "attempt", "test", "input_hash", "code"), _name),
    **dict.fromkeys(("replay", "trial", "calls", "trace_steps", "planned"), _COUNT),
    "version": _version,
    "seed": _integer,
    "correct": lambda value: tuple(map(_verdict, _steps(value))),
    "outcome": _outcome,
    "reward": values.number,
    "features": _mapping,
    "payoffs": _payoffs,
    "expected_steps": values.whole(0, MAX_STEPS),
    "error": lambda value: _brief(value) or None,
    "message": str,
    "retried": bool,
    "trace_loop": _brief,
    "stepwise": bool,
    "judged_live": _steps,
    "state": _mapping,
}
