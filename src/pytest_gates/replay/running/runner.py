"""Replaying episodes K times, with or without pytest."""

import asyncio
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, Executor, Future
from contextlib import ExitStack
from dataclasses import replace
from inspect import iscoroutinefunction
from itertools import groupby, product
from operator import attrgetter
from pathlib import Path
from typing import Any

from pytest_gates.core.config.declaring import override
from pytest_gates.core.config.tables import ReplayOptions
from pytest_gates.core.documents.json_reader import canonical
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.words import count
from pytest_gates.replay.episodes import (
    DEFAULT_GROUP,
    Agent,
    EpisodeSpec,
    Key,
    checked_episodes,
    stored_name,
)
from pytest_gates.replay.levers.base import keeps_state
from pytest_gates.replay.log.lines import Origin, line_text, read_lines
from pytest_gates.replay.log.writer import appending
from pytest_gates.replay.metrics.summary import ReplayReport, Source, summarise
from pytest_gates.replay.records import ReplayRecord, digest, plain
from pytest_gates.replay.running.agent_code import code_hash
from pytest_gates.replay.running.calling import Caller, Chain, Schedule
from pytest_gates.replay.running.job import Job, Progress, Resume, Setup

MAX_REPLAYS = 10_000_000
_NEEDS_ASYNCIO = (
    "run_async needs asyncio, on which replays are scheduled and timed; under trio, "
    "call `run` from a plain test with an agent that calls `trio.run`"
)
# Any other keyword is a key of `[tool.gates.replay]`.
_OWN_KEYWORDS = (
    "key",
    "agent_type",
    "expected_by_family",
    "executor",
    "progress",
    "log",
    "run_id",
    "resume",
    "stagnation",
)

Agents = Agent | Mapping[str, Agent]
# By agent type, episode, input hash and replay.
_Logged = dict[tuple[str, str, str, int], tuple[ReplayRecord, Origin]]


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
        resume: Resume = False,
        stagnation: Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> None:
        self._setup = Setup(
            override(ReplayOptions(), **settings),
            key,
            agent_type,
            expected_by_family,
            executor,
            progress,
            log,
            run_id,
            resume,
            stagnation,
            unnamed_run=random_id(),
        )

    def run(self, agent: Agents, episodes: Iterable[EpisodeSpec], **changes: Any) -> ReplayReport:
        """Replay the episodes under `agent(input, seed)`, which is sync or async.

        A mapping gives an agent for each agent type.
        """
        return self._run(agent, episodes, changes, None)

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
            return await asyncio.to_thread(self._run, agent, episodes, changes, caller)
        finally:
            caller.gave_up.set_result(None)

    def _run(
        self,
        agent: Agents,
        episodes: Iterable[EpisodeSpec],
        changes: dict[str, Any],
        caller: Caller | None,
    ) -> ReplayReport:
        own = {name: changes.pop(name) for name in _OWN_KEYWORDS if name in changes}
        setup = replace(self._setup, caller=caller, **own)
        setup = replace(
            setup,
            options=override(setup.options, **changes),
            searching=override(setup.searching, **(setup.stagnation or {})),
        )
        if setup.resume and not (setup.log and setup.run_id):
            raise GatesError("resuming needs the log, and the run id that the first run was given")
        agents = agent if isinstance(agent, Mapping) else {setup.agent_type: agent}
        return _Run(agents, checked_episodes(episodes), setup).report()


def random_id() -> str:
    return os.urandom(6).hex()


