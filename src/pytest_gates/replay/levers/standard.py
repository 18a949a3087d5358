"""The four levers, and the switch that turns them on for risky episodes."""

import inspect
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from statistics import mean
from typing import Any, NamedTuple

from pytest_gates.core.config.declaring import argument
from pytest_gates.core.documents import values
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
from pytest_gates.replay.levers.base import MAX_SAMPLES, Lever, Play, Turn, ask, keeps_state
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


class _Sampling(Lever):
    """A lever that asks its agent several times."""

    def __init__(self, agent: Agent, *, samples: int = 5, key: Key | None = None) -> None:
        super().__init__(agent)
        # A lever with state goes by disagreement, which one sample cannot show.
        fewest = 2 if type(self)._keeps_state else 1
        self._samples = argument("samples", samples, values.whole(fewest, MAX_SAMPLES))
        self._key = key

    def _draw(self, input: Any, seeds: Iterable[int], turn: Turn, done: Steps | None) -> Play:
        """Take one sample for each seed."""
        samples = []
        for seed in seeds:
            try:
                answer = yield from ask(self._agent, input, seed, turn, done)
                actions = keyed_actions(steps_of(answer), self._key or turn.key)
                labels = None if actions == [None] else list(map(label, actions))
                samples.append(_Sample(answer, labels))
            except Exception as error:
                samples.append(_Sample(None, None, error))
        return samples

    def _seeds(self, seed: int) -> list[int]:
        return [self._derived_seed(seed, index) for index in range(self._samples)]

    def _observe(self, input: Any, seed: int, turn: Turn, done: Steps | None) -> Play:
        """The agent's own answer, and its disagreement.

        More samples are drawn only if no lever within has measured that already.
        """
        turn.disagreement = None
        samples = yield from self._draw(input, [seed], turn, done)
        if turn.disagreement is None:
            others = yield from self._draw(input, self._seeds(seed)[1:], turn, done)
            turn.disagreement = _disagreement(samples + others)
        return samples[0], turn.disagreement


class Ensemble(_Sampling):
    """Gives the plurality of `samples` answers.

    The earliest wins a tie. Abstentions and exceptions have no vote.
    """

    def _play(self, input: Any, seed: int, turn: Turn, done: Steps | None = None) -> Play:
        samples = yield from self._draw(input, self._seeds(seed), turn, done)
        turn.disagreement = _disagreement(samples)
        return _plurality(samples).given()


class CircuitBreaker(_Sampling):
    """Rests an agent that keeps disagreeing with itself.

    It abstains for `cooldown` episodes once the mean disagreement of the last `window` reaches
    `threshold`.
    """

    _keeps_state = True

    def __init__(
        self,
        agent: Agent,
        *,
        threshold: float = 0.7,
        window: int = 10,
        cooldown: int = 2,
        samples: int = 5,
        key: Key | None = None,
    ) -> None:
        super().__init__(agent, samples=samples, key=key)
        self._threshold = argument("threshold", threshold, values.positive_ratio)
        self._window = argument("window", window, values.whole(1))
        self._cooldown = argument("cooldown", cooldown, values.whole(1))

    def _play(self, input: Any, seed: int, turn: Turn, done: Steps | None = None) -> Play:
        resting, recent = turn.state.get(self._name, (0, []))
        if resting:
            turn.state[self._name] = [resting - 1, []]
            turn.disagreement = Fraction(0)
            return None
        own, measured = yield from self._observe(input, seed, turn, done)
        recent = [*recent, str(measured)][-self._window :]
        # The state is logged as JSON, where only text keeps a fraction exact.
        if len(recent) == self._window and mean(map(Fraction, recent)) >= self._threshold:
            turn.state[self._name] = [self._cooldown, []]
        else:
            turn.state[self._name] = [0, recent]
        return own.given()


class Friction(_Sampling):
    """Makes disagreement cost.

    Each answer costs `rate` times its disagreement. One that the rest of `budget` cannot pay for
    is withheld.
    """

    _keeps_state = True

    def __init__(
        self,
        agent: Agent,
        *,
        budget: float = 5,
        rate: float = 1,
        samples: int = 5,
        key: Key | None = None,
    ) -> None:
        super().__init__(agent, samples=samples, key=key)
        self._budget = argument("budget", budget, values.amount)
        self._rate = argument("rate", rate, values.amount)

    def _play(self, input: Any, seed: int, turn: Turn, done: Steps | None = None) -> Play:
        own, measured = yield from self._observe(input, seed, turn, done)
        spent = Fraction(turn.state.get(self._name, 0)) + self._rate * measured
        if spent > self._budget:
            return None
        turn.state[self._name] = str(spent)
        return own.given()


