"""Watching a loop as it runs, and asserting that it is not stuck."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pytest_gates.core.config.declaring import argument, override
from pytest_gates.core.config.tables import StagnationOptions
from pytest_gates.core.documents import values
from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import assert_passed
from pytest_gates.core.words import printable
from pytest_gates.loop.messages import calls_a_tool, messages_in, without_bookkeeping
from pytest_gates.loop.outputs import (
    Normaliser,
    as_text,
    comparable_text,
    is_nothing,
    plain_text,
    shown,
)
from pytest_gates.loop.patterns import (
    ExecutionHistory,
    Pattern,
    detect_stagnation,
    drift_stall,
    persona_advice,
)
from pytest_gates.loop.traces.gate import trace_verdict
from pytest_gates.loop.traces.judging.likeness import Answers
from pytest_gates.loop.traces.judging.search import search
from pytest_gates.loop.traces.trace import Formats, TraceStep

# What is new in every result, whatever it says: a random id, a time of day, or how long it took.
_FRESH = re.compile(
    r"""\b(?=[a-f-]{0,40}\d)(?=[\d-]{0,40}[a-f])[\da-f-]{16,}\b
    | \b\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+ | \b\d[\d.]{0,20}\ ?m?s\b
    | "(?:duration|elapsed|latency|timestamp)\w*":\ ?[\d.e-]+""",
    re.VERBOSE,
)


class StagnationMonitor:
    """Watches a loop's outputs. `settings` are the keys of `[tool.gates.stagnation]`."""

    # The fixture adds those of the project's conftest.py.
    _formats: Formats = ()
    # Whether a step was recorded that no assertion has judged.
    _is_unread = False

    def __init__(self, **settings: Any) -> None:
        self._options = override(StagnationOptions(), **settings)
        self._outputs: list[str] = []
        self._messages: list[Any] = []
        self._drifts: dict[int, float] = {}
        self._has_result = False

    def record(self, output: Any, drift: float | None = None) -> Pattern | None:
        """Add a step's output or a framework's message, and say whether the loop is stuck now."""
        if drift is not None:
            self._drifts[len(self._outputs) + 1] = float(argument("drift", drift, values.number))
        # As text now, since a loop may go on changing the same object.
        self._outputs.append(plain_text(as_text(without_bookkeeping(output))))
        self._has_result = self._has_result or not is_nothing(output)
        self._is_unread = True

        messages = messages_in(output)
        # A state that holds the whole conversation repeats what was recorded before.
        if messages[:-1][: len(self._messages)] == self._messages:
            self._messages.clear()
        self._messages += messages

        options = self._options
        recent = _numbered(self._outputs[-options.repeats - 2 * options.cycles :], options, None)
        history = ExecutionHistory(recent, list(self._drifts.values()))
        return detect_stagnation(history, **vars(options))

    def assert_progressing(
        self, trace: Any = None, *, normalise: Normaliser | None = None, **settings: Any
    ) -> None:
        """Judge all that was recorded; or, given messages or a path, all of that trace."""
        __tracebackhide__ = True
        options = override(self._options, **settings)
        if trace is None:
            self._is_unread = False
            self._assert_drift_falls(options)
            if not any(map(calls_a_tool, self._messages)):
                self._assert_outputs_move(options, normalise)
                return
            trace = self._messages
        try:
            verdict = trace_verdict(trace, options, self._formats, normalise=normalise)
        except GatesError as error:
            # pytest would print the reader's arguments, which are the whole trace, unmasked.
            raise error.with_traceback(None) from None
        assert_passed(verdict)

    def _assert_unread(self) -> None:
        __tracebackhide__ = True
        if self._is_unread:
            self.assert_progressing()

    def _assert_outputs_move(
        self, options: StagnationOptions, normalise: Normaliser | None
    ) -> None:
        __tracebackhide__ = True
        total, limit = len(self._outputs), options.max_steps
        if not total:
            raise AssertionError("no step was recorded, so there is nothing to check")
        if limit is not None and total > limit:
            raise AssertionError(f"the loop took {total:,} steps, and max-steps is {limit:,}")

        # Each output is its own call: otherwise giving up would pass for the end of a wait.
        # Its number is not the argument, which would make the result a mere echo of the call.
        numbers = _numbered(self._outputs, options, normalise)
        steps = [TraceStep(f"read {number}", None, str(number), None) for number in numbers]
        for loop in search(steps, replace(options, ignore_tools=(), ignore_patterns=())):
            raise _stuck(loop.pattern, {at: shown(self._outputs[at - 1]) for at in loop.steps})
        if not self._has_result:
            last = printable(shown(self._outputs[-1]))
            raise AssertionError(f"every step gave None, nothing or an error; the last: {last}")

    def _assert_drift_falls(self, options: StagnationOptions) -> None:
        __tracebackhide__ = True
        scores, steps = [], []
        for number, score in self._drifts.items():
            scores.append(score)
            steps.append((number, f"drift {score}"))
            if pattern := drift_stall(scores, options):
                window = max(options.drift_window, options.improvement_window)
                raise _stuck(pattern, dict(steps[-window:]))


def _numbered(
    outputs: Sequence[str], options: StagnationOptions, normalise: Normaliser | None
) -> list[int]:
    """A number for each output, which those share that differ only in ids and timings."""
    answers = Answers()
    numbers = []
    for output in outputs:
        text = comparable_text(output, options, normalise)
        # With all else equal, the looser likeness of failures is safe. It still tells apart
        # outputs that are little more than an id.
        rest = hash(_FRESH.sub("", text))
        numbers.append(answers.number(rest, text, failed=True, is_exact=False))
    return numbers


def _stuck(pattern: Pattern, steps: dict[int, str]) -> AssertionError:
    """The failure, with the output or the drift of each step that shows the pattern."""
    lines = [f"the loop is stuck at step {max(steps)}: {pattern}"]
    lines += [printable(f"    step {number}: {text}") for number, text in steps.items()]
    return AssertionError("\n".join([*lines, persona_advice(pattern)]))
