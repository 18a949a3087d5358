"""Git's merge-conflict markers in the allowlist, and the whole text of each side."""

import re
from typing import NamedTuple

from pytest_gates.core.errors import GatesError, Problem

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_MARKER = re.compile(r"(?:^|(?<=\r))(<{7}|\|{7}|={7}|>{7})(?=\s|$)", re.MULTILINE)
# The markers that may come after each one, and the sides that have the lines below it.
_NEXT = {"<": "|=", "|": "=", "=": ">", ">": "<"}
_HOLDERS = {"<": ["ours"], "|": ["base"], "=": ["theirs"], ">": ["ours", "base", "theirs"]}


class Sides(NamedTuple):
    """Whole files, since a conflict may cut through an entry. Only the diff3 styles show `base`."""

    ours: str
    theirs: str
    base: str


def refuse_conflict(text: str, label: str) -> None:
    marker = _MARKER.search(text)
    if marker:
        line = len(lines_of(text[: marker.end()]))
        message = "unresolved merge conflict marker; run `gates tidy` to merge the two sides"
        raise GatesError(Problem(message, label, line))


def sides_of(text: str, label: str) -> Sides | None:
    """The sides of the conflicts in the text, or None if it has none."""
    if not _MARKER.search(text):
        return None
    sides: dict[str, list[str]] = {side: [] for side in Sides._fields}
    last, last_line = ">", 0
    for number, line in enumerate(lines_of(text), 1):
        if not _MARKER.match(line):
            for side in _HOLDERS[last]:
                sides[side].append(line)
        elif line[0] in _NEXT[last]:
            last, last_line = line[0], number
        else:
            raise _broken("is out of place", label, number)
    if last != ">":
        raise _broken("has no >>>>>>> after it", label, last_line)
    return Sides(*map("".join, sides.values()))


def lines_of(text: str) -> list[str]:
    """With their line ends. `str.splitlines` also splits at characters that git does not."""
    return _LINE.findall(text)


def _broken(fault: str, label: str, line: int) -> GatesError:
    message = f"this merge conflict marker {fault}; finish the merge by hand"
    return GatesError(Problem(message, label, line))
