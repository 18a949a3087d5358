"""One line of a replay log, or one result of tau-bench, as a record."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pytest_gates.base import values
from pytest_gates.base.errors import GatesError, Problem
from pytest_gates.base.fields import fold_key, newer_version
from pytest_gates.base.records import read_records
from pytest_gates.base.settings import argument
from pytest_gates.replay.actions import label, plain
from pytest_gates.replay.episodes import DEFAULT_GROUP
from pytest_gates.replay.record import ReplayRecord

T = TypeVar("T")

LOG_VERSION = 1
MAX_STEPS = 100_000
NO_REPLAY = -1

_FIELDS = (
    "version run_id attempt input_hash stepwise judged_live state episode replay seed actions action correct outcome "
    "expected family agent_type features payoffs expected_steps error message calls retried task_id trial reward"
)
_NAMES = {fold_key(name): name for name in _FIELDS.split()}
_OUTCOMES: dict[str, bool | None] = {
    **dict.fromkeys(("pass", "passed", "right", "correct", "success", "ok"), True),
    **dict.fromkeys(("fail", "failed", "wrong", "incorrect", "failure", "error", "timeout"), False),
    **dict.fromkeys(("", "unknown", "abstained", "abstain"), None),
}
_ENCODER = json.JSONEncoder(separators=(",", ":"), allow_nan=False)
_COUNT = values.whole(0)


class Origin(NamedTuple):
    """What a resumed run needs to know of a line.

    `attempt` is new each time that a run starts afresh. `judged_live` are the steps whose verdict
    cannot be worked out again from the logged action. `state` is that of the levers afterwards.
    """

    run_id: str = ""
    attempt: str = ""
    input_hash: str = ""
    stepwise: bool = False
    judged_live: tuple[int, ...] = ()
    state: dict[str, Any] | None = None


def line_text(record: ReplayRecord, origin: Origin) -> str:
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
        **origin._asdict(),
    }
    line |= {name: value for name, value in rare.items() if value}
    if record.expected_steps is not None:
        line["expected_steps"] = record.expected_steps
    if record.calls != 1:
        line["calls"] = record.calls
    return _ENCODER.encode(line) + "\n"


def read_lines(path: Path, name: str, notices: list[Problem]) -> Iterator[tuple[int, ReplayRecord, Origin]]:
    cut_off: list[Problem] = []
    for number, value in read_records(path, name, cut_off=cut_off):
        is_list = isinstance(value, list)
        for position, item in enumerate(value if is_list else [value], 1):
            try:
                yield number, *_parse(item)
            except (ValueError, OverflowError, RecursionError) as error:
                cause = "is nested too deeply" if isinstance(error, RecursionError) else error
                raise GatesError(Problem(f"{f'item {position}: ' * is_list}{cause}", name, number)) from None
    notices += [Problem("the last line is cut off, and was left out", name, each.line) for each in cut_off]


def _parse(item: object) -> tuple[ReplayRecord, Origin]:
    if not isinstance(item, dict):
        raise ValueError("expected an object with 'episode' and 'actions'")
    line = {_proper_name(key): value for key, value in item.items()}
    if (version := _get(line, "version", _whole, LOG_VERSION)) > LOG_VERSION:
        raise ValueError(newer_version(version, LOG_VERSION))
    if "episode" not in line and "task_id" in line:
        line = _from_tau_bench(line)
    if line.get("episode") is None:
        raise ValueError("expected 'episode' as in a replay log, or 'task_id' as in a tau-bench result")
    actions, correct = _judged_actions(line)
    record = ReplayRecord(
        _get(line, "episode", _name, ""),
        _get(line, "replay", _whole, NO_REPLAY),
        _get(line, "seed", _integer, None),
        actions,
        correct,
        _get(line, "family", _name, DEFAULT_GROUP),
        _get(line, "agent_type", _name, DEFAULT_GROUP),
        _get(line, "features", _mapping, {}),
        _get(line, "payoffs", _payoffs, ()),
        _get(line, "expected_steps", values.whole(0, MAX_STEPS), None) if "expected_steps" in line else None,
        str(line.get("error") or "")[:100] or None,
        str(line.get("message", "")),
        _get(line, "calls", _whole, 1),
        bool(line.get("retried")),
    )
    return record, Origin(
        _get(line, "run_id", _name, ""),
        str(line.get("attempt", "")),
        str(line.get("input_hash", "")),
        bool(line.get("stepwise")),
        _get(line, "judged_live", _listed, ()),
        _get(line, "state", _mapping, None),
    )


def _from_tau_bench(line: dict[str, Any]) -> dict[str, Any]:
    if line.get("reward") is None:
        raise ValueError("a tau-bench result needs 'reward'")
    # The margin is tau-bench's own.
    passed = abs(argument("reward", line["reward"], values.number) - 1) <= 1e-6
    return {
        "episode": line["task_id"],
        "replay": line.get("trial"),
        "action": "pass" if passed else "fail",
        "outcome": passed,
    }


def _judged_actions(line: dict[str, Any]) -> tuple[tuple[Any, ...], tuple[bool | None, ...]]:
    if "actions" not in line and "action" not in line and not line.get("error"):
        raise ValueError("a replay needs 'actions', or a single 'action'")
    actions = _get(line, "actions", _listed, (line.get("action"),))
    if line.get("correct") is None:
        return _judged_whole(actions, _get(line, "outcome", _verdict, None), line.get("expected"))
    correct = tuple(
        [each if type(each) is bool else argument("correct", each, _verdict) for each in _listed(line["correct"])]
    )
    if len(correct) != len(actions):
        raise ValueError(f"'correct' has {len(correct)} items, and 'actions' has {len(actions)}")
    return actions, correct


def _judged_whole(
    actions: tuple[Any, ...], verdict: bool | None, expected: object
) -> tuple[tuple[Any, ...], tuple[bool | None, ...]]:
    """One verdict on several actions makes them one decision."""
    whole = actions[0] if len(actions) == 1 else list(actions)
    if verdict is None and expected is not None:
        verdict = label(expected) in (label(whole), label(actions))
    return (actions, (None,) * len(actions)) if verdict is None else ((whole,), (verdict,))


def _get(line: dict[str, Any], name: str, parse: Callable[[Any], T], default: T) -> T:
    value = line.get(name)
    return default if value is None or value == "" else argument(name, value, parse)


@lru_cache(maxsize=256)
def _proper_name(key: str) -> str:
    return _NAMES.get(fold_key(key), "")


def _name(value: object) -> str:
    if isinstance(value, dict | list):
        raise ValueError("expected a name")
    return str(plain(value)).strip()


def _whole(value: object) -> int:
    return value if type(value) is int and value >= 0 else _COUNT(value)


def _integer(value: Any) -> int:
    with suppress(ValueError, TypeError, OverflowError):
        return int(value)
    return _COUNT(value)


def _mapping(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("expected an object")
    return value


def _listed(value: object) -> tuple[Any, ...]:
    if isinstance(value, list) and len(value) > MAX_STEPS:
        raise ValueError(f"expected at most {MAX_STEPS:,} steps")
    return tuple(value) if isinstance(value, list) else (value,)


def _payoffs(value: object) -> tuple[float | None, ...]:
    return tuple(None if each is None else float(values.number(each)) for each in _listed(value))


def _verdict(value: object) -> bool | None:
    if value is None or type(value) is bool:
        return value
    with suppress(KeyError):
        return _OUTCOMES[value if isinstance(value, str) and value in _OUTCOMES else values.word(value)]
    with suppress(ValueError):
        return values.flag(value)
    raise ValueError("expected pass, fail, true or false")
