"""One episode under one agent: turning its answers, fresh or logged, into records."""

import os
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from typing import Any, Literal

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
from pytest_gates.replay.log.lines import MAX_STEPS, Origin
from pytest_gates.replay.metrics.episode import EpisodeResult, as_float
from pytest_gates.replay.metrics.wording import shown
from pytest_gates.replay.records import ReplayRecord, crash_label, plain
from pytest_gates.replay.running.calling import Call, Caller, CallResult, Failure, make_call

Progress = Callable[[int, int], None]
Resume = bool | Literal["any-code"]
# A record, and the part of its origin that depends on the answer.
_Judging = Generator[Call, CallResult, tuple[ReplayRecord, Origin]]


@dataclass(frozen=True)
class Setup:
    """The keywords of a run, and what only the `replay` fixture and `run_async` set.

    `unnamed_run` serves where no run id is given. `formats` is called once there is a trace.
    """

    options: ReplayOptions
    key: Key | None
    agent_type: str
    expected_by_family: Mapping[str, Any] | None
    executor: Executor | None
    progress: Progress | None
    log: str | os.PathLike[str] | None
    run_id: str | None
    resume: Resume
    stagnation: Mapping[str, Any] | None
    unnamed_run: str
    test: str = ""
    searching: StagnationOptions = field(default_factory=StagnationOptions)
    formats: Callable[[], Formats] = installed_formats
    caller: Caller | None = None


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
        self.agent_type = tidy_name(agent_type)
        self.agent = agent
        self.episode = episode
        self.id = tidy_name(episode.id)
        self.stored_names = (stored_name(agent_type), stored_name(episode.id))
        self.position = position
        self.setup = setup
        self.timeout = as_float(setup.options.timeout)
        self.features = plain(dict(episode.features))
        self.input_hash = ""
        self.records: dict[int, ReplayRecord] = {}

    def play(self, replay: int, state: dict[str, Any] | None, origin: Origin) -> _Judging:
        """Call the agent, with its levers in `state`, and judge what comes back."""
        setup = self.setup
        seed = setup.options.seed + replay
        turn = None
        if isinstance(self.agent, Lever):
            turn = Turn(setup.key, self.features, dict(state or {}), setup.options.min_score)
        # An executor's calls may go to other processes, which cannot reach the caller's loop.
        caller = None if setup.executor else setup.caller
        answer, turn = yield Call(self.agent, self.episode.input, seed, turn, self.timeout, caller)

        parts, stepwise, own = yield from self._read(answer)
        if turn:
            parts.update(calls=turn.calls, retried=turn.retried)
        record = ReplayRecord(
            self.id,
            replay,
            seed,
            family=str(self.episode.family),
            agent_type=self.agent_type,
            features=self.features,
            expected_steps=self.benchmark.length(stepwise),
            **parts,
        )
        return record, origin._replace(
            input_hash=self.input_hash,
            stepwise=stepwise,
            judged_live=tuple(own),
            state=dict(turn.state) if turn else None,
        )

    def judge_again(
        self, logged: ReplayRecord, origin: Origin
    ) -> Generator[Call, CallResult, ReplayRecord | None]:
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
        return replace(
            logged,
            episode=self.id,
            agent_type=self.agent_type,
            correct=correct,
            expected_steps=self.benchmark.length(origin.stepwise),
            family=str(self.episode.family),
            features=self.features,
        )

    def evidence(self, result: EpisodeResult) -> Iterator[str]:
        """Lines on a failing episode: its benchmark, its first exception, and how to rerun it."""
        if self.benchmark.text:
            yield f"expected {shown(self.benchmark.text)}"
        if self.benchmark.fault:
            yield f"the judge failed, which counts as a no: {self.benchmark.fault}"
        crashed = [replay for replay, record in self.records.items() if record.error]
        if crashed:
            yield self.records[min(crashed)].message
        replay = result._example.replay if result._example else 0
        episodes = f"[episodes[{self.position}]]"
        if keeps_state(self.agent):
            episodes = f"episodes[:{self.position + 1}]"
        key = ", key=key" if self.setup.key else ""
        seed = self.records[replay].seed
        yield f"rerun replay {replay} alone: replay(agent, {episodes}, k=1, seed={seed}{key})"

    def _read(
        self, answer: Any
    ) -> Generator[Call, CallResult, tuple[dict[str, Any], bool, dict[int, Any]]]:
        """An answer's fields in the record, whether it is `Steps`, and its own benchmarks."""
        parts = self._measure(answer.trace) if isinstance(answer, Traced) else {}
        if isinstance(untraced(answer), Exception):
            answer = Failure(untraced(answer))  # Returning an error is no better than raising it.
        if not isinstance(answer, Failure):
            steps = steps_of(answer)
            try:
                if len(steps) > MAX_STEPS:
                    raise GatesError(f"the answer has over {MAX_STEPS:,} steps")
                actions = keyed_actions(steps, self.setup.key)
                parts.update(actions=tuple(map(plain, actions)), payoffs=_payoffs(steps))
            except Exception as error:
                # A reply that the key chokes on is a wrong answer, like any other exception.
                answer = Failure(error)
        if isinstance(answer, Failure):
            parts.update(
                actions=(crash_label(answer.error),),
                correct=(self.benchmark.crash_verdict,),
                error=answer.error,
                message=answer.message,
            )
            return parts, False, {}
        stepwise = isinstance(steps, Steps)
        own = {at: step.expected for at, step in enumerate(steps) if step.expected is not None}
        parts["correct"] = yield from self._judge(actions, own, stepwise)
        return parts, stepwise, own

    def _judge(
        self, actions: Sequence[Any], own: Mapping[int, Any], stepwise: bool
    ) -> Generator[Call, CallResult, Verdicts]:
        """Awaiting async judges is a call, which is scheduled and timed like an agent's."""
        benchmark = self.benchmark
        try:
            verdicts = benchmark.judge(actions, own, stepwise)
            if all(verdict is None or type(verdict) is bool for verdict in verdicts):
                return verdicts
            call = Call(
                lambda *_: benchmark.awaited(verdicts),
                None,
                0,
                None,
                self.timeout,
                self.setup.caller,
            )
            # A coroutine cannot be sent to an executor.
            rulings, _ = make_call(call) if self.setup.executor else (yield call)
            if isinstance(rulings, Failure):  # Judges that ran out of time said no.
                benchmark.fault = benchmark.fault or rulings.message
                rulings = [False] * len(verdicts)
            return benchmark.settled(verdicts, rulings)
        except GatesError as error:
            raise self._naming("episode", error) from None

    def _measure(self, trace: Any) -> dict[str, Any]:
        """The tool calls of a trace, with those of subagents, and its first loop in words."""
        try:
            if trace is None:
                raise GatesError("is None; give Traced the agent's messages")
            runs = read_trace(trace, self.setup.formats())
        except NoToolCallError:
            return {"trace_steps": 0}
        except GatesError as error:
            raise self._naming("the trace of episode", error) from None
        steps = sum(len(run.steps) for run in runs)
        for run in runs:
            for loop in search(run.steps, self.setup.searching):
                where = f"{loop.pattern} at step {loop.steps[-1]}"
                return {"trace_steps": steps, "trace_loop": where}
        return {"trace_steps": steps}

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
