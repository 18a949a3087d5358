"""The pytest adapter.

Every pytest run loads this module, so the gates load only once a project asks for them.
"""

import re
from collections.abc import Generator

import pytest

from pytest_gates.plugin import fixtures, scope

_SLOW_MARKER = re.compile(r"\s*slow\s*([:(]|$)")


class _Hooks:
    """The hooks that a conftest.py may implement. pytest refuses one that is not declared."""

    @pytest.hookspec
    def pytest_gates_entries(self) -> None:
        """Return entries for the gate registry."""

    @pytest.hookspec
    def pytest_gates_metrics(self) -> None:
        """Return numbers to ratchet, each with the keys `name`, `score` and `max`."""

    @pytest.hookspec
    def pytest_gates_trace_formats(self) -> None:
        """Return subclasses of `pytest_gates.loop.TraceFormat`."""


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(_Hooks)
    pluginmanager.register(fixtures, "gates-fixtures")


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("gates", "pytest-gates")
    group.addoption(
        "--gates",
        action="store_true",
        dest="gates_enabled",
        default=None,
        help="run the gates in any run; without config, run originality on its defaults",
    )
    group.addoption(
        "--no-gates", action="store_false", dest="gates_enabled", default=None, help="run no gates"
    )
    group.addoption(
        "--gates-required",
        action="store_true",
        help="fail unless every configured gate that is not slow ran",
    )
    group.addoption(
        "--gates-changed-since",
        metavar="GIT_REF",
        help="let the code gates report only findings that touch a changed file",
    )
    group.addoption(
        "--gates-update-baseline",
        action="store_true",
        help="record the replays of the tests that run in their baselines, instead of comparing",
    )
    group.addoption(
        "--gates-report",
        action="append",
        metavar="FORMAT:PATH",
        help="write the gates' verdicts as text, json, sarif, github, gitlab, markdown or html; "
        "the path - is standard output; may be repeated",
    )


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, int, int]:
    """Have the last word on the exit code, also if addopts holds an option such as --help."""
    if "--gates-required" not in config.invocation_params.args:
        return (yield)
    from pytest_gates.plugin.required import exit_code

    try:
        code = yield
    except SystemExit as leaving:
        if leaving.code:
            raise
        code = 0
    return code or exit_code(config)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "gate: a check from pytest-gates")
    # A project's own declaration may read `slow(seconds): takes long`.
    if not any(map(_SLOW_MARKER.match, config.getini("markers"))):
        config.addinivalue_line("markers", 'slow: takes long; leave out with -m "not slow"')

    if config.getoption("gates_required") or "--gates-required" in config.invocation_params.args:
        # These two let a gate pass without judging everything, so they count only if typed.
        typed = scope.typed_options(config)
        config.option.gates_changed_since = typed.gates_changed_since
        config.option.gates_update_baseline = typed.gates_update_baseline
        config.option.gates_required = True

    named = scope.named_configs(config)
    below = scope.configs_below(config)
    config.stash[fixtures.CONFIG_FILE] = named[0] if named else None
    has_gates = named or below or config.getoption("gates_enabled")
    requests = config.getoption("gates_report")
    needs_gates = requests or config.getoption("gates_required")
    if not has_gates and not needs_gates:
        return
    from pytest_gates.plugin.session import GateSession

    gates = GateSession(config, named + below, is_monorepo=bool(below) or len(named) > 1)
    if has_gates:
        config.pluginmanager.register(gates, "gates-session")
    if needs_gates:
        from pytest_gates.plugin.reports import GateReports
        from pytest_gates.plugin.required import RequiredGates

        required = RequiredGates(config, gates)
        config.pluginmanager.register(required, "gates-required")
        if requests:
            config.pluginmanager.register(GateReports(config, required), "gates-reports")
