"""The replay gate: is the agent wrong, or just incoherent?"""

from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import Verdict
from pytest_gates.replay.episodes import EpisodeSpec, Step, Steps, Traced
from pytest_gates.replay.levers.comparison import compare_levers
from pytest_gates.replay.levers.forecaster import Forecaster
from pytest_gates.replay.levers.standard import (
    Adaptive,
    CircuitBreaker,
    Decomposition,
    Ensemble,
    Friction,
)
from pytest_gates.replay.log.reader import read_log
from pytest_gates.replay.metrics.summary import ReplayReport
from pytest_gates.replay.running.runner import ReplayRunner
from pytest_gates.replay.sweep.tiers import run_sweep

__all__ = [
    "Adaptive",
    "CircuitBreaker",
    "Decomposition",
    "Ensemble",
    "EpisodeSpec",
    "Forecaster",
    "Friction",
    "GatesError",
    "ReplayReport",
    "ReplayRunner",
    "Step",
    "Steps",
    "Traced",
    "Verdict",
    "compare_levers",
    "read_log",
    "run_sweep",
]
