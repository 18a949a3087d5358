"""One episode under one agent: turning its answers, fresh or logged, into records."""

import os
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

from pytest_gates.core.config.declaring import argument
from pytest_gates.core.config.tables import ReplayOptions, StagnationOptions
from pytest_gates.core.documents import values
from pytest_gates.core.errors import GatesError
from pytest_gates.loop.traces.formats.table import installed_formats
from pytest_gates.loop.traces.judging.search import search
from pytest_gates.loop.traces.reading import NoToolCallError, read_trace
from pytest_gates.loop.traces.trace import Formats
from pytest_gates.replay.episodes import (
    Agent,
    EpisodeSpec,
    Key,
    Step,
    Steps,
    Traced,
    keyed_actions,
    steps_of,
    stored_name,
    tidy_name,
    untraced,
)
from pytest_gates.replay.judging import Benchmark, Verdicts
from pytest_gates.replay.levers.base import Lever, Turn, keeps_state
from pytest_gates.replay.log.lines import MAX_STEPS, Origin, split_line
from pytest_gates.replay.metrics.episode import EpisodeResult
from pytest_gates.replay.metrics.wording import shown
from pytest_gates.replay.records import ReplayRecord, crash_label, plain
from pytest_gates.replay.running.calling import Call, CallResult, Failure

Resume = bool | Literal["any-code"]
_Result = TypeVar("_Result")
# Work that yields each call that it needs, and is sent its result.
_Calling = Generator[Call, CallResult, _Result]
# Some of the fields of a line in the log.
_Fields = dict[str, Any]


@dataclass(frozen=True)
class Setup:
    """The keywords of a run, and what only the `replay` fixture sets.

    `unnamed_run` serves where no run id is given. `formats` is called once there is a trace.
    """

    options: ReplayOptions
    key: Key | None
    agent_type: str
    expected_by_family: Mapping[str, Any] | None
    executor: Executor | None
    progress: Callable[[int, int], None] | None
    log: str | os.PathLike[str] | None
    run_id: str | None
    resume: Resume
    stagnation: Mapping[str, Any] | None
    unnamed_run: str
    searching: StagnationOptions
    test: str = ""
    formats: Callable[[], Formats] = installed_formats


