"""Replaying the code gates over a range of commits."""

from collections.abc import Sequence
from math import ceil

from pytest_gates.code.gates import code_gates
from pytest_gates.code.scan.commits import Commits
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.scanner import Progress, Scanner
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError
from pytest_gates.core.git.log import Commit
from pytest_gates.tools.history.results import Debt, Outcome
from pytest_gates.tools.history.scans import Scans
from pytest_gates.tools.history.team import Team

# A point of the trend costs a second search, so a long range has no more than about these.
_TREND_POINTS = 30


class Replay:
    """Adopts the gates at the first commit that can be checked, and judges each later one."""

    def __init__(self, config: Config, commits: Commits, jobs: int | None) -> None:
        gates = {name: gate for name, gate in code_gates(config).items() if name in config.tables}
        self.outcomes: list[Outcome] = []
        self.trend: list[Debt] = []
        self._team = Team(gates, config.label(config.allowlist))
        self._scans = Scans(config, commits, Scanner(jobs, use_cache=False))
        # The last commit that was checked, unless the trend has it already.
        self._unmeasured: tuple[Commit, Scan] | None = None

    def run(self, commits: Sequence[Commit], progress: Progress | None) -> None:
        """Fill `outcomes` and `trend`. Raises GatesError if no commit can be checked."""
        self._scans.require_paths([commit.id for commit in commits])
        stride = ceil(len(commits) / _TREND_POINTS)
        try:
            for done, commit in enumerate(commits):
                if progress:
                    progress(done, len(commits))
                if self._scans.advance(commit.id):
                    self._take(commit, self._scans.scan)
                if done % stride == 0:
                    self._measure()
            self._measure()
        finally:
            if progress:
                progress(len(commits), len(commits))
        if not self.trend:
            raise GatesError(
                *self._scans.scan.problems,
                "no commit of the range can be checked; name the paths to scan, "
                "or skip files with `--set exclude=PATTERN`",
            )

    def _take(self, commit: Commit, scan: Scan) -> None:
        if scan.problems:
            self.outcomes.append(Outcome(commit, problems=tuple(scan.problems)))
        elif not self.trend:
            self._team.adopt(scan)
            self.trend.append(self._team.debt(commit, scan))
        else:
            self.outcomes.append(self._team.meet(commit, scan))
            self._unmeasured = commit, scan

    def _measure(self) -> None:
        if self._unmeasured:
            self.trend.append(self._team.debt(*self._unmeasured))
            self._unmeasured = None
