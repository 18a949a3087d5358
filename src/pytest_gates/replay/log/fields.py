"""The fields of a replay log's line, however they were spelt."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from pytest_gates.core.config.declaring import argument
from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import fold_key, newer_version
from pytest_gates.core.words import composed, shorten
from pytest_gates.replay.actions import plain

LOG_VERSION = 1
MAX_STEPS = 100_000
ABSTAINED = "abstained"

_OUTCOMES: dict[str, bool | None] = {
    **dict.fromkeys(("pass", "passed", "right", "correct", "success", "ok"), True),
    **dict.fromkeys(("fail", "failed", "wrong", "incorrect", "failure", "error", "timeout"), False),
    **dict.fromkeys(("", "unknown", "abstained", "abstain"), None),
}
_COUNT = values.whole(0)

# None keeps a value as it is, even an empty one.
_Parser = Callable[[Any], Any] | None


class LineFields(NamedTuple):
    """The fields of a line: those of its record, those of its origin, and the rest."""

    record: dict[str, Any]
    origin: dict[str, Any]
    other: dict[str, Any]


def parse_fields(item: dict[str, Any]) -> LineFields:
    """Parse the known fields of a line. An empty field is an absent one, but for an action."""
    parts = LineFields({}, {}, {})
    for key, value in item.items():
        field = _field(key)
        if field is None:
            continue
        name, part, parse = field
        if parse is None:
            parts[part][name] = value
        elif value is not None and value != "":
            parts[part][name] = argument(name, value, parse)
    return parts


def as_steps(value: object) -> tuple[Any, ...]:
    """The items of a list, or any other value as a single step."""
    if not isinstance(value, list):
        return (value,)
    if len(value) > MAX_STEPS:
        raise ValueError(f"expected at most {MAX_STEPS:,} steps")
    return tuple(value)


def as_verdict(value: object) -> bool | None:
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


@lru_cache(maxsize=256)
def _field(key: str) -> tuple[str, int, _Parser] | None:
    """The proper name of a key, the index of its part in `LineFields`, and its parser."""
    for part, parsers in enumerate((_RECORD_FIELDS, _ORIGIN_FIELDS, _OTHER_FIELDS)):
        for name, parse in parsers.items():
            if fold_key(name) == fold_key(key):
                return name, part, parse
    return None


def _name(value: object) -> str:
    if isinstance(value, dict | list):
        raise ValueError("expected a name")
    return composed(value if isinstance(value, str) else str(plain(value))).strip()


def _whole(value: object) -> int:
    if type(value) is int and value >= 0:
        return value  # The usual case, without the cost of the general parser.
    return _COUNT(value)


def _integer(value: Any) -> int:
    with suppress(ValueError, TypeError, OverflowError):
        return int(value)
    return _COUNT(value)


def _mapping(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("expected an object")
    return value


def _payoffs(value: object) -> tuple[float | None, ...]:
    return tuple(None if step is None else float(values.number(step)) for step in as_steps(value))


def _error_type(value: object) -> str | None:
    return shorten(str(value), 100) if value else None


def _loop(value: object) -> str:
    return shorten(str(value), 100) if value else ""


def _version(value: object) -> int:
    version = _whole(value)
    if version > LOG_VERSION:
        raise ValueError(f"the log {newer_version(version, LOG_VERSION)}")
    return version


def _outcome(value: object) -> bool | str | None:
    verdict = as_verdict(value)
    if verdict is None and values.word(value).startswith("abstain"):
        return ABSTAINED
    return verdict


def _verdicts(value: object) -> tuple[bool | None, ...]:
    return tuple(map(as_verdict, as_steps(value)))


_RECORD_FIELDS: dict[str, _Parser] = {
    "episode": _name,
    "family": _name,
    "agent_type": _name,
    "replay": _whole,
    "calls": _whole,
    "seed": _integer,
    "features": _mapping,
    "payoffs": _payoffs,
    "expected_steps": values.whole(0, MAX_STEPS),
    "error": _error_type,
    "message": str,
    "retried": bool,
    "trace_steps": _whole,
    "trace_loop": _loop,
}
_ORIGIN_FIELDS: dict[str, _Parser] = {
    "run_id": _name,
    "attempt": _name,
    "test": _name,
    "input_hash": _name,
    "planned": _whole,
    "stepwise": bool,
    "judged_live": as_steps,
    "state": _mapping,
}
_OTHER_FIELDS: dict[str, _Parser] = {
    "actions": None,
    "action": None,
    "expected": None,
    "version": _version,
    "trial": _whole,
    "correct": _verdicts,
    "outcome": _outcome,
    "task_id": _name,
    "reward": values.number,
}
