"""The result of one replay, and when two actions are the same."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b
from math import fsum
from typing import Any, NamedTuple

from pytest_gates.core.documents.json_reader import as_data, canonical
from pytest_gates.core.masking import mask_data, tagged
from pytest_gates.core.words import composed
from pytest_gates.loop.outputs import is_nothing
from pytest_gates.replay.episodes import DEFAULT_GROUP

# No JSON text starts with "<", so these can never equal an agent's action.
RIGHT = "<right>"
ENDED = "<no more steps>"
# The number of a replay whose log gives it none.
NO_REPLAY = -1
_LONGEST_LABEL = 200

# An action's label (None for an abstention), and whether it is right (None if nothing judged it).
Mark = tuple[str | None, bool | None]


@dataclass(frozen=True, slots=True)
class ReplayRecord:
    """What one replay of one episode answered, and how that was judged.

    `correct` and `payoffs` go with `actions`, index by index. `error` is the type of an exception.
    `trace_steps` is None without a trace, and `trace_loop` is empty unless that is stuck.
    """

    episode: str
    replay: int
    seed: int | None
    actions: tuple[Any, ...]
    correct: tuple[bool | None, ...]
    family: str = DEFAULT_GROUP
    agent_type: str = DEFAULT_GROUP
    features: Mapping[str, Any] = field(default_factory=dict)
    payoffs: tuple[float | None, ...] = ()
    expected_steps: int | None = None
    error: str | None = None
    message: str = ""
    calls: int = 1
    retried: bool = False
    trace_steps: int | None = None
    trace_loop: str = ""

    @property
    def outcome(self) -> str:
        """`error`, `abstained`, `fail`, `pass`, or `unknown` without a benchmark."""
        if self.error:
            return "error"
        if None in self.actions:
            return "abstained"
        if False in self.correct or len(self.actions) < (self.expected_steps or 0):
            return "fail"
        return "pass" if True in self.correct else "unknown"


class Counted(NamedTuple):
    """All that the metrics need of a replay, in plain values that can be sorted on disk."""

    marks: tuple[Mark, ...]
    crashed: bool
    expected_steps: int | None
    replay: int
    seed: int | None
    payoff: float | None
    trace_steps: int | None
    trace_loop: str

    @property
    def trace_state(self) -> str:
        """`looped` or `clean`, or why there is no trace: `lost`, `abstained` or `untraced`."""
        if self.trace_steps is not None:
            return "looped" if self.trace_loop else "clean"
        if self.crashed:
            return "lost"
        if self.marks and self.marks[0][0] is None:
            return "abstained"
        return "untraced"


def counted(record: ReplayRecord) -> Counted:
    """Reduce a record to what the metrics need. A crash is a single decision."""
    marks: Iterable[Mark]
    if record.error:
        marks = [(crash_label(record.error), False if False in record.correct else None)]
    else:
        marks = map(_mark, record.actions, record.correct)
        if not record.actions and record.expected_steps is None:
            marks = [(None, None)]
    payoffs = [payoff for payoff in record.payoffs if payoff is not None]
    return Counted(
        tuple(marks),
        bool(record.error),
        record.expected_steps,
        record.replay,
        record.seed,
        fsum(payoffs) if payoffs else None,
        record.trace_steps,
        record.trace_loop,
    )


def plain(value: Any) -> Any:
    """A snapshot as JSON data, in which 1.0 is 1 and a tuple is a list."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, float):
        number = float(value)  # Not a subclass, such as NumPy's.
        if number.is_integer():
            return int(number)
        return number if math.isfinite(number) else str(number)
    if isinstance(value, dict):
        return {_text_key(key): plain(child) for key, child in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if isinstance(value, str):
        return str.__str__(value)  # str() would give the name of an enum's member.
    if isinstance(value, int):
        return int(value)
    return plain(as_data(value))


def label(action: Any) -> str:
    """Text that is equal for equal actions, and short however long they are."""
    if type(action) is int and abs(action) < 2**64:
        return str(action)  # The same text as below, without the cost of the JSON encoder.
    return _text_label(action) if type(action) is str else _label(action)


def crash_label(error_type: str) -> str:
    """The action that stands for an exception: one for each type, whatever its message."""
    return f"<{error_type}>"


def is_stand_in(text: str) -> bool:
    """Whether a label stands for something other than an answer, such as a crash."""
    return text.startswith("<")


def digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=12).hexdigest()


def _label(action: Any) -> str:
    # Masked as in the log, so that a logged action equals the same one made afresh.
    text = composed(canonical(mask_data(plain(action), hide=tagged)))
    if len(text) <= _LONGEST_LABEL:
        return text
    return f"{text[:_LONGEST_LABEL]}...{digest(text)}"


# Replays mostly repeat a few texts, and masking is slow.
_text_label = lru_cache(maxsize=64)(_label)


def _mark(action: Any, is_right: bool | None) -> Mark:
    """An empty output or an error text is no answer, unless a benchmark has ruled on it."""
    is_unjudged_content = is_right is None and isinstance(action, str | list | dict)
    if action is None or (is_unjudged_content and is_nothing(action)):
        return None, is_right
    return label(action), is_right


def _text_key(key: object) -> str:
    data = plain(key)
    return data if isinstance(data, str) else canonical(data)