class Decomposition(Lever):
    """Checks an answer as it goes, and retries from the last good step.

    It calls `verify(input, steps_so_far)` every `every` steps and at the end. An agent with a
    `done` parameter gets the verified steps, and returns the rest. Any other starts over.
    """

    def __init__(
        self, agent: Agent, *, verify: Callable[[Any, Any], Any], every: int = 5, retries: int = 2
    ) -> None:
        super().__init__(agent)
        self._verify = verify
        self._every = argument("every", every, values.whole(1))
        self._retries = argument("retries", retries, values.whole(0, MAX_SAMPLES))
        self._can_go_on = _takes_done(agent)

    def _play(self, input: Any, seed: int, turn: Turn, done: Steps | None = None) -> Play:
        given = good = done or Steps()
        failures = 0
        for retry in range(MAX_SAMPLES):
            retry_seed = self._derived_seed(seed, retry) if retry else seed
            returned = yield from ask(self._agent, input, retry_seed, turn, good)
            answer = untraced(returned)
            whole = Steps((*good, *answer)) if isinstance(answer, Steps) else answer
            reached = yield from self._verified(input, whole, len(good), turn)
            if reached is None:
                break
            if self._can_go_on and reached > len(good):
                good = Steps(whole[:reached])
                failures = 0
            failures += 1
            if failures > self._retries:
                break
            turn.retried = True

        # The caller has the steps that it gave, and wants only the rest.
        rest = Steps(whole[len(given) :]) if isinstance(whole, Steps) else whole
        return Traced(rest, returned.trace) if isinstance(returned, Traced) else rest

    def _verified(self, input: Any, answer: Any, start: int, turn: Turn) -> Play:
        """How many steps stand before the first failed checkpoint. None if none failed."""
        if answer is None:
            return None
        if not isinstance(answer, Steps):
            holds = yield from self._holds(input, answer, turn)
            return None if holds else start
        checkpoints = [*range(start + self._every, len(answer), self._every), len(answer)]
        for end in checkpoints:
            if not (yield from self._holds(input, Steps(answer[:end]), turn)):
                return start
            start = end
        return None

    def _holds(self, input: Any, answer: Any, turn: Turn) -> Play:
        """What `verify` says. As with any judge, a failed assert is a no."""
        try:
            ruling = yield self._verify(input, answer)
        except AssertionError:
            return False
        return says_yes(ruling, turn.min_score)


class Adaptive(Lever):
    """Uses `levered` where the forecast risk is above `threshold`, and `agent` elsewhere.

    `features` gives an input's features. Under replay, the default is those of the episode.
    """

    def __init__(
        self,
        agent: Agent,
        *,
        levered: Agent,
        forecaster: Forecaster,
        threshold: float = 0.5,
        features: Callable[[Any], Mapping[str, float]] | None = None,
    ) -> None:
        super().__init__(agent)
        self._levered = levered
        self._forecaster = forecaster
        self._threshold = argument("threshold", threshold, values.ratio)
        self._features = features
        self._keeps_state = self._keeps_state or keeps_state(levered)

    def _play(self, input: Any, seed: int, turn: Turn, done: Steps | None = None) -> Play:
        features = dict(turn.features)
        if self._features:
            features.update(self._features(input))
        is_risky = values.number(self._forecaster.risk(features)) > self._threshold
        agent = self._levered if is_risky else self._agent
        return (yield from ask(agent, input, seed, turn, done))


def _plurality(samples: Sequence[_Sample]) -> _Sample:
    """The sample that wins the vote.

    Steps are voted on in turn, among the samples that agree so far, so the winner is a run that
    really happened.
    """
    voters = [sample for sample in samples if sample.labels is not None]
    if not voters:
        return samples[0]
    for index in range(_length(voters)):
        # Of equal counts, most_common gives the one that was seen first.
        [(winner, _)] = _votes(voters, index).most_common(1)
        voters = [voter for voter in voters if voter.at(index) == winner]
    return voters[0]


def _disagreement(samples: Sequence[_Sample]) -> Fraction:
    """The share of answers that differ from the commonest, as a mean over the steps."""
    answered = [sample for sample in samples if sample.labels is not None or sample.error]
    if not answered:
        return Fraction(0)
    length = _length(answered) or 1
    agreeing = sum(max(_votes(answered, index).values()) for index in range(length))
    return 1 - Fraction(agreeing, length * len(answered))


def _votes(samples: Sequence[_Sample], index: int) -> Counter[str]:
    return Counter(sample.at(index) for sample in samples)


def _length(samples: Sequence[_Sample]) -> int:
    return max((len(sample.labels or ()) for sample in samples), default=0)


def _takes_done(agent: Agent) -> bool:
    if isinstance(agent, Lever):
        return _takes_done(agent._agent)
    try:
        return "done" in inspect.signature(agent).parameters
    except (TypeError, ValueError):
        return False
