"""The files that a `.gitattributes` marks as `linguist-generated`."""

from pytest_gates.code.scan.disk import Disk
from pytest_gates.code.scan.ignore import line_rules
from pytest_gates.code.scan.patterns import Rule
from pytest_gates.core.errors import GatesError

FILE_NAME = ".gitattributes"
# What to put before the pattern, so that it ignores just the generated files.
_SIGNS = {
    "linguist-generated": "",
    "linguist-generated=true": "",
    "linguist-generated=false": "!",
    "-linguist-generated": "!",
    "!linguist-generated": "!",
}


def marks_in(folder: str, disk: Disk) -> tuple[Rule, ...]:
    """The marks in a folder's own file. Like git, pass over one that cannot be read."""
    try:
        text = disk.read(folder + FILE_NAME, FILE_NAME).decode("utf-8-sig", errors="replace")
    except GatesError:
        return ()

    patterns = []
    for pattern, *attributes in filter(None, map(str.split, text.splitlines())):
        if not pattern.startswith(("#", "!")):
            patterns += [_SIGNS[word] + pattern for word in attributes if word in _SIGNS]
    return line_rules(patterns, folder)
