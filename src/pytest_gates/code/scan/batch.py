"""Parsing many sources at once, with worker processes where they pay for themselves."""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from pytest_gates.code.parse import extract
from pytest_gates.code.parse.syntax import UnparsableError, keep_freed_memory, parsing

# Below this much source for each process, starting one costs more than it saves.
BYTES_PER_JOB = 400_000
_MAX_JOBS = 16


class Batch(NamedTuple):
    """By content key: the record of each source that parsed, and the others' error."""

    records: dict[bytes, bytes]
    failures: dict[bytes, UnparsableError]


def parse_batch(
    sources: dict[bytes, bytes],
    jobs: int | None,
    progress: Callable[[int, int], None] | None,
) -> Batch:
    batch = Batch({}, {})
    keys = sorted(sources, key=lambda key: len(sources[key]), reverse=True)
    texts = [sources[key] for key in keys]

    def parse_here(positions: Iterable[int], *, show_progress: bool) -> None:
        with parsing():
            for position in positions:
                _parse_into(batch, keys[position], texts[position])
                if progress and show_progress:
                    progress(position, len(keys))

    shares = sum(map(len, texts)) // BYTES_PER_JOB
    if shares:
        keep_freed_memory()
    worker_count = min(jobs or _cores(), shares) - 1
    if worker_count > 0:
        from pytest_gates.code.scan import workers

        with workers.started(worker_count, texts) as (running, own_share):
            parse_here(own_share, show_progress=True)
            for worker in running:
                _keep_records(batch, keys, workers.collect(worker))
    # With workers, this is what one could not parse, or did not live to parse.
    done = batch.records.keys() | batch.failures.keys()
    remaining = [position for position, key in enumerate(keys) if key not in done]
    parse_here(remaining, show_progress=worker_count <= 0)
    if progress:
        progress(len(keys), len(keys))
    return batch


def _parse_into(batch: Batch, key: bytes, source: bytes) -> None:
    try:
        batch.records[key] = extract.extract(source)
    except UnparsableError as error:
        batch.failures[key] = error.with_traceback(None)


def _keep_records(batch: Batch, keys: list[bytes], by_position: dict[int, bytes]) -> None:
    for position, record in by_position.items():
        batch.records[keys[position]] = record


def _cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MAX_JOBS)
