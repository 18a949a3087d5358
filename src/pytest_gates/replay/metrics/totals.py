"""Totals over episodes. docs/agents/replay-metrics.md is their contract."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from math import fsum

from pytest_gates.core.exact import exact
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

    def metrics(self, confidence: float) -> Metrics:
        exact_shares = shares(self.decisions) | {
            "abstention": self.abstained / self.traces.total(),
            "stuck": stuck_share(self.traces),
        }
        figures = as_floats(exact_shares)
        all_miss = self._all_of_k(passing=False)
        return Metrics(
            **figures,
            episode_count=self.passes.total(),
            replay_count=self.traces.total(),
            error_interval=self.interval(figures["error"], confidence),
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

    def interval(self, error: float | None, confidence: float) -> tuple[float, float] | None:
        """Wilson's interval. A replay counts once, as its steps are not independent."""
        if error is None:
            return None
        return wilson(error, float(self.judged_steps**2 / self.spread), confidence)

    def _variance_share(self, *, corrected: bool) -> float | None:
        """The part of the squared error that is variance. `corrected` is Bessel's correction."""
        variance = error = Fraction(0)
        known = False
        for decision, times in self.decisions.items():
            answers = decision.answers
            freedom = answers - 1 if corrected else answers
            if decision.misses is not None and freedom > 0:
                known = True
                variance += Fraction(times * (answers**2 - decision.squares), answers * freedom)
                error += Fraction(2 * times * decision.misses, answers)
        return float(variance / (error or 1)) if known else None

    def _entropy(self) -> float | None:
        answered = sum(times for decision, times in self.decisions.items() if decision.answers)
        if not answered:
            return None
        total = fsum(decision.entropy * times for decision, times in self.decisions.items())
        return total / answered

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
