"""The settings of each gate, with their defaults.

Give each class a docstring: `dataclass` would make one up, which slows every start.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from pytest_gates.core.config.declaring import Options, setting
from pytest_gates.core.config.slack import Slack, parse_slack
from pytest_gates.core.documents import values
from pytest_gates.core.verdict import Level


@dataclass(frozen=True)
class CodeGateOptions(Options):
    """What the table of every code gate has."""

    level: str = setting("fail", values.choice("fail", "warn"))
    # These add to the top-level `exclude`, and stand in for the top-level `include-tests`.
    exclude: tuple[str, ...] = setting((), values.texts)
    include_tests: bool | None = setting(None, values.flag)

    def capped(self, level: Level) -> Level:
        """The level at which the gate reports a finding. An error is never lowered."""
        return "warn" if level == "fail" and self.level == "warn" else level


@dataclass(frozen=True)
class OriginalityOptions(CodeGateOptions):
    """The gate on copies."""

    fail: Fraction = setting(Fraction("0.90"), values.positive_ratio)
    warn: Fraction = setting(Fraction("0.85"), values.positive_ratio)
    min_nodes: int = setting(15, values.whole(1))
    blocks: str = setting("fail", values.choice("off", "info", "warn", "fail"))
    min_block_nodes: int = setting(40, values.whole(1))
    edited: str = setting("fail", values.choice("off", "info", "warn", "fail"))
    small_lookalikes: str = setting("warn", values.choice("warn", "fail"))
    async_twins: str = setting("warn", values.choice("warn", "fail"))

    @classmethod
    def conflicts(cls, given: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
        if "warn" in given and given["warn"] > given.get("fail", cls.fail):
            yield "warn", "it must not be above fail"

    @property
    def block_nodes(self) -> int:
        """0 turns the work on blocks off."""
        return 0 if self.blocks == "off" else self.min_block_nodes

    @property
    def warn_line(self) -> Fraction:
        """Lowering `fail` alone takes the warn line down with it."""
        return min(self.warn, self.fail)


@dataclass(frozen=True)
class RatchetOptions(CodeGateOptions):
    """A gate on one number for each function, such as its complexity."""

    max: int = setting(25, values.whole(1))
    slack: Slack = setting(Slack(3, Fraction("0.2")), parse_slack)


@dataclass(frozen=True)
class CognitiveOptions(RatchetOptions):
    """The gate on cognitive complexity."""

    max: int = setting(30, values.whole(1))


class OwnMetric(NamedTuple):
    """A plugin's function from a function's syntax tree to a number, and its gate's settings."""

    score: Callable[[Any], object]
    options: RatchetOptions


@dataclass(frozen=True)
class RegistryOptions(Options):
    """Where the registry of gates is."""

    path: str = setting("registry.yaml", values.path)


@dataclass(frozen=True)
class AmbiguityOptions(Options):
    """How unclear a spec may be, in all and in each part."""

    max: Fraction = setting(Fraction("0.2"), values.ratio)
    goal_floor: Fraction = setting(Fraction("0.75"), values.ratio)
    constraint_floor: Fraction = setting(Fraction("0.65"), values.ratio)
    success_floor: Fraction = setting(Fraction("0.70"), values.ratio)
    context_floor: Fraction = setting(Fraction("0.60"), values.ratio)


@dataclass(frozen=True)
class ConvergenceOptions(Options):
    """When a series of generations has settled."""

    threshold: Fraction = setting(Fraction("0.95"), values.ratio)
    window: int = setting(1, values.whole(1))
    min_generations: int = setting(2, values.whole(2))
    max_generations: int = setting(30, values.whole(1))
    stagnation_window: int = setting(3, values.whole(2))


@dataclass(frozen=True)
class StagnationOptions(Options):
    """When a run is stuck."""

    repeats: int = setting(3, values.whole(2))
    cycles: int = setting(2, values.whole(2))
    window: int = setting(10, values.whole(2))
    max_cycle_length: int = setting(5, values.whole(2))
    drift_window: int = setting(3, values.whole(2))
    min_drift: Fraction = setting(Fraction("0.01"), values.amount)
    improvement_window: int = setting(4, values.whole(2))
    min_improvement: Fraction = setting(Fraction("0.01"), values.amount)
    ignore_tools: tuple[str, ...] = setting((), values.texts)
    ignore_patterns: tuple[re.Pattern[str], ...] = setting((), values.patterns)
    ignore_arguments: tuple[str, ...] = setting((), values.texts)
    max_steps: int | None = setting(None, values.whole(1))


@dataclass(frozen=True)
class TracesOptions(Options):
    files: tuple[str, ...] = setting(("traces",), values.paths)


@dataclass(frozen=True)
class ReplayOptions(Options):
    """How an agent is replayed, and the limits on its errors."""

    k: int = setting(8, values.whole(1))
    seed: int = setting(0, values.whole(-(2**63), 2**64))
    concurrency: int | None = setting(None, values.whole(1))
    timeout: Fraction | None = setting(None, values.seconds)
    benchmark: str = setting("expected", values.choice("expected", "majority"))
    max_error: Fraction | None = setting(None, values.ratio)
    max_disagreement: Fraction | None = setting(None, values.ratio)
    max_incoherence: Fraction | None = setting(None, values.ratio)
    max_abstention: Fraction | None = setting(None, values.ratio)
    confidence: Fraction | None = setting(None, values.open_ratio)
    max_episode_error: Fraction | None = setting(None, values.ratio)
    max_steps: int | None = setting(None, values.whole(1))
    max_stuck: Fraction | None = setting(None, values.ratio)
    min_score: Fraction | None = setting(None, values.number)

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


@dataclass(frozen=True)
class SpecOptions(Options):
    """Which spec files are gated, and how they are scored."""

    files: tuple[str, ...] = setting(("specs",), values.paths)
    scorer: str | None = setting(None, values.reference)
    attempts: int = setting(3, values.whole(1, 20))
    sections: tuple[str, ...] = setting(REQUIRED_SECTIONS, values.texts)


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
