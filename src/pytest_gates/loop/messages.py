"""The messages of an agent framework among a loop's outputs, and what they say."""

from collections.abc import Mapping
from typing import Any

from pytest_gates.loop.traces.formats.langchain import unwrapped
from pytest_gates.loop.traces.items import CALL_IDS, Item, as_item, type_of, without

_ROLES = ("user", "assistant", "tool", "function", "system", "developer", "human", "ai")
_TYPES = (*_ROLES, "aimessagechunk", "toolmessagechunk")
_BOOKKEEPING = (
    *CALL_IDS,
    *("id", "run_id", "conversation_id", "provider_response_id", "lc_id"),
    *("timestamp", "created_at", "signature", "encrypted_content"),
    *("usage", "usage_metadata", "response_metadata", "additional_kwargs"),
    *("provider_details", "provider_data"),
)
# Under these keys a message holds its own parts. An id anywhere else is the tool's data.
_PARTS = ("parts", "tool_calls", "invalid_tool_calls", "tool_call_chunks", "content")


def messages_in(output: Any) -> list[Any]:
    """The output if it is a message, or the messages that it lists. Otherwise none."""
    if isinstance(output, Mapping) and "messages" in output:
        return messages_in(output["messages"])

    # LangGraph streams each update under the name of its node.
    if isinstance(output, Mapping) and len(output) == 1:
        (update,) = output.values()
        return messages_in(update) if isinstance(update, Mapping) and "messages" in update else []

    items = list(output) if isinstance(output, list | tuple) else [output]
    return items if all(map(_is_message, items)) else []


def without_bookkeeping(output: Any) -> Any:
    """The output with no ids, times or token counts in its messages. Other data stays whole."""
    if _is_message(output):
        return _said(output)
    if not messages_in(output):
        return output
    if isinstance(output, Mapping):
        return {key: without_bookkeeping(value) for key, value in output.items()}
    return list(map(_said, output))


def calls_a_tool(message: Any) -> bool:
    fields = _fields(message)
    kind = str(fields.get("part_kind") or fields.get("type"))
    if fields.get("tool_calls") or kind.endswith(("call", "tool_use")):
        return True

    parts = fields.get("parts") or fields.get("content")
    return isinstance(parts, list | tuple) and any(map(calls_a_tool, parts))


def _fields(value: Any) -> Item:
    # openai-agents wraps each item together with the whole agent.
    item = as_item(getattr(value, "raw_item", value)) or {}
    return unwrapped(item) if type_of(item) in (*_TYPES, "constructor") else item


def _is_message(value: Any) -> bool:
    fields = _fields(value)
    kind = type_of(fields)
    if fields.get("role") in _ROLES or kind in _TYPES:
        return "content" in fields or "tool_calls" in fields
    if fields.get("kind") in ("request", "response"):
        return "parts" in fields

    is_item = kind in ("tool_use", "tool_result", "reasoning") or kind.endswith("_call")
    return is_item or "part_kind" in fields or fields.keys() >= {"type", "call_id"}


def _said(message: Any) -> Any:
    fields = _fields(message)
    said = without(fields, *_BOOKKEEPING)
    if fields.keys().isdisjoint(CALL_IDS):
        for key in _PARTS:
            if isinstance(said.get(key), list | tuple):
                said[key] = list(map(_said, said[key]))
    return said or message
