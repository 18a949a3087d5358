"""The files that a `.gitattributes` marks as `linguist-generated`."""

from pathlib import Path
from typing import NamedTuple

from pytest_gates.code.scan.disk import Disk
from pytest_gates.code.scan.ignore import as_base, line_rules
from pytest_gates.code.scan.patterns import Rule
from pytest_gates.core.errors import GatesError

FILE_NAME = ".gitattributes"
_SPELLINGS = {
    "linguist-generated": True,
    "linguist-generated=true": True,
    "linguist-generated=false": False,
    "-linguist-generated": False,
    "!linguist-generated": False,
}


class Mark(NamedTuple):
    rule: Rule
    is_generated: bool


def is_marked(path: str, marks: tuple[Mark, ...]) -> bool:
    """The last line that matches decides."""
    for mark in reversed(marks):
        if mark.rule.matches(path):
            return mark.is_generated
    return False


def marks_in(folder: str, disk: Disk) -> tuple[Mark, ...]:
    """The marks in a folder's own file. Like git, pass over one that cannot be read."""
    try:
        text = disk.read(folder + FILE_NAME, FILE_NAME).decode("utf-8-sig", errors="replace")
    except GatesError:
        return ()
    marks = []
    for line in text.splitlines():
        words = line.split()
        values = [_SPELLINGS[word] for word in words[1:] if word in _SPELLINGS]
        if values and not words[0].startswith(("#", "!")):
            marks += [Mark(rule, values[-1]) for rule in line_rules(words[:1], folder)]
    return tuple(marks)


def marks_above(folder: Path, root: Path, disk: Disk) -> tuple[Mark, ...]:
    """The marks that bear on `folder` from outside it, up to the repository or project root."""
    top = disk.repository_top(folder, root)
    marks: tuple[Mark, ...] = ()
    for parent in reversed(folder.parents):
        if parent.is_relative_to(top):
            marks += marks_in(as_base(parent), disk)
    return marks
