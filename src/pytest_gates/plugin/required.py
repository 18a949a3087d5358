"""Failing a pytest run that needed the gates and did not run them.

Under xdist the controller decides, from what the workers' reports say.
"""

from collections.abc import Generator, Iterator
from itertools import chain

import pytest

from pytest_gates.core.checks import Check
from pytest_gates.core.config.loading import relative
from pytest_gates.core.words import printable, some
from pytest_gates.plugin.items import GateItem
from pytest_gates.plugin.session import GateSession

_NONE_RAN = "no gate ran in this pytest run, so nothing was checked"
_MAX_NAMED = 5
# With these, pytest lists things and runs no test.
_LISTING_FLAGS = frozenset(
    {"--collect-only", "--collectonly", "--co", "--setup-only", "--setup-plan"}
    | {"--fixtures", "--fixtures-per-test", "--cache-show"}
)
_ORDINARY_ENDS = (
    pytest.ExitCode.OK,
    pytest.ExitCode.TESTS_FAILED,
    pytest.ExitCode.NO_TESTS_COLLECTED,
)


class RequiredGates:
    """Notes which gates gave a verdict, for --gates-required and --gates-report.

    `gates` is None in a project with no config.
    """

    def __init__(self, config: pytest.Config, gates: GateSession | None) -> None:
        self.config = config
        self.gates = gates
        self.is_required: bool = config.getoption("gates_required")
        self.statuses: dict[str, str] = {}
        self.excused: set[str] = set()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, GateItem) and report.when == "call" and item.verdict is not None:
            vars(report)["gate_status"] = [self._id_of(item.check), item.verdict.status]
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        sent = getattr(report, "gate_status", None)
        # An attempt that pytest-rerunfailures repeats is not the gate's last word.
        if not sent or str(report.outcome) == "rerun":
            return
        gate, status = sent
        self.statuses[gate] = status
        is_hidden_failure = status in ("failed", "error") and not report.failed
        if is_hidden_failure or hasattr(report, "wasxfail"):
            self.excused.add(gate)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        # Only the command line itself may ask for a listing. One in addopts is no excuse.
        is_listing = _LISTING_FLAGS.intersection(self.config.invocation_params.args)
        if is_listing or hasattr(self.config, "workerinput"):
            return
        was_cut_short = session.shouldfail or session.shouldstop
        if session.exitstatus not in _ORDINARY_ENDS or (was_cut_short and session.exitstatus):
            return
        problems = list(self.problems())
        if problems:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
            self._show_as_error(problems)

    def problems(self) -> Iterator[str]:
        """Why this run does not count as a run of the gates."""
        if set(self.statuses.values()) <= {"skipped"}:
            yield _NONE_RAN
        if not self.is_required:
            return
        absent = [gate for gate in self._expected() if gate not in self.statuses]
        if absent:
            yield f"required, but deselected or skipped: {some(absent, _MAX_NAMED)}"
        if self.excused:
            yield f"required, but xfailed or overruled: {some(sorted(self.excused), _MAX_NAMED)}"

    def _expected(self) -> list[str]:
        """By the config alone: a `slow` marker that a conftest adds excuses no gate."""
        checks = chain.from_iterable(self.gates.checks.values()) if self.gates else ()
        return [self._id_of(check) for check in checks if not check.slow]

    def _id_of(self, check: Check) -> str:
        """As its item's node id, which xdist and other plugins may rewrite."""
        return "::".join([relative(check.anchor, self.config.rootpath), *check.names])

    def _show_as_error(self, problems: list[str]) -> None:
        """Count an error in the terminal's summary, so that its last line is not green.

        It is not sent through the hooks, where `--lf` would keep it as a test that never passes.
        """
        terminal = self.config.pluginmanager.get_plugin("terminalreporter")
        if terminal is None:
            return
        flag = "--gates-required" if self.is_required else "--gates-report"
        lines = [*map(printable, problems), self._advice()]
        report = pytest.TestReport(flag, (flag, None, flag), {}, "failed", "\n".join(lines), "call")
        terminal.stats.setdefault("error", []).append(report)

    def _advice(self) -> str:
        if not (self.gates and self.gates.checks):
            return "No gate is configured here: run `gates init`."
        return (
            "Look for -m, -k, --deselect, --no-gates or a narrower path on the command line, in "
            "addopts and in PYTEST_ADDOPTS, and for a conftest.py that drops, skips or xfails "
            "items. --gates adds the gates to a narrower run."
        )
