"""Holding a run's episodes to their baseline, or recording them in it."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.verdict import Place, Remark, Verdict
from pytest_gates.core.words import count, some
from pytest_gates.replay.baseline.chance import chance_of, could_fail, is_worse, replays_needed
from pytest_gates.replay.baseline.file import Record, Records, load_baseline, save_records
from pytest_gates.replay.metrics.tally import EpisodeResult
from pytest_gates.replay.metrics.wording import Evidence, episode_name, worst_episodes


@dataclass(frozen=True)
class Baseline:
    """Where a run's baseline is, and what to do with it.

    `test` names the run's part of the file. `command` is how a user asks for it to be written.
    With `on_write` they have asked, and it is told what was written.
    """

    path: str | os.PathLike[str] | None = None
    root: Path = Path()
    test: str = ""
    command: str = "report.save_baseline(path)"
    on_write: Callable[[str], None] | None = None

    @property
    def label(self) -> str:
        if not isinstance(self.path, str | os.PathLike) or not os.fspath(self.path):
            raise GatesError(f"baseline is {self.path!r}: expected the path of a file")
        return os.fspath(self.path)

    def applied(
        self, verdict: Verdict, episodes: Sequence[EpisodeResult], evidence: Evidence | None
    ) -> Verdict:
        """The verdict on the other limits, with the baseline's remarks added."""
        if self.on_write is None:
            return replace(verdict, remarks=(*verdict.remarks, *self._remarks(episodes, evidence)))
        # A run that broke, as in an outage, would make a baseline that nothing can fall below.
        if verdict.passed:
            self.on_write(self.save(episodes))
        else:
            self.on_write(f"left the baseline {self.label} as it was, since the run fails a limit")
        return verdict

    def save(self, episodes: Sequence[EpisodeResult]) -> str:
        """Record the episodes, and say what that gave up."""
        now = _records(episodes)
        before = save_records(self.root / self.label, self.label, self.test, now)
        lower = [
            f"{episode_name(*key)} ({_share(before[key])} to {_share(record)})"
            for key, record in sorted(now.items())
            if key in before
            and record.passes * before[key].replays < before[key].passes * record.replays
        ]
        text = f"recorded {count(len(now), 'episode')} in the baseline {self.label}"
        return f"{text}; now lower: {some(lower)}" if lower else text

    def _remarks(
        self, episodes: Sequence[EpisodeResult], evidence: Evidence | None
    ) -> Iterator[Remark]:
        now = _records(episodes)
        before, total = self._recorded()
        shared = sorted(now.keys() & before.keys())
        if not all(could_fail(before[key].replays, now[key].replays, total) for key in shared):
            message = (
                f"too few replays to tell any fall from chance among the {count(total, 'episode')} "
                f"of {self.label}; use k={replays_needed(total)} or more, also to record it"
            )
            yield Remark("error", "cannot-check", message, (Place(self.label),))
        results = {(result.agent_type, result.episode): result for result in reversed(episodes)}
        for key in shared:
            if is_worse(before[key], now[key], total):
                message = (
                    f"{episode_name(*key)} is worse than its baseline: it passed "
                    f"{_share(before[key])} replays, and now {_share(now[key])} "
                    f"(p = {float(chance_of(before[key], now[key])):.2g})"
                )
                yield self._failure(message, worst_episodes([results[key]], evidence))
        unmatched = {
            "not in the baseline": now.keys() - before.keys(),
            "in the baseline, but not replayed": before.keys() - now.keys(),
        }
        for state, keys in unmatched.items():
            if keys:
                names = some([episode_name(*key) for key in sorted(keys)])
                yield self._failure(
                    f"{count(len(keys), 'episode is', 'episodes are')} {state}: {names}"
                )

    def _recorded(self) -> tuple[Records, int]:
        """This test's records, and how many the whole file has."""
        path = self.root / self.label
        tests = load_baseline(path, self.label) if path.exists() else {}
        if not tests.get(self.test):
            lack = f"has no record of {self.test or 'a run outside pytest'}"
            lack = lack if path.exists() else "does not exist"
            message = f"the baseline {lack}; record it with `{self.command}`, and commit it"
            raise GatesError(Problem(message, self.label))
        return tests[self.test], sum(map(len, tests.values()))

    def _failure(self, message: str, detail: tuple[str, ...] = ()) -> Remark:
        advice = f"If that is meant, record it with `{self.command}`."
        return Remark("fail", "baseline", message, (Place(self.label),), detail, (advice,))


def _records(episodes: Sequence[EpisodeResult]) -> Records:
    """In a log that several tests share, an episode's replays are counted together."""
    records: Records = {}
    for result in episodes:
        key = (result.agent_type, result.episode)
        if result.passes is None:
            raise GatesError(
                f"a baseline counts passes, and {episode_name(*key)} has no benchmark; "
                "give `expected`"
            )
        passes, replays = records.get(key, (0, 0))
        records[key] = Record(passes + result.passes, replays + result.replays)
    return records


def _share(record: Record) -> str:
    return f"{record.passes:,} of {record.replays:,}"
