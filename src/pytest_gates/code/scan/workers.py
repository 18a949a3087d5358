"""Worker processes for a large cold scan.

They are plain subprocesses. `multiprocessing` would either fork a test run that has threads, or
import the user's main module again.
"""

import marshal
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import pytest_gates
from pytest_gates.code.scan.worker_main import drawn, issue_tickets

_START = (
    "import sys; sys.path.append(sys.argv[1]); "
    "from pytest_gates.code.scan.worker_main import main; main()"
)

Worker = subprocess.Popen[bytes]


@contextmanager
def started(count: int, sources: Sequence[bytes]) -> Iterator[tuple[list[Worker], Iterable[int]]]:
    """The workers that could be started, and the positions of the sources left to this process.

    No worker outlives the block.
    """
    import_folder = Path(pytest_gates.__file__).parent.parent
    command = [sys.executable or "", "-S", "-P", "-c", _START, str(import_folder)]
    with ExitStack() as stack:
        workers = []
        own_share: Iterable[int] = range(len(sources))
        with suppress(OSError):
            request = stack.enter_context(TemporaryFile())
            _write_request(request, sources)
            tickets = issue_tickets()
            stack.callback(os.close, tickets)
            own_share = drawn(tickets, len(sources))
            for _ in range(count):
                # The tickets go in as standard error, since Windows passes on no fourth descriptor.
                worker = Worker(command, stdin=request, stdout=subprocess.PIPE, stderr=tickets)
                stack.enter_context(worker)
                stack.callback(worker.kill)
                workers.append(worker)
        yield workers, own_share


def collect(worker: Worker) -> dict[int, bytes]:
    """A worker's records by the positions of their sources, or none if it died."""
    answer, _ = worker.communicate()
    return marshal.loads(answer) if answer and worker.returncode == 0 else {}


def _write_request(file: IO[bytes], sources: Sequence[bytes]) -> None:
    """One file that every worker maps, so that none holds a copy of the sources."""
    edges = list(accumulate(map(len, sources), initial=0))
    file.writelines(sources)
    file.write(marshal.dumps((os.getpid(), edges)))
    file.write(edges[-1].to_bytes(8))
    file.flush()
