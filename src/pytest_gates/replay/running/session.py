"""One run of replays: what is left to call, and what happens to each answer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from pytest_gates.core.config.tables import ReplayOptions
from pytest_gates.replay.lever_base import Lever, Turn, keeps_state
from pytest_gates.replay.log.lines import Origin, line_text
from pytest_gates.replay.running.calling import Call, Caller, CallResult, make_call
from pytest_gates.replay.running.job import Job, Judged
from pytest_gates.replay.running.resuming import States

Progress = Callable[[int, int], None]


class Task(NamedTuple):
    """One replay that is still to be made, and the state that its levers start from.

    With `judged` it has its answer, and its async judges are still to be awaited.
    """

    job: Job
    replay: int
    state: dict[str, Any]
    judged: Judged | None = None


class Session:
    """The progress of one run.

    `append` writes a line of the log, under `origin`. Async agents run on the loop of `caller`,
    or else on the shared one. `is_remote` says that calls go to an executor.
    """

    def __init__(
        self,
        jobs: Sequence[Job],
        options: ReplayOptions,
        progress: Progress | None,
        caller: Caller | None,
        *,
        is_remote: bool,
    ) -> None:
        self.jobs = jobs
        self.options = options
        self.progress = progress
        # An executor's calls may go to other processes, which cannot reach the caller's loop.
        self.caller = None if is_remote else caller
        self.is_remote = is_remote
        self.timeout = None if options.timeout is None else float(options.timeout)
        self.append: Callable[[str], None] | None = None
        self.origin = Origin()
        self.done = 0
        # Under a lever that keeps state, a replay's next episode waits for the one before.
        self.following = {
            job: next_job
            for job, next_job in pairwise(jobs)
            if job.agent_type == next_job.agent_type and keeps_state(job.agent)
        }

    def first_tasks(self, states: States) -> Iterator[Task]:
        """The tasks that wait for no other."""
        started: set[tuple[str, int]] = set()
        for job in self.jobs:
            for replay in range(self.options.k):
                chain = (job.agent_type, replay)
                if replay not in job.records and chain not in started:
                    if keeps_state(job.agent):
                        started.add(chain)
                    yield Task(job, replay, states.get(chain, {}))

    def call_of(self, task: Task) -> Call:
        job, replay, state, judged = task
        if judged:
            return job.judges_call(judged.record.correct)
        turn = None
        if isinstance(job.agent, Lever):
            turn = Turn(job.key, job.features, dict(state), min_score=self.options.min_score)
        seed = self.options.seed + replay
        return Call(job.agent, job.episode.input, seed, turn, self.timeout, self.caller)

    def finish(self, task: Task, result: CallResult) -> Task | None:
        """Record and log an answer, and give the task that was waiting for it."""
        job, replay, state, judged = task
        answer, turn = result
        if judged:
            correct = job.settled(judged.record.correct, answer)
            judged = judged._replace(record=replace(judged.record, correct=correct))
        else:
            judged = job.judge(replay, self.options.seed + replay, answer, turn)
            state = dict(turn.state) if turn else {}
        if judged.awaits_judge:
            return self._await_judges(Task(job, replay, state, judged))
        job.records[replay] = judged.record
        if self.append:
            self.append(self._line(job, judged, state))
        self.advance(1)
        if job in self.following:
            return Task(self.following[job], replay, state)
        return None

    def advance(self, replays: int) -> None:
        self.done += replays
        if self.progress:
            self.progress(self.done, len(self.jobs) * self.options.k)

    def _await_judges(self, task: Task) -> Task | None:
        """Queue them like any call, but for an executor, to which a coroutine cannot be sent."""
        if self.is_remote:
            return self.finish(task, make_call(self.call_of(task)))
        return task

    def _line(self, job: Job, judged: Judged, state: dict[str, Any]) -> str:
        origin = self.origin._replace(
            input_hash=job.input_hash,
            stepwise=judged.stepwise,
            judged_live=judged.live,
            state=state,
        )
        return line_text(judged.record, origin)
