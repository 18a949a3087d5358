"""The one-line explanation of each finding, cached, because it takes a second parse."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from pytest_gates.code.parse.unit import Span, content_key
from pytest_gates.code.scan.index import Scan

_MAX_KEPT = 5000
# A family with more distinct members is a generator's work, and its first few tell its story.
_MAX_READ = 100


class Hint(NamedTuple):
    """`complete` has the positions of the members that lack no statement of any other."""

    text: str
    complete: tuple[int, ...]


class Hints:
    """A hint is kept for as long as its members' files are unchanged: their imports count too."""

    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        self._stored: dict[bytes, tuple[str, tuple[int, ...]]] = scan.cache.load("hints")
        self._used: dict[bytes, tuple[str, tuple[int, ...]]] = {}
        self._file_key = cache(lambda path: content_key(scan.tree.read(path)))

    def of(self, spans: Sequence[Span]) -> Hint:
        members = [(unit.id, line, end, self._file_key(unit.path)) for unit, line, end in spans]
        key = content_key(ascii(members).encode())
        if key not in self._used:
            self._used[key] = self._stored.get(key) or self._work_out(spans)
        return Hint(*self._used[key])

    def save(self) -> None:
        if not self._used.keys() <= self._stored.keys():
            newest = list(self._stored.items())[-_MAX_KEPT:]
            self._scan.cache.save(dict(newest) | self._used, "hints")

    def _work_out(self, spans: Sequence[Span]) -> tuple[str, tuple[int, ...]]:
        # A cached run parses nothing, and so does not load the parser.
        from pytest_gates.code.explain.explanation import Explanation

        is_crowd = len({span.unit.text_hash for span in spans}) > _MAX_READ
        explanation = Explanation(self._scan, spans[:_MAX_READ] if is_crowd else spans)
        text = explanation.hint.encode(errors="backslashreplace").decode()
        if is_crowd:  # An unread member may have a statement that all of these lack.
            return f"among the first {_MAX_READ}, {text}", ()
        return text, tuple(explanation.form.complete)
