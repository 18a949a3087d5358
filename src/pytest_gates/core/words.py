"""Small pieces of wording that messages share."""

import re
import shlex
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TypeVar

from pytest_gates.core.masking import mask

_Item = TypeVar("_Item")

# Stands for the reason in a suggested `gates allow --all`.
ALL_BLANK = "<why all of these must stay>"

# Far more than any message shows of a text.
_MOST_MASKED = 20_000

# `str.splitlines` would also break at a form feed and the like, which no parser or editor does.
LINE_END = re.compile(r"\r\n?|\n")
# Control characters, bidirectional overrides and lone surrogates.
_UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"


def count(number: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun: `1 file`, `1,200 files`."""
    if number != 1:
        noun = plural or noun + "s"
    return f"{number:,} {noun}"


def composed(text: str) -> str:
    """One spelling for accents, which macOS may write with combining marks."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def printable(text: str) -> str:
    """Text as it may be shown: no secret, and nothing that moves the cursor or starts a line."""
    text = mask(text, spare_code=True)
    if text.isprintable():  # Nearly always, and far quicker to tell.
        return text
    return re.sub(_UNPRINTABLE, lambda found: found[0].encode("unicode_escape").decode(), text)


def shorten(text: str, limit: int = 80) -> str:
    """Cut a text that is to be shown. It is masked first, since half a secret is not recognised."""
    text = mask(text[:_MOST_MASKED], spare_code=True)
    return text if len(text) <= limit else text[: limit - 3] + "..."


def quoted(value: object) -> str:
    """A user's value in a message."""
    return excerpt(repr(value))


def excerpt(text: str, limit: int = 80) -> str:
    """Shorten a user's data, in which even what reads as code may be a password."""
    return shorten(mask(text[:_MOST_MASKED]), limit)


def some(items: Sequence[str], limit: int = 5) -> str:
    """List the first items, and count the rest."""
    rest = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + rest


def shared_start(sequences: Iterable[Sequence[_Item]]) -> list[_Item]:
    """The items with which all the sequences begin."""
    start = []
    for items in zip(*sequences, strict=False):
        if len(set(items)) > 1:
            break
        start.append(items[0])
    return start


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Rows as lines, with their columns lined up."""
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, or all of them."""
    from difflib import get_close_matches

    choices = list(known)
    nearest = get_close_matches(word[:100], choices, n=1)
    return f"did you mean '{nearest[0]}'?" if nearest else f"expected one of: {some(choices, 20)}"


def shell_path(path: str) -> str:
    """A file name that no command can take for a flag."""
    return shell_word(f"./{path}" if path.startswith("-") else path)


def shell_word(word: str) -> str:
    """Quote an argument of a suggested command, so that it stays one inert word on one line."""
    if sys.platform == "win32":
        return _windows_word(word)
    if not re.search(_UNPRINTABLE, word):
        return shlex.quote(word)
    escaped = "".join(map(_shell_byte, word.encode("utf-8", "surrogateescape")))
    return f"$'{escaped}'"


def _windows_word(word: str) -> str:
    """In double quotes, the only kind that cmd.exe and PowerShell share.

    No quoting keeps both from acting on `$`, a backtick, a quote or `%NAME%`. Those are spelt as
    codes, so the command needs mending by hand but runs nothing else.
    """
    if re.fullmatch(r"[\w+=:./-]+", word) and not re.match(r"-.*[.:]", word):
        return word
    inert = re.sub('[$`"\u201c-\u201e]|%(?=.*%)', _code_point, printable(word))
    # A backslash before the closing quote would escape it.
    return '"' + re.sub(r"\\+$", r"\g<0>\g<0>", inert) + '"'


def _code_point(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"


def _shell_byte(byte: int) -> str:
    character = chr(byte)
    return character if character.isascii() and character.isalnum() else f"\\x{byte:02x}"
