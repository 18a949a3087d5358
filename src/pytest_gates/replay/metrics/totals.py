"""Totals over episodes. docs/agents/replay-metrics.md is their contract."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from math import fsum, log2

from pytest_gates.core.exact import Number, exact
from pytest_gates.core.intervals import wilson
from pytest_gates.replay.metrics.episode import (
    COHERENT,
    INCOHERENT,
    Decision,
    EpisodeResult,
    Shares,
    as_floats,
    shares,
    stuck_share,
)
from pytest_gates.replay.records import Counted

METRICS_VERSION = 1
MAX_PASS_K = 1000


@dataclass(frozen=True)
class Metrics:
    """The figures for a set of episodes.

    None is unknown: there was no benchmark, no answer or no trace. `coherent` and `incoherent`
    count failing episodes.
    """

    episode_count: int
    replay_count: int
    disagreement: float | None
    error: float | None
    error_interval: tuple[float, float] | None
    incoherence: float | None
    variance_share: float | None
    variance_share_corrected: float | None
    entropy: float | None
    abstention: float
    pass_at_k: Mapping[int, float] = field(repr=False)
    pass_hat_k: Mapping[int, float] = field(repr=False)
    coherent: int
    incoherent: int
    crashes: int
    payoff: float | None
    stuck: float | None
    most_steps: int | None
    _shares: Shares = field(repr=False)
    _totals: "Totals" = field(repr=False, compare=False)


class Totals:
    """Sums over episodes, from which their metrics follow.

    It keeps how often each set of counts occurred, so that its size does not grow with the log.
    """

    def __init__(self) -> None:
        self.decisions: Counter[Decision] = Counter()
        # Episodes by their replays, and how many of those passed.
        self.passes: Counter[tuple[int, int | None]] = Counter()
        self.kinds: Counter[str | None] = Counter()
        self.most_steps: Counter[int] = Counter()
        # Every replay, by its `trace_state`.
        self.traces: Counter[str] = Counter()
        self.crashes = self.paid_replays = self.judged_steps = 0
        self.payoff = self.abstained = self.spread = Fraction(0)

    def add(self, result: EpisodeResult, replays: list[Counted]) -> None:
        judged = []
        for decision in result._decisions:
            self.decisions[decision] += 1
            if decision.abstained:
                # A replay weighs the same however many steps it has.
                self.abstained += Fraction(decision.abstained, len(result._decisions))
            if decision.answers and decision.misses is not None:
                judged.append(decision.answers)
        if judged:
            self.judged_steps += len(judged)
            self.spread += Fraction(len(judged) ** 2, min(judged))

        if result.most_steps is not None:
            self.most_steps[result.most_steps] += 1
        self.passes[result.replays, result.passes] += 1
        self.kinds[result.kind] += 1
        self.traces.update(result._traces)
        self.crashes += result.crashes
        for replay in replays:
            if replay.payoff is not None:
                self.payoff += exact(replay.payoff)
                self.paid_replays += 1

    def merge(self, other: "Totals") -> None:
        for name, total in vars(other).items():
            vars(self)[name] += total

    def metrics(self, confidence: Number) -> Metrics:
        exact_shares = shares(self.decisions) | {
            "abstention": self.abstained / self.traces.total(),
            "stuck": stuck_share(self.traces),
        }
        error = exact_shares["error"]
        all_miss = self._all_of_k(passing=False)
        return Metrics(
            **as_floats(exact_shares),
            episode_count=self.passes.total(),
            replay_count=self.traces.total(),
            error_interval=None if error is None else self.interval(error, confidence),
            variance_share=self._variance_share(corrected=False),
            variance_share_corrected=self._variance_share(corrected=True),
            entropy=self._entropy(),
            pass_at_k={k: round(1 - chance, 12) for k, chance in all_miss.items()},
            pass_hat_k=self._all_of_k(passing=True),
            coherent=self.kinds[COHERENT],
            incoherent=self.kinds[INCOHERENT],
            crashes=self.crashes,
            payoff=float(self.payoff / self.paid_replays) if self.paid_replays else None,
            most_steps=max(self.most_steps, default=None),
            _shares=exact_shares,
            _totals=self,
        )

    def interval(self, error: Fraction, confidence: Number) -> tuple[float, float]:
        """Wilson's interval. A replay counts once, as its steps are not independent."""
        return wilson(float(error), float(self.judged_steps**2 / self.spread), float(confidence))

    def _variance_share(self, *, corrected: bool) -> float | None:
        """The part of the squared error that is variance. `corrected` is Bessel's correction."""
        variance = error = Fraction(0)
        known = False
        for (answers, counts, misses, _), times in self.decisions.items():
            freedom = answers - 1 if corrected else answers
            if misses is not None and freedom > 0:
                known = True
                unequal_pairs = sum(count * (answers - count) for count in counts)
                variance += Fraction(times * unequal_pairs, answers * freedom)
                error += Fraction(2 * times * misses, answers)
        return float(variance / (error or 1)) if known else None

    def _entropy(self) -> float | None:
        answered = 0
        bits = []
        for (answers, counts, _, _), times in self.decisions.items():
            if answers:
                answered += times
                bits.append(times * fsum(part / answers * log2(answers / part) for part in counts))
        return fsum(bits) / answered if answered else None

    def _all_of_k(self, *, passing: bool) -> dict[int, float]:
        """For each k, the chance that k distinct replays of an episode all pass (or all miss)."""
        chances: dict[tuple[int, int], float] = {}
        for (replays, passes), times in self.passes.items():
            if passes is not None:
                chances[replays, passes if passing else replays - passes] = times
        episodes = sum(chances.values())
        fewest, _ = min(chances, default=(0, 0))
        by_k = {}
        for drawn in range(min(MAX_PASS_K, fewest)):
            for (replays, hits), chance in chances.items():
                chances[replays, hits] = chance * max(0, hits - drawn) / (replays - drawn)
            by_k[drawn + 1] = round(fsum(chances.values()) / episodes, 12)
        return by_k
