"""Importing the one callable that a user names. Nothing else of a project is ever imported."""

import hashlib
import importlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from pytest_gates.core.errors import GatesError


class Importer:
    """Loads what a reference such as `package.module:name` or `path/to/file.py:name` names.

    Files are relative to `folder`. Modules are found there and in its `src/` too, so that a
    command finds what pytest finds.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._file_module = cache(_run_file)

    def load(self, reference: str) -> Callable[..., Any]:
        source, _, name = reference.rpartition(":")
        module = self.module(source)
        with _reported(reference):
            found = reduce(getattr, name.split("."), module)
        if not callable(found):
            raise GatesError(f"{reference} is not callable")
        # So that an import inside the callable works. At the end, where it can shadow nothing.
        if not source.startswith("pytest_gates.") and str(self.folder) not in sys.path:
            sys.path.append(str(self.folder))
        return found

    def module(self, source: str) -> ModuleType:
        with _reported(source), _importable(self.folder, self.folder / "src"):
            if source.endswith(".py"):
                return self._file_module((self.folder / source).resolve())
            module = importlib.import_module(source)
            own_file = (self.folder / (source.replace(".", "/") + ".py")).resolve()
            # Another folder's module of the same name may have been imported first.
            origin = Path(getattr(module, "__file__", None) or "")
            if own_file.is_file() and origin.resolve() != own_file:
                return self._file_module(own_file)
            return module


def describe(error: BaseException) -> str:
    """A user's exception on one line, even if its own `__str__` fails."""
    try:
        return f"{type(error).__name__}: {error}".removesuffix(": ")
    except Exception:
        return type(error).__name__


def _run_file(path: Path) -> ModuleType:
    """Run a file from its source: bytecode can hide an edit made within the same second."""
    digest = hashlib.sha256(bytes(path)).hexdigest()[:8]
    module = ModuleType(f"_gates_{path.stem.replace('.', '_')}_{digest}")
    module.__file__ = str(path)
    code = compile(path.read_bytes(), path, "exec", dont_inherit=True)
    sys.modules[module.__name__] = module
    top = path.parent
    while (top / "__init__.py").exists() and top != top.parent:
        top = top.parent
    module.__package__ = ".".join(path.parent.relative_to(top).parts)
    with _importable(top, path.parent):
        exec(code, vars(module))
    return module


@contextmanager
def _reported(name: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        # sys.exit() and pytest.skip() too: neither may pass for success.
        raise GatesError(f"cannot import {name}: {describe(error)}") from error


@contextmanager
def _importable(*folders: Path) -> Iterator[None]:
    added = [name for name in dict.fromkeys(map(str, folders)) if name not in sys.path]
    sys.path[:0] = added
    importlib.invalidate_caches()
    try:
        yield
    finally:
        for name in added:
            with suppress(ValueError):
                sys.path.remove(name)
