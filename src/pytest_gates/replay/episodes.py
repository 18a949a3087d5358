"""What is replayed, and what an agent may answer."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import KW_ONLY, dataclass, field, is_dataclass
from functools import lru_cache, partial
from typing import Any, Self

from pytest_gates.core.errors import GatesError
from pytest_gates.core.masking import mask, tagged
from pytest_gates.core.words import composed, some

Agent = Callable[..., Any]
Key = Callable[[Any], Any]
DEFAULT_GROUP = "default"
# A log repeats the same few names on every line.
_masked = lru_cache(maxsize=1024)(partial(mask, hide=tagged))


@dataclass(frozen=True)
class EpisodeSpec:
    """One task to replay.

    `expected` is the benchmark: a value, a set of equally right values, a predicate, or `Steps`
    of these.
    """

    id: str
    input: Any = None
    expected: Any = None
    _: KW_ONLY
    family: str = DEFAULT_GROUP
    features: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Step:
    """One decision of several. Its own `expected` outranks the episode's."""

    action: Any
    payoff: float | None = None
    _: KW_ONLY
    expected: Any = None


class Steps(tuple[Step, ...]):
    """A sequence of decisions, where a plain list would be one action.

    A bare action stands for its `Step`.
    """

    __slots__ = ()

    def __new__(cls, steps: Iterable[Any] = ()) -> Self:
        if isinstance(steps, str | Mapping):
            raise GatesError(f"Steps takes a list of steps, not a {type(steps).__name__}")
        return super().__new__(cls, map(_as_step, steps))


@dataclass(frozen=True)
class Traced:
    """An answer with the trace of how it was reached, in any form that `check_trace` takes."""

    answer: Any
    trace: Any


def untraced(answer: Any) -> Any:
    return answer.answer if isinstance(answer, Traced) else answer


def steps_of(answer: Any) -> tuple[Step, ...]:
    """An agent's answer as steps. Anything but `Steps` is a single one."""
    answer = untraced(answer)
    if isinstance(answer, Steps):
        return answer
    return (_as_step(answer),)


def keyed_actions(steps: Iterable[Step], key: Key | None) -> list[Any]:
    """The steps' actions as they are compared. An abstention is not put through the key."""
    return [key(step.action) if key and step.action is not None else step.action for step in steps]


def tidy_name(name: object) -> str:
    """An id as it is logged and compared, however it was spaced or composed."""
    return composed(str(name)).strip()


def stored_name(name: object) -> str:
    """A name as files hold it: without its secrets, and still unlike any other name."""
    return _masked(tidy_name(name))


def parse_name(value: object) -> str:
    """`stored_name` for a value from a file."""
    if isinstance(value, dict | list):
        raise ValueError("expected a name")
    return stored_name(value)


def checked_episodes(episodes: Iterable[EpisodeSpec]) -> list[EpisodeSpec]:
    """List the episodes, and refuse any that cannot be told apart."""
    listed = list(episodes)
    if not listed:
        raise GatesError("there is no episode to replay")
    for episode in listed:
        if not isinstance(episode, EpisodeSpec):
            raise GatesError(f"each episode must be an EpisodeSpec, not a {type(episode).__name__}")
    ids = Counter(tidy_name(episode.id) for episode in listed)
    if "" in ids:
        raise GatesError("an episode's id must not be blank")
    repeated = [repr(name) for name, times in ids.items() if times > 1]
    if repeated:
        raise GatesError(f"each episode needs an id of its own; repeated: {some(repeated)}")
    return listed


def fresh_copy(value: Any) -> Any:
    """Copy an input, so that an agent that appends to it cannot change the next replay's.

    Not a deep copy: that would clone, or choke on, an API client that the input holds.
    """
    if type(value) in (list, tuple, set):
        return type(value)(map(fresh_copy, value))
    if isinstance(value, dict) or (is_dataclass(type(value)) and hasattr(value, "__dict__")):
        value = copy(value)
        parts = value if isinstance(value, dict) else vars(value)
        for key, child in list(parts.items()):
            parts[key] = fresh_copy(child)
    return value


def _as_step(value: Any) -> Step:
    return value if isinstance(value, Step) else Step(value)
