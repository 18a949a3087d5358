"""The files that a gate is held to or made of, where any rewrite may lower it."""

import ast
import json
import posixpath
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory

from pytest_gates.code.scan.cache import FOLDER as CACHE_FOLDER
from pytest_gates.core.verdict import Place
from pytest_gates.loop.traces.checks import trace_files
from pytest_gates.replay.baseline import is_baseline
from pytest_gates.spec.checks import spec_files
from pytest_gates.tools.review.change import Change, python_in
from pytest_gates.tools.review.results import Loosening

# By the pattern of a file's name. To have another kind reviewed, add it here.
PINNED_FILES = {"*.score": "pinned score"}
# For each table that makes a gate of every file: what it calls one, and what lists them.
_GATED_FILES = {"spec": ("spec", spec_files), "traces": ("trace", trace_files)}
_HOOKS = ("pytest_gates_metrics", "pytest_gates_entries", "pytest_gates_trace_formats")


def pinned_loosenings(change: Change) -> Iterator[Loosening]:
    paths = [path for path in change.paths if not path.startswith("../")]
    for pattern, noun in PINNED_FILES.items():
        files = [path for path in paths if fnmatchcase(posixpath.basename(path).lower(), pattern)]
        yield from _rewritten(change, files, noun)
    yield from _rewritten(change, _baselines(change, paths), "baseline")
    for path in paths:
        if posixpath.basename(path) == "conftest.py":
            yield from _edited_hooks(change, path, paths)
    yield from _committed_cache(change, paths)
    for table in _GATED_FILES:
        if table in change.old.tables & change.new.tables:
            yield from _lost_files(change, paths, table)


def _baselines(change: Change, paths: list[str]) -> list[str]:
    """A replay baseline may have any name, so it is known by what it holds."""
    at_base = [path for path in paths if is_baseline(change.before(path), path)]
    if not at_base:
        return []
    return [path for path in paths if path in at_base or is_baseline(change.after(path), path)]


def _committed_cache(change: Change, paths: list[str]) -> Iterator[Loosening]:
    """Also a link or a submodule of that name, in a case that some disks take for the same."""
    tracked = [path for path in paths if path in change.modes]
    if any(path.partition("/")[0].lower() == CACHE_FOLDER for path in tracked):
        message = (
            f"{CACHE_FOLDER} is committed, and `pytest` would believe what it says of the code"
        )
        yield Loosening("pinned", message, Place(CACHE_FOLDER))


def _rewritten(change: Change, paths: list[str], noun: str) -> Iterator[Loosening]:
    today = {path: _meaning(change.after(path)) for path in paths}
    for path in paths:
        before = _meaning(change.before(path))
        has_moved = today[path] is None and before in today.values()
        if before not in (None, today[path]) and not has_moved:
            verb = "deleted" if today[path] is None else "rewritten"
            yield Loosening("pinned", f"the {noun} {path} was {verb}", Place(path))


def _meaning(content: bytes | None) -> object:
    """What is left of a file when its layout is taken away."""
    if content is None:
        return None
    try:
        return [json.loads(content)]
    except (ValueError, RecursionError):
        return content.splitlines()


def _edited_hooks(change: Change, path: str, paths: list[str]) -> Iterator[Loosening]:
    """The base's hooks are never run, so what they gave cannot be compared."""
    conftests = [other for other in paths if posixpath.basename(other) == "conftest.py"]
    for hook in _HOOKS:
        before = _definition(change.before(path), hook)
        if before and all(before != _definition(change.after(other), hook) for other in conftests):
            message = f"the hook {hook}, or code that it uses, was edited"
            yield Loosening("pinned", message, Place(path))


def _definition(source: bytes | None, hook: str) -> set[str]:
    """The module's statements that define the hook, and in turn the names in those."""
    tree = python_in(source) if source and hook.encode() in source else None
    statements = tree.body if tree else []
    wanted = {hook}
    found: list[ast.stmt] = []
    while more := [node for node in statements if node not in found and _binds(node) & wanted]:
        found += more
        wanted |= {name for statement in more for name in _names_in(statement)}
    return set(map(ast.dump, found))


def _binds(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name for alias in statement.names}
    return _names_in(statement, ast.Store)


def _names_in(statement: ast.stmt, use: type[ast.expr_context] = ast.Load) -> set[str]:
    names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
    return {name.id for name in names if isinstance(name.ctx, use)}


def _lost_files(change: Change, paths: list[str], table: str) -> Iterator[Loosening]:
    """Each spec or trace is a gate. One that only moved has kept its name or its content."""
    noun, list_files = _GATED_FILES[table]
    deleted = [path for path in paths if not (change.new.root / path).exists()]
    gated = [change.new.label(file) for file in list_files(change.new)[0]]
    added = [path for path in gated if path in paths and change.before(path) is None]
    kept = {*map(posixpath.basename, added), *map(change.after, added)}
    for path in _gated_among(deleted, change, table):
        if kept.isdisjoint({posixpath.basename(path), change.before(path)}):
            yield Loosening("pinned", f"the {noun} {path} is no longer gated", Place(path), table)


def _gated_among(deleted: list[str], change: Change, table: str) -> list[str]:
    _, list_files = _GATED_FILES[table]
    with TemporaryDirectory() as folder:
        # Empty stand-ins, so that the patterns are matched by the code that always does.
        stand_in = replace(change.old, root=Path(folder))
        for path in deleted:
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).touch()
        gated = [stand_in.label(file) for file in list_files(stand_in)[0]]
    return [path for path in gated if path in deleted]
