"""How often each episode passed, and whether it is worse now by more than chance.

The test is Fisher's exact one, one-sided, with Bonferroni's correction for the episodes of the
whole file. Each episode is judged alone, so the verdict is the same whichever tests run.
"""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from math import comb
from pathlib import Path
from typing import NamedTuple

from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import Fields
from pytest_gates.core.documents.loading import load_document, parse_document
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import decode
from pytest_gates.core.files.writing import locked, write_file
from pytest_gates.core.verdict import Place, Remark, Verdict
from pytest_gates.core.words import count, some
from pytest_gates.replay.episodes import DEFAULT_GROUP, parse_name, stored_name
from pytest_gates.replay.metrics.episode import EpisodeResult
from pytest_gates.replay.metrics.wording import Evidence, episode_name, worst_episodes

BASELINE_VERSION = 1
# By this a baseline is known, whatever its file is called.
FORMAT = "pytest-gates replay baseline"
# The most that the chance may be of any episode in a file failing, if none got worse.
FALSE_ALARMS = Fraction(1, 20)

_ROW_KEYS = ("test", "agent_type", "episode", "passes", "replays")


class Record(NamedTuple):
    """How one episode did."""

    passes: int
    replays: int

    def __str__(self) -> str:
        return f"{self.passes:,} of {self.replays:,}"

    def is_below(self, other: "Record") -> bool:
        return self.passes * other.replays < other.passes * self.replays


