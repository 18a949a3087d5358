"""A unit: one scanned body of code, with its place and its measures."""

import marshal
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from hashlib import sha256
from operator import attrgetter
from struct import Struct
from typing import NamedTuple

from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.verdict import Place, place_json

# The bits of a unit's `traits`.
IS_FUNCTION = 1
IS_COMPARABLE = 2
IS_ASYNC = 4
IS_REPETITIVE = 8
IS_LAMBDA = 16

CLAUSE = Struct("4I")
_SOURCE_LABEL = "<source>"


class Cell(NamedTuple):
    """A code cell. `offset` lines of the notebook's Python come before its own `length`."""

    number: int
    offset: int
    length: int


class Cells(NamedTuple):
    """The Python cells of one notebook, in order. All cells count in their numbers, from 1."""

    cells: tuple[Cell, ...]

    def place(self, path: str, line: int, end_line: int = 0, name: str = "") -> Place:
        """Where some lines are. A stretch that runs on into another cell ends with its first."""
        following = bisect_right(self.cells, line - 1, key=lambda cell: cell.offset)
        cell = self.cells[max(following - 1, 0)]
        first = min(max(line - cell.offset, 1), cell.length)
        last = min(max(end_line - cell.offset, first), cell.length)
        return Place(path, first, last, name, cell.number)

    def offset_of(self, number: int | None) -> int | None:
        """What to add to a line of that cell, if it is one of these."""
        return next((cell.offset for cell in self.cells if cell.number == number), None)


# Not frozen: a scan builds tens of thousands, and a frozen dataclass is three times as slow.
@dataclass(slots=True, eq=False, repr=False)
class Unit:
    """A function, a lambda in no function, or the code of a module or a class.

    `size` counts its nodes. `shape` is the same for units with the same fingerprints.
    `pasted_shape` is, for a recursive function, the shape of a copy that still calls the original.
    `wording` is the same for units with the same tokens. `code_lines` counts the lines
    of its clauses. `complexity` is cyclomatic. `cognitive`
    includes the functions nested in a function, and so is 0 for those.
    """

    path: str
    name: str
    line: int
    end_line: int
    size: int
    shape: int
    pasted_shape: int
    complexity: int
    cognitive: int
    traits: int
    text_hash: int
    wording: int
    code_lines: int

    # The content key of the text that it was read from.
    source_key: bytes
    # Arrays of numbers, packed. The properties of these names open them.
    fingerprint_data: bytes
    token_data: bytes
    word_data: bytes
    seed_data: bytes
    clause_data: bytes
    # In a notebook, where `line` counts through all the Python. Show lines only by `place_of`.
    cells: Cells | None = None
    # A report asks for it many times, and a `Place` is slow to build.
    _place: Place | None = None

    @property
    def id(self) -> str:
        return f"{self.path}::{self.name}"

    @property
    def qualified_name(self) -> str:
        """The name without its `#2`."""
        return self.name.partition("#")[0]

    @property
    def place(self) -> Place:
        if self._place is None:
            self._place = self.place_of(self.line, self.end_line)
        return self._place

    def place_of(self, line: int, end_line: int) -> Place:
        """Some lines of its file, as a person finds them."""
        if self.cells:
            return self.cells.place(self.path, line, end_line, self.name)
        return Place(self.path, line, end_line, self.name)

    def span_of(self, place: Place) -> tuple[int, int]:
        """The first and last line of a place in its file: the reverse of `place_of`."""
        offset = (self.cells and self.cells.offset_of(place.cell)) or 0
        return offset + (place.line or 0), offset + (place.end_line or 0)

    @property
    def fingerprints(self) -> Sequence[int]:
        """One for each node, the largest subtree first."""
        return array("Q", self.fingerprint_data)

    @property
    def tokens(self) -> Sequence[int]:
        """One for each node, in the order of the walk."""
        return array("I", self.token_data)

    @property
    def words(self) -> Sequence[int]:
        """The distinct words among the tokens."""
        return array("I", self.word_data)

    @property
    def is_function(self) -> bool:
        return bool(self.traits & IS_FUNCTION)

    @property
    def is_lambda(self) -> bool:
        return bool(self.traits & IS_LAMBDA)

    @property
    def comparable(self) -> bool:
        """Whether it is a function with logic of its own: no stub, table or forwarding call."""
        return bool(self.traits & IS_COMPARABLE)

    @property
    def is_async(self) -> bool:
        return bool(self.traits & IS_ASYNC)

    @property
    def seeds(self) -> Sequence[int]:
        """Hashes of short stretches of its code. Units that share code share some."""
        return array("I", self.seed_data)

    @property
    def clauses(self) -> list[tuple[int, int, int, int]]:
        """For each clause, its range of tokens and its first and last line."""
        return list(CLAUSE.iter_unpack(self.clause_data))

    def as_json(self) -> dict[str, object]:
        return {"id": self.id, **place_json(self.place)}


_RECORDED = attrgetter(*(field.name for field in fields(Unit)[1:-2]))


class Span(NamedTuple):
    """Some lines of a unit, or all of it: one place of a finding."""

    unit: Unit
    line: int
    end_line: int

    @classmethod
    def of(cls, unit: Unit) -> "Span":
        return cls(unit, unit.line, unit.end_line)

    @property
    def place(self) -> Place:
        return self.unit.place_of(self.line, self.end_line)

    @property
    def is_whole(self) -> bool:
        return (self.line, self.end_line) == (self.unit.line, self.unit.end_line)

    @property
    def code_lines(self) -> int:
        """Blank lines, comments and the docstring do not count."""
        if self.is_whole:
            return self.unit.code_lines
        inside = [clause for clause in self.unit.clauses if self.line <= clause[2] <= self.end_line]
        return sum(end_line - line + 1 for _, _, line, end_line in inside)


def content_key(source: bytes) -> bytes:
    """The key under which the record of `source` is cached."""
    return sha256(source).digest()


def record_of(units: Iterable[Unit]) -> bytes:
    """The form in which units pass between processes and lie in the cache. It has no path."""
    return marshal.dumps(list(map(_RECORDED, units)))


def read_units(path: str, record: bytes | memoryview) -> list[Unit]:
    return [Unit(path, *row) for row in marshal.loads(record)]


def in_source_order(unit: Unit) -> tuple[str, int, str]:
    return unit.path, unit.line, unit.name


def numbered(fingerprints: Sequence[int]) -> list[int]:
    """A sorted multiset as a set: each repeat of a fingerprint gets a value of its own."""
    values = []
    previous = repeats = 0
    for fingerprint in fingerprints:
        repeats = repeats + 1 if fingerprint == previous else 0
        previous = fingerprint
        values.append(fingerprint + repeats)
    return values


def functions_in(source: str) -> list[Unit]:
    """The units of a piece of source, which may be indented as a method is."""
    # A cached run parses nothing, and so does not load the parser.
    from textwrap import dedent

    from pytest_gates.code.parse.extract import extract
    from pytest_gates.code.parse.syntax import UnparsableError, parsing

    source = dedent(source)
    # A method that holds a string at the left margin cannot be dedented.
    if source.lstrip("\r\n")[:1].isspace():
        source = f"if True:\n{source}"
    try:
        with parsing():
            units = extract(source.encode(errors="backslashreplace"), _SOURCE_LABEL)
    except UnparsableError as error:
        raise GatesError(Problem(error.cause, _SOURCE_LABEL, error.line)) from None
    functions = [unit for unit in units if unit.is_function]
    if not functions:
        raise GatesError(Problem("holds no function", _SOURCE_LABEL))
    return functions
