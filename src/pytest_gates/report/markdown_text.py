"""Users' text inside Markdown, where it must stay text."""

import re

from pytest_gates.core.words import printable

# An underscore between two letters or digits starts no emphasis, so snake_case is left alone.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
_MENTION = re.compile(r"(?<!\w)@(?=\w)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_ZERO_WIDTH_SPACE = "&#8203;"


def plain(text: str) -> str:
    """Escape text so that it stays on one line, makes no markup and mentions no one."""
    one_line = printable(" ".join(text.split()))
    escaped = _MARKUP.sub(r"\\\g<0>", one_line.translate(_ENTITIES))
    return _MENTION.sub(f"@{_ZERO_WIDTH_SPACE}", escaped)


def code(text: str, *, in_table: bool = False) -> str:
    """Put text in a code span, or escape it if it could end one or fool a lax renderer."""
    ends_span = re.search(r"[`<>]", text) is not None
    ends_cell = in_table and "|" in text
    if ends_span or ends_cell or not text.strip():
        return plain(text)
    return f"`{printable(text)}`"
