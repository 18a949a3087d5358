"""The report on a log of any length, whose lines may come in any order."""

import os
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from pytest_gates.core.config.declaring import override
from pytest_gates.core.config.tables import ReplayOptions
from pytest_gates.core.disk_sort import Row, sorted_on_disk
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.gc_pause import without_collection
from pytest_gates.core.words import count, suggest
from pytest_gates.replay.log.lines import NO_REPLAY, Origin, read_lines
from pytest_gates.replay.metrics.limits import Context
from pytest_gates.replay.metrics.summary import ReplayReport, Summary
from pytest_gates.replay.metrics.tally import Tally
from pytest_gates.replay.metrics.wording import shown
from pytest_gates.replay.record import ReplayRecord, Trajectory, total_payoff, trajectory_of

MAX_LISTED_EPISODES = 10_000
_ROWS_IN_MEMORY = 100_000
# A row starts with its agent type, episode and test.
_EPISODE_OF_ROW = itemgetter(0, 1, 2)


def read_log(
    path: str | os.PathLike[str],
    *,
    run_id: str | None = None,
    agent_type: str | None = None,
    max_episodes: int | None = MAX_LISTED_EPISODES,
    **settings: Any,
) -> ReplayReport:
    """Report on a replay log, or on the results of inspect_ai, tau-bench or tau2-bench.

    It takes the run `run_id`, or else each agent type's last. The metrics cover every episode,
    and `episodes` lists the `max_episodes` worst.
    """
    options = override(ReplayOptions(), **settings)
    return report_on_log(os.fspath(path), options, max_episodes, run_id, agent_type)


@without_collection()
def report_on_log(
    name: str, options: ReplayOptions, keep: int | None, run_id: str | None, agent_type: str | None
) -> ReplayReport:
    """`read_log` with ready options. Sorting by episode lets it hold one episode at a time."""
    reading = _Reading(name, run_id, agent_type)
    summary = Summary(options, keep)
    try:
        rows = sorted_on_disk(reading.rows(), _ROWS_IN_MEMORY)
        for _, episode_rows in groupby(rows, _EPISODE_OF_ROW):
            reading.add_episode(episode_rows, summary)
    except OSError as error:
        raise GatesError(
            Problem(f"cannot be sorted in the temporary folder: {error.strerror}", name)
        ) from error
    if not summary.groups:
        raise GatesError(*reading.notices, Problem(reading.why_empty(), name))
    unfinished = reading.unfinished()
    if reading.left_out:
        message = (
            f"left out {count(reading.left_out, 'replay')} of earlier runs or attempts; "
            "a run id picks another run"
        )
        reading.notices.append(Problem(message, name))
    context = Context(name, tuple(reading.notices), unfinished=unfinished)
    return summary.report(context, results={})


class _Reading:
    """One pass over a log: which of its replays count, and what was left out."""

    def __init__(self, name: str, run_id: str | None, agent_type: str | None) -> None:
        self.name = name
        self.run_id = run_id
        self.agent_type = agent_type
        self.notices: list[Problem] = []
        self.last_runs: dict[str, str] = {}
        self.left_out = 0
        # By agent type and attempt: the replays logged and planned, and whether any is judged.
        self.attempts: dict[tuple[str, str], tuple[int, int]] = {}
        self.judged: set[tuple[str, str]] = set()

    def rows(self) -> Iterator[tuple[Row, int]]:
        """The row of each wanted replay, with a rough measure of the memory that it takes."""
        lines = read_lines(Path(self.name), self.name, self.notices)
        for order, (line, record, origin) in enumerate(lines):
            self.last_runs[record.agent_type] = origin.run_id
            is_wanted_run = self.run_id in (None, origin.run_id)
            is_wanted_type = self.agent_type in (None, record.agent_type)
            if is_wanted_run and is_wanted_type:
                self._count(record.agent_type, origin)
                weight = 1 + len(record.actions) + len(record.features) // 2
                yield _row(record, origin, line, order), weight

    def add_episode(self, rows: Iterable[Row], summary: Summary) -> None:
        """Count an episode's replays from its newest attempt in the wanted run."""
        tally = None
        newest_source = None
        lines: dict[int, int] = {}
        for agent_type, episode, _test, _order, source, family, features, result in rows:
            run_id, attempt, _input_hash = source
            line, replay, seed, trajectory, payoff, trace = result
            if tally is None and run_id == (self.run_id or self.last_runs[agent_type]):
                tally = Tally(episode, family, agent_type, features)
                newest_source = source
                self.judged.add((agent_type, attempt))
            if tally is None or source != newest_source:
                self.left_out += 1
            elif replay in lines:
                self._leave_out_repeat(episode, replay, attempt, line, lines[replay])
            else:
                if replay != NO_REPLAY:
                    lines[replay] = line
                tally.add(Trajectory(*trajectory), replay, seed, payoff, trace)
        if tally:
            summary.add(tally)

    def why_empty(self) -> str:
        if self.last_runs and self.agent_type and self.agent_type not in self.last_runs:
            hint = suggest(self.agent_type, sorted(self.last_runs))
            return f"holds no agent type '{self.agent_type}'; {hint}"
        runs = sorted({run_id for run_id in self.last_runs.values() if run_id})
        if self.run_id and runs:
            return f"holds no run '{self.run_id}'; {suggest(self.run_id, runs)}"
        return "holds no replay"

    def unfinished(self) -> str:
        """Say how much of the run is missing: a killed one must not pass on what it got to."""
        counts = [self.attempts[attempt] for attempt in self.judged if attempt in self.attempts]
        missing = sum(max(0, planned - logged) for logged, planned in counts)
        if missing <= len(self.notices):  # A cut-off line has its notice already.
            return ""
        total = sum(planned for _, planned in counts)
        return f"the run did not finish: {missing:,} of its {total:,} replays are not in the log"

    def _count(self, agent_type: str, origin: Origin) -> None:
        if origin.planned:
            logged, _ = self.attempts.get((agent_type, origin.attempt), (0, 0))
            self.attempts[agent_type, origin.attempt] = logged + 1, origin.planned

    def _leave_out_repeat(
        self, episode: str, replay: int, attempt: str, first_line: int, later_line: int
    ) -> None:
        """Pass over a replay that is logged twice, as two runs that resume at once may do.

        A log without attempts is someone else's, where a repeat would inflate K.
        """
        if not attempt:
            message = (
                f"repeats replay {replay} of episode '{shown(episode)}' "
                f"(first on line {first_line}); give each run a run_id"
            )
            raise GatesError(Problem(message, self.name, later_line))
        self.left_out += 1


def _row(record: ReplayRecord, origin: Origin, line: int, order: int) -> Row:
    """A replay in a form that sorts by episode, and within it the newest first.

    These are plain tuples, since only those can be spilt to disk.
    """
    source = (origin.run_id, origin.attempt, origin.input_hash)
    trajectory = tuple(trajectory_of(record))
    trace = (record.trace_steps, record.trace_loop)
    result = (line, record.replay, record.seed, trajectory, total_payoff(record), trace)
    return (
        record.agent_type,
        record.episode,
        origin.test,
        -order,
        source,
        record.family,
        record.features,
        result,
    )
