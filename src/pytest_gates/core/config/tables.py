"""The settings of each gate, with their defaults.

After a change here, `python tests/test_docs.py` rewrites the reference page.
Give each class a docstring: `dataclass` would make one up, which slows every start.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from pytest_gates.core.config.declaring import Options, setting
from pytest_gates.core.documents import values
from pytest_gates.core.verdict import Level

_level = values.choice("off", "info", "warn", "fail")


class Slack(NamedTuple):
    """How far past its pin a function only warns: the larger of `points` and a `share` of it."""

    points: int = 0
    share: Fraction = Fraction(0)

    @classmethod
    def parse(cls, value: object) -> "Slack":
        items = value if isinstance(value, list) else [value]
        shares = [item for item in items if values.word(item).endswith("%")]
        points = [item for item in items if item not in shares]
        if max(len(points), len(shares)) == 1:
            with suppress(ValueError):
                return cls(values.whole(0)(*points or [0]), values.amount(*shares or [0]))
        raise ValueError(
            'expected whole points such as 2, a percentage such as "10%", '
            'or both such as [2, "10%"]'
        )

    def over(self, limit: int) -> int:
        """The whole points by which a pin of `limit` may be passed."""
        return max(self.points, int(limit * self.share))

    def __str__(self) -> str:
        if not self.share:
            return str(self.points)
        percentage = f"{float(self.share * 100):g}%"
        return f"{percentage} (at least {self.points})" if self.points else percentage


class CodeGateOptions(Options):
    """What the table of every code gate has."""

    level: str = setting(
        "fail",
        values.choice("fail", "warn"),
        "quieter",
        "`warn` makes each failure a warning. An error, such as a syntax error, still fails",
    )
    exclude: tuple[str, ...] = setting(
        (), values.texts, "more excluded", "More patterns to skip, for this gate alone"
    )
    include_tests: bool | None = setting(
        None,
        values.flag,
        "toward false",
        "Whether this gate scans tests. Unset: as at the top level",
    )

    def capped(self, level: Level) -> Level:
        """The level at which the gate reports a finding. An error is never lowered."""
        return "warn" if level == "fail" and self.level == "warn" else level


class OriginalityOptions(CodeGateOptions):
    """The gate on copies."""

    fail: Fraction = setting(
        Fraction("0.90"), values.positive_ratio, "higher", "The score from which a pair fails"
    )
    warn: Fraction = setting(
        Fraction("0.85"),
        values.positive_ratio,
        "higher",
        "The score from which a pair warns. The default gives way to a lower `fail`",
    )
    min_nodes: int = setting(
        15,
        values.whole(1),
        "higher",
        "The smallest function that is compared, in syntax-tree nodes",
    )
    blocks: str = setting(
        "fail",
        _level,
        "quieter",
        "The highest level of a pasted block: `off`, `info`, `warn` or `fail`",
    )
    min_block_nodes: int = setting(
        48,
        values.whole(1),
        "higher",
        "The shared nodes from which a pair fails, or half if they are nearly all of one function",
    )
    edited: str = setting(
        "fail",
        _level,
        "quieter",
        "The highest level of an edited copy: `off`, `info`, `warn` or `fail`",
    )
    small_lookalikes: str = setting(
        "warn",
        values.choice("warn", "fail"),
        "quieter",
        "Whether near-copies that share little `warn` or `fail`",
    )
    async_twins: str = setting(
        "warn",
        values.choice("warn", "fail"),
        "quieter",
        "Whether a sync function and its async copy `warn` or `fail`",
    )

    @property
    def warn_line(self) -> Fraction:
        """Lowering `fail` alone takes the warn line down with it."""
        return min(self.warn, self.fail)


class RatchetOptions(CodeGateOptions):
    """A gate on one number for each function, such as its complexity."""

    max: int = setting(25, values.whole(1), "higher", "The highest score without a pin")
    slack: Slack = setting(
        Slack(3, Fraction("0.2")),
        Slack.parse,
        "higher",
        'Growth past a pin that only warns: `2`, `"10%"`, or the larger of `[2, "10%"]`',
    )


class CognitiveOptions(RatchetOptions):
    """The gate on cognitive complexity."""

    max: int = setting(30, values.whole(1), "higher", "The highest score without a pin")


class OwnMetric(NamedTuple):
    """A plugin's function from a function's syntax tree to a number, and its gate's settings."""

    score: Callable[[Any], object]
    options: RatchetOptions


