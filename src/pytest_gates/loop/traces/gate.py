"""The verdict on a recorded trace: which of its runs are stuck, and where."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from pytest_gates.core.config.declaring import override
from pytest_gates.core.config.tables import StagnationOptions
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.gc_pause import without_collection
from pytest_gates.core.verdict import Level, Place, Remark, Verdict
from pytest_gates.core.words import count, some
from pytest_gates.loop.outputs import Normaliser, shown
from pytest_gates.loop.patterns import PERSONA_FOR_PATTERN, Pattern, persona_advice
from pytest_gates.loop.traces.judging.search import Loop, repeated_messages, search
from pytest_gates.loop.traces.reading import file_name, whole_trace
from pytest_gates.loop.traces.trace import Formats, Run


def check_trace(trace: Any, *, normalise: Normaliser | None = None, **settings: Any) -> Verdict:
    """Look for loops in a list of messages or a file. `normalise` rewrites each result's text."""
    return trace_verdict(trace, override(StagnationOptions(), **settings), normalise=normalise)


@without_collection()
def trace_verdict(
    source: Any,
    options: StagnationOptions,
    formats: Formats = (),
    label: str | None = None,
    normalise: Normaliser | None = None,
) -> Verdict:
    label = label or file_name(source)
    trace = whole_trace(source, formats, label)
    runs = trace.runs
    tools = [step.tool for run in runs for step in run.steps]
    if tools and set(tools).issubset(options.ignore_tools):
        raise GatesError(Problem("every step is of an ignored tool, so nothing was checked", label))

    remarks: list[Remark] = []
    run_data = []
    stuck = 0
    for run in runs:
        found = search(run.steps, options, normalise)
        remarks += _remarks(label, run, found, options.max_steps)
        loops = [_loop_data(run, loop) for loop in found]

        if said := repeated_messages(run.messages, options.repeats):
            talk = replace(run, steps=run.messages)
            text = f"is stuck: it said the same {len(said)} times, and called no tool"
            remarks.append(_remark(label, talk, "fail", Pattern.SPINNING, text, said))
            loops.append(_loop_data(talk, Loop(Pattern.SPINNING, said)))

        stuck += bool(loops)
        run_data.append({"file": label, **_names(run), "steps": len(run.steps), "findings": loops})

    summary = f"{stuck:,} of {count(len(runs), 'run')} stuck; {count(len(tools), 'step')}"
    if trace.unknown_records:
        summary += f"; {count(trace.unknown_records, 'record')} of unknown type"
    return Verdict(label or "stagnation", summary, tuple(remarks), {"runs": run_data})


def _remarks(
    label: str | None, run: Run, loops: list[Loop], max_steps: int | None
) -> Iterator[Remark]:
    remark = partial(_remark, label, run)
    total = len(run.steps)
    for pattern, steps in loops:
        text = f"is stuck at step {steps[-1]}: {pattern}"
        yield remark("fail", pattern, text, steps)
    if max_steps is not None and total > max_steps:
        text = f"took {count(total, 'step')}, and max-steps is {max_steps:,}"
        yield remark("fail", "max-steps", text, [max_steps + 1])
    if run.ended_at_cap:
        yield remark("warn", "step-cap", "ended at its step cap", [total] if total else [])
    if run.other_files:
        text = f"has subagents in files of their own: {some(run.other_files)}"
        yield remark("warn", "subagents-elsewhere", text, [])


def _remark(
    label: str | None,
    run: Run,
    level: Level,
    rule: str,
    text: str,
    numbers: Sequence[int],
) -> Remark:
    """A remark that shows these steps, at the last of them."""
    name = ", ".join(f"{key} {shown(value)}" for key, value in _names(run).items()) or "the run"
    line, after, calls, detail = None, 0, [], []
    for number in numbers:
        step = run.steps[number - 1]
        line, after = step.line, len(run.steps) - number
        call = f"{shown(step.tool)}({shown(step.arguments)}) ->" if step.tool else "says"
        calls.append(f"{call} {shown(step.result)}")
        detail.append(f"step {number}: {calls[-1]}")
    if after:
        text += f"; {count(after, 'step')} came after it"

    return Remark(
        level,
        rule,
        f"{name} {text}",
        places=(Place(label, line),) if label else (),
        detail=tuple(detail),
        advice=(persona_advice(rule),) if rule in PERSONA_FOR_PATTERN else (),
        key=f"{label} {name}",
        calls=tuple(calls),
    )


def _loop_data(run: Run, loop: Loop) -> dict[str, Any]:
    last = loop.steps[-1]
    return {
        "pattern": loop.pattern,
        "step": last,
        "steps": loop.steps,
        "persona": PERSONA_FOR_PATTERN[loop.pattern],
        "line": run.steps[last - 1].line,
        "steps_after": len(run.steps) - last,
    }


def _names(run: Run) -> dict[str, Any]:
    """The run's task, trial and subagent, as far as the trace gives them."""
    given = {"task": run.task, "trial": run.trial, "subagent": run.agent}
    return {
        key: value if isinstance(value, int) else str(value)
        for key, value in given.items()
        if value is not None
    }
