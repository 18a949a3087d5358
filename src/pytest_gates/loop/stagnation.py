"""Watching a loop as it runs, and asserting that it is not stuck."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pytest_gates.core.config.declaring import argument, override
from pytest_gates.core.config.tables import StagnationOptions
from pytest_gates.core.documents import values
from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import assert_passed
from pytest_gates.core.words import printable
from pytest_gates.loop.outputs import (
    Normaliser,
    as_text,
    calls_a_tool,
    comparable_text,
    messages_in,
    plain_text,
    shown,
    without_bookkeeping,
)
from pytest_gates.loop.patterns import (
    ExecutionHistory,
    Pattern,
    Stall,
    persona_advice,
    stall_at_end,
)
from pytest_gates.loop.traces.gate import trace_verdict
from pytest_gates.loop.traces.judging.search import search
from pytest_gates.loop.traces.trace import Formats, TraceStep

_OF_DRIFT = (Pattern.NO_DRIFT, Pattern.DIMINISHING_RETURNS)


class StagnationMonitor:
    """Watches a loop's outputs. `settings` are the keys of `[tool.gates.stagnation]`."""

    _formats: Formats = ()

    def __init__(self, **settings: Any) -> None:
        self._options = override(StagnationOptions(), **settings)
        self._outputs: list[str] = []
        self._messages: list[Any] = []
        self._drifts: list[float] = []
        self._drift_steps: list[int] = []

    def record(self, output: Any, drift: float | None = None) -> Pattern | None:
        """Add a step's output or a framework's message, and say whether the loop is stuck now."""
        if drift is not None:
            self._drifts.append(float(argument("drift", drift, values.number)))
            self._drift_steps.append(len(self._outputs) + 1)
        # As text now, since a loop may go on changing the same object.
        self._outputs.append(plain_text(as_text(without_bookkeeping(output))))
        self._messages += messages_in(output)
        stall = self._stall(self._options, None)
        return stall.pattern if stall else None

    def assert_progressing(
        self, trace: Any = None, *, normalise: Normaliser | None = None, **settings: Any
    ) -> None:
        """Judge the end of what was recorded; or, given messages or a path, all of that trace."""
        __tracebackhide__ = True
        options = override(self._options, **settings)
        if trace is not None:
            self._assert_no_loop(trace, options, normalise)
            return
        self._assert_within_steps(options)
        stall = self._stall(options, normalise)
        if stall:
            last = len(self._outputs)
            steps = self._drift_steps if stall.pattern in _OF_DRIFT else range(1, last + 1)
            raise self._stuck(stall.pattern, steps[-stall.length :], last)

    def assert_never_stuck(self, *, normalise: Normaliser | None = None, **settings: Any) -> None:
        """Judge all that was recorded, by the rules for a trace."""
        __tracebackhide__ = True
        options = override(self._options, **settings)
        if any(map(calls_a_tool, self._messages)):
            self._assert_no_loop(self._messages, options, normalise)
        else:
            self._assert_within_steps(options)
            texts = [comparable_text(text, options, normalise) for text in self._outputs]
            # Each output is its own call: otherwise giving up would pass for the end of a wait.
            calls = {text: number for number, text in enumerate(texts)}
            steps = [TraceStep("read", calls[text], text, None) for text in texts]
            for loop in search(steps, replace(options, ignore_tools=()))[:1]:
                raise self._stuck(loop.pattern, loop.steps, loop.steps[-1])

        needed = max(options.drift_window, options.improvement_window)
        for end, number in enumerate(self._drift_steps, 1):
            recent = self._drifts[max(0, end - needed) : end]
            if stall := stall_at_end(ExecutionHistory((), recent), options):
                numbers = self._drift_steps[end - stall.length : end]
                raise self._stuck(stall.pattern, numbers, number)

    def _assert_no_loop(
        self, trace: Any, options: StagnationOptions, normalise: Normaliser | None
    ) -> None:
        __tracebackhide__ = True
        try:
            verdict = trace_verdict(trace, options, self._formats, normalise=normalise)
        except GatesError as error:
            # pytest would print the reader's arguments, which are the whole trace, unmasked.
            raise error.with_traceback(None) from None
        assert_passed(verdict)

    def _assert_within_steps(self, options: StagnationOptions) -> None:
        __tracebackhide__ = True
        steps, limit = len(self._outputs), options.max_steps
        if not steps:
            raise AssertionError("no step was recorded, so there is nothing to check")
        if limit is not None and steps > limit:
            raise AssertionError(f"the loop took {steps:,} steps, and max-steps is {limit:,}")

    def _stall(self, options: StagnationOptions, normalise: Normaliser | None) -> Stall | None:
        needed = max(options.repeats, 2 * options.cycles)
        recent = [comparable_text(text, options, normalise) for text in self._outputs[-needed:]]
        return stall_at_end(ExecutionHistory(recent, self._drifts), options)

    def _stuck(self, pattern: Pattern, numbers: Sequence[int], at: int) -> AssertionError:
        """The failure, with the output or the drift of each step that shows the pattern."""
        lines = [f"the loop is stuck at step {at}: {pattern}"]
        for number in numbers:
            if pattern in _OF_DRIFT:
                text = f"drift {self._drifts[self._drift_steps.index(number)]}"
            else:
                text = shown(self._outputs[number - 1])
            lines.append(printable(f"    step {number}: {text}"))
        return AssertionError("\n".join([*lines, persona_advice(pattern)]))


class ProjectMonitor(StagnationMonitor):
    """A monitor that also reads the trace formats of a project's conftest.py."""

    def __init__(self, formats: Formats, options: StagnationOptions) -> None:
        super().__init__(**vars(options))
        self._formats = formats
