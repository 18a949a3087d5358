"""The one-line explanation of each finding, cached, because it takes a second parse."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from pytest_gates.code.explain.phrases import SAME_CODE
from pytest_gates.code.parse.record import content_key
from pytest_gates.code.parse.unit import Span, Unit
from pytest_gates.code.scan.index import Scan

if TYPE_CHECKING:
    from pytest_gates.code.explain.explanation import Explanation
    from pytest_gates.code.explain.outlines import Outlines

_MAX_KEPT = 5000


class Hint(NamedTuple):
    """`complete` has the positions of the members that lack no statement of any other."""

    text: str
    complete: tuple[int, ...]


class Hints:
    """How two functions differ depends on their text alone.

    Whether the same code means the same depends on their files too, and has a key of its own.
    """

    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        self._stored: dict[tuple[object, ...], str] = scan.cache.load("hints")
        self._used: dict[tuple[object, ...], str] = {}
        self._content_keys: dict[str, bytes] = {}

    def of(self, spans: Sequence[Span]) -> Hint:
        return Hint(self._of_pair(spans[0].unit, spans[1].unit), tuple(range(len(spans))))

    def _of_pair(self, one: Unit, other: Unit) -> str:
        key: tuple[object, ...] = (one.text_hash, other.text_hash)
        if one.text_hash != other.text_hash:
            self._used[key] = self._stored.get(key) or _storable(self._explain(one, other).summary)
            if self._used[key] != SAME_CODE:
                return self._used[key]
        key = (one.id, self._content_key(one.path), other.id, self._content_key(other.path))
        self._used[key] = self._stored.get(key) or _storable(self._explain(one, other).one_line)
        return self._used[key]

    def save(self) -> None:
        if not self._used.keys() <= self._stored.keys():
            newest = list(self._stored.items())[-_MAX_KEPT:]
            self._scan.cache.save(dict(newest) | self._used, "hints")

    def _content_key(self, path: str) -> bytes:
        if path not in self._content_keys:
            self._content_keys[path] = content_key(self._scan.tree.read(path))
        return self._content_keys[path]

    @cached_property
    def _outlines(self) -> "Outlines":
        from pytest_gates.code.explain.outlines import Outlines

        return Outlines(self._scan.files)

    def _explain(self, one: Unit, other: Unit) -> "Explanation":
        # A cached run parses nothing, and so does not load the parser.
        from pytest_gates.code.explain.excerpts import Excerpt
        from pytest_gates.code.explain.explanation import explain

        sources = self._scan.tree
        left, right = (Excerpt(sources, unit, outlines=self._outlines) for unit in (one, other))
        return explain(left, right)


def _storable(line: str) -> str:
    return line.encode(errors="backslashreplace").decode()
