"""What is kept of the trace that an agent returned: its length, and its loop."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pytest_gates.core.config.tables import StagnationOptions
from pytest_gates.core.errors import GatesError
from pytest_gates.loop.traces.formats.offered import Formats, installed_formats
from pytest_gates.loop.traces.judging.search import search
from pytest_gates.loop.traces.reading import NoToolCallError, Recording, read_trace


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
            _, runs = read_trace(Recording(trace, formats=self.formats()))
        except NoToolCallError:
            return 0, ""
        steps = sum(len(run.steps) for run in runs)
        for run in runs:
            loops = search(run.steps, self.options, None).loops
            if loops:
                first = min(loops, key=lambda loop: loop.steps[-1])
                return steps, f"{first.pattern} at step {first.steps[-1]}"
        return steps, ""
