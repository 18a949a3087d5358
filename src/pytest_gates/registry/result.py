"""What a gate answers."""

from collections.abc import Sequence
from dataclasses import dataclass

from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.reading import MEGABYTE

MAX_TEXT_BYTES = MEGABYTE


class Span(str):
    """A matched piece of text that knows its place: `text[span.start : span.end] == span`."""

    start: int
    end: int

    def __new__(cls, piece: str, start: int = 0) -> "Span":
        span = super().__new__(cls, piece)
        span.start = start
        span.end = start + len(piece)
        return span


@dataclass(frozen=True)
class GateResult:
    """A gate's answer for one input.

    `confidence` is how sure the gate is of its answer, from 0 to 1, whichever the answer is.
    """

    fired: bool
    confidence: float = 1.0
    evidence: Sequence[object] = ()

    def __bool__(self) -> bool:
        return bool(self.fired)


def checked_text(text: object) -> str:
    """Return the input of a text gate, or refuse what is no text or is too large."""
    if not isinstance(text, str):
        raise GatesError(f"a text gate takes a str, not {type(text).__name__}")
    if _is_too_large(text):
        raise GatesError("the text is over the limit of 1 MB")
    return text


def _is_too_large(text: str) -> bool:
    # A character takes one to four bytes, so the length mostly decides without encoding.
    if len(text) <= MAX_TEXT_BYTES // 4:
        return False
    return len(text) > MAX_TEXT_BYTES or len(text.encode(errors="replace")) > MAX_TEXT_BYTES
