"""A step's output as it is compared and shown."""

import json
import re
from collections.abc import Callable
from typing import Any

from pytest_gates.core.config.tables import StagnationOptions
from pytest_gates.core.documents.json_reader import canonical
from pytest_gates.core.masking import mask_data
from pytest_gates.core.words import composed, excerpt
from pytest_gates.loop.traces.judging.signs import says_failed

Normaliser = Callable[[str], Any]

_COLOUR = re.compile("\x1b\\[[0-9;]{0,40}m")


def comparable_text(text: str, options: StagnationOptions, normalise: Normaliser | None) -> str:
    """The text to compare: plain, and without what the user asked to ignore."""
    text = plain_text(text)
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
