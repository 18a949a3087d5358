"""The Agent Trajectory Interchange Format of Harbor: each step holds calls and their results."""

from typing import Any

from pytest_gates.core.errors import GatesError
from pytest_gates.loop.traces.items import (
    Item,
    decoded,
    first_of,
    item_at,
    items_at,
    result_of,
    without,
    word_at,
)
from pytest_gates.loop.traces.trace import Run, TraceFormat


class Atif(TraceFormat):
    name = "ATIF"

    def recognises(self, item: Item) -> bool:
        return "steps" in item and word_at(item, "schema_version").startswith("atif")

    def read(self, item: Item) -> None:
        self._read_trajectory(item, self.trace.start_run(item.get("session_id")))

    def _read_trajectory(self, trajectory: Item, run: Run) -> None:
        for step in items_at(trajectory, "steps"):
            # A continued run starts with a copy of steps that another file has.
            if not step.get("is_copied_context"):
                self._read_step(step, run)
        for number, child in enumerate(items_at(trajectory, "subagent_trajectories"), 1):
            agent = first_of(child, "trajectory_id", "session_id") or number
            self._read_trajectory(child, self.trace.start_run(run.task, agent=agent))

    def _read_step(self, step: Item, run: Run) -> None:
        calls = items_at(step, "tool_calls")
        results = items_at(item_at(step, "observation"), "results")
        if step.get("source") == "user":
            run.user_spoke()
        elif step.get("source") == "agent" and results and not calls:
            # The model wrote its action as text. Terminus puts its reasoning beside its commands.
            action = without(decoded(result_of(step.get("message"))), "analysis", "plan")
            calls = [{"function_name": "message", "arguments": action}]

        batch = object()
        for call, contents in zip(calls, _pair(calls, results), strict=True):
            if "function_name" not in call:
                raise GatesError(f"a call in step {step.get('step_id')} has no `function_name`")
            added = self.trace.add_call(call, batch)
            if contents:
                added.result = contents[0] if len(contents) == 1 else contents

        for result in results:
            for reference in items_at(result, "subagent_trajectory_ref"):
                if path := reference.get("trajectory_path"):
                    run.other_files.append(str(path))


def _pair(calls: list[Item], results: list[Item]) -> list[list[Any]]:
    """What answered each call. Results without an id go in order, or else to all of the rest."""
    named: dict[str, list[Any]] = {str(call.get("tool_call_id")): [] for call in calls}
    named.pop("None", None)
    loose: list[Any] = []
    for result in results:
        content = result.get("content") or result.get("subagent_trajectory_ref")
        named.get(str(result.get("source_call_id")), loose).append(result_of(content))

    paired = [named.get(str(call.get("tool_call_id")), []) for call in calls]
    if len(loose) == paired.count([]):
        return [contents or [loose.pop(0)] for contents in paired]
    return [contents or loose for contents in paired]
