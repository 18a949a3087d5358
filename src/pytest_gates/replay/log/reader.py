"""The report on a log of any length, whose lines may come in any order."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
from typing import Any

from pytest_gates.core.config.declaring import override
from pytest_gates.core.config.tables import ReplayOptions
from pytest_gates.core.disk_sort import Row, sorted_on_disk
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.gc_pause import without_collection
from pytest_gates.core.words import count, suggest
from pytest_gates.replay.episodes import stored_name
from pytest_gates.replay.log.lines import read_lines
from pytest_gates.replay.metrics.episode import EpisodeNames
from pytest_gates.replay.metrics.summary import ReplayReport, Source, summarise
from pytest_gates.replay.metrics.wording import shown
from pytest_gates.replay.records import NO_REPLAY, Counted, counted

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
    name = os.fspath(path)
    options = override(ReplayOptions(), **settings)
    reading = _Reading(name, run_id and stored_name(run_id), agent_type and stored_name(agent_type))
    try:
        with without_collection():
            report = summarise(reading.episodes(), options, max_episodes)
    except OSError as error:
        message = f"cannot be sorted in the temporary folder: {error.strerror}"
        raise GatesError(Problem(message, name)) from error

    unfinished = reading.unfinished()
    if reading.left_out:
        message = (
            f"left out {count(reading.left_out, 'replay')} of earlier runs or attempts; "
            "a run id picks another run"
        )
        reading.notices.append(Problem(message, name))
    return replace(report, _source=Source(name, tuple(reading.notices), unfinished))


@dataclass
class _Reading:
    """One pass over a log: which of its replays count, and what was left out.

    `logged`, `planned` and `judged` go by agent type and attempt.
    """

    name: str
    run_id: str | None
    agent_type: str | None

    def __post_init__(self) -> None:
        self.notices: list[Problem] = []
        self.last_runs: dict[str, str] = {}
        self.left_out = 0
        self.logged: Counter[object] = Counter()
        self.planned: Counter[object] = Counter()
        self.judged: set[object] = set()

    def episodes(self) -> Iterator[tuple[EpisodeNames, list[Counted]]]:
        # Sorting by episode lets us hold one episode at a time.
        for _, rows in groupby(sorted_on_disk(self.rows(), _ROWS_IN_MEMORY), _EPISODE_OF_ROW):
            yield from self.newest_attempt(rows)
        if not self.judged:
            raise GatesError(*self.notices, Problem(self.why_empty(), self.name))

    def rows(self) -> Iterator[tuple[Row, int]]:
        """The row of each wanted replay, with a rough measure of the memory that it takes.

        Rows sort by episode, and within it the newest first. Only plain tuples can go to disk.
        """
        lines = read_lines(self.name, self.notices)
        for order, (line, record, origin) in enumerate(lines):
            agent_type = record.agent_type
            self.last_runs[agent_type] = origin.run_id
            if self.run_id in (None, origin.run_id) and self.agent_type in (None, agent_type):
                if origin.planned:
                    self.logged[agent_type, origin.attempt] += 1
                    self.planned[agent_type, origin.attempt] = origin.planned
                source = (origin.run_id, origin.attempt, origin.input_hash)
                content = (line, record.family, record.features, tuple(counted(record)))
                weight = 1 + len(record.actions) + len(record.features) // 2
                yield (agent_type, record.episode, origin.test, -order, source, content), weight

    def newest_attempt(self, rows: Iterable[Row]) -> Iterator[tuple[EpisodeNames, list[Counted]]]:
        """An episode with the replays of its newest attempt in the wanted run, if it has any."""
        newest_source = None
        replays: list[Counted] = []
        lines: dict[int, int] = {}
        for agent_type, episode, _test, _order, source, (line, family, features, parts) in rows:
            run_id, attempt, _input_hash = source
            replay = Counted(*parts)
            if not replays and run_id == (self.run_id or self.last_runs[agent_type]):
                newest_source = source
                names = (episode, family, agent_type, features)
                self.judged.add((agent_type, attempt))
            if source == newest_source and replay.replay not in lines:
                replays.append(replay)
                lines[replay.replay] = line
                lines.pop(NO_REPLAY, None)  # Replays with no number cannot repeat each other.
            elif source != newest_source or attempt:
                self.left_out += 1  # Two runs that resume at once may both log a replay.
            else:
                # A log without attempts is someone else's, where a repeat would inflate K.
                message = (
                    f"repeats replay {replay.replay} of episode '{shown(episode)}' "
                    f"(first on line {line}); give each run a run_id"
                )
                raise GatesError(Problem(message, self.name, lines[replay.replay]))
        if replays:
            yield names, replays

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
        planned = Counter({attempt: self.planned[attempt] for attempt in self.judged})
        missing = (planned - self.logged).total()
        if missing <= len(self.notices):  # A cut-off line has its notice already.
            return ""
        total = planned.total()
        return f"the run did not finish: {missing:,} of its {total:,} replays are not in the log"