# By agent type and episode.
Records = dict[tuple[str, str], Record]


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
        self, verdict: Verdict, episodes: Sequence[EpisodeResult], evidence: Evidence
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
        """Replace this test's records, and say what that gave up."""
        now = _records(episodes)
        path = self.root / self.label
        # Reading and writing under one lock lets xdist's workers share the file.
        with locked(path, self.label):
            tests = _load(path, self.label)
            before = tests.get(self.test, {})
            if now != before:
                write_file(path, _text(tests | {self.test: now}).encode(), self.label)
        lower = [
            f"{episode_name(*key)} ({before[key]} to {now[key]})"
            for key in sorted(now)
            if key in before and now[key].is_below(before[key])
        ]
        text = f"recorded {count(len(now), 'episode')} in the baseline {self.label}"
        return f"{text}; now lower: {some(lower)}" if lower else text

    def _remarks(self, episodes: Sequence[EpisodeResult], evidence: Evidence) -> Iterator[Remark]:
        now = _records(episodes)
        before, total = self._recorded()
        shared = sorted(now.keys() & before.keys())
        if not all(_could_fail(before[key].replays, now[key].replays, total) for key in shared):
            message = (
                f"too few replays to tell any fall from chance among the {count(total, 'episode')} "
                f"of {self.label}; use k={replays_needed(total)} or more, also to record it"
            )
            yield Remark("error", "cannot-check", message, (Place(self.label),))
        results = {_key(result): result for result in reversed(episodes)}
        for key in shared:
            if is_worse(before[key], now[key], total):
                message = (
                    f"{episode_name(*key)} is worse than its baseline: it passed "
                    f"{before[key]} replays, and now {now[key]} "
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
        tests = _load(path, self.label)
        if not tests.get(self.test):
            lack = f"has no record of {self.test or 'a run outside pytest'}"
            lack = lack if path.exists() else "does not exist"
            message = f"the baseline {lack}; record it with `{self.command}`, and commit it"
            raise GatesError(Problem(message, self.label))
        return tests[self.test], sum(map(len, tests.values()))

    def _failure(self, message: str, detail: tuple[str, ...] = ()) -> Remark:
        advice = f"If that is meant, record it with `{self.command}`."
        return Remark("fail", "baseline", message, (Place(self.label),), detail, (advice,))


def is_baseline(content: bytes | None, name: str) -> bool:
    """Whether a file of this content and name would be read as a baseline."""
    # UTF-16 pads its letters with NULs.
    if not content or FORMAT.encode() not in content.replace(b"\0", b""):
        return False
    try:
        return _has_format(parse_document(decode(content, name).text, name))
    except GatesError:
        return False


def is_worse(before: Record, now: Record, episodes: int) -> bool:
    return now.is_below(before) and chance_of(before, now) <= FALSE_ALARMS / episodes


@lru_cache(maxsize=4096)
def chance_of(before: Record, now: Record) -> Fraction:
    """The chance of so few passes now, were all replays of both runs shuffled and dealt again."""
    passes = before.passes + now.passes
    misses = before.replays + now.replays - passes
    fewest = max(0, now.replays - misses)
    ways = comb(passes, fewest) * comb(misses, now.replays - fewest)
    total = 0
    for dealt in range(fewest, now.passes + 1):
        total += ways
        # Each term follows from the last, which spares two large binomials.
        ways *= (passes - dealt) * (now.replays - dealt)
        ways //= (dealt + 1) * (misses - now.replays + dealt + 1)
    return Fraction(total, comb(passes + misses, now.replays))


def replays_needed(episodes: int) -> int:
    """The least k, in the baseline and now, at which an episode could fail."""
    k = 1
    while not _could_fail(k, k, episodes):
        k += 1
    return k


def _could_fail(replays_before: int, replays_now: int, episodes: int) -> bool:
    """Whether a fall from always right to always wrong would be seen."""
    return is_worse(Record(replays_before, replays_before), Record(0, replays_now), episodes)


def _key(result: EpisodeResult) -> tuple[str, str]:
    return stored_name(result.agent_type), stored_name(result.episode)


def _records(episodes: Sequence[EpisodeResult]) -> Records:
    """In a log that several tests share, an episode's replays are counted together."""
    records: Records = {}
    for result in episodes:
        key = _key(result)
        if result.passes is None:
            raise GatesError(
                f"a baseline counts passes, and {episode_name(*key)} has no benchmark; "
                "give `expected`"
            )
        passes, replays = records.get(key, (0, 0))
        records[key] = Record(passes + result.passes, replays + result.replays)
    return records


def _load(path: Path, label: str) -> dict[str, Records]:
    """The records of each test. Those that were made outside pytest are under ""."""
    if not path.exists():
        return {}
    root = load_document(path, label)
    if not _has_format(root):
        raise GatesError(Problem("is not a replay baseline; name another file", label))
    reader = Fields(label)
    reader.version(root, BASELINE_VERSION)
    keys = ("format", "version", "episodes")
    found = reader.mapping(root, "the baseline", keys, required=keys)
    tests: dict[str, Records] = {}
    for row in reader.items(found.get("episodes"), "episodes"):
        _read_row(row, reader, tests)
    reader.finish()
    return tests


def _has_format(root: Node) -> bool:
    found = Fields(None).mapping(root, "the file", ["format"], ignore_others=True)
    return "format" in found and found["format"].value == FORMAT


def _read_row(row: Node, reader: Fields, tests: dict[str, Records]) -> None:
    earlier_problems = len(reader.problems)
    found = reader.mapping(row, "an episode", _ROW_KEYS, required=_ROW_KEYS[2:])
    test = reader.get(found, "test", parse_name, "")
    agent_type = reader.get(found, "agent_type", parse_name, DEFAULT_GROUP)
    episode = reader.get(found, "episode", parse_name, "")
    passes = reader.get(found, "passes", values.whole(0), 0)
    replays = reader.get(found, "replays", values.whole(1, 10_000_000), 1)
    if len(reader.problems) > earlier_problems:
        return
    records = tests.setdefault(test, {})
    if passes > replays:
        reader.complain(row.line, f"passes is {passes:,}, and replays is only {replays:,}")
    elif (agent_type, episode) in records:
        reader.complain(row.line, f"episode '{episode}' is listed twice; keep one")
    records[agent_type, episode] = Record(passes, replays)


def _text(tests: Mapping[str, Records]) -> str:
    """JSON with one sorted line for each episode, so that a diff names what changed."""
    lines = []
    for test, records in sorted(tests.items()):
        for (agent_type, episode), record in sorted(records.items()):
            row = dict(zip(_ROW_KEYS, (test, agent_type, episode, *record), strict=True))
            lines.append(f"    {json.dumps(row)}")
    rows = ",\n".join(lines)
    head = f'  "format": "{FORMAT}",\n  "version": {BASELINE_VERSION},'
    return f'{{\n{head}\n  "episodes": [\n{rows}\n  ]\n}}\n'
