"""How other code would import a function."""

import re
from keyword import iskeyword
from pathlib import Path

from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.tree import Tree

_SOURCE_FOLDERS = ("src", "lib")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


def import_statement(unit: Unit, scan: Scan) -> str | None:
    """The statement that imports a function, or the class of a method.

    None for what no import reaches: a nested function, a script, a notebook or a `__main__.py`.
    """
    if not unit.is_function or not unit.path.endswith((".py", ".pyi")) or is_nested(unit, scan):
        return None
    parts = _module_parts(unit.path, scan.tree)
    if not parts or parts[-1] == "__main__" or not all(map(_is_name, parts)):
        return None
    return f"from {'.'.join(parts)} import {unit.qualified_name.partition('.')[0]}"


def is_nested(unit: Unit, scan: Scan) -> bool:
    """Whether it stands inside a function."""
    return any(
        other.is_function and other.line < unit.line <= other.end_line
        for other in scan.files.get(unit.path, ())
    )


def _module_parts(path: str, tree: Tree) -> list[str]:
    """The module's name, from a source folder, or else from the outermost package."""
    file = tree.root / path
    parts = [] if file.stem == "__init__" else [file.stem]
    from_package = None
    for folder in file.parents:
        if _is_package(folder, tree):
            from_package = [folder.name, *parts]
        elif folder.name in _SOURCE_FOLDERS and not _is_package(folder.parent, tree):
            return parts
        elif tree.root not in folder.parents or _is_project(folder, tree):
            break
        elif from_package and _imports_from(f"{folder.name}.{parts[0]}", tree.lines(path)):
            # A plain folder above a package is a namespace if the file's own imports say so.
            from_package = [folder.name, *parts]
        parts.insert(0, folder.name)
    return from_package or parts


def _imports_from(package: str, lines: list[str]) -> bool:
    statement = re.compile(rf"\s*(?:from|import)\s+{re.escape(package)}\b")
    return any(statement.match(line) for line in lines)


def _is_package(folder: Path, tree: Tree) -> bool:
    return _is_name(folder.name) and tree.disk.is_file(folder / "__init__.py")


def _is_project(folder: Path, tree: Tree) -> bool:
    return any(tree.disk.is_file(folder / name) for name in _PROJECT_FILES)


def _is_name(word: str) -> bool:
    return word.isidentifier() and not iskeyword(word)
