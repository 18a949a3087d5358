"""Sorting more rows than should be held in memory."""

import heapq
import marshal
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Any

Row = tuple[Any, ...]

_BATCHES = 100


def sorted_on_disk(rows: Iterable[tuple[Row, int]], capacity: int) -> Iterator[Row]:
    """Sort rows of plain data, each given with its weight. Up to `capacity` stays in memory."""
    with ExitStack() as files:
        spilled: list[Iterator[Row]] = []
        held: list[Row] = []
        load = 0
        for row, weight in rows:
            held.append(row)
            load += weight
            if load >= capacity:
                spilled.append(_spill(held, files.enter_context(TemporaryFile())))
                held, load = [], 0
        held.sort()
        yield from heapq.merge(held, *spilled)


def _spill(rows: list[Row], file: IO[bytes]) -> Iterator[Row]:
    """Write the rows sorted, to be read back one batch at a time."""
    rows.sort()
    batch_length = len(rows) // _BATCHES + 1
    sizes = []
    for start in range(0, len(rows), batch_length):
        batch = marshal.dumps(rows[start : start + batch_length])
        sizes.append(file.write(batch))
    file.seek(0)
    return (row for size in sizes for row in marshal.loads(file.read(size)))
