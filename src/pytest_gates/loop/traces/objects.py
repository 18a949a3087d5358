"""The messages in what an agent framework returns, found without importing the framework."""

import json
import re
from typing import Any

from pytest_gates.core.documents.json_reader import parse_json

_LABEL = "the saved messages"
# No path starts like this.
_JSON_START = re.compile(r'\ufeff?\s*(\[\s*)*(\{\s*"|\]\s*$)')


def is_saved_json(value: object) -> bool:
    """Whether the value is a trace as JSON, where other text would be the name of a file."""
    if isinstance(value, str):
        return bool(_JSON_START.match(value))
    return isinstance(value, bytes | bytearray)


def messages_of(value: Any) -> Any:
    """The messages of a framework's result or saved JSON. Any other value is left as it is."""
    if isinstance(value, dict):
        return value
    if is_saved_json(value):
        return _parsed(value)
    # pydantic-ai, and openai-agents
    for method in ("all_messages", "to_input_list"):
        if callable(getattr(value, method, None)):
            return list(getattr(value, method)())
    # An openai-agents run that hits its cap gives an exception, and no result.
    if hasattr(getattr(value, "run_data", value), "new_items"):
        return list(getattr(value, "run_data", value).new_items)
    # LangGraph: a checkpoint's state, and the output of a graph.
    for name in ("values", "value"):
        state = getattr(value, name, None)
        if isinstance(state, dict) and "messages" in state:
            return state
    # A pydantic model can be iterated, and would be taken for a list of messages.
    return value.model_dump() if hasattr(value, "model_dump") else value


def _parsed(saved: str | bytes) -> Any:
    text = saved if isinstance(saved, str) else saved.decode(json.detect_encoding(saved), "replace")
    return parse_json(text.removeprefix("\ufeff"), _LABEL, unique_keys=False)
