"""Finding the Python files to scan."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from pytest_gates.code.scan import attributes
from pytest_gates.code.scan.disk import DISK, Disk, FolderEntry
from pytest_gates.code.scan.ignore import (
    as_base,
    clone_rules,
    exclude_rules,
    file_rules,
    inside_named,
    is_ignored,
    rules_above,
)
from pytest_gates.code.scan.kinds import NOTEBOOK_SUFFIX, TEST_FILE
from pytest_gates.code.scan.patterns import Rule
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import unreadable

_NEVER_SOURCE = frozenset({"node_modules", "__pycache__"})
_ENVIRONMENT_SIGNS = frozenset({"pyvenv.cfg", "conda-meta"})
_BUILD_OUTPUT = frozenset({"build", "dist"})
_SUFFIXES = (".py", NOTEBOOK_SUFFIX)
# An editor's lock file, and the metadata that macOS leaves beside a file on other disks.
_SIDE_FILES = (".#", "._")
NO_FILES = (
    "holds no Python file to check (tests and ignored files are skipped; "
    "name another path, or see `paths` and `include-tests`)"
)


class Found(NamedTuple):
    """The sorted files, and a problem for each unreadable folder or empty path."""

    files: list[str]
    problems: list[Problem]
    # The kind of each of `files` that its place alone marks as one to skip.
    set_aside: dict[str, str]
    # The kind of each test file and test folder that is not in `files`.
    left_out: dict[str, str]


def find_files(config: Config, paths: Iterable[str], disk: Disk = DISK) -> Found:
    """The files below `paths` that may hold Python.

    Raises GatesError if a path does not exist, or if there is no file at all.
    """
    labels = list(dict.fromkeys(paths))
    finder = _Finder(config, disk)
    missing = [label for label in labels if not disk.exists(_absolute(config, label))]
    if missing:
        raise GatesError(*(Problem("no such file or folder", label) for label in missing))

    finder.walk(labels)
    problems = finder.problems
    for label in labels:
        if not problems and not finder.has_files_in(label):
            problems.append(Problem(NO_FILES, label))
    if not finder.labels:
        raise GatesError(*problems)
    return Found(sorted(finder.labels.values()), problems, finder.set_aside, finder.left_out)


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. Both are relative to the project root."""
    if folder == ".":
        return not path.startswith("../")
    return path == folder or path.startswith(folder + "/")


class _Visit(NamedTuple):
    """A file or folder to take, and the rules that hold there."""

    # Absolute, with links not followed. A folder's ends in a slash.
    path: str
    # As reports show it. A folder's ends in a slash, and the project root's is "".
    label: str
    git_rules: tuple[Rule, ...] = ()
    excludes: tuple[Rule, ...] = ()
    marks: tuple[attributes.Mark, ...] = ()
    in_tests: bool = False
    # Whether the user named it, as opposed to the walk coming upon it.
    is_named: bool = False
    is_link: bool = False

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")


