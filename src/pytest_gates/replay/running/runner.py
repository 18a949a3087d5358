"""Replaying episodes K times, with or without pytest."""

import asyncio
import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import replace
from inspect import iscoroutinefunction
from itertools import product
from pathlib import Path
from typing import Any

from pytest_gates.core.config.declaring import override
from pytest_gates.core.config.tables import ReplayOptions, StagnationOptions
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
from pytest_gates.replay.metrics.summary import ReplayReport, Source, report_on
from pytest_gates.replay.records import ReplayRecord, digest, plain
from pytest_gates.replay.running.agent_code import code_hash
from pytest_gates.replay.running.calling import Caller, Chain, Schedule
from pytest_gates.replay.running.job import Job, Resume, Setup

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
_NOT_LOGGED = (None, Origin())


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
        progress: Callable[[int, int], None] | None = None,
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
            searching=StagnationOptions(),
        )

    def run(self, agent: Agents, episodes: Iterable[EpisodeSpec], **changes: Any) -> ReplayReport:
        """Replay the episodes under `agent(input, seed)`, which is sync or async.

        A mapping gives an agent for each agent type.
        """
        return _Run(agent, episodes, self._given(changes)).report(Caller())

    async def run_async(
        self, agent: Agents, episodes: Iterable[EpisodeSpec], **changes: Any
    ) -> ReplayReport:
        """`run` for an agent whose clients belong to the asyncio loop that is already running.

        Cancelling it cancels the async calls under way, and starts no more.
        """
        try:
            caller = Caller(asyncio.get_running_loop())
        except RuntimeError:
            raise GatesError(_NEEDS_ASYNCIO) from None
        setup = self._given(changes)
        try:
            return await asyncio.to_thread(lambda: _Run(agent, episodes, setup).report(caller))
        finally:
            caller.gave_up.set_result(None)

    def _given(self, changes: dict[str, Any]) -> Setup:
        """The setup of one run, with its own keywords checked and applied."""
        own = {name: changes.pop(name) for name in _OWN_KEYWORDS if name in changes}
        setup = replace(self._setup, **own)
        if setup.resume and not (setup.log and setup.run_id):
            raise GatesError("resuming needs the log, and the run id that the first run was given")
        return replace(
            setup,
            options=override(setup.options, **changes),
            searching=override(setup.searching, **(setup.stagnation or {})),
        )


def random_id() -> str:
    return os.urandom(6).hex()


