"""The files that a gate is held to or made of, where any rewrite may lower it."""

import ast
import json
import posixpath
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, product
from pathlib import Path
from tempfile import TemporaryDirectory

from pytest_gates.code.explain.terms import name_bound_by
from pytest_gates.code.parse.syntax import Definition
from pytest_gates.core.config.loading import Config
from pytest_gates.core.verdict import Place
from pytest_gates.tools.review.change import Change, python_in
from pytest_gates.tools.review.results import Loosening

_HOOKS = ("pytest_gates_metrics", "pytest_gates_entries", "pytest_gates_trace_formats")


def pinned_loosenings(change: Change) -> Iterator[Loosening]:
    paths = [path for path in change.paths if not path.startswith("../")]
    scores = [path for path in paths if path.lower().endswith(".score")]
    conftests = [path for path in paths if posixpath.basename(path) == "conftest.py"]

    yield from _rewritten(change, scores, "pinned score")
    yield from _rewritten(change, _baselines(change, paths), "baseline")
    yield from _edited_hooks(change, conftests)

    for table in ("spec", "traces"):  # These make a gate of every file.
        if change.keeps(table):
            yield from _lost_files(change, paths, table)


def _baselines(change: Change, paths: list[str]) -> list[str]:
    """A replay baseline may have any name, so it is known by what it holds."""
    paths = [path for path in paths if not path.endswith(".py")]
    if not paths:
        return []
    from pytest_gates.replay.baseline import is_baseline  # A change of code need not load it.

    at_base = [path for path in paths if is_baseline(change.before(path), path)]
    if not at_base:
        return []
    return [path for path in paths if path in at_base or is_baseline(change.after(path), path)]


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


def _edited_hooks(change: Change, conftests: list[str]) -> Iterator[Loosening]:
    """The base's hooks are never run, so what they gave cannot be compared."""
    for path, hook in product(conftests, _HOOKS):
        before = _definition(change.before(path), hook)
        # A hook may move to another conftest.py, if it stays as it was.
        today = (_definition(change.after(other), hook) for other in conftests)
        if before and before not in today:
            message = f"the hook {hook}, or code that it uses, was edited"
            yield Loosening("pinned", message, Place(path))


def _definition(source: bytes | None, hook: str) -> set[str]:
    """The module's statements that define the hook, and in turn the names in those."""
    tree = python_in(source) if source and hook.encode() in source else None
    statements = tree.body if tree else []

    wanted = {hook}
    found: list[ast.stmt] = []
    while more := [one for one in statements if one not in found and _binds(one) & wanted]:
        found += more
        for node in chain(*map(ast.walk, more)):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                wanted.add(node.id)
    return set(map(ast.dump, found))


def _binds(statement: ast.stmt) -> set[str]:
    """Also below an `if` or a `try`, as where the gates may not be installed."""
    nodes = [statement] if isinstance(statement, Definition) else ast.walk(statement)
    return set(map(name_bound_by, nodes))


def _lost_files(change: Change, paths: list[str], table: str) -> Iterator[Loosening]:
    """Each spec or trace is a gate. One that only moved has kept its name or its content."""
    from pytest_gates.loop.traces.checks import trace_files
    from pytest_gates.spec.checks import spec_files

    noun, list_files = ("spec", spec_files) if table == "spec" else ("trace", trace_files)

    def gated_by(config: Config) -> list[str]:
        files, _ = list_files(config)
        return [config.label(file) for file in files]

    deleted = [path for path in paths if not (change.new.root / path).exists()]
    with TemporaryDirectory() as folder:
        # Empty stand-ins, so that the patterns are matched by the code that always does.
        for path in deleted:
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).touch()
        was_gated = gated_by(replace(change.old, root=Path(folder)))

    added = [path for path in gated_by(change.new) if path in paths and change.before(path) is None]
    kept = {*map(posixpath.basename, added), *map(change.after, added)}
    for path in was_gated:
        if path in deleted and kept.isdisjoint({posixpath.basename(path), change.before(path)}):
            yield Loosening("pinned", f"the {noun} {path} is no longer gated", Place(path), table)
