"""Finding and calling the hooks of a project and of installed packages, with or without pytest."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import pluggy

from pytest_gates.core.errors import GatesError
from pytest_gates.core.importing import Importer, describe

ENTRY_POINTS = "pytest_gates"


def call_hook(
    hook: str, plugins: Sequence[object], *, first: Sequence[object] = (), installed: bool = True
) -> list[tuple[object, list[Any]]]:
    """Each plugin with what it returns: those that come `first`, the `installed`, and `plugins`."""
    try:
        manager = _Manager(hook)
        manager.add_all(first)
        if installed:
            manager.load_setuptools_entrypoints(ENTRY_POINTS)
        manager.add_all(plugins)
        # One at a time, since calling the hook as a whole would not say who returned what.
        implementations = getattr(manager.hook, hook).get_hookimpls()
        return [(one.plugin, list(one.function() or ())) for one in implementations]
    except Exception as error:
        raise GatesError(f"a plugin's {hook} failed: {describe(error)}") from error


def conftests_with(hook: str, root: Path, loaded: Sequence[object] = ()) -> list[object]:
    """Each conftest.py at the root or one folder down that has the hook.

    They are found by their text, so that no other is imported, nor one that pytest has `loaded`.
    """
    loaded_modules = modules_by_path(loaded)
    plugins = []
    for path in [root / "conftest.py", *sorted(root.glob("[!.]*/conftest.py"))]:
        source = path.read_bytes() if path.is_file() else b""
        if hook.encode() in source:
            plugins.append(loaded_modules.get(path.resolve()) or _imported(root, path, source))
    return plugins


def modules_by_path(plugins: Sequence[object]) -> dict[Path, object]:
    modules: dict[Path, object] = {}
    for plugin in plugins:
        if hasattr(plugin, "__file__"):
            modules[Path(str(plugin.__file__)).resolve()] = plugin
    return modules


def plugin_name(plugin: object) -> str:
    return getattr(plugin, "__name__", type(plugin).__name__)


@cache
def _imported(root: Path, path: Path, source: bytes) -> ModuleType:
    """Run a conftest.py once for each `source`, however often a command reads the config."""
    return Importer(root).module(path.relative_to(root).as_posix())


class _Specification:
    @pluggy.HookspecMarker(ENTRY_POINTS)
    def pytest_gates_entries(self) -> None:
        """Return registry entries, with the keys of the registry file."""

    @pluggy.HookspecMarker(ENTRY_POINTS)
    def pytest_gates_metrics(self) -> None:
        """Return numbers to ratchet, each with the keys `name`, `score` and `max`."""

    @pluggy.HookspecMarker(ENTRY_POINTS)
    def pytest_gates_trace_formats(self) -> None:
        """Return subclasses of `TraceFormat`."""


class _Manager(pluggy.PluginManager):
    def __init__(self, hook: str) -> None:
        super().__init__(ENTRY_POINTS)
        self._wanted = hook
        self.add_hookspecs(_Specification)

    def add_all(self, plugins: Sequence[object]) -> None:
        for plugin in plugins:
            if not self.is_registered(plugin):
                self.register(plugin, name=str(id(plugin)))

    def parse_hookimpl_opts(self, plugin: object, name: str) -> Any:
        """Know the hook by its name alone, as pytest does, so that a plugin need not import us."""
        return {} if name == self._wanted else None
