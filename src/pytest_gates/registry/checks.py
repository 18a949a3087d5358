"""A project's registry, and its contracts as checks."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from pytest_gates.core.checks import Check, broken
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.hooks import conftests_with, modules_by_path
from pytest_gates.registry.contract import Contract, Contracts
from pytest_gates.registry.gates import Registry
from pytest_gates.registry.loading import HOOK, read_registry
from pytest_gates.registry.lock import Lock


def registry_checks(config: Config, loaded: Sequence[object] = ()) -> list[Check]:
    """List a check for each clause of each gate, and one for the lock if there is one.

    `loaded` are the plugins that pytest has loaded, if it is running.
    """
    path, label = registry_file(config)
    try:
        contracts = project_contracts(config, loaded)
    except GatesError as error:
        # pytest can rerun an item only if it is anchored on a file that exists.
        anchor = path if path.is_file() else (config.file or path)
        return [broken("registry", anchor, error.problems)]

    checks = []
    for gate_id, contract in contracts.items():
        for clause in contract.clauses:
            work = partial(contract.check, clause)
            checks.append(Check("registry", path, (gate_id, clause), work, contract.entry.slow))

    lock = Lock(path, label)
    # A lock that cannot be read is reported by its own item.
    with suppress(GatesError):
        # A slow gate's locked cases are an item of their own, which `-m "not slow"` leaves out.
        for gate_id, contract in contracts.items():
            promise = contract.entry.enabled and contract.entry.slow and lock.promises.get(gate_id)
            if promise and promise.outcomes is not None:
                work = partial(lock.check_cases, contract, promise)
                checks.append(Check("registry", path, (gate_id, "lock"), work, slow=True))
    if lock.path.exists():
        checks.append(Check("registry", path, ("lock",), partial(lock.check, contracts)))
    return checks


def registry_file(config: Config) -> tuple[Path, str]:
    """The path of the project's registry, and its name in messages."""
    return config.root / config.registry.path, config.label(config.registry.path)


def project_registry(config: Config, loaded: Sequence[object] = ()) -> Registry:
    """Read the project's registry, with the gates that its own plugins add. It may not be empty."""
    path, label = registry_file(config)
    if not path.exists():
        message = "cannot be read, as it does not exist; `gates registry new ID` starts it"
        raise GatesError(Problem(message, label))
    registry = read_registry(path, label, conftest_plugins(config.root, loaded))
    if not registry:
        raise GatesError(Problem("lists no gate; add one with `gates registry new ID`", label))
    return registry


def project_contracts(config: Config, loaded: Sequence[object] = ()) -> Contracts:
    """The contract of each of the project's gates, by id."""
    return {gate_id: Contract(entry) for gate_id, entry in project_registry(config, loaded).items()}


def conftest_plugins(root: Path, loaded: Sequence[object] = ()) -> list[object]:
    """Find the project's own modules that have the hook.

    A conftest.py at the root or one folder down counts whether or not pytest has collected it.
    Another module counts if pytest has `loaded` it, such as through `pytest_plugins`.
    """
    plugins = conftests_with(HOOK, root, loaded)
    for path, module in modules_by_path(loaded).items():
        if not hasattr(module, HOOK) or module in plugins:
            continue
        if path.is_relative_to(root.resolve()) and "site-packages" not in path.parts:
            plugins.append(module)
    return plugins
