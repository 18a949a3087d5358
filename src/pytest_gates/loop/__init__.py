"""Gates on agent loops: a clear request, a timely end, and no going round in circles."""

from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import Verdict
from pytest_gates.loop.ambiguity import AmbiguityResult, score_ambiguity
from pytest_gates.loop.convergence import ConvergenceTracker
from pytest_gates.loop.generations import Action, decide_next_generation
from pytest_gates.loop.patterns import (
    PERSONA_FOR_PATTERN,
    ExecutionHistory,
    Pattern,
    detect_stagnation,
)
from pytest_gates.loop.schemas.delta import OntologyDelta, compute_delta
from pytest_gates.loop.schemas.fields import OntologyField
from pytest_gates.loop.stagnation import StagnationMonitor
from pytest_gates.loop.traces.gate import check_trace
from pytest_gates.loop.traces.trace import TraceFormat, TraceStep

__all__ = [
    "PERSONA_FOR_PATTERN",
    "Action",
    "AmbiguityResult",
    "ConvergenceTracker",
    "ExecutionHistory",
    "GatesError",
    "OntologyDelta",
    "OntologyField",
    "Pattern",
    "StagnationMonitor",
    "TraceFormat",
    "TraceStep",
    "Verdict",
    "check_trace",
    "compute_delta",
    "decide_next_generation",
    "detect_stagnation",
    "score_ambiguity",
]
