"""Users' text inside Markdown, where it must stay text."""

import re

from pytest_gates.base.words import printable

_ACTIVE = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def plain(text: str) -> str:
    """On one line, with no markup, and no mention of anyone."""
    flat = printable(" ".join(text.split())).translate(_ENTITIES)
    return re.sub(r"(?<!\w)@(?=\w)", "@&#8203;", _ACTIVE.sub(r"\\\g<0>", flat))


def code(text: str, *, in_table: bool = False) -> str:
    """A code span. Text that could end one, or fool a lax renderer, is escaped instead."""
    if re.search(r"[`<>]", text) or (in_table and "|" in text) or not text.strip():
        return plain(text)
    return f"`{printable(text)}`"
