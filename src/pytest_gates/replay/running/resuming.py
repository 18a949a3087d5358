"""Which logged replays a resumed run may reuse."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pytest_gates.core.documents.json_reader import canonical
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.replay.actions import digest, plain
from pytest_gates.replay.lever_base import keeps_state
from pytest_gates.replay.log.lines import Origin, line_text, read_lines
from pytest_gates.replay.record import ReplayRecord
from pytest_gates.replay.running.job import Job

# The levers' state after the last reused episode, by agent type and replay.
States = dict[tuple[str, int], dict[str, Any]]
_Logged = dict[tuple[str, str, str, int], tuple[ReplayRecord, Origin]]


class Resumed(NamedTuple):
    """Where a run goes on from.

    `corrections` are lines for the replays that today's benchmark judges differently.
    """

    attempt: str
    states: States
    corrections: list[str]


def hash_inputs(jobs: Sequence[Job], seed: int) -> None:
    """Give each job a hash of what its answers depend on.

    Under a lever that keeps state, that includes the earlier episodes.
    """
    earlier: dict[str, str] = {}
    for job in jobs:
        try:
            inputs = [plain(job.episode.input), seed, earlier.get(job.agent_type)]
            job.input_hash = digest(canonical(inputs))
        except RecursionError:
            raise GatesError(
                f"the input of episode '{job.id}' refers to itself, so it cannot be logged"
            ) from None
        if keeps_state(job.agent):
            earlier[job.agent_type] = job.input_hash


def reuse_logged(
    jobs: Sequence[Job], k: int, log: Path, run_id: str, notices: list[Problem]
) -> Resumed:
    """Fill the jobs' records from the run's last attempt."""
    attempt, logged = _last_attempt(jobs, log, run_id, notices)
    resumed = Resumed(attempt, {}, [])
    # Under a lever that keeps state, nothing after a missing episode can be reused.
    broken: set[tuple[str, int]] = set()
    for job in jobs:
        for replay in range(k):
            chain = (job.agent_type, replay)
            found = logged.get((job.agent_type, job.id, job.input_hash, replay))
            if found and chain not in broken and _reuse(job, *found, resumed):
                _, origin = found
                resumed.states[chain] = origin.state or {}
            elif keeps_state(job.agent):
                broken.add(chain)
    return resumed


def _reuse(job: Job, logged: ReplayRecord, origin: Origin, resumed: Resumed) -> bool:
    """Put a logged replay in its job, and say whether that could be done."""
    options = job.rules.options
    needs_trace = options.max_steps is not None or options.max_stuck is not None
    if needs_trace and logged.trace_steps is None and logged.outcome not in ("error", "abstained"):
        return False
    record = job.judged_again(logged, origin)
    if record.correct != logged.correct:
        if job.benchmark.has_predicate:
            # It may rule otherwise only because JSON has lost the action's own type.
            return False
        resumed.corrections.append(line_text(record, origin))
    job.records[record.replay] = record
    return True


def _last_attempt(
    jobs: Sequence[Job], log: Path, run_id: str, notices: list[Problem]
) -> tuple[str, _Logged]:
    """The id and the replays of the run's last attempt at these jobs."""
    if not log.exists():
        return "", {}
    wanted = {(job.agent_type, job.id) for job in jobs}
    attempt = ""
    logged: _Logged = {}
    for _, record, origin in read_lines(log, str(log), notices):
        if origin.run_id != run_id or (record.agent_type, record.episode) not in wanted:
            continue
        if origin.attempt != attempt:
            attempt = origin.attempt
            logged.clear()
        key = (record.agent_type, record.episode, origin.input_hash, record.replay)
        logged[key] = (record, origin)
    return attempt, logged
