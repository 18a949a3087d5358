"""What the `replay` fixture gives a test."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cache, partial
from time import monotonic
from typing import Any

import pytest

from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import Verdict, assert_passed
from pytest_gates.loop.traces.formats.table import project_formats
from pytest_gates.replay.baseline import Baseline
from pytest_gates.replay.episodes import EpisodeSpec, checked_episodes, stored_name
from pytest_gates.replay.metrics.summary import ReplayReport
from pytest_gates.replay.running.runner import Agents, ReplayRunner, random_id

_RUN_ID = pytest.StashKey[str]()
# The id of the test that resumes each (log, run id, agent type, episode id).
_CLAIMS = pytest.StashKey[dict[tuple[object, ...], str]]()
_SECONDS_BETWEEN_UPDATES = 0.2
# A test that reads one of these parts of a report may have seen any of its failures.
_PARTS = {"episodes", "results", "by_agent_type", "by_family", "by_step"}
# These figures show a failure of the rule "error". Each other rule has a figure of its own name.
_ERROR_FIGURES = {"error_interval", "pass_at_k", "pass_hat_k", "crashes"}


class Replay:
    """Runs a test's episodes, given the keywords of `ReplayRunner`.

    Their defaults come from `[tool.gates.replay]`. `notify` is given the notices of each run.
    """

    def __init__(
        self, config: Config, item: pytest.Item, notify: Callable[[Iterable[str]], None]
    ) -> None:
        self._item = item
        self._notify = notify

        worker = getattr(item.config, "workerinput", {})
        reporter = item.config.pluginmanager.get_plugin("terminalreporter")
        progress = (
            _ProgressLine(item.config) if reporter and reporter.isatty and not worker else None
        )
        # Tests that share a log make one run, also across xdist workers.
        run_id = item.config.stash.setdefault(_RUN_ID, worker.get("testrunuid") or random_id())
        plugins = list(item.config.pluginmanager.get_plugins())
        self._runner = ReplayRunner()
        self._runner._setup = replace(
            self._runner._setup,
            options=config.replay,
            searching=config.stagnation,
            unnamed_run=run_id,
            progress=progress,
            test=item.nodeid,
            formats=cache(partial(project_formats, config.root, plugins)),
        )
        self._reports: list[_WatchedReport] = []

    def __call__(
        self, agent: Agents, episodes: Iterable[EpisodeSpec], **keywords: Any
    ) -> ReplayReport:
        __tracebackhide__ = True
        claimed = self._claim(episodes, keywords)
        report = self._runner.run(agent, claimed, **keywords)
        return self._finish(report, keywords)

    async def run_async(
        self, agent: Agents, episodes: Iterable[EpisodeSpec], **keywords: Any
    ) -> ReplayReport:
        """The same as a call, for a test that is already inside an event loop."""
        claimed = self._claim(episodes, keywords)
        report = await self._runner.run_async(agent, claimed, **keywords)
        return self._finish(report, keywords)

    def _claim(
        self, episodes: Iterable[EpisodeSpec], keywords: dict[str, Any]
    ) -> list[EpisodeSpec]:
        """Refuse episodes that another test resumes: both would be judged on its answers."""
        listed = checked_episodes(episodes)
        if not (keywords.get("resume") and keywords.get("log")):
            return listed
        claims = self._item.config.stash.setdefault(_CLAIMS, {})
        run = (os.path.abspath(keywords["log"]), keywords.get("run_id"), keywords.get("agent_type"))
        for episode in listed:
            owner = claims.setdefault((*run, episode.id), self._item.nodeid)
            if owner != self._item.nodeid:
                raise GatesError(
                    f"{owner} resumes episode '{episode.id}' of this run too; "
                    "give each test its own run_id"
                )
        return listed

    def _finish(self, report: ReplayReport, keywords: dict[str, Any]) -> ReplayReport:
        __tracebackhide__ = True
        self._notify(report.notices)
        is_updating = self._item.config.getoption("gates_update_baseline")
        baseline = Baseline(
            root=self._item.config.rootpath,
            test=self._name_in_baseline(),
            command="pytest --gates-update-baseline",
            on_write=(lambda text: self._notify([text])) if is_updating else None,
        )
        report = _WatchedReport(**{**vars(report), "_baseline": baseline})
        self._reports.append(report)
        # A limit that is given with the call reads as a check, so it is one.
        if any(name.startswith("max_") and keywords[name] is not None for name in keywords):
            report.assert_within()
        return report

    def _name_in_baseline(self) -> str:
        """The test's id, and after its first run the number of this one."""
        test = self._item.nodeid
        # Under --dist=loadgroup, xdist adds the test's group to its id.
        if getattr(self._item.config.option, "loadgroup", False):
            test = re.sub(r"@[^@\]]*$", "", test)
        return stored_name(f"{test} #{len(self._reports) + 1}" if self._reports else test)

    def _fail_on_unread(self) -> None:
        __tracebackhide__ = True
        for report in self._reports:
            for verdict in report._unread():
                assert_passed(verdict)


@dataclass(frozen=True, repr=False)
class _WatchedReport(ReplayReport):
    """A report that remembers which of its figures were read, and the verdicts that it gave."""

    _read: set[str] = field(default_factory=set, compare=False)
    _verdicts: list[Verdict] = field(default_factory=list, compare=False)

    def __getattribute__(self, name: str) -> Any:
        if not name.startswith("_"):
            self._read.add(name)
        return super().__getattribute__(name)

    def check(self, **limits: Any) -> Verdict:
        verdict = _UnreadVerdict(**vars(super().check(**limits)))
        self._verdicts.append(verdict)
        return verdict

    def _unread(self) -> list[Verdict]:
        """The verdicts that the test dropped, or the one that it never asked for."""
        read = set(self._read)
        if "check" in read:
            return [verdict for verdict in self._verdicts if type(verdict) is _UnreadVerdict]
        if self._options.has_limit:
            return [self.check()]
        if read & _PARTS:
            return []
        if read & _ERROR_FIGURES:
            read.add("error")
        verdict = self.check(max_abstention=0)
        unseen = tuple(remark for remark in verdict.remarks if remark.rule not in read)
        return [replace(verdict, remarks=unseen)]


class _UnreadVerdict(Verdict):
    """A verdict until it is first used, when it turns into a plain one."""

    def __getattribute__(self, name: str) -> Any:
        object.__setattr__(self, "__class__", Verdict)
        return getattr(self, name)


class _ProgressLine:
    """Counts replays after the test's dot, and steps back, so pytest's line stays as it was."""

    def __init__(self, config: pytest.Config) -> None:
        self._capture = config.pluginmanager.get_plugin("capturemanager")
        self._last_write = monotonic()
        self._width_shown = 0

    def __call__(self, done: int, total: int) -> None:
        if done >= total:
            if self._width_shown:
                self._write(" " * self._width_shown)
            self._width_shown = 0
        elif monotonic() - self._last_write >= _SECONDS_BETWEEN_UPDATES:
            text = f" {done:,}/{total:,} replays"
            self._write(text)
            self._width_shown = len(text)

    def _write(self, text: str) -> None:
        self._last_write = monotonic()
        uncaptured = self._capture.global_and_fixture_disabled() if self._capture else nullcontext()
        with uncaptured:
            os.write(1, (text + "\b" * len(text)).encode())
