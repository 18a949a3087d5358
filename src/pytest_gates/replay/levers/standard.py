"""The four levers, and the switch that turns them on for risky episodes."""

import inspect
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import mean, mode
from typing import Any, NamedTuple

from pytest_gates.core.documents import values
from pytest_gates.core.exact import Number
from pytest_gates.replay.episodes import (
    Agent,
    Key,
    Steps,
    Traced,
    keyed_actions,
    steps_of,
    untraced,
)
from pytest_gates.replay.judging import says_yes
from pytest_gates.replay.levers.base import MAX_SAMPLES, Lever, Play, Request, ask, checked
from pytest_gates.replay.levers.forecaster import Forecaster
from pytest_gates.replay.records import ENDED, crash_label, label


class _Sample(NamedTuple):
    """One answer, or the exception in its place. `labels` is None for an abstention."""

    answer: Any
    labels: list[str] | None
    error: Exception | None = None

    def at(self, index: int) -> str:
        """The label of what it did at one step."""
        if self.error:
            return crash_label(type(self.error).__name__)
        if self.labels and index < len(self.labels):
            return self.labels[index]
        return ENDED

    def given(self) -> Any:
        """Answer as the agent did: return its answer, or raise its exception."""
        if self.error:
            raise self.error
        return self.answer


@dataclass(eq=False, kw_only=True)
class _Sampling(Lever):
    """A lever that asks its agent several times, since one sample cannot show disagreement."""

    samples: int = checked(5, values.whole(2, MAX_SAMPLES))
    key: Key | None = None

    def _draw(self, request: Request) -> Play:
        """Take one sample."""
        try:
            answer = yield from ask(self.agent, request)
            actions = keyed_actions(steps_of(answer), self.key or request.turn.key)
            return _Sample(answer, None if actions == [None] else list(map(label, actions)))
        except Exception as error:
            return _Sample(None, None, error)

    def _draw_rest(self, request: Request, samples: list[_Sample]) -> Play:
        """Add the samples that are still missing, and note their disagreement in the turn."""
        for index in range(len(samples), self.samples):
            samples.append((yield from self._draw(self._sample(request, index))))
        request.turn.disagreement = _disagreement(samples)
        return samples

    def _observe(self, request: Request) -> Play:
        """The agent's own answer, and its disagreement.

        More samples are drawn only if no lever within has measured that already.
        """
        turn = request.turn
        turn.disagreement = None
        own = yield from self._draw(request)
        if turn.disagreement is None:
            yield from self._draw_rest(request, [own])
        return own, turn.disagreement


@dataclass(eq=False, kw_only=True)
class Ensemble(_Sampling):
    """Gives the plurality of `samples` answers.

    The earliest wins a tie. Abstentions and exceptions have no vote.
    """

    samples: int = checked(5, values.whole(1, MAX_SAMPLES))

    def _play(self, request: Request) -> Play:
        samples = yield from self._draw_rest(request, [])
        return _plurality(samples).given()


@dataclass(eq=False, kw_only=True)
class CircuitBreaker(_Sampling):
    """Rests an agent that keeps disagreeing with itself.

    It abstains for `cooldown` episodes once the mean disagreement of the last `window` reaches
    `threshold`.
    """

    threshold: Number = checked(0.7, values.positive_ratio)
    window: int = checked(10, values.whole(1))
    cooldown: int = checked(2, values.whole(1))
    _keeps_state = True

    def _play(self, request: Request) -> Play:
        state = request.turn.state
        resting, recent = state.get(self._name, (0, []))
        if resting:
            state[self._name] = [resting - 1, []]
            request.turn.disagreement = Fraction(0)
            return None

        own, measured = yield from self._observe(request)
        # The state is logged as JSON, where only text keeps a fraction exact.
        recent = [*recent, str(measured)][-self.window :]
        is_tripped = len(recent) == self.window and mean(map(Fraction, recent)) >= self.threshold
        state[self._name] = [self.cooldown, []] if is_tripped else [0, recent]
        return own.given()


@dataclass(eq=False, kw_only=True)
class Friction(_Sampling):
    """Makes disagreement cost.

    Each answer costs `rate` times its disagreement. One that the rest of `budget` cannot pay for
    is withheld.
    """

    budget: Number = checked(5, values.amount)
    rate: Number = checked(1, values.amount)
    _keeps_state = True

    def _play(self, request: Request) -> Play:
        own, measured = yield from self._observe(request)
        spent = Fraction(request.turn.state.get(self._name, 0)) + self.rate * measured
        if spent > self.budget:
            return None
        request.turn.state[self._name] = str(spent)
        return own.given()


