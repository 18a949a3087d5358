"""Which logged replays a resumed run may reuse."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pytest_gates.base.errors import Problem
from pytest_gates.base.json_reader import canonical
from pytest_gates.replay.actions import digest, plain
from pytest_gates.replay.job import Job
from pytest_gates.replay.lever import keeps_state
from pytest_gates.replay.log_lines import Origin, read_lines
from pytest_gates.replay.record import ReplayRecord

# The levers' state after the last reused episode, by agent type and replay.
States = dict[tuple[str, int], dict[str, Any]]
_Logged = dict[tuple[str, str, str, int], tuple[ReplayRecord, Origin]]


def hash_inputs(jobs: Sequence[Job], seed: int) -> None:
    """Under a lever that keeps state, an answer depends on the earlier episodes too."""
    earlier: dict[str, str] = {}
    for job in jobs:
        job.input_hash = digest(canonical([plain(job.episode.input), seed, earlier.get(job.agent_type)]))
        if keeps_state(job.agent):
            earlier[job.agent_type] = job.input_hash


def reuse_logged(jobs: Sequence[Job], k: int, log: Path, run_id: str, notices: list[Problem]) -> tuple[str, States]:
    """Fill the jobs' records from the run's last attempt, and give that attempt's name."""
    attempt, logged = _last_attempt(jobs, log, run_id, notices)
    states: States = {}
    broken: set[tuple[str, int]] = set()
    for job in jobs:
        for replay in range(k):
            chain = (job.agent_type, replay)
            found = logged.get((job.agent_type, job.id, job.input_hash, replay))
            if found and chain not in broken:
                job.records[replay] = job.judged_again(*found)
                states[chain] = found[1].state or {}
            elif keeps_state(job.agent):
                broken.add(chain)
    return attempt, states


def _last_attempt(jobs: Sequence[Job], log: Path, run_id: str, notices: list[Problem]) -> tuple[str, _Logged]:
    wanted = {(job.agent_type, job.id) for job in jobs}
    attempt = ""
    logged: _Logged = {}
    for _, record, origin in read_lines(log, str(log), notices) if log.exists() else ():
        if origin.run_id == run_id and (record.agent_type, record.episode) in wanted:
            if origin.attempt != attempt:
                attempt = origin.attempt
                logged.clear()
            logged[record.agent_type, record.episode, origin.input_hash, record.replay] = (record, origin)
    return attempt, logged
