"""What an allowlist holds: a section for each code gate, and dated entries in each."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from pytest_gates.code.identity import Identity
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.files.reading import TextFile

# Holds the place of a name that has no digest, such as a pattern.
NO_DIGEST = "none"
# The key of the batches: entries of one line each, under one date and reason.
INHERITED = "inherited"
# A batch says these once, for all its entries.
BATCH_KEYS = ("date", "reason", INHERITED)
# The place of an entry that is in no file yet.
_UNWRITTEN = Node(None)


class Section(NamedTuple):
    """One gate's part of the allowlist.

    `keys` are those that an entry may have. `blank` stands for the reason in printed commands.
    A file gets an optional section only where it is used, as older versions refuse one.
    """

    name: str
    keys: tuple[str, ...]
    blank: str
    is_optional: bool = False

    @property
    def holds_groups(self) -> bool:
        """Whether an entry names several functions, and not one."""
        return "functions" in self.keys


@dataclass(frozen=True)
class Entry:
    """One accepted finding.

    `digests` pairs each name with a digest of the code that was accepted, if one is known.
    `node` is where the entry stands in the file, and `siblings` the list that it is in.
    """

    section: Section
    functions: tuple[str, ...]
    date: datetime.date
    reason: str
    score: Fraction | None = None
    limit: int | None = None
    expires: datetime.date | None = None
    inherited: bool = False
    digests: frozenset[tuple[str, str]] = frozenset()
    node: Node = field(default=_UNWRITTEN, compare=False, repr=False)
    siblings: Node = field(default=_UNWRITTEN, compare=False, repr=False)

    @property
    def line(self) -> int | None:
        return self.node.line

    @property
    def last_day(self) -> datetime.date:
        return self.expires or datetime.date.max

    def for_code(self, units: Mapping[str, Unit], scan: Scan) -> "Entry":
        """The same decision for these functions, by their names, as they are today."""
        digests = {(name, Identity.of(unit, scan).digest) for name, unit in units.items()}
        return replace(self, functions=tuple(units), digests=frozenset(digests))

    def is_expired(self, today: datetime.date) -> bool:
        return self.last_day < today


class Allowlist(NamedTuple):
    """The file as it was read on `today`. `label` is its name in messages."""

    label: str
    file: TextFile
    root: Node
    sections: tuple[Section, ...]
    entries: tuple[Entry, ...]
    today: datetime.date

    def entries_in(self, section: Section) -> list[Entry]:
        return [entry for entry in self.entries if entry.section == section]