class _Run:
    """One run: which replays are left to make, and where each goes once it is judged."""

    def __init__(
        self, agents: Mapping[str, Agent], episodes: Sequence[EpisodeSpec], setup: Setup
    ) -> None:
        self.setup = setup
        self.replays = range(setup.options.k)
        planned = len(episodes) * setup.options.k
        self.total = len(agents) * planned
        if not agents or not all(map(callable, agents.values())):
            raise GatesError(
                "the agent must be a callable of (input, seed), or a mapping from agent type to one"
            )
        if self.total > MAX_REPLAYS:
            raise GatesError(
                f"a run may have at most {MAX_REPLAYS:,} replays; lower k, or split the episodes"
            )
        self.jobs = [
            Job(agent_type, agent, episode, position, setup)
            for agent_type, agent in agents.items()
            for position, episode in enumerate(episodes)
        ]
        self.origin = Origin(
            run_id=stored_name(setup.run_id or setup.unnamed_run),
            attempt=random_id(),
            test="" if setup.run_id else setup.test,
            planned=planned,
        )
        # The levers' state after the last episode so far, by agent type and replay.
        self.states: dict[tuple[str, int], dict[str, Any] | None] = {}
        # The hash of each agent type's code, where there is a log.
        self.codes = {
            stored_name(name): code_hash(agent, setup.key)
            for name, agent in agents.items()
            if setup.log
        }
        self.notices: list[Problem] = []
        self.append: Callable[[str], None] | None = None
        self.done = 0

    def report(self) -> ReplayReport:
        setup = self.setup
        with ExitStack() as stack:
            if setup.log:
                self._open_log(Path(setup.log), stack)
            reused = sum(len(job.records) for job in self.jobs)
            self._advance(reused)
            self._call_all()
        if setup.resume:
            message = f"reused {reused:,} of {count(self.done, 'replay')} of run '{setup.run_id}'"
            self.notices.append(Problem(message, str(setup.log)))
        jobs = {(job.agent_type, job.id): job for job in self.jobs}
        source = Source(
            notices=tuple(self.notices),
            reused=reused,
            evidence=lambda result: jobs[result.agent_type, result.episode].evidence(result),
        )
        records = (job.records[replay] for job in self.jobs for replay in self.replays)
        return summarise(records, setup.options, source)

    def _open_log(self, log: Path, stack: ExitStack) -> None:
        """Have each replay appended to the log, and reuse what a resumed run can."""
        self._hash_inputs()
        logged = self._last_attempt(log) if self.setup.resume and log.exists() else {}
        self.append = stack.enter_context(appending(log, str(log)))
        if logged:
            reusing = (self._reuse(jobs, replay, logged) for jobs, replay in self._chains())
            Schedule(reusing, self.setup.caller).run_in_turn()

    def _chains(self) -> Iterator[tuple[list[Job], int]]:
        """The jobs that each replay must take in order: all under a lever with state, else one."""
        for _, grouped in groupby(self.jobs, attrgetter("agent_type")):
            jobs = list(grouped)
            chains = [jobs] if keeps_state(jobs[0].agent) else [[job] for job in jobs]
            yield from product(chains, self.replays)

    def _call_all(self) -> None:
        schedule = Schedule((self._play(*chain) for chain in self._chains()), self.setup.caller)
        concurrency = min(self.setup.options.concurrency or 1, self.total)
        if self.setup.executor:
            schedule.run_on_executor(self.setup.executor.submit, self.setup.options.concurrency)
        elif all(iscoroutinefunction(job.agent) for job in self.jobs):
            schedule.run_on_loop(concurrency)
        elif concurrency > 1:
            schedule.run_on_threads(concurrency)
        else:
            schedule.run_in_turn()
        if schedule.is_cancelled:
            raise CancelledError

    def _play(self, jobs: list[Job], replay: int) -> Chain:
        state = self.states.get((jobs[0].agent_type, replay))
        for job in jobs:
            if replay not in job.records:
                record, origin = yield from job.play(replay, state, self.origin)
                job.records[replay] = record
                state = origin.state
                if self.append:
                    code = self.codes[stored_name(job.agent_type)]
                    self.append(line_text(record, origin._replace(code=code)))
                self._advance(1)

    def _reuse(self, jobs: list[Job], replay: int, logged: _Logged) -> Chain:
        """Take a chain's replays from the log, up to the first that must be run again."""
        for job in jobs:
            found = logged.get((*job.stored_names, job.input_hash, replay))
            if not found:
                return
            before, origin = found
            record = yield from job.judge_again(before, origin)
            if not record:
                return
            job.records[replay] = record
            self.states[job.agent_type, replay] = origin.state
            if self.append and record.correct != before.correct:
                self.append(line_text(record, origin))

    def _advance(self, replays: int) -> None:
        self.done += replays
        if self.setup.progress:
            self.setup.progress(self.done, self.total)

    def _hash_inputs(self) -> None:
        """Give each job a hash of what its answers depend on.

        Under a lever that keeps state, that includes the earlier episodes.
        """
        earlier: dict[str, str] = {}
        for job in self.jobs:
            try:
                given = plain(job.episode.input)
                inputs = [given, self.setup.options.seed, earlier.get(job.agent_type)]
                job.input_hash = digest(canonical(inputs))
            except RecursionError:
                raise GatesError(
                    f"the input of episode '{job.id}' refers to itself, so it cannot be logged"
                ) from None
            if keeps_state(job.agent):
                earlier[job.agent_type] = job.input_hash

    def _last_attempt(self, log: Path) -> _Logged:
        """The replays of the run's last attempt at these jobs, which this one then continues."""
        wanted = {job.stored_names for job in self.jobs}
        attempt = ""
        logged: _Logged = {}
        for _, record, origin in read_lines(log, str(log), self.notices):
            job = (record.agent_type, record.episode)
            if origin.run_id != self.origin.run_id or job not in wanted:
                continue
            if origin.attempt != attempt:
                attempt = origin.attempt
                logged.clear()
            logged[*job, origin.input_hash, record.replay] = record, origin
        if self.setup.resume != "any-code" and self._has_other_code(logged):
            return {}  # A new attempt, so that no reader mixes the answers of the two.
        if attempt:
            self.origin = self.origin._replace(attempt=attempt)
        return logged

    def _has_other_code(self, logged: _Logged) -> bool:
        """Whether other code gave any of these answers. An older log does not say."""
        codes = {(record.agent_type, origin.code) for record, origin in logged.values()}
        if any(code and code != self.codes[name] for name, code in codes):
            message = (
                "the agent's code has changed, so the run starts afresh; to reuse the answers "
                'of other code, give resume="any-code" or --resume-any-code'
            )
            self.notices.append(Problem(message, str(self.setup.log)))
            return True
        if not all(code for _, code in codes):
            message = "does not say which code answered; if the agent has changed, do not resume"
            self.notices.append(Problem(message, str(self.setup.log)))
        return False
