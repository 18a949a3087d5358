"""The Agent Trajectory Interchange Format of Harbor: each step holds calls and their results."""

from typing import Any

from pytest_gates.core.errors import GatesError
from pytest_gates.loop.traces.items import Item, add_call, result_of
from pytest_gates.loop.traces.nested import first_of, item_at, items_at
from pytest_gates.loop.traces.steps import Run, TraceStep
from pytest_gates.loop.traces.trace import TraceFormat

# Terminus writes its reasoning beside its commands.
_NOTES = ("analysis", "plan")


class Atif(TraceFormat):
    name = "ATIF"

    def recognises(self, item: Item) -> bool:
        return "steps" in item and str(item.get("schema_version")).upper().startswith("ATIF")

    def read(self, item: Item) -> None:
        self._read_trajectory(item, self.trace.new_run(item.get("session_id")))

    def _read_trajectory(self, trajectory: Item, run: Run) -> None:
        for step in items_at(trajectory, "steps"):
            # A continued run starts with a copy of steps that another file has.
            if step.get("is_copied_context"):
                continue
            if step.get("source") == "user":
                run.user_spoke()
            self._read_step(step, run)
            run.other_files += _subagent_files(step)
        for number, child in enumerate(items_at(trajectory, "subagent_trajectories"), 1):
            agent = first_of(child, "trajectory_id", "session_id") or number
            self._read_trajectory(child, self.trace.new_run(run.task, agent=agent))

    def _read_step(self, step: Item, run: Run) -> None:
        calls = items_at(step, "tool_calls")
        results = items_at(item_at(step, "observation"), "results")
        if not calls and results and step.get("source") == "agent":
            # The model wrote its action as text, so the text is all that there is of the call.
            calls = [{"function_name": "message", "arguments": result_of(step.get("message"))}]
        batch = object()
        for call, contents in zip(calls, _pair(calls, results), strict=True):
            if "function_name" not in call:
                raise GatesError(f"a call in step {step.get('step_id')} has no `function_name`")
            call_id = call.get("tool_call_id") or call["function_name"]
            add_call({**call, "name": call["function_name"]}, call_id, run, self.trace.line)
            run.steps[-1].batch = batch
            if not step.get("tool_calls"):
                _drop_notes(run.steps[-1])
            if contents:
                run.answer(call_id, contents[0] if len(contents) == 1 else contents)


def _subagent_files(step: Item) -> list[str]:
    results = items_at(item_at(step, "observation"), "results")
    named = [ref for result in results for ref in items_at(result, "subagent_trajectory_ref")]
    return [str(ref["trajectory_path"]) for ref in named if ref.get("trajectory_path")]


def _pair(calls: list[Item], results: list[Item]) -> list[list[Any]]:
    """What answered each call. Results without an id go in order, or else to all of the rest."""
    named: dict[str, list[Any]] = {str(call.get("tool_call_id")): [] for call in calls}
    named.pop(str(None), None)
    loose: list[Any] = []
    for result in results:
        content = result.get("content") or result.get("subagent_trajectory_ref")
        named.get(str(result.get("source_call_id")), loose).append(result_of(content))
    paired = [named.get(str(call.get("tool_call_id")), []) for call in calls]
    waiting = [position for position, contents in enumerate(paired) if not contents]
    for order, position in enumerate(waiting):
        paired[position] = [loose[order]] if len(loose) == len(waiting) else loose
    return paired


def _drop_notes(step: TraceStep) -> None:
    if isinstance(step.arguments, dict):
        step.arguments = {key: value for key, value in step.arguments.items() if key not in _NOTES}
