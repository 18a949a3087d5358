"""A step's output as it is compared and shown. It may be a message of an agent framework."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from typing import Any

from pytest_gates.core.config.tables import StagnationOptions
from pytest_gates.core.documents.json_reader import as_data, canonical
from pytest_gates.core.masking import mask_data
from pytest_gates.core.words import composed, excerpt
from pytest_gates.loop.traces.judging.signs import says_failed

Normaliser = Callable[[str], Any]

_COLOUR = re.compile("\x1b\\[[0-9;]{0,40}m")
_ROLES = ("user", "assistant", "tool", "function", "system", "developer", "human", "ai")
_TYPES = (*_ROLES, "AIMessageChunk", "ToolMessageChunk")
_CALL_IDS = ("tool_call_id", "tool_use_id", "call_id")
_BOOKKEEPING = frozenset(
    (
        *_CALL_IDS,
        *("id", "run_id", "conversation_id", "provider_response_id", "lc_id"),
        *("timestamp", "created_at", "signature", "encrypted_content"),
        *("usage", "usage_metadata", "response_metadata", "additional_kwargs"),
        *("provider_details", "provider_data"),
    )
)
# Under these keys a message holds its own parts. An id anywhere else is the tool's data.
_PARTS = ("parts", "tool_calls", "invalid_tool_calls", "tool_call_chunks", "content")


def comparable_text(value: Any, options: StagnationOptions, normalise: Normaliser | None) -> str:
    """The text to compare: plain, and without what the user asked to ignore."""
    text = plain_text(as_text(value))
    for pattern in options.ignore_patterns:
        text = pattern.sub("", text)
    return canonical(normalise(text)) if normalise else text


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else canonical(value)


def plain_text(text: str) -> str:
    """The text without outer spaces, colour codes or two spellings of an accent."""
    text = composed(text).replace("\u00a0", " ")
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    return text.strip()


def is_nothing(output: Any) -> bool:
    """Whether an output is no result: it is an error, or holds only None and empty text."""
    if isinstance(output, BaseException):
        return True
    try:
        text = plain_text(as_text(output))
    except (ValueError, RecursionError):  # It holds itself, which is something.
        return False
    parts = [text] if isinstance(output, str) else scalars_in(json.loads(text))
    return all(part in (None, "") for part in parts) or says_failed(text, may_quote=True)


def scalars_in(data: Any) -> list[Any]:
    """The values in nested dicts and lists, without the keys."""
    if isinstance(data, dict):
        data = list(data.values())
    if isinstance(data, list):
        return [scalar for item in data for scalar in scalars_in(item)]
    return [data]


def shown(value: Any) -> str:
    """The value on one short line, without secrets."""
    text = value if isinstance(value, str) else canonical(mask_data(value))
    return excerpt(" ".join(text[:20_000].split()), 100)


def messages_in(output: Any) -> list[Any]:
    """The output if it is a message, or the messages that it lists. Otherwise none."""
    if isinstance(output, Mapping) and "messages" in output:
        return messages_in(output["messages"])
    # LangGraph streams each update under the name of its node.
    if isinstance(output, Mapping) and len(output) == 1:
        (update,) = output.values()
        return messages_in(update) if isinstance(update, Mapping) and "messages" in update else []
    items = list(output) if isinstance(output, list | tuple) else [output]
    return items if all(_is_message(_fields(item)) for item in items) else []


def without_bookkeeping(output: Any) -> Any:
    """The output with no ids, times or token counts in its messages. Other data stays whole."""
    if isinstance(output, Mapping) and not _is_message(_fields(output)) and messages_in(output):
        return {key: without_bookkeeping(value) for key, value in output.items()}
    said = [_said(_fields(message)) for message in messages_in(output)]
    if not said:
        return output
    return said if isinstance(output, list | tuple) else said[0]


def calls_a_tool(message: Any) -> bool:
    fields = _fields(message)
    kind = str(fields.get("part_kind") or fields.get("type"))
    if fields.get("tool_calls") or kind.endswith(("call", "tool_use")):
        return True
    parts = fields.get("parts") or fields.get("content")
    return isinstance(parts, list | tuple) and any(map(calls_a_tool, parts))


def _fields(value: Any) -> Mapping[str, Any]:
    # openai-agents wraps each item together with the whole agent.
    value = getattr(value, "raw_item", value)
    if hasattr(value, "model_dump") or is_dataclass(value):
        value = as_data(value)
    if not isinstance(value, Mapping):
        return {}
    # LangChain's saved forms nest the message.
    if value.get("type") in (*_TYPES, "constructor"):
        nested = value.get("data") or value.get("kwargs")
        return nested if isinstance(nested, Mapping) else value
    return value


def _is_message(fields: Mapping[str, Any]) -> bool:
    if fields.get("role") in _ROLES or fields.get("type") in _TYPES:
        return "content" in fields or "tool_calls" in fields
    if fields.get("kind") in ("request", "response"):
        return "parts" in fields
    kind = str(fields.get("type"))
    is_item = kind in ("tool_use", "tool_result", "reasoning") or kind.endswith("_call")
    return is_item or "part_kind" in fields or ("type" in fields and "call_id" in fields)


def _said(fields: Mapping[str, Any]) -> dict[str, Any]:
    said = {key: value for key, value in fields.items() if key not in _BOOKKEEPING}
    is_result = any(key in fields for key in _CALL_IDS)
    for key in () if is_result else _PARTS:
        if isinstance(said.get(key), list | tuple):
            said[key] = [_said(_fields(part)) or part for part in said[key]]
    return said
