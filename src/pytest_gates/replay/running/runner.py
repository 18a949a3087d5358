"""Replaying episodes K times, with or without pytest."""

import asyncio
import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import CancelledError, Executor, Future
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from inspect import iscoroutinefunction
from pathlib import Path
from typing import Any

from pytest_gates.core.config.declaring import override
from pytest_gates.core.config.tables import ReplayOptions
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.words import count
from pytest_gates.replay.episodes import (
    DEFAULT_GROUP,
    Agent,
    EpisodeSpec,
    Key,
    checked_episodes,
    tidy_name,
)
from pytest_gates.replay.lever_base import keeps_state
from pytest_gates.replay.log.lines import Origin
from pytest_gates.replay.log.writer import appending
from pytest_gates.replay.metrics.limits import Context
from pytest_gates.replay.metrics.summary import ReplayReport, summarise
from pytest_gates.replay.metrics.tally import EpisodeResult
from pytest_gates.replay.metrics.wording import shown
from pytest_gates.replay.record import ReplayRecord
from pytest_gates.replay.running.calling import Caller
from pytest_gates.replay.running.job import Job, Rules
from pytest_gates.replay.running.resuming import Resumed, States, hash_inputs, reuse_logged
from pytest_gates.replay.running.schedule import Schedule
from pytest_gates.replay.running.session import Progress, Session
from pytest_gates.replay.running.tracing import Tracing

MAX_REPLAYS = 10_000_000
_NEEDS_ASYNCIO = (
    "run_async needs asyncio, on which replays are scheduled and timed; under trio, "
    "call `run` from a plain test with an agent that calls `trio.run`"
)

Agents = Agent | Mapping[str, Agent]