class _Run:
    """One run: its replays, and where each goes once it is judged."""

    def __init__(self, agent: Agents, episodes: Iterable[EpisodeSpec], setup: Setup) -> None:
        self.setup = setup
        self.agents = agent if isinstance(agent, Mapping) else {setup.agent_type: agent}
        episodes = checked_episodes(episodes)
        planned = len(episodes) * setup.options.k
        self.total = len(self.agents) * planned
        self._check()

        self.jobs: list[Job] = []
        # The jobs that each replay must take in order: all under a lever with state, else one.
        self.chains: list[list[Job]] = []
        for name, one in self.agents.items():
            jobs = [Job(name, one, episode, at, setup) for at, episode in enumerate(episodes)]
            self.jobs += jobs
            self.chains += [jobs] if keeps_state(one) else [[job] for job in jobs]

        self.log = os.fspath(setup.log or "")
        # The fields that each of its lines in the log has.
        self.origin = {
            "run_id": stored_name(setup.run_id or setup.unnamed_run),
            "attempt": random_id(),
            "test": "" if setup.run_id else setup.test,
            "planned": planned,
        }
        # The hash of each agent type's code, where there is a log.
        self.codes: dict[str, str] = {}
        self.logged: _Logged = {}
        self.notices: list[Problem] = []
        self.done = self.reused = 0

    def report(self, caller: Caller) -> ReplayReport:
        setup = self.setup
        if self.log:
            self._hash_code_and_inputs()
        if setup.resume and os.path.exists(self.log):
            self._continue_last_attempt()

        replays = range(setup.options.k)
        with appending(Path(self.log)) if self.log else nullcontext() as append:
            self._advance(0)
            has_judge = any(job.benchmark.has_judge for job in self.jobs)
            Schedule(
                (self._play(*chain, append) for chain in product(self.chains, replays)),
                caller,
                setup.executor,
                setup.options.concurrency,
                is_async=all(map(iscoroutinefunction, self.agents.values())),
                is_quick=not (has_judge or setup.key or self.logged),
            ).run()
        if setup.resume:
            self._note(
                f"reused {self.reused:,} of {count(self.done, 'replay')} of run '{setup.run_id}'"
            )

        by_name = {(job.names["agent_type"], job.id): job for job in self.jobs}
        source = Source(
            notices=tuple(self.notices),
            reused=self.reused,
            evidence=lambda result: by_name[result.agent_type, result.episode].evidence(result),
        )
        records = (job.records[replay] for job in self.jobs for replay in replays)
        return report_on(records, setup.options, source)

    def _check(self) -> None:
        if not self.agents or not all(map(callable, self.agents.values())):
            raise GatesError(
                "the agent must be a callable of (input, seed), or a mapping from agent type to one"
            )
        if self.total > MAX_REPLAYS:
            raise GatesError(
                f"a run may have at most {MAX_REPLAYS:,} replays; lower k, or split the episodes"
            )

    def _play(self, jobs: list[Job], replay: int, append: Callable[[str], None] | None) -> Chain:
        """Take a chain's replays from the log, up to the first that must be run."""
        logged = self.logged
        state = None
        for job in jobs:
            before, origin = logged.get((*job.stored_names, job.input_hash, replay), _NOT_LOGGED)
            if before and (record := (yield from job.judge_again(before, origin))):
                self.reused += 1
                is_news = record.correct != before.correct
            else:
                logged = {}
                code = self.codes.get(job.stored_names[0], "")
                record, origin = yield from job.play(replay, state, self.origin | {"code": code})
                is_news = True
            if append and is_news:
                append(line_text(record, origin))
            job.records[replay] = record
            state = origin.state
            self._advance(1)

    def _advance(self, replays: int) -> None:
        self.done += replays
        if self.setup.progress:
            self.setup.progress(self.done, self.total)

    def _note(self, message: str) -> None:
        self.notices.append(Problem(message, self.log))

    def _hash_code_and_inputs(self) -> None:
        """Note what the answers depend on, which includes the earlier jobs of a chain."""
        for name, agent in self.agents.items():
            self.codes[stored_name(name)] = code_hash(agent, self.setup.key)

        for jobs in self.chains:
            earlier = None
            for job in jobs:
                try:
                    inputs = [plain(job.episode.input), self.setup.options.seed, earlier]
                    job.input_hash = earlier = digest(canonical(inputs))
                except RecursionError:
                    raise GatesError(
                        f"the input of episode '{job.id}' refers to itself, so it cannot be logged"
                    ) from None

    def _continue_last_attempt(self) -> None:
        """Take up the run's last attempt at these jobs, unless other code gave its answers."""
        wanted = {job.stored_names for job in self.jobs}
        attempt = ""
        for _, record, origin in read_lines(self.log, self.notices):
            job = (record.agent_type, record.episode)
            if origin.run_id != self.origin["run_id"] or job not in wanted:
                continue
            if origin.attempt != attempt:
                attempt = origin.attempt
                self.logged.clear()
            self.logged[*job, origin.input_hash, record.replay] = record, origin

        if self.setup.resume != "any-code" and self._has_other_code():
            self.logged.clear()  # A new attempt, so that no reader mixes the answers of the two.
        elif attempt:
            self.origin["attempt"] = attempt

    def _has_other_code(self) -> bool:
        """Whether other code gave any of the logged answers. An older log does not say."""
        codes = {(record.agent_type, origin.code) for record, origin in self.logged.values()}
        if any(code and code != self.codes[name] for name, code in codes):
            self._note(
                "the agent's code has changed, so the run starts afresh; to reuse the answers "
                'of other code, give resume="any-code" or --resume-any-code'
            )
            return True
        if not all(code for _, code in codes):
            self._note("does not say which code answered; if the agent has changed, do not resume")
        return False
