"""How other code would import a function."""

import re
from keyword import iskeyword
from pathlib import Path

from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan

_SOURCE_FOLDERS = ("src", "lib")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


def import_statement(unit: Unit, scan: Scan) -> str | None:
    """The statement that imports a function, or the class of a method.

    None for what no import reaches: a nested function, a script, a notebook or a `__main__.py`.
    """
    if not unit.is_function or not unit.path.endswith((".py", ".pyi")) or is_nested(unit, scan):
        return None
    parts = _module_parts(unit.path, scan)
    if not parts or parts[-1] == "__main__" or not all(map(_is_name, parts)):
        return None
    return f"from {'.'.join(parts)} import {unit.qualified_name.partition('.')[0]}"


def is_nested(unit: Unit, scan: Scan) -> bool:
    """Whether it lies inside another function."""
    return any(
        other.is_function and other.line < unit.line <= other.end_line
        for other in scan.files.get(unit.path, ())
    )


def _module_parts(path: str, scan: Scan) -> tuple[str, ...]:
    file = scan.config.root / path
    folders = _folders_below_import_root(file, scan)
    packages = [folder for folder in folders if _is_package(folder, scan)]
    if packages and folders[0].parent.name not in _SOURCE_FOLDERS:
        # A plain folder above a package, such as `backend/`, is a namespace only if imports say so.
        above = folders[: folders.index(packages[0])]
        named = [folder for folder in above if _is_imported(folder, file, path, scan)]
        folders = folders[folders.index((named or packages)[0]) :]
    names = tuple(folder.name for folder in folders)
    return names if file.stem == "__init__" else (*names, file.stem)


def _folders_below_import_root(file: Path, scan: Scan) -> list[Path]:
    """The folders that may be part of a module's name, the outermost first."""
    folders: list[Path] = []
    for folder in file.parents:
        if not _is_package(folder, scan) and _is_import_root(folder, scan):
            break
        folders.insert(0, folder)
    return folders


def _is_import_root(folder: Path, scan: Scan) -> bool:
    if scan.config.root not in folder.parents:
        return True
    if folder.name in _SOURCE_FOLDERS and not _is_package(folder.parent, scan):
        return True
    return any(scan.tree.disk.is_file(folder / name) for name in _PROJECT_FILES)


def _is_package(folder: Path, scan: Scan) -> bool:
    return _is_name(folder.name) and scan.tree.disk.is_file(folder / "__init__.py")


def _is_imported(folder: Path, file: Path, path: str, scan: Scan) -> bool:
    """Whether the file's own imports start with the folder and the next one down."""
    start = ".".join(file.relative_to(folder.parent).parts[:2])
    statement = re.compile(rf"\s*(?:from|import)\s+{re.escape(start)}\b")
    return any(map(statement.match, scan.tree.lines(path)))


def _is_name(word: str) -> bool:
    return word.isidentifier() and not iskeyword(word)
