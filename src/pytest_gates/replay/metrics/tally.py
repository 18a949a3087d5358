"""From the replays of one episode to counts for each of its decisions."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from pytest_gates.core.exact import exact
from pytest_gates.replay.actions import ENDED, is_stand_in
from pytest_gates.replay.metrics.decisions import Decision, as_float, count_decision, episode_shares
from pytest_gates.replay.metrics.trace_counts import TraceCounts
from pytest_gates.replay.record import Mark, Trajectory

COHERENT = "coherent"
INCOHERENT = "incoherent"

_SHOWN_ACTIONS = 5


class Example(NamedTuple):
    """The first replay that went wrong or its own way, and the step where it did.

    `actions` is what all did there: each label, how many gave it, and whether it is right.
    """

    replay: int
    seed: int | None
    step: int
    actions: tuple[tuple[str, int, bool | None], ...]


@dataclass(frozen=True)
class EpisodeResult:
    """The metrics of one episode under one agent type.

    `passes`, `error` and `incoherence` are None without a benchmark, and `stuck` and `most_steps`
    without a trace.
    """

    episode: str
    family: str
    agent_type: str
    features: Mapping[str, Any]
    replays: int
    passes: int | None
    crashes: int
    disagreement: float | None
    error: float | None
    incoherence: float | None
    kind: str | None
    stuck: float | None
    most_steps: int | None
    _traces: TraceCounts = field(repr=False, compare=False)
    _longest: str = field(repr=False)
    _first_loop: str = field(repr=False)
    _decisions: tuple[Decision, ...] = field(repr=False)
    _example: Example | None = field(repr=False)


class Tally:
    """Counts the replays of one episode.

    They form a table, with a row for each distinct trajectory and a column for each decision.
    """

    def __init__(
        self, episode: str, family: str, agent_type: str, features: Mapping[str, Any]
    ) -> None:
        self.episode = episode
        self.family = family
        self.agent_type = agent_type
        self.features = features
        self.counts: dict[Trajectory, int] = {}
        # The number and the seed of the first replay that took each trajectory.
        self.first: dict[Trajectory, tuple[int, int | None]] = {}
        self.payoff = Fraction(0)
        self.paid_replays = 0
        self.traces = TraceCounts()
        # The replay that took most steps, and the first that looped. Each sorts before the others.
        self.longest = (1, 0, "")
        self.first_loop: tuple[int, str] | None = None

    def add(
        self,
        trajectory: Trajectory,
        replay: int,
        seed: int | None,
        payoff: float | None,
        trace: tuple[int | None, str],
    ) -> None:
        """Count a replay. `trace` is its steps and its loop."""
        steps, loop = trace
        self.traces.add(trajectory, steps, loop)
        if steps is not None:
            self._note_trace(replay, seed, steps, loop)
        if payoff is not None:
            self.payoff += exact(payoff)
            self.paid_replays += 1
        self.counts[trajectory] = self.counts.get(trajectory, 0) + 1
        if trajectory not in self.first or replay < self.first[trajectory][0]:
            self.first[trajectory] = (replay, seed)

    def result(self, majority: bool) -> EpisodeResult:
        """The episode's metrics. With `majority`, unjudged replays judge each other."""
        columns = _judged_alike(self._columns())
        if majority:
            columns = list(map(self._by_majority, columns))
        weights = list(self.counts.values())
        decisions = tuple([count_decision(column, weights) for column in columns])
        disagreement, error, incoherence = episode_shares(decisions)
        is_judged = any(verdict is not None for column in columns for _, verdict in column)
        return EpisodeResult(
            episode=self.episode,
            family=self.family,
            agent_type=self.agent_type,
            features=self.features,
            replays=sum(weights),
            passes=_passes(columns, weights) if is_judged else None,
            crashes=sum(weight for row, weight in self.counts.items() if row.crashed),
            disagreement=as_float(disagreement),
            error=as_float(error),
            incoherence=as_float(incoherence),
            kind=_kind(incoherence) if error else None,
            stuck=as_float(self.traces.stuck),
            most_steps=self.traces.longest,
            _traces=self.traces,
            _longest=self.longest[-1],
            _first_loop=self.first_loop[-1] if self.first_loop else "",
            _decisions=decisions,
            _example=self._example(columns, decisions),
        )

    def _note_trace(self, replay: int, seed: int | None, steps: int, loop: str) -> None:
        where = f"(replay {replay})" if seed is None else f"(replay {replay}, seed {seed})"
        longest = (-steps, replay, f"took {steps:,} {where}")
        self.longest = min(self.longest, longest)
        if loop:
            first_loop = (replay, f"has {loop} {where}")
            self.first_loop = min(self.first_loop or first_loop, first_loop)

    def _columns(self) -> list[list[Mark]]:
        """For each decision, what each trajectory did."""
        return [[_mark_at(row, index) for row in self.counts] for index in range(self._length())]

    def _length(self) -> int:
        """How many decisions the episode has."""
        longest = max([len(row.marks) or 1 for row in self.counts])
        stated = [row.expected_steps for row in self.counts if row.expected_steps is not None]
        if not stated:
            return longest
        expected = max(stated)
        if longest > expected:
            # Running on is one decision, or a runaway replay would give all others many right ones.
            return expected + 1
        return expected

    def _by_majority(self, column: list[Mark]) -> list[Mark]:
        """Judge an unjudged column: each replay by the others.

        An action is among the commonest of the others only if it is the sole commonest of all.
        """
        is_judged = any(verdict is not None for _, verdict in column)
        if is_judged or sum(self.counts.values()) < 2:
            return column
        votes: Counter[str] = Counter()
        for (action, _), (row, weight) in zip(column, self.counts.items(), strict=True):
            if action is not None and not row.crashed:
                votes[action] += weight
        winner = _sole_commonest(votes)
        return [(action, winner is not None and action == winner) for action, _ in column]

    def _example(
        self, columns: list[list[Mark]], decisions: tuple[Decision, ...]
    ) -> Example | None:
        for step, decision in enumerate(decisions):
            if decision.is_notable:
                return self._example_at(step, columns[step])
        return None

    def _example_at(self, step: int, column: list[Mark]) -> Example:
        seen: dict[Mark, int] = {}
        for mark, weight in zip(column, self.counts.values(), strict=True):
            seen[mark] = seen.get(mark, 0) + weight
        _, (replay, seed) = min(
            (_dullness(mark, seen[mark]), self.first[row])
            for mark, row in zip(column, self.counts, strict=True)
        )
        commonest = sorted(seen, key=lambda mark: (-seen[mark], str(mark)))[:_SHOWN_ACTIONS]
        actions = [
            (action or "<abstained>", seen[action, verdict], verdict)
            for action, verdict in commonest
        ]
        return Example(replay, seed, step, tuple(actions))


