"""inspect_ai logs: a sample for each task and epoch, with its messages and its events."""

from collections.abc import Iterator
from typing import Any

from pytest_gates.core.documents.fields import newer_version
from pytest_gates.core.errors import GatesError
from pytest_gates.loop.traces.items import Item, add_call, items_in, result_of
from pytest_gates.loop.traces.nested import item_at, items_at, word_at
from pytest_gates.loop.traces.steps import Run
from pytest_gates.loop.traces.trace import TraceFormat

_VERSION = 2
_ATTACHMENT = "attachment://"


class InspectAi(TraceFormat):
    name = "inspect_ai"

    def recognises(self, item: Item) -> bool:
        return is_log(item) or is_sample(item)

    def read(self, item: Item) -> None:
        for sample in samples_of(item):
            _Sample(sample, self).read()


def is_log(item: Item) -> bool:
    return "eval" in item and ("status" in item or "plan" in item or "samples" in item)


def is_sample(item: Item) -> bool:
    return "epoch" in item and "id" in item and "messages" in item


def samples_of(item: Item) -> list[Item]:
    """The samples of a log. An archive gives its header with none, and then each on its own."""
    if not is_log(item):
        return [item]
    version = item.get("version")
    if isinstance(version, int) and version > _VERSION:
        raise GatesError(f"the inspect_ai log {newer_version(version, _VERSION)}")
    return items_at(item, "samples")


class _Sample:
    def __init__(self, sample: Item, reader: TraceFormat) -> None:
        self.sample = sample
        self.trace = reader.trace
        attachments = sample.get("attachments")
        self.attachments = attachments if isinstance(attachments, dict) else {}
        self.call_ids: set[str] = set()

    def read(self) -> None:
        run = self.trace.new_run(self.sample.get("id"), self.sample.get("epoch"))
        run.ended_at_cap = item_at(self.sample, "limit").get("type") in ("message", "turn")
        for message in items_at(self.sample, "messages"):
            self._read_message(message, run)
        self._read_events(run)

    def _read_events(self, run: Run) -> None:
        """Add the calls that the messages lack: a subagent's, and the `submit` that ends a run."""
        events = list(_tool_events(self.sample))
        runs = {agent: run for agent, event in events if str(event.get("id")) in self.call_ids}
        for agent, event in events:
            if str(event.get("id")) not in self.call_ids:
                if agent not in runs:
                    runs[agent] = self.trace.new_run(run.task, run.trial, agent)
                self._call(event, runs[agent], None)
                self._answer(event.get("id"), event.get("result"), event, runs[agent])

    def _read_message(self, message: Item, run: Run) -> None:
        content = message.get("content")
        if word_at(message, "role") == "tool":
            self._answer(message.get("tool_call_id"), content, message, run)
        elif word_at(message, "role") == "user" and not message.get("tool_call_id"):
            run.user_spoke()
        for block in items_in(content):
            if block.get("type") == "tool_use":  # The model's provider ran it.
                self._call({**block, "function": block.get("name")}, run, None)
                self._answer(block.get("id"), block.get("result"), block, run)
        batch = object()
        for call in items_at(message, "tool_calls"):
            self.call_ids.add(str(call.get("id")))
            self._call(call, run, batch)

    def _call(self, call: Item, run: Run, batch: object) -> None:
        named = {**self._resolved(call), "name": call.get("function")}
        add_call(named, call.get("id"), run, self.trace.line)
        run.steps[-1].batch = batch

    def _answer(self, call_id: object, content: Any, holder: Item, run: Run) -> None:
        error = item_at(holder, "error")
        result = result_of(self._resolved(content or error.get("message") or holder.get("error")))
        failed = True if holder.get("error") else None
        run.answer(call_id, result, failed=failed, was_refused=error.get("type") == "approval")

    def _resolved(self, value: Any) -> Any:
        """Put back the long texts that the log keeps once, as attachments."""
        if isinstance(value, dict):
            return {key: self._resolved(child) for key, child in value.items()}
        if isinstance(value, list):
            return list(map(self._resolved, value))
        if isinstance(value, str) and value.startswith(_ATTACHMENT):
            return self.attachments.get(value.removeprefix(_ATTACHMENT), value)
        return value


def _tool_events(holder: Item, outer: str = "solver") -> Iterator[tuple[str, Item]]:
    """Each tool's event, and the name of the agent whose span it is in."""
    agents: dict[str, str] = {}
    for number, event in enumerate(items_at(holder, "events"), 1):
        if event.get("event") == "span_begin":
            is_agent = event.get("type") in ("agent", "subtask", "scorer")
            inherited = agents.get(str(event.get("parent_id")), outer)
            agents[str(event.get("id"))] = (
                f"{event.get('name')} {number}" if is_agent else inherited
            )
        elif event.get("event") == "tool" or {"function", "arguments"} <= event.keys():
            yield agents.get(str(event.get("span_id")), outer), event
        # Before there were spans, events held the events that they caused.
        yield from _tool_events(event, f"{event.get('function') or event.get('name')} {number}")
