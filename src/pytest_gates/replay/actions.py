"""When two actions are the same."""

import math
from copy import copy
from dataclasses import is_dataclass
from hashlib import blake2b
from typing import Any

from pytest_gates.core.documents.json_reader import as_data, canonical
from pytest_gates.core.words import composed

# No JSON text starts with "<", so these can never equal an agent's action.
RIGHT = "<right>"
ENDED = "<no more steps>"

_LONGEST_LABEL = 200


def plain(value: Any) -> Any:
    """A snapshot as JSON data, in which 1.0 is 1 and a tuple is a list."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, float):
        return _plain_float(float(value))
    if isinstance(value, dict):
        return {_text_key(key): plain(child) for key, child in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if isinstance(value, str):
        return str.__str__(value)  # str() would give the name of an enum's member.
    if isinstance(value, int):
        return int(value)
    return plain(as_data(value))


def label(action: Any) -> str:
    """Text that is equal for equal actions, and short however long they are."""
    if type(action) is int and abs(action) < 2**64:
        return str(action)  # The same text as below, without the cost of the JSON encoder.
    text = composed(canonical(plain(action)))
    if len(text) <= _LONGEST_LABEL:
        return text
    return f"{text[:_LONGEST_LABEL]}...{digest(text)}"


def crash_label(error_type: str) -> str:
    """The action that stands for an exception: one for each type, whatever its message."""
    return f"<{error_type}>"


def is_stand_in(text: str) -> bool:
    """Whether a label stands for something other than an answer, such as a crash."""
    return text.startswith("<")


def digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=12).hexdigest()


def fresh_copy(value: Any) -> Any:
    """Copy an input, so that an agent that appends to it cannot change the next replay's.

    Not a deep copy: that would clone, or choke on, an API client that the input holds.
    """
    if type(value) in (list, tuple, set):
        return type(value)(map(fresh_copy, value))
    if isinstance(value, dict) or (is_dataclass(type(value)) and hasattr(value, "__dict__")):
        value = copy(value)
        parts = value if isinstance(value, dict) else vars(value)
        for key, child in list(parts.items()):
            parts[key] = fresh_copy(child)
    return value


def _plain_float(value: float) -> float | int | str:
    if not math.isfinite(value):
        return str(value)
    return int(value) if value.is_integer() else value


def _text_key(key: object) -> str:
    if type(key) is str:
        return key
    data = plain(key)
    return data if isinstance(data, str) else canonical(data)
