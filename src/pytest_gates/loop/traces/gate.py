"""The verdict on a recorded trace: which of its runs are stuck, and where."""

from collections.abc import Sequence
from typing import Any

from pytest_gates.core.config.declaring import override
from pytest_gates.core.config.tables import StagnationOptions
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.gc_pause import without_collection
from pytest_gates.core.verdict import Verdict
from pytest_gates.core.words import count
from pytest_gates.loop.outputs import Normaliser
from pytest_gates.loop.traces.judging.remarks import JudgedRun
from pytest_gates.loop.traces.judging.search import search
from pytest_gates.loop.traces.reading import read_trace
from pytest_gates.loop.traces.steps import Run


def check_trace(trace: Any, *, normalise: Normaliser | None = None, **settings: Any) -> Verdict:
    """Look for loops in a list of messages or a file. `normalise` rewrites each result's text."""
    return trace_verdict(trace, override(StagnationOptions(), **settings), normalise)


@without_collection()
def trace_verdict(
    trace: Any, options: StagnationOptions, normalise: Normaliser | None = None
) -> Verdict:
    label, runs = read_trace(trace)
    _refuse_if_all_ignored(runs, options, label)
    judged = [
        JudgedRun(label, run, search(run.steps, options, normalise), options.max_steps)
        for run in runs
    ]
    return _verdict(label, judged)


def _verdict(label: str | None, judged: Sequence[JudgedRun]) -> Verdict:
    remarks = tuple(remark for run in judged for remark in run.remarks())
    run_data = [run.as_json() for run in judged]
    stuck = sum(1 for run in judged if run.findings.loops)
    steps = sum(len(one.run.steps) for one in judged)
    summary = f"{stuck:,} of {count(len(judged), 'run')} stuck; {count(steps, 'step')}"
    return Verdict(label or "stagnation", summary, remarks, {"runs": run_data})


def _refuse_if_all_ignored(
    runs: Sequence[Run], options: StagnationOptions, label: str | None
) -> None:
    if all(step.tool in options.ignore_tools for run in runs for step in run.steps):
        raise GatesError(Problem("every step is of an ignored tool, so nothing was checked", label))
