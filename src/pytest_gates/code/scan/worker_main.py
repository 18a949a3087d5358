"""A worker process: sources in, records out. It imports only the parser, so it starts quickly.

Work is shared out as each process comes free: they all draw tickets from one pipe.
"""

import marshal
import mmap
import os
import sys
from collections.abc import Iterator
from contextlib import suppress

from pytest_gates.code.parse.extract import extract
from pytest_gates.code.parse.syntax import UnparsableError, keep_freed_memory, parsing

_SOURCES_FD, _TICKETS_FD = 0, 2

# One byte each, so that a draw is atomic and they all fit in any pipe.
_TICKETS = 250


def main() -> None:
    """Answer with the record of each source drawn. One that does not parse is left to the parent.

    Standard input is a file: the sources end to end, then a header, then the header's offset.
    """
    request = mmap.mmap(_SOURCES_FD, 0, access=mmap.ACCESS_READ)
    parent, edges = marshal.loads(request[int.from_bytes(request[-8:]) : -8])
    records = {}
    keep_freed_memory()
    with parsing():
        for position in drawn(_TICKETS_FD, len(edges) - 1):
            if os.name == "posix" and os.getppid() != parent:
                return
            with suppress(UnparsableError):
                source = request[edges[position] : edges[position + 1]]
                records[position] = extract(source)
    sys.stdout.buffer.write(marshal.dumps(records))
    sys.stdout.buffer.flush()
    # An orderly exit would free every object, while the parent waits.
    os._exit(0)


def issue_tickets() -> int:
    """Fill a pipe with tickets, and return the end to draw from."""
    draw, issue = os.pipe()
    os.write(issue, bytes(range(_TICKETS)))
    os.close(issue)
    return draw


def drawn(pipe: int, item_count: int) -> Iterator[int]:
    """The positions of the items that fall to this process. Put the largest items first."""
    while ticket := os.read(pipe, 1):
        number = ticket[0]
        yield from range(_first_item(number, item_count), _first_item(number + 1, item_count))


def _first_item(ticket: int, item_count: int) -> int:
    """The first tickets hold few items and the last many, so that they take about as long."""
    head_start = _TICKETS // 4
    return item_count * ticket * (ticket + head_start) // (_TICKETS * (_TICKETS + head_start))
