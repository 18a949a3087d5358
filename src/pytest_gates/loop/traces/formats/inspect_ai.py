"""inspect_ai logs: a sample for each task and epoch, with its messages and its events."""

from collections.abc import Iterator
from typing import Any

from pytest_gates.core.documents.fields import newer_version
from pytest_gates.core.errors import GatesError
from pytest_gates.loop.traces.items import Item, item_at, items_at, items_in, result_of, word_at
from pytest_gates.loop.traces.trace import Run, TraceFormat

_VERSION = 2
_ATTACHMENT = "attachment://"


class InspectAi(TraceFormat):
    name = "inspect_ai"

    def recognises(self, item: Item) -> bool:
        return is_log(item) or is_sample(item)

    def read(self, item: Item) -> None:
        for sample in samples_of(item):
            run = self.trace.start_run(sample.get("id"), sample.get("epoch"))
            run.ended_at_cap = item_at(sample, "limit").get("type") in ("message", "turn")
            attachments = sample.get("attachments")
            self._attachments = attachments if isinstance(attachments, dict) else {}

            for message in items_at(sample, "messages"):
                self._read_message(message)
            self._read_events(sample, run)

    def _read_message(self, message: Item) -> None:
        role, content = word_at(message, "role"), message.get("content")
        if role == "tool":
            self._answer(message.get("tool_call_id"), content, message)
        elif role == "user" and not message.get("tool_call_id"):
            self.trace.add_talk(role)

        for block in items_in(content):
            if block.get("type") == "tool_use":  # The model's provider ran it.
                self._read_whole_step(block)
        for call in items_at(message, "tool_calls"):
            self.trace.add_call(self._resolved(call))

    def _read_events(self, sample: Item, run: Run) -> None:
        """Add the calls that the messages lack: a subagent's, and the `submit` that ends a run."""
        runs, lacking = {}, []
        for agent, event in _tool_events(sample):
            if run.has_call(event.get("id")):
                runs[agent] = run
            else:
                lacking.append((agent, event))

        for agent, event in lacking:
            if agent not in runs:
                runs[agent] = self.trace.start_run(run.task, run.trial, agent)
            self.trace.enter(runs[agent])
            self._read_whole_step(event)

    def _read_whole_step(self, step: Item) -> None:
        self.trace.add_call(self._resolved(step))
        self._answer(step.get("id"), step.get("result"), step)

    def _answer(self, call_id: object, content: Any, holder: Item) -> None:
        error = item_at(holder, "error")
        result = result_of(self._resolved(content or error.get("message") or holder.get("error")))
        failed, refused = bool(holder.get("error")), error.get("type") == "approval"
        self.trace.run.answer(call_id, result, failed=failed, was_refused=refused)

    def _resolved(self, value: Any) -> Any:
        """Put back the long texts that the log keeps once, as attachments."""
        if isinstance(value, dict):
            return {key: self._resolved(child) for key, child in value.items()}
        if isinstance(value, list):
            return list(map(self._resolved, value))
        if isinstance(value, str) and value.startswith(_ATTACHMENT):
            return self._attachments.get(value.removeprefix(_ATTACHMENT), value)
        return value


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