class _Finder:
    """One walk over the tree, which takes each file once however many links lead to it."""

    def __init__(self, config: Config, disk: Disk) -> None:
        # The label of each file found, by its real path.
        self.labels: dict[str, str] = {}
        self.problems: list[Problem] = []
        self.set_aside: dict[str, str] = {}
        self.left_out: dict[str, str] = {}
        self._config = config
        self._disk = disk
        self._excludes = exclude_rules(config.exclude, as_base(config.root))
        self._entered: set[str] = set()

    def walk(self, labels: list[str]) -> None:
        """Find the files below `labels`. Links go last, so that a file gets its real name."""
        starts = [self._named(label) for label in labels]
        while starts:
            links: list[_Visit] = []
            for start in sorted(starts, key=lambda visit: (len(visit.path), visit.path)):
                real = self._disk.real_path(start.path)
                if not start.is_folder:
                    self._take(start, real.as_posix())
                elif start.is_named or not _leads_upward(start, real, self._disk):
                    links += self._walk_folder(start, as_base(real))
            starts = links

    def has_files_in(self, label: str) -> bool:
        real = self._disk.real_path(self._config.root / label)
        if real.as_posix() in self.labels:
            return True
        real_folder = as_base(real)
        return any(
            real_file.startswith(real_folder) or is_within(file_label, label)
            for real_file, file_label in self.labels.items()
        )

    def _named(self, label: str) -> _Visit:
        path = _absolute(self._config, label)
        if not self._disk.is_folder(path):
            return _Visit(path.as_posix(), label, is_named=True)
        folder = as_base(path)
        excludes = self._excludes
        if not path.is_relative_to(self._config.root):
            excludes = exclude_rules(self._config.exclude, folder)
        return _Visit(
            folder,
            "" if label == "." else f"{label}/",
            git_rules=inside_named(folder, rules_above(path, self._config.root, self._disk)),
            excludes=inside_named(folder, excludes),
            marks=attributes.marks_above(path, self._config.root, self._disk),
            is_named=True,
        )

    def _walk_folder(self, top: _Visit, real_top: str) -> list[_Visit]:
        """Take the files below `top`, and return the links, which are not followed yet."""
        links = []
        pending = [top]
        while pending:
            folder = pending.pop()
            # No link lies between the two, so this saves asking the system for every real path.
            real_folder = real_top + folder.path.removeprefix(top.path)
            for child in self._enter(folder, real_folder):
                if child.is_link:
                    links.append(child)
                elif child.is_folder:
                    pending.append(child)
                else:
                    real_file = real_top + child.path.removeprefix(top.path)
                    self._take(child, real_file)
        return links

    def _take(self, file: _Visit, real_file: str) -> None:
        if real_file in self.labels:
            return
        self.labels[real_file] = file.label
        if file.in_tests:
            self.set_aside[file.label] = "tests"
        elif (
            attributes.is_marked(file.path, file.marks) and "generated" not in self._config.include
        ):
            self.set_aside[file.label] = "generated"

    def _enter(self, folder: _Visit, real_folder: str) -> Iterable[_Visit]:
        """What to take from a folder: nothing from a virtual environment, or a second time."""
        if real_folder in self._entered:
            return ()
        try:
            entries = self._disk.entries(folder.path)
        except OSError as error:
            self.problems += unreadable(error, folder.label.rstrip("/") or ".").problems
            return ()
        if not folder.is_named and not _ENVIRONMENT_SIGNS.isdisjoint(entries):
            return ()
        self._entered.add(real_folder)
        return self._children(self._with_own_rules(folder, entries), entries)

    def _with_own_rules(self, folder: _Visit, names: Collection[str]) -> _Visit:
        """The folder with what its name and its own files say about all below it."""
        if ".git" in names and not folder.is_named:
            # The rules of a repository do not reach into another one inside it.
            folder = folder._replace(git_rules=clone_rules(Path(folder.path), self._disk))
        if ".gitignore" in names:
            own_rules = file_rules(folder.path + ".gitignore", folder.path, self._disk)
            folder = folder._replace(git_rules=folder.git_rules + own_rules)
        if attributes.FILE_NAME in names:
            own_marks = attributes.marks_in(folder.path, self._disk)
            folder = folder._replace(marks=folder.marks + own_marks)
        if not folder.path.endswith("/test/") or folder.is_named or self._config.include_tests:
            return folder
        if _is_test_support(folder.path, names, self._disk):
            return folder
        return folder._replace(in_tests=True)

    def _children(self, folder: _Visit, entries: Mapping[str, FolderEntry]) -> Iterator[_Visit]:
        git_rules, excludes = folder.git_rules, folder.excludes
        marks, in_tests = folder.marks, folder.in_tests
        has_rules = bool(git_rules or excludes)
        is_project_root = not folder.label or (folder.is_named and "pyproject.toml" in entries)
        for entry in entries.values():
            name = _wanted_name(entry, is_project_root)
            if name is None:
                continue
            path, label = folder.path + name, folder.label + name
            if has_rules and (is_ignored(path, git_rules) or is_ignored(path, excludes)):
                continue
            if self._admits(entry, name, label):
                is_link = entry.is_symlink()
                yield _Visit(path, label, git_rules, excludes, marks, in_tests, is_link=is_link)

    def _admits(self, entry: FolderEntry, name: str, label: str) -> bool:
        """Whether to take what no rule ignores. Only a file with no extension is opened."""
        if name[-1] != "/" and "." not in name:
            return self._disk.is_script(entry.path)
        if "test" not in name or self._config.include_tests:
            return True
        if name == "tests/":
            self.left_out[label] = "test_folders"
        elif TEST_FILE.fullmatch(name):
            self.left_out[label] = "tests"
        return label not in self.left_out


def _wanted_name(entry: FolderEntry, in_project_root: bool) -> str | None:
    """An entry's name, with a slash for a folder, or None if it cannot hold the project's code."""
    name = entry.name
    if _is_folder(entry):
        is_output = in_project_root and name in _BUILD_OUTPUT
        if is_output or name.startswith(".") or name in _NEVER_SOURCE:
            return None
        return f"{name}/"
    if name.endswith(_SUFFIXES):
        return None if name.startswith(_SIDE_FILES) else name
    return None if "." in name else name


def _absolute(config: Config, label: str) -> Path:
    return Path(os.path.normpath(config.root / label))


def _leads_upward(link: _Visit, target: Path, disk: Disk) -> bool:
    """Whether a link points at a folder that holds the link itself."""
    return disk.real_path(Path(link.path).parent).is_relative_to(target)


def _is_folder(entry: FolderEntry) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # A link that leads to itself.
        return False


def _is_test_support(folder: str, names: Collection[str], disk: Disk) -> bool:
    """Whether a folder named `test` is a package's API for its users' tests, as Django's is.

    Such a subpackage exports names, and has no test files of its own.
    """
    if any(map(TEST_FILE.fullmatch, names)) or not disk.is_file(f"{folder}../__init__.py"):
        return False
    try:
        exports = disk.read(f"{folder}__init__.py", folder)
    except GatesError:
        return False
    return bool(re.search(rb"(?m)^(?:from (?!__future__)\S+ import (?!\*)|__all__)", exports))
