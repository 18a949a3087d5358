"""The fixtures. Each imports its gate when a test first asks for it."""

from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from pytest_gates.core.config.loading import Config
    from pytest_gates.loop import ConvergenceTracker, StagnationMonitor
    from pytest_gates.plugin.code_fixtures import Originality
    from pytest_gates.plugin.loop_fixtures import Ambiguity
    from pytest_gates.plugin.replay_fixture import Replay
    from pytest_gates.registry import Registry
    from pytest_gates.spec import Ledger

CONFIG_FILE = pytest.StashKey[Path | None]()
_SETTINGS = pytest.StashKey["Config"]()
_LAST_CHECKS = pytest.StashKey[list[Callable[[], None]]]()
# The name of the user property that carries a fixture's notice, also from an xdist worker.
_NOTICE = "gates_notice"


@pytest.fixture
def originality(pytestconfig: pytest.Config) -> "Originality":
    """Assert that code holds no near-copy: `originality.assert_original("src", fail=0.95)`."""
    from pytest_gates.plugin.code_fixtures import Originality

    return Originality(project_settings(pytestconfig))


@pytest.fixture(scope="session")
def gate_registry(pytestconfig: pytest.Config) -> "Registry":
    """The project's registry, or the standard gates if it has none."""
    from pytest_gates.registry import standard_registry
    from pytest_gates.registry.checks import project_registry

    config = project_settings(pytestconfig)
    if "registry" in config.tables or (config.root / config.registry.path).exists():
        return project_registry(config, list(pytestconfig.pluginmanager.get_plugins()))
    return standard_registry()


@pytest.fixture
def ambiguity(pytestconfig: pytest.Config) -> "Ambiguity":
    """Assert that a request is clear enough to start on.

    `ambiguity.assert_ready("the request")`, or with scores of your own,
    `ambiguity.assert_ready(goal=.9, constraint=.8, success=.7)`
    """
    from pytest_gates.plugin.loop_fixtures import Ambiguity

    return Ambiguity(project_settings(pytestconfig))


@pytest.fixture
def convergence(request: pytest.FixtureRequest) -> "ConvergenceTracker":
    """Record a loop's generations, and assert that they settle.

    Call `assert_converged(within=N)` and `assert_no_regression()`.
    """
    from pytest_gates.loop.convergence import ConvergenceTracker

    tracker = ConvergenceTracker(**vars(project_settings(request.config).convergence))
    check_after_test(request.node, tracker._assert_unread)
    return tracker


@pytest.fixture
def stagnation(request: pytest.FixtureRequest) -> "StagnationMonitor":
    """Record a loop's outputs, or take a trace, then `assert_progressing()`."""
    from pytest_gates.loop.stagnation import StagnationMonitor
    from pytest_gates.loop.traces.formats.table import project_formats

    config = project_settings(request.config)
    plugins = list(request.config.pluginmanager.get_plugins())
    monitor = StagnationMonitor(**vars(config.stagnation))
    monitor._formats = project_formats(config.root, plugins)
    check_after_test(request.node, monitor._assert_unread)
    return monitor


@pytest.fixture
def replay(request: pytest.FixtureRequest) -> "Replay":
    """Run each episode K times, and assert limits on the errors.

    `replay(agent, episodes, k=8).assert_within(max_error=0.1, max_disagreement=0.1)`
    """
    from pytest_gates.plugin.replay_fixture import Replay

    config = project_settings(request.config)
    replaying = Replay(config, request.node, notify=partial(_add_notices, request.node))
    check_after_test(request.node, replaying._fail_on_unread)
    return replaying


@pytest.fixture
def ledger(request: pytest.FixtureRequest) -> Iterator["Ledger"]:
    """The project's decision ledger, or an empty one. A test's changes are not saved."""
    from pytest_gates.spec.ledger.decisions import open_ledger

    config = project_settings(request.config)
    path = config.root / config.ledger
    # Only a ledger at the default path may be missing.
    is_named = config.ledger != type(config).ledger
    opened = open_ledger(path, config.label(path), must_exist=is_named, options=config.spec)
    yield opened
    _add_notices(request.node, opened.notices)


def check_after_test(item: pytest.Item, check: Callable[[], None]) -> None:
    """Run `check` once the test's body has passed. It raises for a failure that was never read."""
    item.stash.setdefault(_LAST_CHECKS, []).append(check)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """Run the last checks as part of the test: at teardown they would be errors beside a pass."""
    __tracebackhide__ = True
    try:
        yield
        for check in item.stash.get(_LAST_CHECKS, []):
            check()
    finally:
        # A test that is run again gets new fixtures.
        item.stash[_LAST_CHECKS] = []


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """Print what the fixtures have to say, such as how many replays they reused."""
    for report in terminalreporter.stats.get("", ()):
        # A test's last report has all of its notices.
        if getattr(report, "when", "") != "teardown":
            continue
        for name, notice in report.user_properties:
            if name == _NOTICE:
                terminalreporter.line(f"gates: {report.nodeid}: {notice}")


def project_settings(config: pytest.Config) -> "Config":
    """The project's config, read once in a run, or the defaults if it has none."""
    if _SETTINGS not in config.stash:
        config.stash[_SETTINGS] = settings_in(config, config.stash[CONFIG_FILE])
    return config.stash[_SETTINGS]


def settings_in(config: pytest.Config, file: Path | None) -> "Config":
    from pytest_gates.core.config.loading import Config, read_config

    if file is None:
        return Config(config.invocation_params.dir)
    return read_config(file, list(config.pluginmanager.get_plugins()))


def _add_notices(item: pytest.Item, notices: Iterable[str]) -> None:
    from pytest_gates.core.words import printable

    item.user_properties += [(_NOTICE, printable(notice)) for notice in notices]
