"""Telling whether logged answers came from the code that is here now."""

import ast
import inspect
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from importlib.util import resolve_name
from numbers import Number
from types import ModuleType

from pytest_gates.replay.levers.base import Lever
from pytest_gates.replay.records import digest


def code_hash(*callables: object) -> str:
    """A hash of their source, with that of their modules and the project's that those import."""
    parts: list[str] = []
    waiting = list(callables)
    seen: dict[int, object] = {}  # It holds each object, so that no id is used again.
    while waiting:
        item = waiting.pop()
        if isinstance(item, str | Number):
            parts.append(repr(item))
        elif id(item) not in seen:
            seen[id(item)] = item
            # What has no source, such as a built-in function, cannot have been edited.
            with suppress(OSError, TypeError, ValueError, SyntaxError, ImportError):
                waiting.extend(_made_of(item))
    return digest("\n".join(parts))


def _made_of(item: object) -> Iterator[object]:
    """The text and the other objects that decide what this one does."""
    if isinstance(item, Lever):
        yield from vars(item).values()
    elif isinstance(item, partial):
        yield from (item.func, *item.args, *item.keywords.values())
    elif isinstance(item, ModuleType):
        yield from _module_parts(item)
    elif inspect.isfunction(item) or inspect.ismethod(item):
        yield inspect.getmodule(item)
        yield inspect.getsource(item)
        # A decorator or a factory holds the real agent in its closure.
        yield from filter(callable, inspect.getclosurevars(item).nonlocals.values())
    elif callable(item):
        yield inspect.getmodule(item)


def _module_parts(module: ModuleType) -> Iterator[object]:
    """A project module's code without its comments, and the modules that it imports at its top."""
    is_library = module.__name__.partition(".")[0] in {*sys.stdlib_module_names, "pytest_gates"}
    if is_library or "site-packages" in inspect.getfile(module):
        return
    tree = ast.parse(inspect.getsource(module))
    yield ast.unparse(tree)
    for node in tree.body:
        if isinstance(node, ast.Import):
            yield from (sys.modules.get(alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), module.__package__)
            yield sys.modules.get(source)
            yield from (sys.modules.get(f"{source}.{alias.name}") for alias in node.names)
