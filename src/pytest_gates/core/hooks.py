"""Finding and calling the hooks of a project and of installed packages, with or without pytest."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from pytest_gates.core.errors import GatesError
from pytest_gates.core.importing import Importer, describe

ENTRY_POINTS = "pytest_gates"


def call_hook(
    hook: str, plugins: Sequence[object], *, first: Sequence[object] = (), installed: bool = True
) -> list[tuple[object, list[Any]]]:
    """Each plugin with what it returns: those that come `first`, the `installed`, and `plugins`."""
    try:
        packages = [point.load() for point in entry_points(group=ENTRY_POINTS)] if installed else []
        distinct = {id(plugin): plugin for plugin in (*first, *packages, *plugins)}
        # By its name alone, as pytest knows a hook, so that a plugin need not import us.
        having = [plugin for plugin in distinct.values() if hasattr(plugin, hook)]
        return [(plugin, list(getattr(plugin, hook)() or ())) for plugin in having]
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