class ReplayRunner:
    """Replays episodes K times, and reports how often the agent is wrong and how it scatters.

    `settings` are the keys of `[tool.gates.replay]`. `run` takes the same keywords, for one run.
    """

    def __init__(
        self,
        *,
        key: Key | None = None,
        agent_type: str = DEFAULT_GROUP,
        expected_by_family: Mapping[str, Any] | None = None,
        executor: Executor | None = None,
        progress: Progress | None = None,
        log: str | os.PathLike[str] | None = None,
        run_id: str | None = None,
        resume: bool = False,
        stagnation: Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> None:
        self._options = override(ReplayOptions(), **settings)
        self._key = key
        self._agent_type = agent_type
        self._expected_by_family = expected_by_family or {}
        self._executor = executor
        self._progress = progress
        self._log = log
        self._run_id = run_id
        self._resume = resume
        self._unnamed_run = _random_id()
        self._test = ""
        self._stagnation = stagnation or {}
        self._tracing = Tracing()

    def run(self, agent: Agents, episodes: Iterable[EpisodeSpec], **changes: Any) -> ReplayReport:
        """Replay the episodes under `agent(input, seed)`, which is sync or async.

        A mapping gives an agent for each agent type.
        """
        return self._with(changes)._run(agent, episodes, None)

    async def run_async(
        self, agent: Agents, episodes: Iterable[EpisodeSpec], **changes: Any
    ) -> ReplayReport:
        """`run` for an agent whose clients belong to the asyncio loop that is already running.

        Cancelling it cancels the async calls under way, and starts no more.
        """
        try:
            caller = Caller(asyncio.get_running_loop(), Future())
        except RuntimeError:
            raise GatesError(_NEEDS_ASYNCIO) from None
        try:
            return await asyncio.to_thread(self._with(changes)._run, agent, episodes, caller)
        finally:
            caller.gave_up.set_result(None)

    def _with(self, changes: dict[str, Any]) -> "ReplayRunner":
        """A runner for the same run and test, with some keywords changed."""
        keywords: dict[str, Any] = {
            "key": self._key,
            "agent_type": self._agent_type,
            "expected_by_family": self._expected_by_family,
            "executor": self._executor,
            "progress": self._progress,
            "log": self._log,
            "run_id": self._run_id,
            "resume": self._resume,
            "stagnation": self._stagnation,
            **vars(self._options),
            **changes,
        }
        runner = ReplayRunner(**keywords)
        runner._unnamed_run = self._unnamed_run
        runner._test = self._test
        runner._tracing = self._tracing
        return runner

    def _run(
        self, agent: Agents, episodes: Iterable[EpisodeSpec], caller: Caller | None
    ) -> ReplayReport:
        agents = agent if isinstance(agent, Mapping) else {self._agent_type: agent}
        jobs = self._jobs(agents, checked_episodes(episodes), caller)
        is_remote = self._executor is not None
        session = Session(jobs, self._options, self._progress, caller, is_remote=is_remote)
        notices: list[Problem] = []
        with ExitStack() as stack:
            states = self._open_log(session, stack, notices)
            reused = sum(len(job.records) for job in jobs)
            session.advance(reused)
            self._call_all(session, states, caller)
        if self._resume:
            message = (
                f"reused {reused:,} of {count(session.done, 'replay')} of run '{self._run_id}'"
            )
            notices.append(Problem(message, str(self._log)))
        notices += _doubtful_counts(jobs)
        records = (job.records[replay] for job in jobs for replay in range(self._options.k))
        evidence = partial(_evidence, {(job.agent_type, job.id): job for job in jobs})
        context = Context(notices=tuple(notices), reused=reused, evidence=evidence)
        return summarise(records, self._options, context)

    def _call_all(self, session: Session, states: States, caller: Caller | None) -> None:
        schedule = Schedule(session.first_tasks(states), session.call_of, session.finish)
        if caller:
            caller.gave_up.add_done_callback(lambda _: schedule.stop())
        if self._executor is None and all(iscoroutinefunction(job.agent) for job in session.jobs):
            schedule.run_on_loop(self._options.concurrency, caller)
        else:
            schedule.run(self._options.concurrency, self._executor)
        if schedule.is_stopped:
            raise CancelledError

    def _jobs(
        self, agents: Mapping[str, Agent], episodes: Sequence[EpisodeSpec], caller: Caller | None
    ) -> list[Job]:
        if not agents or not all(map(callable, agents.values())):
            raise GatesError(
                "the agent must be a callable of (input, seed), or a mapping from agent type to one"
            )
        if len(agents) * len(episodes) * self._options.k > MAX_REPLAYS:
            raise GatesError(
                f"a run may have at most {MAX_REPLAYS:,} replays; lower k, or split the episodes"
            )
        searching = override(self._tracing.options, **self._stagnation)
        rules = Rules(self._key, self._options, replace(self._tracing, options=searching), caller)
        return [
            Job(str(agent_type), agent, episode, position, self._expected(episode), rules)
            for agent_type, agent in agents.items()
            for position, episode in enumerate(episodes)
        ]

    def _expected(self, episode: EpisodeSpec) -> Any:
        if episode.expected is None:
            return self._expected_by_family.get(episode.family)
        return episode.expected

    def _open_log(self, session: Session, stack: ExitStack, notices: list[Problem]) -> States:
        """Connect the session to the log, if there is one, and reuse what a resumed run can."""
        if self._resume and not (self._log and self._run_id):
            raise GatesError("resuming needs the log, and the run id that the first run was given")
        if not self._log:
            return {}
        log = Path(self._log)
        run_id = tidy_name(self._run_id or self._unnamed_run)
        hash_inputs(session.jobs, self._options.seed)
        if self._resume:
            resumed = reuse_logged(session.jobs, self._options.k, log, run_id, notices)
        else:
            resumed = Resumed(attempt="", states={}, corrections=[])
        episode_ids = {job.id for job in session.jobs}
        session.origin = Origin(
            run_id=run_id,
            attempt=resumed.attempt or _random_id(),
            test="" if self._run_id else self._test,
            planned=len(episode_ids) * self._options.k,
        )
        session.append = stack.enter_context(appending(log, str(log)))
        session.append("".join(resumed.corrections))
        return resumed.states


def _random_id() -> str:
    return os.urandom(6).hex()


def _doubtful_counts(jobs: Sequence[Job]) -> list[Problem]:
    """A notice if a judge's whole number passed, since it may have been a mark out of ten."""
    for job in jobs:
        if job.benchmark.count:
            message = (
                f"a judge of episode '{shown(job.id)}' returned {job.benchmark.count}, which "
                "counts as a yes; give min_score if it is a score, or return True or False"
            )
            return [Problem(message)]
    return []


def _evidence(jobs: Mapping[tuple[str, str], Job], result: EpisodeResult) -> list[str]:
    """Lines on a failing episode: its benchmark, its first exception, and how to rerun it."""
    job = jobs[result.agent_type, result.episode]
    lines = []
    if job.benchmark.text:
        lines.append(f"expected {shown(job.benchmark.text)}")
    if job.benchmark.fault:
        lines.append(f"the judge failed, which counts as a no: {job.benchmark.fault}")
    crashed = [replay for replay, record in job.records.items() if record.error]
    if crashed:
        lines.append(job.records[min(crashed)].message)
    replay = result._example.replay if result._example else 0
    lines.append(_how_to_rerun(job, job.records[replay]))
    return lines


def _how_to_rerun(job: Job, record: ReplayRecord) -> str:
    if keeps_state(job.agent):
        episodes = f"episodes[:{job.position + 1}]"
    else:
        episodes = f"[episodes[{job.position}]]"
    keywords = f"k=1, seed={record.seed}"
    if job.key:
        keywords += ", key=key"
    return f"rerun replay {record.replay} alone: replay(agent, {episodes}, {keywords})"
