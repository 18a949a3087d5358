"""The compact form in which a file's units leave a worker and lie in the cache.

A record has three parts:

1. 64-bit numbers: the count of units, the lengths of the first two parts and the source's content
   key; a row of `COLUMNS` for each unit; then for each unit, from its `offset`, `size`
   fingerprints.
2. 32-bit numbers: for each unit, from its `token_offset` to its `token_end`, `size` tokens,
   `word_count` distinct words, `seed_count` distinct seeds, and its clauses in rows of four.
3. The units' names, one a line.
"""

from array import array
from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple


class Row(NamedTuple):
    """The numbers of a unit, in the order of `Unit`, which explains them."""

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
    word_count: int
    seed_count: int


COLUMNS = (*Row._fields, "offset", "token_offset", "token_end")

# The bits of a unit's `traits`.
IS_FUNCTION = 1
IS_COMPARABLE = 2
IS_ASYNC = 4
IS_REPETITIVE = 8
IS_LAMBDA = 16


HEADER_LENGTH = 7
# Where the header's counts end, and its content key starts.
KEY_START = 3


class Summary(NamedTuple):
    """What a record keeps of one unit."""

    name: str
    row: Row
    shape_data: "array[int]"
    token_data: "array[int]"


def content_key(source: bytes) -> bytes:
    """The key under which the record of `source` is cached."""
    return sha256(source).digest()


def build_record(units: Sequence[Summary], source: bytes) -> bytes:
    rows, shape_data, token_data = array("Q"), array("Q"), array("I")
    first_offset = HEADER_LENGTH + len(COLUMNS) * len(units)
    for unit in units:
        offset, token_offset = first_offset + len(shape_data), len(token_data)
        shape_data += unit.shape_data
        token_data += unit.token_data
        rows.extend((*unit.row, offset, token_offset, len(token_data)))
    header = array("Q", (len(units), first_offset + len(shape_data), len(token_data)))
    names = "\n".join(unit.name for unit in units)
    return b"".join((header, content_key(source), rows, shape_data, token_data, names.encode()))


def open_record(record: bytes | memoryview) -> tuple[memoryview, memoryview, list[str]]:
    """A record's three parts. The numbers are not copied."""
    view = memoryview(record)
    unit_count, shape_length, token_length = view[: KEY_START * 8].cast("Q")
    tokens_start = shape_length * 8
    names_start = tokens_start + token_length * 4
    names = str(view[names_start:], "utf-8").split("\n") if unit_count else []
    return view[:tokens_start].cast("Q"), view[tokens_start:names_start].cast("I"), names
