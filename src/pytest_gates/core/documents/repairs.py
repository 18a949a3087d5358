"""Undoing what pasting does to a document: Markdown fences, tabs and no-break spaces.

Each format's reader calls its one `repair_` function. No line moves, and only tabs move an offset.
"""

import re
from collections.abc import Callable

FENCE = "```"

_OPENING_FENCE = re.compile(r"```[\w-]*")
_LEADING_TABS = re.compile(r"(?<![^\r\n])\t+")
_INDENTED_WITH_SPACES = re.compile(r"[\r\n] ")
# A no-break space where YAML needs a real one: in indentation, and after a dash or a colon.
_YAML_ODD_SPACE = re.compile(r"[\u00a0\u2007\u202f](?<![^\s-].)|(?<=:)[\u00a0\u2007\u202f]")
# Strings are matched so that they are skipped. The group is what to blank out.
# A string may be cut off. Else each quote in it would start a search to the end of the text.
_JSON_STRING_OR_SLIP = re.compile(r'"(?:[^"\\]++|\\.)*+"?|(//[^\n]*+|,(?=\s*+[\]}])|\u00a0)')


def repair_yaml(text: str, is_valid: Callable[[str], bool]) -> tuple[str, str]:
    """The text to quote from, and the text to parse: the same, but for its no-break spaces."""
    text = without_tabs(without_fence(text), is_valid)
    if text.isascii():
        return text, text
    return text, _YAML_ODD_SPACE.sub(" ", text)


def repair_json(text: str) -> str:
    """Blank out a fence, comments, trailing commas, and no-break spaces outside strings."""
    return _JSON_STRING_OR_SLIP.sub(_blank_slip, without_fence(text))


def repair_toml(text: str, is_valid: Callable[[str], bool]) -> str:
    """Blank out a fence. No-break spaces stay in a valid file, where they are part of a string."""
    text = without_fence(text)
    if "\u00a0" in text and not is_valid(text):
        return text.replace("\u00a0", " ")
    return text


def without_fence(text: str) -> str:
    """Blank out a Markdown fence around the whole text, as a paste from a chat has."""
    if not (text.lstrip().startswith(FENCE) and text.rstrip().endswith(FENCE)):
        return text
    inner, _, tail = text.rpartition(FENCE)
    inner = _OPENING_FENCE.sub(lambda fence: _blank(fence[0]), inner, count=1)
    return inner + _blank(FENCE) + tail


def without_tabs(text: str, is_valid: Callable[[str], bool]) -> str:
    """Indent YAML with spaces. It forbids a leading tab, so one can only be meant as indentation.

    Among lines that are indented with spaces, a tab is as wide as it takes to line up with them.
    """
    if "\t" not in text or not _LEADING_TABS.search(text):
        return text
    if _INDENTED_WITH_SPACES.search(text):
        for width in (2, 4, 8):
            spaced = _with_tab_width(text, width)
            if is_valid(spaced):
                return spaced
    return _with_tab_width(text, 2)


def _with_tab_width(text: str, width: int) -> str:
    return _LEADING_TABS.sub(lambda tabs: tabs[0].expandtabs(width), text)


def _blank_slip(found: re.Match[str]) -> str:
    return _blank(found[1]) if found[1] else found[0]


def _blank(text: str) -> str:
    return " " * len(text)
