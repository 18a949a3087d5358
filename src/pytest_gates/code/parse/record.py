"""The compact form in which a file's units leave a worker and lie in the cache.

A record has three parts:

1. 64-bit numbers: the count of units, the lengths of the first two parts and the source's content
   key; a row of `COLUMNS` for each unit; then for each unit, from its `offset` to its `end`, `size`
   fingerprints and its statements in rows of `STATEMENT_WIDTH` (see `statement_rows`).
2. 32-bit numbers: for each unit, from its `token_offset` to its `token_end`, `size` tokens,
   `word_count` distinct words, and its clauses in rows of `CLAUSE_WIDTH` (see `clause_rows`).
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
    pasted_shape: int = 0
    complexity: int = 0
    cognitive: int = 0
    traits: int = 0
    text_hash: int = 0
    wording: int = 0
    nested_shape: int = 0
    word_count: int = 0


COLUMNS = (*Row._fields, "offset", "end", "token_offset", "token_end")

# The bits of a unit's `traits`.
IS_FUNCTION = 1
IS_COMPARABLE = 2
IS_ASYNC = 4
IS_ONE_STATEMENT = 8
IS_LAMBDA = 16

STATEMENT_WIDTH = 4
# Where each number lies in a statement's row.
FINGERPRINT, LINES, KIND, SEED = range(STATEMENT_WIDTH)
# The number at `LINES` holds the first line above the last.
LINE_SHIFT = 32
LINE_MASK = (1 << LINE_SHIFT) - 1
# The kind of a statement that holds no logic.
FILLER = 1

CLAUSE_WIDTH = 6
# Where each number lies in a clause's row.
CONTENT, ANCHOR, FIRST_TOKEN, END_TOKEN, FIRST_LINE, LAST_LINE = range(CLAUSE_WIDTH)

HEADER_LENGTH = 7
# Where the header's counts end, and its content key starts.
KEY_START = 3
# The fewest distinct words of an edited block.
BLOCK_WORDS = 4


class Summary(NamedTuple):
    """What a record keeps of one unit."""

    name: str
    row: Row
    shape_data: "array[int]"
    token_data: "array[int]"


def edited_block_nodes(block_nodes: int) -> int:
    """The fewest nodes of an edited block: it may be smaller, as its words are the same."""
    return block_nodes * 11 // 20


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
        end = first_offset + len(shape_data)
        rows.extend((*unit.row, offset, end, token_offset, len(token_data)))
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
