"""The pytest adapter.

Every pytest run loads this module, so the gates load only once a project asks for them.
"""

import os
from pathlib import Path

import pytest

from pytest_gates.core.config.finding import find_config
from pytest_gates.plugin import fixtures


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


def pytest_configure(config: pytest.Config) -> None:
    _register_markers(config)
    files = _config_files(config)
    config.stash[fixtures.CONFIG_FILE] = files[0] if files else None
    if files or config.getoption("gates_enabled"):
        from pytest_gates.plugin.session import GateSession

        config.pluginmanager.register(GateSession(config, files), "gates-session")
    requests = config.getoption("gates_report")
    if requests or config.getoption("gates_required"):
        from pytest_gates.plugin.reports import GateReports
        from pytest_gates.plugin.required import RequiredGates

        required = RequiredGates(config, config.pluginmanager.get_plugin("gates-session"))
        config.pluginmanager.register(required, "gates-required")
        if requests:
            reports = GateReports(config, requests, required, has_several_projects=len(files) > 1)
            config.pluginmanager.register(reports, "gates-reports")


def _register_markers(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "gate: a check from pytest-gates")
    if "slow" not in map(_marker_name, config.getini("markers")):
        config.addinivalue_line("markers", 'slow: takes long; leave out with -m "not slow"')


def _marker_name(declaration: str) -> str:
    """The name in a line such as `slow(seconds): takes long`."""
    signature = declaration.partition(":")[0]
    return signature.partition("(")[0].strip()


def _config_files(config: pytest.Config) -> list[Path]:
    """The config of the project that pytest was started in, then of those it was told to run."""
    folders = dict.fromkeys(_folder_of(config, argument) for argument in config.args)
    found = [_own_config_file(config), *map(find_config, folders)]
    return [file for file in dict.fromkeys(found) if file]


def _own_config_file(config: pytest.Config) -> Path | None:
    here = config.invocation_params.dir
    # `pytest other/project` is a run of that project, wherever it was typed.
    if config.inipath and not here.is_relative_to(config.rootpath):
        return find_config(config.rootpath)
    return find_config(here) or find_config(config.rootpath)


def _folder_of(config: pytest.Config, argument: str) -> Path:
    """The folder that a path or node id on the command line names, or lies in."""
    named = argument.partition("::")[0]
    path = Path(os.path.abspath(config.invocation_params.dir / named))
    return path if os.path.isdir(path) else path.parent