class RegistryOptions(Options):
    """Where the registry of gates is."""

    path: str = setting(
        "registry.yaml",
        values.path,
        "never",
        "The registry file. A review compares its entries, wherever they are",
    )


class AmbiguityOptions(Options):
    """How unclear a spec may be, in all and in each part."""

    max: Fraction = setting(
        Fraction("0.2"),
        values.ratio,
        "higher",
        "The highest ambiguity at which a request or a spec is ready",
    )
    goal_floor: Fraction = setting(
        Fraction("0.75"), values.ratio, "lower", "The lowest clarity of the goal"
    )
    constraint_floor: Fraction = setting(
        Fraction("0.65"), values.ratio, "lower", "The lowest clarity of the constraints"
    )
    success_floor: Fraction = setting(
        Fraction("0.70"), values.ratio, "lower", "The lowest clarity of the success criteria"
    )
    context_floor: Fraction = setting(
        Fraction("0.60"), values.ratio, "lower", "The lowest clarity of the context"
    )
    model: str | None = setting(
        None, values.text, "any change", "The model that scores text, as `provider:name`"
    )
    api_base: str | None = setting(
        None, values.text, "any change", "The model's URL, if it is not the provider's usual one"
    )


class ConvergenceOptions(Options):
    """When a series of generations has settled."""

    threshold: Fraction = setting(
        Fraction("0.95"),
        values.ratio,
        "lower",
        "The similarity from which two generations in a row make a stable step",
    )
    window: int = setting(
        1, values.whole(1), "lower", "Stable steps in a row that it takes to converge"
    )
    min_generations: int = setting(
        2, values.whole(2), "lower", "The first generation at which a loop may end"
    )
    max_generations: int = setting(
        30, values.whole(1), "higher", "The generation at which a loop is stopped"
    )
    stagnation_window: int = setting(
        3,
        values.whole(2),
        "higher",
        "Stable generations with a failing criterion that mean stagnation",
    )


class StagnationOptions(Options):
    """When a run is stuck."""

    repeats: int = setting(
        3, values.whole(2), "higher", "A loop spins when a step comes this often"
    )
    cycles: int = setting(
        2, values.whole(2), "higher", "A loop oscillates when a cycle comes this often in a row"
    )
    window: int = setting(
        10,
        values.whole(2),
        "lower",
        "In a recorded run, the repeats must lie within this many steps",
    )
    max_cycle_length: int = setting(
        5, values.whole(2), "lower", "In a recorded run, the most steps that a cycle may have"
    )
    drift_window: int = setting(
        3, values.whole(2), "higher", "How many of the last drift scores `min-drift` looks at"
    )
    min_drift: Fraction = setting(
        Fraction("0.01"),
        values.amount,
        "lower",
        "A loop has no drift when those scores span less than this",
    )
    improvement_window: int = setting(
        4, values.whole(2), "higher", "How many of the last drift scores `min-improvement` looks at"
    )
    min_improvement: Fraction = setting(
        Fraction("0.01"),
        values.amount,
        "lower",
        "Returns diminish when each step among those gains less than this",
    )
    ignore_tools: tuple[str, ...] = setting((), values.texts, "more", "Tools to leave out")
    ignore_patterns: tuple[re.Pattern[str], ...] = setting(
        (), values.patterns, "any change", "Regular expressions to cut out of results"
    )
    ignore_arguments: tuple[str, ...] = setting(
        (), values.texts, "any change", "Names of arguments that do not make a call a different one"
    )
    max_steps: int | None = setting(
        None, values.whole(1), "higher or unset", "A recorded run with more steps fails"
    )


