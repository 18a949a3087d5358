"""Which files of a project some code imports, as far as its text says."""

import ast
import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator

from pytest_gates.tools.review.change import python_in


def imported_among(
    wanted: Collection[str],
    importers: Iterable[str],
    read: Callable[[str], bytes | None],
    roots: Iterable[str],
) -> set[str]:
    """Those of the `wanted` files that the importers import, also by way of each other."""
    folders = {".", "src", *roots, *map(posixpath.dirname, roots)}
    stems = (path.removesuffix("/__init__.py").removesuffix(".py") for path in wanted)
    names = {posixpath.basename(stem).encode() for stem in stems}

    found: set[str] = set()
    pending = list(importers) if wanted else []
    while pending:
        importer = pending.pop()
        source = read(importer) or b""
        # Parsing every file again would double the time of a review.
        if any(name in source for name in names):
            reached = set(_files_imported(importer, source, folders)).intersection(wanted)
            pending += reached - found
            found |= reached
    return found


def _files_imported(importer: str, source: bytes, folders: set[str]) -> Iterator[str]:
    """Every path that its imports could mean. An absolute one may start in any of `folders`."""
    own_folder = posixpath.dirname(importer)
    for name in _modules(source):
        module = name.lstrip(".")
        above = "../" * (len(name) - len(module) - 1)
        for start in [own_folder] if name != module else [*folders, own_folder]:
            stem = posixpath.normpath(posixpath.join(start, above, *module.split(".")))
            yield from (f"{stem}.py", f"{stem}/__init__.py")


def _modules(source: bytes) -> Iterator[str]:
    """Each name that may be a module, with its leading dots."""
    tree = python_in(source)
    for node in ast.walk(tree) if tree else ():
        match node:
            case ast.Import():
                yield from (alias.name for alias in node.names)
            case ast.ImportFrom():
                dots, package = "." * node.level, f"{node.module}." if node.module else ""
                yield dots + package
                # Only the files tell whether an imported name is a module too.
                yield from (dots + package + alias.name for alias in node.names)
            case ast.Call(
                func=ast.Name(id=callee) | ast.Attribute(attr=callee),
                args=[ast.Constant(str(name)), *_],
            ) if callee in ("import_module", "__import__"):
                yield name
