"""Reading text files in whatever encoding an editor saved them."""

import codecs
import os
import re
import stat
from dataclasses import dataclass

from pytest_gates.core.errors import GatesError, Problem

MEGABYTE = 1024 * 1024
MAX_FILE_BYTES = 10 * MEGABYTE
HEAD_BYTES = 256
FENCE = "```"

# The encodings that we promise, each with its rank: of the readings that the library finds, the
# lowest wins. Its own ranking goes by prose, and can take a short UTF-8 file for something else.
_RANKS = {"utf_8": 0, "utf_16": 0, "utf_32": 0, "cp1252": 1, "utf_16_le": 2, "utf_16_be": 2}
# Config and data are far messier than the prose that the library's default of 0.2 expects.
_MAX_MESS = 3.0
# For writing a file back, as the library names no byte order. UTF-32 comes first, because its
# little-endian mark starts with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf_32_le",
    codecs.BOM_UTF32_BE: "utf_32_be",
    codecs.BOM_UTF8: "utf_8",
    codecs.BOM_UTF16_LE: "utf_16_le",
    codecs.BOM_UTF16_BE: "utf_16_be",
}
# Whole four-byte units, the last ending in two ASCII bytes: no encoding has a character cut there.
_WHOLE_CHARACTERS = re.compile(rb"(?:.{4})*..[\0-\x7f]{2}", re.DOTALL)

# Every file that the command has opened as input. No output may replace one.
FILES_READ: set[str] = set()


@dataclass(frozen=True)
class TextFile:
    """A file's text, and what it takes to save it the way it was."""

    text: str = ""
    encoding: str = "utf_8"
    mark: bytes = b""

    @property
    def newline(self) -> str:
        if "\r\n" in self.text:
            return "\r\n"
        if "\r" in self.text and "\n" not in self.text:
            return "\r"
        return "\n"

    def encode(self, text: str) -> bytes:
        """New text in the file's encoding, or in UTF-8 if that encoding cannot hold it."""
        try:
            return self.mark + text.encode(self.encoding)
        except UnicodeEncodeError:
            return text.encode()


def is_markdown(name: str | os.PathLike[str]) -> bool:
    """Whether a file's name, or a pattern for names, ends as Markdown's do."""
    return os.fspath(name).lower().endswith((".md", ".markdown"))


def without_fence(text: str) -> str:
    """Blank out a Markdown fence around the whole text, as a paste from a chat has.

    Every other character keeps its place.
    """
    fenced = re.fullmatch(r"(\s*+)(```[\w-]*+)(.*)```(\s*+)", text, re.DOTALL)
    if not fenced:
        return text
    before, opening, inner, after = fenced.groups()
    return f"{before}{' ' * len(opening)}{inner}   {after}"


def read_text(path: str | os.PathLike[str], label: str, limit: int = MAX_FILE_BYTES) -> TextFile:
    return decode(read_bytes(path, label, limit), label)


def read_bytes(path: str | os.PathLike[str], label: str, limit: int = MAX_FILE_BYTES) -> bytes:
    """Read a regular file of at most `limit` bytes. `label` is its name in messages."""
    FILES_READ.add(os.path.abspath(path))
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise GatesError(Problem("is not a regular file", label))
        if status.st_size > limit:
            raise GatesError(Problem(f"is over the limit of {limit // MEGABYTE} MB", label))
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except OSError as error:
        raise unreadable(error, label) from error


def decode(data: bytes, label: str, line: int | None = None) -> TextFile:
    """Turn bytes into text. `line` is where they stand, if they are only a part of the file."""
    from charset_normalizer import from_bytes

    readings = from_bytes(
        data, cp_isolation=list(_RANKS), threshold=_MAX_MESS, preemptive_behaviour=False
    )
    if not readings:
        message = "is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8"
        raise GatesError(Problem(message, label, line))
    reading = min(readings, key=lambda reading: _RANKS[reading.encoding])
    if not reading.bom:
        return TextFile(str(reading), reading.encoding)
    mark = next(filter(data.startswith, _MARKS))
    return TextFile(str(reading), _MARKS[mark], mark)


def sniff_encoding(start: bytes) -> tuple[bytes, str]:
    """The byte-order mark and the encoding of a stream, as `decode` reads its first bytes.

    Windows-1252 is given as UTF-8: a log that was saved in it gets its new lines in UTF-8.
    """
    whole = _WHOLE_CHARACTERS.match(start[:HEAD_BYTES])
    try:
        head = decode(whole[0] if whole else start[:HEAD_BYTES], "")
    except GatesError:
        head = TextFile()  # Reading the lines meets the same bytes, and can name their line.
    return head.mark, "utf_8" if head.encoding == "cp1252" else head.encoding


def unreadable(error: OSError, label: str) -> GatesError:
    return GatesError(Problem(f"cannot be read: {error.strerror or error}", label))
