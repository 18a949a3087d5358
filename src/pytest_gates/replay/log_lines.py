"""One line of a replay log, or one result of tau-bench, as a record."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from pytest_gates.base import values
from pytest_gates.base.errors import GatesError, Problem
from pytest_gates.base.fields import fold_key, newer_version
from pytest_gates.base.records import read_records
from pytest_gates.base.settings import argument
from pytest_gates.base.words import composed, shorten
from pytest_gates.replay.actions import label, plain
from pytest_gates.replay.record import ReplayRecord

LOG_VERSION = 1
MAX_STEPS = 100_000
NO_REPLAY = -1

_OUTCOMES: dict[str, bool | None] = {
    **dict.fromkeys(("pass", "passed", "right", "correct", "success", "ok"), True),
    **dict.fromkeys(("fail", "failed", "wrong", "incorrect", "failure", "error", "timeout"), False),
    **dict.fromkeys(("", "unknown", "abstained", "abstain"), None),
}
_ENCODER = json.JSONEncoder(separators=(",", ":"), allow_nan=False)
_ABSTAINED = "abstained"
_COUNT = values.whole(0)


class Origin(NamedTuple):
    """What a resumed run needs to know of a line.

    `attempt` is new each time that a run starts afresh, and is to make `planned` replays of each agent type.
    `test` keeps apart the tests of one pytest run. `judged_live` are the steps that had a
    benchmark of their own. `state` is that of the levers afterwards.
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
    own, origin, other = _sorted_fields(item)
    if "episode" not in own:
        _from_tau_bench(own, other)
    actions, correct = _judged_actions(other, bool(own.get("error")))
    record = ReplayRecord(actions=actions, correct=correct, **{"replay": NO_REPLAY, "seed": None, **own})
    return record, Origin(**origin) if origin else _NO_ORIGIN


def _sorted_fields(item: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
    """Those of the record, those of its origin, and the rest. An empty field is an absent one, but for an action."""
    parts: tuple[dict[str, Any], dict[str, Any], dict[str, Any]] = ({}, {}, {})
    for key, value in item.items():
        if (field := _field(key)) is None:
            continue
        name, part, parse = field
        if parse is None:
            parts[part][name] = value
        elif value is not None and value != "":
            parts[part][name] = argument(name, value, parse)
    return parts


def _from_tau_bench(own: dict[str, Any], other: dict[str, Any]) -> None:
    if "task_id" not in other:
        raise ValueError("expected 'episode' as in a replay log, or 'task_id' as in a tau-bench result")
    if "reward" not in other:
        raise ValueError("a tau-bench result needs 'reward'")
    # The margin is tau-bench's own.
    passed = abs(other["reward"] - 1) <= 1e-6
    own |= {"episode": other["task_id"], "replay": other.get("trial", NO_REPLAY)}
    other |= {"actions": ["pass" if passed else "fail"], "correct": (passed,)}


def _judged_actions(line: dict[str, Any], crashed: bool) -> tuple[tuple[Any, ...], tuple[bool | None, ...]]:
    if "actions" not in line and "action" not in line and not crashed:
        raise ValueError("a replay needs 'actions', or a single 'action'")
    actions = _listed(line.get("actions", [line.get("action")]))
    if line.get("outcome") == _ABSTAINED and None not in actions:
        return (None,), (None,)
    if (correct := line.get("correct")) is None:
        return _judged_whole(actions, _verdict(line.get("outcome")), line.get("expected"))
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


@lru_cache(maxsize=256)
def _field(key: str) -> tuple[str, int, Callable[[Any], Any] | None] | None:
    found = (
        (name, at, parse)
        for at, part in enumerate(_FIELDS)
        for name, parse in part.items()
        if fold_key(name) == fold_key(key)
    )
    return next(found, None)


def _name(value: object) -> str:
    if isinstance(value, dict | list):
        raise ValueError("expected a name")
    return composed(value if isinstance(value, str) else str(plain(value))).strip()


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


def _version(value: object) -> int:
    if (version := _whole(value)) > LOG_VERSION:
        raise ValueError(f"the log {newer_version(version, LOG_VERSION)}")
    return version


def _outcome(value: object) -> bool | str | None:
    verdict = _verdict(value)
    return _ABSTAINED if verdict is None and values.word(value).startswith("abstain") else verdict


def _verdicts(value: object) -> tuple[bool | None, ...]:
    return tuple(map(_verdict, _listed(value)))


_FIELDS: tuple[dict[str, Callable[[Any], Any] | None], ...] = (
    {
        **dict.fromkeys(("episode", "family", "agent_type"), _name),
        **dict.fromkeys(("replay", "calls"), _whole),
        "seed": _integer,
        "features": _mapping,
        "payoffs": _payoffs,
        "expected_steps": values.whole(0, MAX_STEPS),
        "error": lambda value: shorten(str(value), 100) if value else None,
        "message": str,
        "retried": bool,
    },
    {
        **dict.fromkeys(("run_id", "attempt", "test", "input_hash"), _name),
        "planned": _whole,
        "stepwise": bool,
        "judged_live": _listed,
        "state": _mapping,
    },
    {
        **dict.fromkeys(("actions", "action", "expected")),
        "version": _version,
        "trial": _whole,
        "correct": _verdicts,
        "outcome": _outcome,
        "task_id": _name,
        "reward": values.number,
    },
)
