"""What is kept of the trace that an agent returned: its length, and its loop."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pytest_gates.core.config.tables import StagnationOptions
from pytest_gates.core.errors import GatesError
from pytest_gates.loop.traces.formats.table import installed_formats
from pytest_gates.loop.traces.judging.search import search
from pytest_gates.loop.traces.reading import NoToolCallError, read_trace
from pytest_gates.loop.traces.trace import Formats


@dataclass(frozen=True)
class Tracing:
    """How traces are read and searched. `formats` is called only once there is a trace."""

    options: StagnationOptions = field(default_factory=StagnationOptions)
    formats: Callable[[], Formats] = installed_formats

    def measure(self, trace: Any) -> tuple[int, str]:
        """The tool calls of a trace, with those of subagents, and its first loop in words."""
        if trace is None:
            raise GatesError("is None; give Traced the agent's messages")
        try:
            runs = read_trace(trace, self.formats())
        except NoToolCallError:
            return 0, ""
        steps = sum(len(run.steps) for run in runs)
        for run in runs:
            if first := search(run.steps, self.options).first_loop:
                return steps, f"{first.pattern} at step {first.steps[-1]}"
        return steps, ""
