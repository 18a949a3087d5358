"""A step's output as text: one form to compare, and one to show."""

import re
from collections.abc import Callable
from typing import Any

from pytest_gates.core.config.tables import StagnationOptions
from pytest_gates.core.documents.json_reader import canonical
from pytest_gates.core.masking import mask, mask_data
from pytest_gates.core.words import composed, shorten

Normaliser = Callable[[str], Any]

_COLOUR = re.compile("\x1b\\[[0-9;]{0,40}m")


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


def shown(value: Any) -> str:
    """The value on one short line, without secrets."""
    text = value if isinstance(value, str) else canonical(mask_data(value))
    # Masked before it is shortened, since half a secret is not recognised.
    masked = mask(text[:20_000])
    return shorten(" ".join(masked.split()), 100)