def _sole_commonest(votes: Counter[str]) -> str | None:
    """The action that has more votes than any other, and more than one."""
    ranked = votes.most_common(2)
    if not ranked:
        return None
    best, most = ranked[0]
    runner_up = ranked[1][1] if len(ranked) > 1 else 0
    return best if most > max(1, runner_up) else None


def _dullness(mark: Mark, times: int) -> tuple[bool, int]:
    """Sorts wrong before unjudged before right, and among the unjudged, rare before common."""
    action, verdict = mark
    if verdict is None and action:
        return False, times
    return verdict is True, 0


def _kind(incoherence: Fraction | None) -> str:
    return INCOHERENT if incoherence and 2 * incoherence >= 1 else COHERENT


def _mark_at(trajectory: Trajectory, index: int) -> Mark:
    """What a trajectory did at a step, also beyond its end."""
    marks, crashed, expected_steps = trajectory
    if index < len(marks):
        return marks[index]
    last_action = marks[-1][0] if marks else ENDED
    if crashed or last_action is None:
        return last_action, None  # A crash or an abstention lasts.
    if expected_steps is None:
        return ENDED, None
    return ENDED, index >= expected_steps


def _judged_alike(columns: list[list[Mark]]) -> list[list[Mark]]:
    """Make sure that either all answers in a column are judged, or none."""
    judged = list(filter(None, map(_completed, columns)))
    if len(judged) == len(columns):
        return judged
    # A log that judges only some answers says nothing safe about the error rate.
    return [[(action, None) for action, _ in column] for column in columns]


def _completed(column: list[Mark]) -> list[Mark] | None:
    """Give every answer a verdict if any has one. None if that cannot be done."""
    known = {action: verdict for action, verdict in column if verdict is not None}
    if not known:
        return column
    completed: list[Mark] = []
    for action, verdict in column:
        if verdict is None:
            verdict = known.get(action)
        if verdict is None:
            if action is not None and not is_stand_in(action):
                return None
            verdict = False
        completed.append((action, verdict))
    return completed


def _passes(columns: list[list[Mark]], weights: list[int]) -> int:
    """How many replays answered at every step, and never wrongly."""
    rows = zip(zip(*columns, strict=True), weights, strict=True)
    return sum(
        weight
        for row, weight in rows
        if all(action and verdict is not False for action, verdict in row)
    )
