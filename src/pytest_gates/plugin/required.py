"""Failing a pytest run that needed the gates and did not run them.

Under xdist the controller decides, from what the workers' reports say.
"""

import sys
from collections.abc import Iterator
from typing import Any

import pytest

from pytest_gates.core.words import printable, some
from pytest_gates.plugin.scope import typed_options
from pytest_gates.plugin.session import GateSession

_NONE_RAN = "no gate ran in this pytest run, so nothing was checked"
_NONE_CONFIGURED = "No gate is configured here: run `gates init`."
_WHERE_TO_LOOK = (
    "Look for -m, -k, --deselect, --no-gates or a narrower path on the command line, in "
    "addopts and in PYTEST_ADDOPTS, and for a conftest.py that drops, skips or xfails "
    "items. --gates adds the gates to a narrower run."
)
# With these, pytest lists things and runs no test.
_LISTING_OPTIONS = (
    *("collectonly", "setuponly", "setupplan", "showfixtures", "show_fixtures_per_test"),
    *("cacheshow", "markers", "help", "version"),
)
_ORDINARY_ENDS = (
    pytest.ExitCode.OK,
    pytest.ExitCode.TESTS_FAILED,
    pytest.ExitCode.NO_TESTS_COLLECTED,
)


def exit_code(config: pytest.Config) -> int:
    """The exit code of a run with --gates-required that pytest is about to call a success."""
    if _is_listing(config):
        return pytest.ExitCode.OK
    required: Any = config.pluginmanager.get_plugin("gates-required")
    problems = list(required.problems()) if required else [_NONE_RAN]
    if not problems and {"failed", "error"}.intersection(required.gates.statuses.values()):
        problems = ["a gate failed, and a plugin or conftest.py cleared the exit code"]
    for problem in problems:
        sys.stderr.write(f"ERROR: --gates-required: {printable(problem)}\n")
    return pytest.ExitCode.TESTS_FAILED if problems else pytest.ExitCode.OK


class RequiredGates:
    """Judges whether enough gates gave a verdict, for --gates-required and --gates-report."""

    def __init__(self, config: pytest.Config, gates: GateSession) -> None:
        self.config = config
        self.gates = gates
        self.is_required: bool = config.getoption("gates_required")

    # Before --junitxml writes its file.
    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if _is_listing(self.config) or hasattr(self.config, "workerinput"):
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
        gates = self.gates
        if set(gates.statuses.values()) <= {"skipped"}:
            yield _NONE_RAN
        if not self.is_required:
            return
        # By the config alone: a `slow` marker that a conftest adds excuses no gate.
        absent = [gates.id_of(check) for check in gates.absent() if not check.slow]
        if absent:
            yield f"required, but deselected or skipped: {some(absent)}"
        if gates.excused:
            yield f"required, but xfailed or overruled: {some(sorted(gates.excused))}"

    def _show_as_error(self, problems: list[str]) -> None:
        """Count an error in the terminal's summary and in --junitxml, so that neither is green.

        It is not sent to every plugin, since `--lf` would keep it as a test that never passes.
        """
        flag = "--gates-required" if self.is_required else "--gates-report"
        advice = _WHERE_TO_LOOK if self.gates.checks else _NONE_CONFIGURED
        lines = [*map(printable, problems), advice]
        report = pytest.TestReport(
            flag, (flag, None, flag), {}, "failed", "\n".join(lines), "setup"
        )
        plugins: set[Any] = self.config.pluginmanager.get_plugins()
        for plugin in plugins:
            if type(plugin).__name__ == "LogXML":
                plugin.pytest_runtest_logreport(report)
        terminal = self.config.pluginmanager.get_plugin("terminalreporter")
        if terminal:
            terminal.stats.setdefault("error", []).append(report)


def _is_listing(config: pytest.Config) -> bool:
    """Only the command line itself may ask for a listing. One in addopts is no excuse."""
    return any(map(vars(typed_options(config)).get, _LISTING_OPTIONS))
