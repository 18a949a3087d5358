"""What most other formats are made of: chat messages, their tool blocks, and lists of them."""

from collections.abc import Sequence
from typing import Any

from pytest_gates.loop.traces.items import (
    Item,
    item_at,
    items_at,
    items_in,
    require_item,
    type_of,
    without,
    word_at,
)
from pytest_gates.loop.traces.trace import Run, TraceFormat

_CALL_BLOCKS = ("tool_use", "server_tool_use", "mcp_tool_use")


class WholeRuns(TraceFormat):
    """A record that holds all the items of a run: tau-bench's, SWE-agent's, or a chat request."""

    name = "tau-bench"
    # The last record's run and messages.
    _run: Run | None = None
    _history: Sequence[Any] = ()

    def recognises(self, item: Item) -> bool:
        return "tool" not in item and _run_in(item) is not None

    def read(self, item: Item) -> None:
        entries, run = _run_in(item), self._run
        names = item.get("task_id", item.get("task")), item.get("trial")

        # Each state of a LangGraph stream repeats the one before it, and is of the same run.
        known = len(self._history)
        if run and (run.task, run.trial) == names and entries[:known] == self._history:
            self.trace.enter(run)
        else:
            self.trace.start_run(*names)
            known = 0

        self.trace.read(entries[known:])
        self._run, self._history = self.trace.run, entries if "messages" in item else ()


class Chat(TraceFormat):
    """A message with a role. A transcript wraps it in an event, under the key `message`."""

    name = "OpenAI chat messages"

    def recognises(self, item: Item) -> bool:
        wrapped = item.get("message")
        return "role" in item or (isinstance(wrapped, dict) and "role" in wrapped)

    def read(self, item: Item) -> None:
        trace, role, content = self.trace, word_at(item, "role"), item.get("content")
        if "role" not in item:
            trace.read([item["message"]])
            return
        if role in ("tool", "function"):
            trace.add_result(item)
            return

        calls = items_at(item, "tool_calls")
        for call in calls:
            trace.add_call(call)
        # The older API has one call a message, and no id.
        if item.get("function_call"):
            trace.add_call(require_item(item["function_call"]))

        blocks = items_in(content)
        if not (calls or any(type_of(block).endswith("result") for block in blocks)):
            trace.add_talk(role, content)
        for block in blocks:
            trace.read_block(block)

        # Other APIs have messages with a role too, and keep their calls elsewhere.
        trace.pass_over(without(item, "role", "content", "tool_calls", "function_call"))
        trace.pass_over(item_at(item, "content"))


class AnthropicBlocks(TraceFormat):
    """Anthropic's tool blocks, on their own or in the content of a message."""

    name = "Anthropic messages"

    def recognises(self, item: Item) -> bool:
        kind = type_of(item)
        return kind in _CALL_BLOCKS or kind.endswith("tool_result")

    def read(self, item: Item) -> None:
        if type_of(item) in _CALL_BLOCKS:
            self.trace.add_call(item)
        else:
            self.trace.add_result(item, failed=item.get("is_error"))


def _run_in(item: Item) -> Any:
    for key in ("traj", "trajectory", "messages"):
        if isinstance(item.get(key), list):
            return item[key]
    return None
