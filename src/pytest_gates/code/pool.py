"""Worker processes for a large cold scan.

They are plain subprocesses. `multiprocessing` would either fork a test run that has threads, or
import the user's main module again.
"""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_START = "import sys; sys.path.append(sys.argv[1]); from pytest_gates.code.worker import main; main()"
_KEY_BYTES = 32

Worker = subprocess.Popen[bytes]


@contextmanager
def started(shares: Sequence[Sequence[str]], block_nodes: int) -> Iterator[list[Worker]]:
    """One worker for each share of paths, as far as they can be started. None outlives the block."""
    command = [sys.executable or "", "-S", "-P", "-c", _START, str(Path(__file__).parents[2])]
    with ExitStack() as stack:
        workers = []
        with suppress(OSError):
            for _ in shares:
                worker = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
                )
                stack.enter_context(worker)
                stack.callback(worker.kill)
                workers.append(worker)
        for worker, paths in zip(workers, shares, strict=False):
            _send(worker, [str(os.getpid()), str(block_nodes), *paths])
        yield workers


def collect(worker: Worker) -> dict[bytes, memoryview]:
    """The records of a worker by content key, or none if it died."""
    assert worker.stdout
    data = memoryview(worker.stdout.read())
    records, start = {}, 0
    if worker.wait() != 0:
        return {}
    while start < len(data):
        body = start + _KEY_BYTES + 8
        end = body + int.from_bytes(data[body - 8 : body])
        records[bytes(data[start : body - 8])] = data[body:end]
        start = end
    return records


def _send(worker: Worker, words: Sequence[str]) -> None:
    assert worker.stdin
    with suppress(OSError), worker.stdin:
        worker.stdin.write(b"\0".join(map(os.fsencode, words)))
