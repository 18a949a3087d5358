"""One line of a replay log, or one result of tau-bench, as a record, however it was spelt."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from pytest_gates.core.config.declaring import argument
from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import fold_key, newer_version
from pytest_gates.core.documents.json_lines import read_records
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.masking import mask_data, tagged
from pytest_gates.core.words import shorten
from pytest_gates.loop.traces.eval_archive import is_archive, read_archive
from pytest_gates.replay.episodes import parse_name
from pytest_gates.replay.log.evaluations import Evaluations
from pytest_gates.replay.records import ReplayRecord, label, plain

LOG_VERSION = 1
MAX_STEPS = 100_000
NO_REPLAY = -1

_ABSTAINED = "abstained"
_OUTCOMES: dict[str, bool | None] = {
    **dict.fromkeys(("pass", "passed", "right", "correct", "success", "ok"), True),
    **dict.fromkeys(("fail", "failed", "wrong", "incorrect", "failure", "error", "timeout"), False),
    **dict.fromkeys(("", "unknown", "abstained", "abstain"), None),
}
_COUNT = values.whole(0)
_ENCODER = json.JSONEncoder(separators=(",", ":"), allow_nan=False)
_ALWAYS_WRITTEN = (
    "episode",
    "family",
    "agent_type",
    "replay",
    "seed",
    "actions",
    "correct",
    "outcome",
    "features",
)
# The record's other fields are left out while they hold their default.
_RARE = [field for field in fields(ReplayRecord) if field.name not in _ALWAYS_WRITTEN]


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


def line_text(record: ReplayRecord, origin: Origin) -> str:
    """A record as a line of the log, without its secrets."""
    line: dict[str, object] = {"version": LOG_VERSION}
    for name in _ALWAYS_WRITTEN:
        line[name] = getattr(record, name)
    for field in _RARE:
        if (value := getattr(record, field.name)) != field.default:
            line[field.name] = value
    line |= {name: value for name, value in origin._asdict().items() if value}
    for name in ("episode", "family", "agent_type", "test", "actions", "features", "state"):
        if name in line:
            line[name] = mask_data(line[name], hide=tagged)
    if origin.state and plain(line["state"]) != plain(origin.state):
        # The levers would go on from another state, so this replay must not be reused.
        line.pop("input_hash", None)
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
                cause = "is nested too deeply" if isinstance(error, RecursionError) else str(error)
                if is_list:
                    cause = f"item {position}: {cause}"
                raise GatesError(Problem(cause, name, number)) from None
            yield number, record, origin
    for problem in cut_off:
        notices.append(Problem("the last line is cut off, and was left out", name, problem.line))


def _values(path: Path, name: str, cut_off: list[Problem]) -> Iterator[tuple[int, Any]]:
    """Each value in a file, with the results of an evaluation tool in place of its log."""
    evaluations = Evaluations()
    documents = read_records(path, name, cut_off=cut_off)
    if is_archive(path):
        documents = ((1, value) for _, value in read_archive(path, name))
    for number, value in documents:
        try:
            is_ours = isinstance(value, dict) and "episode" in value
            results = None if is_ours else evaluations.results_in(value)
        except (ValueError, OverflowError, GatesError) as error:
            raise GatesError(Problem(str(error), name, number)) from None
        yield number, value if results is None else results
    if evaluations.lacks_samples:
        raise GatesError(Problem("is an inspect_ai log with no samples, so holds no replay", name))


def _parse(item: object) -> tuple[ReplayRecord, Origin]:
    if not isinstance(item, dict):
        raise ValueError("expected an object with 'episode' and 'actions'")
    own, origin, other = _parse_fields(item)
    if "episode" not in own:
        _from_tau_bench(own, other)
    if "actions" not in other and "action" not in other and not own.get("error"):
        raise ValueError("a replay needs 'actions', or a single 'action'")
    own["actions"], own["correct"] = _judged_actions(other)
    return ReplayRecord(**own), Origin(**origin)


def _parse_fields(item: dict[str, Any]) -> list[dict[str, Any]]:
    """The known fields of a line: those of its record, those of its origin, and the rest.

    An empty field is an absent one, but for an action.
    """
    parts: list[dict[str, Any]] = [{"replay": NO_REPLAY, "seed": None}, {}, {}]
    for key, value in item.items():
        if known := _field(key):
            name, part, parse = known
            if parse is None:
                parts[part][name] = value
            elif value is not None and value != "":
                parts[part][name] = argument(name, value, parse)
    return parts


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
def _field(key: str) -> tuple[str, int, Callable[[Any], Any] | None] | None:
    """The proper name of a key, the index of its part in `_FIELDS`, and its parser."""
    for part, parsers in enumerate(_FIELDS):
        for name, parse in parsers.items():
            if fold_key(name) == fold_key(key):
                return name, part, parse
    return None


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
    return tuple(None if step is None else float(values.number(step)) for step in _steps(value))


def _brief(value: object) -> str:
    return shorten(str(value or ""), 100)


def _version(value: object) -> int:
    version = _whole(value)
    if version > LOG_VERSION:
        raise ValueError(f"the log {newer_version(version, LOG_VERSION)}")
    return version


def _outcome(value: object) -> bool | str | None:
    verdict = _verdict(value)
    if verdict is None and values.word(value).startswith("abstain"):
        return _ABSTAINED
    return verdict


# The record's, the origin's, and the rest. None keeps a value as it is, even an empty one.
_FIELDS: list[dict[str, Callable[[Any], Any] | None]] = [
    {
        **dict.fromkeys(("episode", "family", "agent_type"), _name),
        **dict.fromkeys(("replay", "calls", "trace_steps"), _whole),
        "seed": _integer,
        "features": _mapping,
        "payoffs": _payoffs,
        "expected_steps": values.whole(0, MAX_STEPS),
        "error": lambda value: _brief(value) or None,
        "message": str,
        "retried": bool,
        "trace_loop": _brief,
    },
    {
        **dict.fromkeys(("run_id", "attempt", "test", "input_hash", "code"), _name),
        "planned": _whole,
        "stepwise": bool,
        "judged_live": _steps,
        "state": _mapping,
    },
    {
        **dict.fromkeys(("actions", "action", "expected")),
        "version": _version,
        "trial": _whole,
        "correct": lambda value: tuple(map(_verdict, _steps(value))),
        "outcome": _outcome,
        "task_id": _name,
        "reward": values.number,
    },
]
