"""The pytest adapter. Every pytest run loads this, so the gates load only once a project asks for them."""

import os
from pathlib import Path

import pytest

from pytest_gates.base.project import find_config
from pytest_gates.plugin.fixtures import CONFIG_FILE, originality

__all__ = ["originality"]


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("gates", "pytest-gates")
    group.addoption(
        "--gates",
        action="store_true",
        dest="gates_enabled",
        default=None,
        help="run the gates in any run; without config, run originality on its defaults",
    )
    group.addoption("--no-gates", action="store_false", dest="gates_enabled", default=None, help="run no gates")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "gate: a check from pytest-gates")
    if not any(line.split(":")[0].split("(")[0].strip() == "slow" for line in config.getini("markers")):
        config.addinivalue_line("markers", 'slow: takes long; leave out with -m "not slow"')
    config.stash[CONFIG_FILE] = file = _find_project(config)
    if file or config.getoption("gates_enabled"):
        from pytest_gates.plugin.session import GateSession

        config.pluginmanager.register(GateSession(config, file), "gates-session")


def _find_project(config: pytest.Config) -> Path | None:
    """Look where pytest was started, then at its rootdir, then at what it was told to run."""
    here = config.invocation_params.dir
    named = [Path(os.path.abspath(here / argument.partition("::")[0])) for argument in config.args[:1]]
    starts = [here, config.rootpath, *named]
    if config.inipath and not here.is_relative_to(config.rootpath):
        # `pytest other/project` is a run of that project, wherever it was typed.
        starts = [*named, config.rootpath]
    return next(filter(None, map(find_config, dict.fromkeys(starts))), None)
