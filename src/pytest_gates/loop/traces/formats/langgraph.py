"""LangGraph's states, and its stream in each mode. Most modes give a message more than once."""

from typing import Any

from pytest_gates.loop.traces.formats.langchain import is_message, unwrapped
from pytest_gates.loop.traces.items import Item, decoded, item_at, items_at, items_in
from pytest_gates.loop.traces.trace import Run, TraceFormat, TraceStep

_MODES = ("values", "updates", "messages", "debug", "tasks", "checkpoints", "custom")


class LangGraph(TraceFormat):
    def start(self) -> None:
        # The last whole state, and its run if it came with nothing around it.
        self._history: list[Item] = []
        self._state_run: Run | None = None
        self._message_ids: set[str] = set()
        # The calls that came token by token: their ids, and their steps by message and index.
        self._streamed_ids: set[object] = set()
        self._streamed: dict[str, TraceStep] = {}

    def recognises(self, item: Item) -> bool:
        if "type" in item:
            return item.keys() >= {"ns", "data"} or item.keys() >= {"step", "timestamp", "payload"}
        if "messages" in item:
            return any(map(is_message, _messages_in(item)))

        is_event = "triggers" in item or item.keys() >= {"result", "interrupts"}
        is_checkpoint = item.keys() >= {"values", "next"}
        messages = _messages_in(item_at(item, "values")) or _updates_in(item)
        return is_event or is_checkpoint or any(is_message(m) or "role" in m for m in messages)

    def read(self, item: Item) -> None:
        if "messages" in item:
            self._enter_run_of(item)
        if "type" not in item or "ns" not in item:
            self._read_chunk(item)
            return

        self.trace.enter_agent("/".join(map(str, item["ns"] or ())))
        if item["type"] == "messages":
            for message in items_in(list(item["data"] or ()))[:1]:
                self._read_token(message)
        elif item["type"] != "custom":
            self._read_chunk(item_at(item, "data"))

    def finish(self) -> None:
        for step in self._streamed.values():
            step.arguments = decoded(step.arguments or "{}")

    def _enter_run_of(self, state: Item) -> None:
        """A state that goes on from the last one is of its run. Any other starts a run."""
        messages, run = _messages_in(state), self._state_run
        last_id = _id_of(self._history[-1]) if self._history else None
        goes_on = self._extends(messages) or (last_id and last_id in map(_id_of, messages))

        names = state.get("task_id", state.get("task")), state.get("trial")
        if run is None or not goes_on or names[1] != run.trial:
            self._state_run = self.trace.start_run(*names)
            self._history, self._message_ids = [], set()
        self.trace.enter(self._state_run)

    def _extends(self, messages: list[Item]) -> bool:
        return messages[: len(self._history)] == self._history

    def _read_chunk(self, chunk: Item) -> None:
        # The mode `debug` wraps the chunks of `tasks` and `checkpoints`.
        chunk = item_at(chunk, "payload") or chunk
        if state := _messages_in(item_at(chunk, "values") or chunk):
            known = len(self._history) if self._extends(state) else 0
            self._history = state
            self._read_new(state[known:])
        elif "triggers" not in chunk:  # A task's input is what earlier tasks gave.
            self._read_new(_updates_in(chunk))

    def _read_new(self, messages: list[Item]) -> None:
        for message in messages:
            name = _id_of(message)
            calls = items_at(unwrapped(message), "tool_calls")
            was_streamed = any(str(call.get("id")) in self._streamed_ids for call in calls)
            if name not in self._message_ids and not was_streamed:
                self._read_message(message)
            if name:
                self._message_ids.add(name)

    def _read_message(self, message: Item) -> None:
        # A subgraph may make a call, and the graph around it run the tool.
        run, call_id = self.trace.run, unwrapped(message).get("tool_call_id")
        if call_id and not run.has_call(call_id):
            self.trace.enter(next((r for r in self.trace.runs[::-1] if r.has_call(call_id)), None))

        self.trace.read([message])
        self.trace.enter(run)

    def _read_token(self, message: Item) -> None:
        """The mode `messages` gives a model's answer in pieces, and other messages whole."""
        inner = unwrapped(message)
        if inner.get("type") != "AIMessageChunk":
            self._read_new([message])
            return

        for piece in items_at(inner, "tool_call_chunks"):
            place = f"{inner.get('id')} {piece.get('index')}"
            if piece.get("index") is None:
                place += str(piece.get("id"))

            if place not in self._streamed:
                self._streamed[place] = self.trace.add_call(piece)
                self._streamed[place].arguments = ""
                self._streamed_ids.add(piece.get("id"))
            self._streamed[place].arguments += str(piece.get("args") or "")


def as_chunk(value: Any) -> Any:
    """The stream's tuples in the shape that `version="v2"` gives them. Anything else stays."""
    match value:
        case [[*names], str(mode), data]:
            return {"type": mode, "ns": names, "data": data}
        case [str(mode), data] if mode in _MODES:
            return {"type": mode, "ns": (), "data": data}
        case [_, {"langgraph_node": _}]:
            return {"type": "messages", "ns": (), "data": value}
        case [[*names], data] if all(isinstance(name, str) and ":" in name for name in names):
            mode = "updates" if isinstance(data, dict) else "messages"
            return {"type": mode, "ns": names, "data": data}
    return value


def _id_of(message: Item) -> str:
    return str(unwrapped(message).get("id") or "")


def _messages_in(state: Item) -> list[Item]:
    messages = state.get("messages")
    return items_in(messages if isinstance(messages, list) else [messages])


def _updates_in(chunk: Item) -> list[Item]:
    """What a task gave as its `result`, or a node under its own name, once or several times."""
    if len(chunk) != 1 and "interrupts" not in chunk:
        return []

    given = chunk.get("result", next(iter(chunk.values())))
    updates = items_in(given if isinstance(given, list) else [given])
    return [message for update in updates for message in _messages_in(update)]
