"""Reasons: the blanks that failures print, those that nobody wrote, and several joined in one."""

import re
from collections.abc import Iterable
from dataclasses import replace

from pytest_gates.code.allowlist.entries import Entry
from pytest_gates.core.words import ALL_BLANK

INHERITED_REASON = "Already here when the gate was adopted; not reviewed yet."

COPIES_BLANK = "<why these must stay apart>"
PIN_BLANK = "<why this must stay in one piece>"

_BLANKS = (COPIES_BLANK, PIN_BLANK, ALL_BLANK)
_PLACEHOLDER = re.compile(
    r"\W*(n\W?a|none|null|nil|x+|reason|why|text|placeholder|wip|unknown|no reason|not applicable"
    r"|(to\W?do|tbd|tba|fix\W?me)(\W+\w+){0,3})\W*|[\W_]*|<[^<>]*>",
    re.IGNORECASE,
)
_SEPARATOR = " | "


def is_placeholder(reason: str) -> bool:
    """Whether a reason says nothing. A blank is one also with words added, or its brackets gone."""
    if _PLACEHOLDER.fullmatch(reason.strip()):
        return True
    return any(blank in reason for blank in _BLANKS) or _words(reason) in _BLANK_WORDS


def joined_reasons(reasons: Iterable[str]) -> str:
    """Each distinct reason once, in the order given."""
    parts = [part for reason in reasons for part in reasons_in(reason)]
    return _SEPARATOR.join(dict.fromkeys(parts))


def with_reasons_of(earlier: list[Entry], new: Entry) -> Entry:
    """The new entry, with the reasons that someone wrote for the earlier ones before its own."""
    unwritten = (INHERITED_REASON, new.reason.strip())
    oldest_first = sorted(earlier, key=lambda entry: entry.date)
    parts = [part for old in oldest_first for part in reasons_in(old.reason)]
    written = [part for part in parts if part not in unwritten]
    if not written:
        return new
    return replace(new, reason=joined_reasons([*written, new.reason]))


def reasons_in(reason: str) -> list[str]:
    return reason.strip().split(_SEPARATOR)


def holds_reason(joined: str, reason: str) -> bool:
    return set(reasons_in(reason)) <= set(reasons_in(joined))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


_BLANK_WORDS = [_words(blank) for blank in _BLANKS]
