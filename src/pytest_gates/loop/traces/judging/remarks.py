"""What is said of one run: where it is stuck, and the signs that it may be."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_gates.core.masking import mask
from pytest_gates.core.verdict import Level, Place, Remark
from pytest_gates.core.words import count, some
from pytest_gates.loop.outputs import shown
from pytest_gates.loop.patterns import PERSONA_FOR_PATTERN, persona_advice
from pytest_gates.loop.traces.judging.search import Findings, Loop
from pytest_gates.loop.traces.steps import Run


@dataclass(frozen=True)
class JudgedRun:
    """A run with what the search found in it. `label` names its file."""

    label: str | None
    run: Run
    findings: Findings
    max_steps: int | None

    def remarks(self) -> Iterator[Remark]:
        for loop in self.findings.loops:
            text = f"is stuck at step {loop.steps[-1]}: {loop.pattern}"
            advice = persona_advice(loop.pattern)
            yield self._remark("fail", loop.pattern, text, loop.steps, advice)
        total = len(self.run.steps)
        if self.max_steps is not None and total > self.max_steps:
            text = f"took {count(total, 'step')}, and max-steps is {self.max_steps:,}"
            yield self._remark("fail", "max-steps", text, [self.max_steps + 1])
        checks = self.findings.futile_checks
        if checks:
            text = f"has the same failure {len(checks)} times by step {checks[-1]}, despite edits"
            yield self._remark("warn", "futile-edits", text, checks)
        if self.run.ended_at_cap:
            last = [total] if total else []
            yield self._remark("warn", "step-cap", "ended at its step cap", last)
        if self.run.other_files:
            text = f"has subagents in files of their own: {some(self.run.other_files)}"
            yield self._remark("warn", "subagents-elsewhere", text, [])

    def as_json(self) -> dict[str, Any]:
        return {
            "file": self.label,
            **self._identity(),
            "steps": len(self.run.steps),
            "findings": [self._loop_as_json(loop) for loop in self.findings.loops],
        }

    def _loop_as_json(self, loop: Loop) -> dict[str, Any]:
        last = loop.steps[-1]
        return {
            "pattern": loop.pattern,
            "step": last,
            "steps": loop.steps,
            "persona": PERSONA_FOR_PATTERN[loop.pattern],
            "line": self.run.steps[last - 1].line,
            "steps_after": len(self.run.steps) - last,
        }

    def _remark(
        self, level: Level, rule: str, text: str, numbers: Sequence[int], *advice: str
    ) -> Remark:
        """A remark at the last of these steps."""
        names = [f"{key} {shown(value)}" for key, value in self._identity().items()]
        name = ", ".join(names) or "the run"
        message, line = f"{name} {text}", None
        if numbers:
            line = self.run.steps[numbers[-1] - 1].line
            after = len(self.run.steps) - numbers[-1]
            message += f"; {count(after, 'step')} came after it" if after else ""
        places = (Place(self.label, line),) if self.label else ()
        detail = tuple(map(self._step_line, numbers))
        return Remark(level, rule, message, places, detail, advice, f"{self.label} {name}")

    def _step_line(self, number: int) -> str:
        step = self.run.steps[number - 1]
        return f"step {number}: {shown(step.tool)}({shown(step.arguments)}) -> {shown(step.result)}"

    def _identity(self) -> dict[str, Any]:
        """The run's task, trial and subagent, as far as the trace gives them."""
        given = {"task": self.run.task, "trial": self.run.trial, "subagent": self.run.agent}
        return {
            key: value if isinstance(value, int) else mask(str(value))
            for key, value in given.items()
            if value is not None
        }
