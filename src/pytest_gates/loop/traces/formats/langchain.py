"""LangChain's messages, as objects or as saved."""

from typing import Any

from pytest_gates.loop.traces.items import (
    Item,
    as_item,
    decoded,
    first_of,
    item_at,
    items_at,
    items_in,
)
from pytest_gates.loop.traces.trace import TraceFormat

# Others use these types too, so each comes with the keys that make it LangChain's.
_MARKS = {
    "ai": {"content", "tool_calls"},
    "human": {"content"},
    "tool": {"tool_call_id"},
    "function": {"additional_kwargs"},
}


class LangChain(TraceFormat):
    name = "LangChain and LangGraph"

    def recognises(self, item: Item) -> bool:
        return is_message(item)

    def read(self, item: Item) -> None:
        kind, message = _kind_of(item), unwrapped(item)
        if kind == "human":
            self.trace.add_talk(kind)
            return
        if kind != "ai":
            self.trace.add_result(message, failed=message.get("status") == "error")
            return

        calls = items_at(message, "tool_calls") + items_at(message, "invalid_tool_calls")
        # The content repeats the calls in the provider's words, and adds those that it ran itself.
        known = {str(call.get("id")) for call in calls}
        for block in items_in(message.get("content")):
            if "type" not in block or str(first_of(block, "call_id", "id")) in known:
                continue
            if block["type"] in ("server_tool_call", "tool_call"):
                self.trace.add_call(block)
            else:
                self.trace.read([block])
        for call in calls:
            self.trace.add_call(call)
        if not calls:
            self.trace.read([{**item_at(message, "additional_kwargs"), "role": "assistant"}])
            self.trace.add_talk("ai", message.get("content"))


def content_of(result: Any) -> Any:
    """The content of a tool's message that was saved as JSON. Its ids differ for equal results."""
    if not isinstance(result, str) or '"tool_call_id"' not in result:
        return result
    saved = as_item(decoded(result)) or {}
    return unwrapped(item_at(saved, "output") or saved).get("content", result)


def is_message(item: Item) -> bool:
    marks = _MARKS.get(_kind_of(item))
    return marks is not None and "role" not in item and not marks.isdisjoint(unwrapped(item))


def unwrapped(item: Item) -> Item:
    """`messages_to_dict` puts a message under `data`, and `dumps` under `kwargs`."""
    return item_at(item, "kwargs" if "lc" in item else "data") or item


def _kind_of(item: Item) -> str:
    path = item.get("id")
    kind = path[-1] if "lc" in item and isinstance(path, list) and path else item.get("type")
    return str(kind).strip().lower().removesuffix("chunk").removesuffix("message")
