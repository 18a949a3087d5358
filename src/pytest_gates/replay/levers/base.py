"""What a lever is: all that the runner knows of levers, and all that they share.

A lever is a generator that yields its agent's answers, so one body serves sync and async agents.
"""

from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from inspect import isawaitable
from typing import Any, NamedTuple, TypeVar
from zlib import crc32

from pytest_gates.core.config.declaring import Parser, argument, parsers
from pytest_gates.core.errors import GatesError
from pytest_gates.replay.episodes import Agent, Key, Steps, fresh_copy

T = TypeVar("T")
Play = Generator[Any, Any, Any]

MAX_SAMPLES = 1000
_SEEDS = 2**31


@dataclass
class Turn:
    """One episode's way through a stack of levers.

    `state` is JSON data that the next episode inherits.
    """

    key: Key | None = None
    features: Mapping[str, Any] = field(default_factory=dict)
    state: dict[str, Any] = field(default_factory=dict)
    min_score: Fraction | None = None
    calls: int = 0
    retried: bool = False
    abandoned: bool = False
    disagreement: Fraction | None = None


class Request(NamedTuple):
    """What a lever or its agent is asked. `done` are verified steps to go on from."""

    input: Any
    seed: int
    turn: Turn
    done: Steps = Steps()


def checked(default: T, parse: Parser) -> T:
    """A keyword of a lever, and what it accepts."""
    return field(default=default, metadata={"parse": parse})


@dataclass(eq=False)
class Lever(ABC):
    """An agent around an agent.

    Called directly it keeps its own state; under replay, each replay has one.
    """

    agent: Agent
    _keeps_state = False

    def __post_init__(self) -> None:
        agent = self.agent
        if not callable(agent):
            raise GatesError(
                f"a lever wraps an agent, and a {type(agent).__name__} is not callable"
            )
        for name, parse in parsers(self).items():
            setattr(self, name, argument(name, getattr(self, name), parse))

        self._state: dict[str, Any] = {}
        self._depth: int = agent._depth + 1 if isinstance(agent, Lever) else 0
        self._name = f"{type(self).__name__}{self._depth}"

    def __call__(self, input: Any, seed: int) -> Any:
        return drive(self._play(Request(input, seed, Turn(state=self._state))))

    @abstractmethod
    def _play(self, request: Request) -> Play:
        """Answer one episode."""

    def _sample(self, request: Request, index: int) -> Request:
        """The same request with the seed of one sample.

        The hash is one-to-one on 31 bits, so that no two of 2 million replays share a sample.
        """
        mixed = (request.seed * 1024 + index + crc32(self._name.encode())) % _SEEDS
        for multiplier in (0x2C1B3C6D, 0x297A2D39, 0x5BD1E995):
            mixed = (mixed ^ (mixed >> 15)) * multiplier % _SEEDS
        return Request(request.input, mixed ^ (mixed >> 15), request.turn, request.done)


def keeps_state(agent: Agent) -> bool:
    """Whether an agent's answer depends on the episodes before it."""
    if not isinstance(agent, Lever):
        return False
    return agent._keeps_state or any(map(keeps_state, vars(agent).values()))


def ask(agent: Agent, request: Request) -> Play:
    """Get one answer from an agent, or from the lever that stands in its place."""
    if isinstance(agent, Lever):
        return (yield from agent._play(request))
    input, seed, turn, done = request
    if turn.abandoned:
        raise TimeoutError("the replay has timed out, so no more calls are paid for")
    turn.calls += 1
    keywords = {"done": done} if done else {}
    return (yield agent(fresh_copy(input), seed, **keywords))


def drive(play: Play) -> Any:
    """The lever's answer, or a coroutine for it as soon as the agent turns out to be async."""
    try:
        answer = next(play)
        while not isawaitable(answer):
            answer = play.send(answer)
    except StopIteration as stop:
        return stop.value
    return _drive_async(play, answer)


async def _drive_async(play: Play, answer: Any) -> Any:
    try:
        while True:
            try:
                value = await answer if isawaitable(answer) else answer
            except Exception as error:
                answer = play.throw(error)
            else:
                answer = play.send(value)
    except StopIteration as stop:
        return stop.value
