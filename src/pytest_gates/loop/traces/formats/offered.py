"""The trace formats that the hook `pytest_gates_trace_formats` offers."""

import inspect
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from pytest_gates.core.errors import GatesError
from pytest_gates.core.hooks import call_hook, conftests_with, plugin_name
from pytest_gates.loop.traces.formats import table
from pytest_gates.loop.traces.trace import TraceFormat

HOOK = "pytest_gates_trace_formats"

Formats = tuple[type[TraceFormat], ...]


def project_formats(root: Path, loaded: Sequence[object] = ()) -> Formats:
    """Those of a project's conftest.py files, and then the installed ones."""
    conftests = conftests_with(HOOK, root, loaded)
    return _checked(call_hook(HOOK, conftests, installed=False)) + installed_formats()


@cache
def installed_formats() -> Formats:
    """The built-in formats come last, so that a package's own can take an item from them."""
    return _checked(call_hook(HOOK, [table]))


def _checked(offers: list[tuple[object, list[Any]]]) -> Formats:
    formats = []
    for plugin, offered in offers:
        for kind in offered:
            is_format = isinstance(kind, type) and issubclass(kind, TraceFormat)
            if not is_format or inspect.isabstract(kind):
                raise GatesError(
                    f"{HOOK} of {plugin_name(plugin)} returned {kind!r}; "
                    "expected a subclass of TraceFormat with `recognises` and `read`"
                )
            formats.append(kind)
    return tuple(formats)