@dataclass(eq=False, kw_only=True)
class Decomposition(Lever):
    """Checks an answer as it goes, and retries from the last good step.

    It calls `verify(input, steps_so_far)` every `every` steps and at the end. An agent with a
    `done` parameter gets the verified steps, and returns the rest. Any other starts over.
    """

    verify: Callable[[Any, Any], Any]
    every: int = checked(5, values.whole(1))
    retries: int = checked(2, values.whole(0, MAX_SAMPLES))

    def _play(self, request: Request) -> Play:
        good = request.done
        failures = 0
        for retry in range(MAX_SAMPLES):
            attempt = self._sample(request, retry) if retry else request
            returned = yield from ask(self.agent, attempt._replace(done=good))
            answer = untraced(returned)
            whole = Steps((*good, *answer)) if isinstance(answer, Steps) else answer
            reached = yield from self._verified(request, whole, len(good))
            if reached is None:
                break
            if reached > len(good) and _takes_done(self.agent):
                good = Steps(whole[:reached])
                failures = 0
            failures += 1
            if failures > self.retries:
                break
            request.turn.retried = True

        # The caller has the steps that it gave, and wants only the rest.
        rest = Steps(whole[len(request.done) :]) if isinstance(whole, Steps) else whole
        return Traced(rest, returned.trace) if isinstance(returned, Traced) else rest

    def _verified(self, request: Request, answer: Any, start: int) -> Play:
        """How many steps stand before the first failed checkpoint. None if none failed."""
        if answer is None:
            return None
        # Anything but steps is verified once, and whole.
        length = len(answer) if isinstance(answer, Steps) else 0
        for end in [*range(start + self.every, length, self.every), length]:
            try:
                ruling = yield self.verify(request.input, Steps(answer[:end]) if end else answer)
            except AssertionError:
                ruling = False  # As with any judge, a failed assert is a no.
            if not says_yes(ruling, request.turn.min_score):
                return start
            start = end
        return None


@dataclass(eq=False, kw_only=True)
class Adaptive(Lever):
    """Uses `levered` where the forecast risk is above `threshold`, and `agent` elsewhere.

    `features` gives an input's features. Under replay, the default is those of the episode.
    """

    levered: Agent
    forecaster: Forecaster
    threshold: Number = checked(0.5, values.ratio)
    features: Callable[[Any], Mapping[str, float]] | None = None

    def _play(self, request: Request) -> Play:
        features = dict(request.turn.features)
        if self.features:
            features.update(self.features(request.input))
        is_risky = values.number(self.forecaster.risk(features)) > self.threshold
        return (yield from ask(self.levered if is_risky else self.agent, request))


def _plurality(samples: Sequence[_Sample]) -> _Sample:
    """The sample that wins the vote.

    Steps are voted on in turn, among the samples that agree so far, so the winner is a run that
    really happened.
    """
    voters = [sample for sample in samples if sample.labels is not None] or samples[:1]
    for index in _steps(voters):
        # Of equal counts, `mode` gives the one that was seen first.
        winner = mode(voter.at(index) for voter in voters)
        voters = [voter for voter in voters if voter.at(index) == winner]
    return voters[0]


def _disagreement(samples: Sequence[_Sample]) -> Fraction:
    """The share of answers that differ from the commonest, as a mean over the steps."""
    answered = [sample for sample in samples if sample.labels is not None or sample.error]
    if not answered:
        return Fraction(0)
    agreeing = []
    for index in _steps(answered):
        votes = Counter([sample.at(index) for sample in answered])
        agreeing.append(max(votes.values()))
    return 1 - Fraction(sum(agreeing), len(agreeing) * len(answered))


def _steps(samples: Sequence[_Sample]) -> range:
    """The indexes of their steps. Even a crash or an empty answer has one."""
    return range(max([len(sample.labels or ()) for sample in samples]) or 1)


def _takes_done(agent: Agent) -> bool:
    if isinstance(agent, Lever):
        return _takes_done(agent.agent)
    try:
        return "done" in inspect.signature(agent).parameters
    except (TypeError, ValueError):
        return False
