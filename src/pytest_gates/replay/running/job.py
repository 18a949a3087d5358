"""One episode under one agent: turning its answers, fresh or logged, into records."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from inspect import isawaitable
from typing import Any, NamedTuple

from pytest_gates.core.config.declaring import argument
from pytest_gates.core.config.tables import ReplayOptions
from pytest_gates.core.documents import values
from pytest_gates.core.errors import GatesError
from pytest_gates.replay.actions import crash_label, plain
from pytest_gates.replay.episodes import (
    Agent,
    EpisodeSpec,
    Key,
    Step,
    Steps,
    Traced,
    steps_of,
    tidy_name,
    untraced,
)
from pytest_gates.replay.lever_base import Turn
from pytest_gates.replay.log.fields import MAX_STEPS
from pytest_gates.replay.log.lines import Origin
from pytest_gates.replay.metrics.judging import Benchmark, Verdicts
from pytest_gates.replay.metrics.wording import shown
from pytest_gates.replay.record import ReplayRecord
from pytest_gates.replay.running.calling import Call, Caller, Failure, make_call
from pytest_gates.replay.running.tracing import Tracing


class Rules(NamedTuple):
    """What all jobs of a run share. Async judges run on the loop of `caller`, if there is one."""

    key: Key | None
    options: ReplayOptions
    tracing: Tracing
    caller: Caller | None


class Judged(NamedTuple):
    """A record, and what it takes to judge it again.

    `stepwise` says that the answer was `Steps`. `live` are the steps with their own benchmark.
    """

    record: ReplayRecord
    stepwise: bool = False
    live: tuple[int, ...] = ()

    @property
    def awaits_judge(self) -> bool:
        return _awaits_judge(self.record.correct)


class Job:
    """The replays of one episode under one agent.

    `position` is the episode's in the user's list. `input_hash` is set where there is a log.
    """

    def __init__(
        self,
        agent_type: str,
        agent: Agent,
        episode: EpisodeSpec,
        position: int,
        expected: Any,
        rules: Rules,
    ) -> None:
        self.agent_type = tidy_name(agent_type)
        self.agent = agent
        self.episode = episode
        self.id = tidy_name(episode.id)
        self.position = position
        self.rules = rules
        self.key = rules.key
        self.benchmark = Benchmark(expected, rules.key, rules.options.min_score)
        self.features = plain(dict(episode.features))
        self.input_hash = ""
        self.records: dict[int, ReplayRecord] = {}

    def judge(self, replay: int, seed: int, answer: Any, turn: Turn | None) -> Judged:
        """Turn a fresh answer, or the `Failure` in its place, into a record.

        One that `awaits_judge` is finished by `settled`, with the result of `judges_call`.
        """
        new_record = partial(
            ReplayRecord,
            self.id,
            replay,
            seed,
            family=str(self.episode.family),
            agent_type=self.agent_type,
            features=self.features,
            calls=turn.calls if turn else 1,
            retried=turn.retried if turn else False,
        )
        if isinstance(answer, Failure):
            return self._failed(answer, new_record)
        if isinstance(answer, Traced):
            trace_steps, trace_loop = self._measured(answer.trace)
            new_record = partial(new_record, trace_steps=trace_steps, trace_loop=trace_loop)
        steps = steps_of(answer)
        try:
            actions = self._keyed_actions(steps)
            logged_actions = tuple(map(plain, actions))
            payoffs = _payoffs(steps)
        except Exception as error:
            # A reply that the key chokes on is a wrong answer, like any other exception.
            return self._failed(Failure.of(error), new_record)
        stepwise = isinstance(untraced(answer), Steps)
        own = [step.expected for step in steps]
        record = new_record(
            actions=logged_actions,
            correct=self._verdicts(actions, own, stepwise),
            payoffs=payoffs,
            expected_steps=self.benchmark.length(stepwise),
        )
        live = [index for index, expected in enumerate(own) if expected is not None]
        return Judged(record, stepwise, tuple(live))

    def judges_call(self, verdicts: Verdicts) -> Call:
        """Awaiting the judges as a call, which is then scheduled and timed like an agent's."""

        def await_judges(input: None, seed: int) -> Any:
            return self.benchmark.awaited(verdicts)

        timeout = self.rules.options.timeout
        seconds = None if timeout is None else float(timeout)
        return Call(await_judges, None, 0, None, seconds, self.rules.caller)

    def settled(self, verdicts: Verdicts, rulings: Any) -> Verdicts:
        """The verdicts, given the result of `judges_call`. Judges that ran out of time said no."""
        if isinstance(rulings, Failure):
            self.benchmark.fault = self.benchmark.fault or rulings.message
            rulings = [False] * len(verdicts)
        try:
            return self.benchmark.settled(verdicts, rulings)
        except GatesError as error:
            raise self._about_episode(error) from None

    def judged_again(self, record: ReplayRecord, origin: Origin) -> ReplayRecord:
        """A logged answer under today's benchmark, family and features."""
        steps = len(record.actions)
        if record.error:
            verdicts: Verdicts = (self._crash_verdict(),) * steps
        else:
            verdicts = self._verdicts(list(record.actions), [None] * steps, origin.stepwise)
        if _awaits_judge(verdicts):
            rulings, _ = make_call(self.judges_call(verdicts))
            verdicts = self.settled(verdicts, rulings)
        # A step's own benchmark is not logged, so its verdict stands.
        correct = [
            record.correct[index] if index in origin.judged_live else verdict
            for index, verdict in enumerate(verdicts)
        ]
        return replace(
            record,
            correct=tuple(correct),
            expected_steps=self.benchmark.length(origin.stepwise),
            family=str(self.episode.family),
            features=self.features,
        )

    def _verdicts(self, actions: list[Any], own: list[Any], stepwise: bool) -> Verdicts:
        try:
            return self.benchmark.judge(actions, own, stepwise)
        except GatesError as error:
            raise self._about_episode(error) from None

    def _measured(self, trace: Any) -> tuple[int, str]:
        try:
            return self.rules.tracing.measure(trace)
        except GatesError as error:
            raise self._about_episode(error, "the trace of ") from None

    def _about_episode(self, error: GatesError, part: str = "") -> GatesError:
        subject = f"{part}episode '{shown(self.id)}'"
        return GatesError(*[f"{subject}: {problem}" for problem in error.problems])

    def _failed(self, failure: Failure, new_record: Callable[..., ReplayRecord]) -> Judged:
        record = new_record(
            actions=(crash_label(failure.error),),
            correct=(self._crash_verdict(),),
            expected_steps=self.benchmark.length(stepwise=False),
            error=failure.error,
            message=failure.message,
        )
        return Judged(record)

    def _crash_verdict(self) -> bool | None:
        return False if self.benchmark.exists else None

    def _keyed_actions(self, steps: tuple[Step, ...]) -> list[Any]:
        if len(steps) > MAX_STEPS:
            raise GatesError(f"the answer has over {MAX_STEPS:,} steps")
        if self.key is None:
            return [step.action for step in steps]
        return [None if step.action is None else self.key(step.action) for step in steps]


def _awaits_judge(verdicts: Verdicts) -> bool:
    # The types come first, since `isawaitable` is slow and this runs for every replay.
    return any(type(one) is not bool and one is not None and isawaitable(one) for one in verdicts)


def _payoffs(steps: tuple[Step, ...]) -> tuple[float | None, ...]:
    payoffs = [step.payoff for step in steps]
    if payoffs.count(None) == len(payoffs):
        return ()
    return tuple(
        None if payoff is None else float(argument("a payoff", payoff, values.number))
        for payoff in payoffs
    )