class TracesOptions(Options):
    """Which recorded runs are checked."""

    files: tuple[str, ...] = setting(
        ("traces",),
        values.paths,
        "fewer paths",
        "Recorded runs to check: paths, folders or glob patterns",
    )


class ReplayOptions(Options):
    """How an agent is replayed, and the limits on its errors."""

    k: int = setting(8, values.whole(1), "lower", "Replays of each episode")
    seed: int = setting(0, values.whole(-(2**63), 2**64), "any change", "The first seed")
    concurrency: int | None = setting(
        None, values.whole(1), "never", "Calls under way at once. Unset: 1, or 1,000 on an executor"
    )
    timeout: Fraction | None = setting(
        None, values.seconds, "higher or unset", "Seconds for one replay"
    )
    benchmark: str = setting(
        "expected",
        values.choice("expected", "majority"),
        "any change",
        "With `majority`, a replay that has no expected answer is judged by the other replays",
    )
    max_error: Fraction | None = setting(
        None, values.ratio, "higher or unset", "The limit on error"
    )
    max_disagreement: Fraction | None = setting(
        None, values.ratio, "higher or unset", "The limit on disagreement"
    )
    max_incoherence: Fraction | None = setting(
        None, values.ratio, "higher or unset", "The limit on incoherence"
    )
    max_abstention: Fraction | None = setting(
        None, values.ratio, "higher", "The highest share of replays that give no answer. Unset: 0"
    )
    confidence: Fraction | None = setting(
        None,
        values.open_ratio,
        "lower",
        "A level such as 0.95. The error's whole interval must then be within `max-error`",
    )
    max_episode_error: Fraction | None = setting(
        None, values.ratio, "higher or unset", "The highest error of any one episode"
    )
    max_steps: int | None = setting(
        None, values.whole(1), "higher or unset", "The most tool calls of one replay"
    )
    max_stuck: Fraction | None = setting(
        None, values.ratio, "higher or unset", "The highest share of replays that is stuck"
    )
    min_score: Fraction | None = setting(
        None, values.number, "lower", "The lowest score of a judge that passes"
    )

    @property
    def has_limit(self) -> bool:
        limits = [value for name, value in vars(self).items() if name.startswith("max_")]
        return any(limit is not None for limit in limits)


REQUIRED_SECTIONS = (
    "goal",
    "actors",
    "inputs",
    "outputs",
    "constraints",
    "non_goals",
    "acceptance_criteria",
    "verification_plan",
    "failure_modes",
    "runtime_context",
)


class SpecOptions(Options):
    """Which spec files are gated, and how they are scored."""

    files: tuple[str, ...] = setting(
        ("specs",),
        values.paths,
        "fewer paths",
        "Paths, folders or glob patterns. Only one ending in `.md` or `.markdown` takes Markdown",
    )
    scorer: str | None = setting(
        None, values.reference, "any change", "The callable that asks a model"
    )
    attempts: int = setting(3, values.whole(1, 20), "higher", "How often the scorer is tried")
    sections: tuple[str, ...] = setting(
        REQUIRED_SECTIONS, values.texts, "fewer", "The sections that a ledger must fill"
    )


TABLES: dict[str, type[Options]] = {
    "originality": OriginalityOptions,
    "complexity": RatchetOptions,
    "cognitive": CognitiveOptions,
    "registry": RegistryOptions,
    "spec": SpecOptions,
    "ambiguity": AmbiguityOptions,
    "convergence": ConvergenceOptions,
    "stagnation": StagnationOptions,
    "traces": TracesOptions,
    "replay": ReplayOptions,
}