class Job:
    """The replays of one episode under one agent.

    `position` is the episode's in the user's list. `input_hash` is set where there is a log.
    """

    def __init__(
        self, agent_type: str, agent: Agent, episode: EpisodeSpec, position: int, setup: Setup
    ) -> None:
        expected = episode.expected
        if expected is None and setup.expected_by_family:
            expected = setup.expected_by_family.get(episode.family)
        self.benchmark = Benchmark(expected, setup.key, setup.options.min_score)
        self.agent = agent
        self.episode = episode
        self.id = tidy_name(episode.id)
        self.stored_names = (stored_name(agent_type), stored_name(episode.id))
        self.position = position
        self.setup = setup
        self.timeout = float(setup.options.timeout) if setup.options.timeout else None
        # What each of its records says of it.
        self.names: _Fields = {
            "episode": self.id,
            "agent_type": tidy_name(agent_type),
            "family": str(episode.family),
            "features": plain(dict(episode.features)),
        }
        self.input_hash = ""
        self.records: dict[int, ReplayRecord] = {}

    def play(
        self, replay: int, state: dict[str, Any] | None, of_run: _Fields
    ) -> _Calling[tuple[ReplayRecord, Origin]]:
        """Call the agent, with its levers in `state`, and judge what comes back."""
        options = self.setup.options
        seed = options.seed + replay
        turn = None
        if isinstance(self.agent, Lever):
            turn = Turn(
                self.setup.key, self.names["features"], dict(state or {}), options.min_score
            )
        answer, turn = yield Call(self.agent, self.episode.input, seed, turn, self.timeout)

        line = dict(self.names | of_run, replay=replay, seed=seed, input_hash=self.input_hash)
        if turn:
            line.update(calls=turn.calls, retried=turn.retried, state=dict(turn.state))
        if isinstance(answer, Traced):
            line |= self._measure(answer.trace)
        line |= yield from self._read(untraced(answer))
        return split_line(line)

    def judge_again(self, logged: ReplayRecord, origin: Origin) -> _Calling[ReplayRecord | None]:
        """A logged answer under today's benchmark. None if the replay must be run again."""
        verdicts = (self.benchmark.crash_verdict,) * len(logged.actions)
        if not logged.error:
            verdicts = yield from self._judge(logged.actions, {}, origin.stepwise)
        # A step's own benchmark is not logged, so its verdict stands.
        correct = tuple(
            logged.correct[index] if index in origin.judged_live else verdict
            for index, verdict in enumerate(verdicts)
        )
        if correct != logged.correct and self.benchmark.has_judge:
            return None  # It may rule otherwise only because JSON has lost the action's own type.
        length = self.benchmark.length(origin.stepwise)
        return replace(logged, correct=correct, expected_steps=length, **self.names)

    def evidence(self, result: EpisodeResult) -> Iterator[str]:
        """Lines on a failing episode: its benchmark, its first exception, and how to rerun it."""
        if self.benchmark.text:
            yield f"expected {shown(self.benchmark.text)}"
        if self.benchmark.fault:
            yield f"the judge failed, which counts as a no: {self.benchmark.fault}"
        for _, record in sorted(self.records.items()):
            if record.error:
                yield record.message
                break
        replay = result._example.replay if result._example else 0
        episodes = f"[episodes[{self.position}]]"
        if keeps_state(self.agent):
            episodes = f"episodes[:{self.position + 1}]"
        key = ", key=key" if self.setup.key else ""
        seed = self.records[replay].seed
        yield f"rerun replay {replay} alone: replay(agent, {episodes}, k=1, seed={seed}{key})"

    def _read(self, answer: Any) -> _Calling[_Fields]:
        """An answer's actions, and the verdicts on them."""
        if isinstance(answer, Exception):
            answer = Failure(answer)  # Returning an error is no better than raising it.
        if isinstance(answer, Failure):
            return self._crash(answer)

        steps = steps_of(answer)
        try:
            if len(steps) > MAX_STEPS:
                raise GatesError(f"the answer has over {MAX_STEPS:,} steps")
            actions = keyed_actions(steps, self.setup.key)
            snapshot, payoffs = tuple(map(plain, actions)), _payoffs(steps)
        except Exception as error:
            # A reply that the key chokes on is a wrong answer, like any other exception.
            return self._crash(Failure(error))

        stepwise = isinstance(steps, Steps)
        own = {at: step.expected for at, step in enumerate(steps) if step.expected is not None}
        return {
            "actions": snapshot,
            "payoffs": payoffs,
            "correct": (yield from self._judge(actions, own, stepwise)),
            "expected_steps": self.benchmark.length(stepwise),
            "stepwise": stepwise,
            "judged_live": tuple(own),
        }

    def _crash(self, failure: Failure) -> _Fields:
        return {
            **vars(failure),
            "actions": (crash_label(failure.error),),
            "correct": (self.benchmark.crash_verdict,),
            "expected_steps": self.benchmark.length(stepwise=False),
        }

    def _judge(
        self, actions: Sequence[Any], own: Mapping[int, Any], stepwise: bool
    ) -> _Calling[Verdicts]:
        """Awaiting async judges is a call, which is scheduled and timed like an agent's."""
        benchmark = self.benchmark
        try:
            verdicts = benchmark.judge(actions, own, stepwise)
            if all(verdict is None or type(verdict) is bool for verdict in verdicts):
                return verdicts
            rulings, _ = yield Call(
                lambda *_: benchmark.awaited(verdicts), None, 0, None, self.timeout, is_judge=True
            )
            if isinstance(rulings, Failure):  # Judges that ran out of time said no.
                benchmark.fault = benchmark.fault or rulings.message
                rulings = [False] * len(verdicts)
            return benchmark.settled(verdicts, rulings)
        except GatesError as error:
            raise self._naming("episode", error) from None

    def _measure(self, trace: Any) -> _Fields:
        """The tool calls of a trace, with those of subagents, and its first loop in words."""
        try:
            if trace is None:
                raise GatesError("is None; give Traced the agent's messages")
            runs = read_trace(trace, self.setup.formats())
        except NoToolCallError:
            return {"trace_steps": 0}
        except GatesError as error:
            raise self._naming("the trace of episode", error) from None
        loops = (loop for run in runs for loop in search(run.steps, self.setup.searching))
        first = next(loops, None)
        return {
            "trace_steps": sum(len(run.steps) for run in runs),
            "trace_loop": f"{first.pattern} at step {first.steps[-1]}" if first else "",
        }

    def _naming(self, subject: str, error: GatesError) -> GatesError:
        return GatesError(*[f"{subject} '{shown(self.id)}': {cause}" for cause in error.problems])


def _payoffs(steps: tuple[Step, ...]) -> tuple[float | None, ...]:
    payoffs = [step.payoff for step in steps]
    if payoffs.count(None) == len(payoffs):
        return ()
    return tuple(
        None if payoff is None else float(argument("a payoff", payoff, values.number))
        for payoff in payoffs
    )
