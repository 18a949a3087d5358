"""tau2-bench results: a simulation for each task and trial, where the user may call tools too."""

from collections.abc import Iterator

from pytest_gates.loop.traces.items import Item, items_at, word_at
from pytest_gates.loop.traces.trace import Run, TraceFormat


class Tau2(TraceFormat):
    name = "tau2-bench"

    def recognises(self, item: Item) -> bool:
        return is_tau2(item)

    def read(self, item: Item) -> None:
        for simulation in simulations_of(item):
            run = self.trace.start_run(simulation.get("task_id"), simulation.get("trial"))
            run.ended_at_cap = simulation.get("termination_reason") == "max_steps"
            for message in _messages_of(simulation):
                self._read_message(message, run)

    def _read_message(self, message: Item, run: Run) -> None:
        calls, is_result = items_at(message, "tool_calls"), word_at(message, "role") == "tool"
        if message.get("requestor", message.get("role")) != "user":
            self.trace.enter(run)
        elif calls or is_result:
            self.trace.enter(self.trace.run_of(run.task, run.trial, "user"))
        else:
            run.user_spoke()
        if is_result:
            self.trace.add_result(message, failed=message.get("error"))
        for call in calls:
            self.trace.add_call(call)


def is_tau2(item: Item) -> bool:
    """Whether the item is a file of results, or one simulation of it."""
    return "simulations" in item or ("task_id" in item and "termination_reason" in item)


def simulations_of(item: Item) -> list[Item]:
    return items_at(item, "simulations") if "simulations" in item else [item]


def _messages_of(simulation: Item) -> Iterator[Item]:
    for message in items_at(simulation, "messages"):
        yield from items_at(message, "tool_messages") or [message]
    if simulation.get("messages"):
        return
    # A spoken simulation has ticks of a clock in place of messages.
    for tick in items_at(simulation, "ticks"):
        if tick.get("user_transcript"):
            yield {"role": "user"}
        for side, role in (("user", "user"), ("agent", "assistant")):
            if tick.get(f"{side}_tool_calls"):
                yield {"role": role, "tool_calls": tick[f"{side}_tool_calls"]}
            yield from items_at(tick, f"{side}_tool_results")
