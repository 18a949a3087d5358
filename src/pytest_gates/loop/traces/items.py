"""Reading the keys of a trace's items, which may be absent, or not what they should be."""

import re
from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any

from pytest_gates.core.documents.json_reader import as_data, parse_json
from pytest_gates.core.errors import GatesError

Item = dict[str, Any]

CALL_IDS = ("call_id", "tool_call_id", "tool_use_id", "toolcallid", "tooluseid")
_ARGUMENT_KEYS = ("arguments", "input", "args", "parameters", "params", "tool_input", "tool_args")
_TEXT_TYPES = ("text", "input_text", "output_text")
# The keys of a call that say which call it is, when it was made or how it went.
_BOOKKEEPING = re.compile(
    r"type|role|name|tool|function|version|task|trial|agent|model|caller|namespace|server_label"
    r"|results?|output|status|error|is_error|ok|success|failed|exit_code|usage|metadata|meta"
    r"|i|n|idx|index|seq|step|turn|iteration|attempt|t|ts|date|ms|seconds|thought|reasoning"
    r"|(\w*(call|use|run|trace|span|session|request|event|step|message|parent)_?)?(uu)?id"
    r"|(\w+_)?(time|timestamp|datetime|at|duration|elapsed|latency|tokens|cost)(_\w+)?"
)


class UnknownFormatError(Exception):
    """Describes what no format can read. The reader says where it is, and what was expected."""


def as_item(value: Any) -> Item | None:
    """A mapping or an API client's object, as a dict with lower-case keys. Otherwise None."""
    if isinstance(value, dict):
        # This runs for every item, so it tests all the keys at once.
        try:
            keys = "".join(value)
        except TypeError:
            keys = ""
        if keys.islower() and " " not in keys:
            return value
        return {str(key).strip().lower(): child for key, child in value.items()}
    if is_dataclass(value) or hasattr(value, "model_dump") or isinstance(value, Mapping):
        return as_item(as_data(value))
    return None


def require_item(value: Any) -> Item:
    item = as_item(value)
    if item is None:
        raise UnknownFormatError(f"a {type(value).__name__}")
    return item


def item_at(item: Item, *keys: str) -> Item:
    """The object at the end of these keys. It is empty if any of them holds no object."""
    for key in keys:
        item = as_item(item.get(key)) or {}
    return item


def items_at(item: Item, key: str) -> list[Item]:
    """The objects in the list under a key, which may be absent or null."""
    values = item.get(key) or []
    if isinstance(values, list | tuple):
        children: list[Any] = list(map(as_item, values))
        if None not in children:
            return children
    raise GatesError(f"`{key}` should be a list of objects")


def items_in(values: Any) -> list[Item]:
    """The items in a list, such as a message's blocks. Anything but a list has none."""
    return list(filter(None, map(as_item, values))) if isinstance(values, list) else []


def first_of(item: Item, *keys: str) -> Any:
    """The value of the first of these keys to have one."""
    for key in keys:
        if item.get(key) is not None:
            return item[key]
    return None


def word_at(item: Item, key: str) -> str:
    """A role or a kind, whatever its case and the spaces around it."""
    return str(item.get(key)).strip().lower()


def type_of(item: Item) -> str:
    return word_at(item, "type")


def arguments_of(call: Item) -> Any:
    """A call's arguments. Under no key that we know, they are all that is not bookkeeping."""
    for key in _ARGUMENT_KEYS:
        if key in call:
            return call[key]
    others = {key: value for key, value in call.items() if not _BOOKKEEPING.fullmatch(key)}
    return others or None


def result_of(content: Any) -> Any:
    """A tool's result, the same whether it came as text or as blocks of text."""
    if content is None:
        return ""
    if _is_text_block(content) and "text" in content:
        return content["text"]
    if isinstance(content, list) and all(map(_is_text_block, content)):
        return "".join(str(block.get("text")) for block in content)
    return content


def is_injected(content: Any, opening: re.Pattern[str]) -> bool:
    """Whether all of a user's message opens like what a program writes in the user's name."""
    if isinstance(content, str):
        return bool(opening.match(content))
    return all(opening.match(str(part.get("text"))) for part in items_in(content))


def decoded(value: Any) -> Any:
    """Parse what came as JSON text, in which the order of the keys would count."""
    try:
        return parse_json(value, "") if isinstance(value, str) else value
    except GatesError:
        return value


def without(arguments: Any, *keys: str) -> Any:
    """The arguments without these keys, if they have keys at all."""
    if not isinstance(arguments, dict):
        return arguments
    return {key: value for key, value in arguments.items() if key not in keys}


def _is_text_block(block: Any) -> bool:
    return isinstance(block, dict) and block.get("type") in _TEXT_TYPES
