"""Finding the Python files to scan."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from stat import S_IFLNK
from typing import NamedTuple

from pytest_gates.code.scan import attributes
from pytest_gates.code.scan.disk import DISK, FOLDER_MODES, Disk, Entries
from pytest_gates.code.scan.ignore import (
    as_base,
    exclude_rules,
    ignored_in,
    inside_named,
    is_ignored,
    rules_above,
)
from pytest_gates.code.scan.kinds import NOTEBOOK_SUFFIX, TEST_FILE
from pytest_gates.code.scan.listed import Listed
from pytest_gates.code.scan.patterns import Rule
from pytest_gates.code.scan.submodules import absent_submodules
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import unreadable

_NEVER_SOURCE = frozenset({".git", "__pycache__"})
_ENVIRONMENT_SIGNS = frozenset({"pyvenv.cfg", "conda-meta"})
_BUILD_OUTPUT = frozenset({"build/", "dist/"})
_EXAMPLES = frozenset({"doc/", "docs/", "docs_src/", "example/", "examples/"})
_GATES_TABLE = re.compile(rb"(?m)^[ \t]*\[tool\.gates\b")
_SUFFIXES = (".py", ".pyw", NOTEBOOK_SUFFIX)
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
    # The kind of each file and folder with Python that is not in `files`.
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
    for folder in absent_submodules(config.root, disk):
        if any(is_within(folder, label) for label in labels):
            finder.left_out[f"{folder}/"] = "submodules"
    problems = finder.problems
    for label in labels:
        if not problems and not finder.has_files_in(label):
            problems.append(Problem(NO_FILES, label))
    if not finder.labels:
        raise GatesError(*problems)
    # What was passed over below one path may have been named by another.
    named = {*labels, *(f"{label}/" for label in labels)}
    left_out = {path: kind for path, kind in finder.left_out.items() if path not in named}
    return Found(sorted(finder.labels.values()), problems, finder.set_aside, left_out)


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
    # What git lists there. Only where it cannot be asked do we read its rules ourselves.
    listed: Listed | None = None
    git_rules: tuple[Rule, ...] = ()
    excludes: tuple[Rule, ...] = ()
    marks: tuple[Rule, ...] = ()
    in_tests: bool = False
    # Whether the user named it, as opposed to the walk coming upon it.
    is_named: bool = False
    is_link: bool = False

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")

    def is_ignored(self, path: str) -> bool:
        """Whether git ignores something in this folder."""
        if self.listed is None:
            return bool(self.git_rules) and is_ignored(path, self.git_rules)
        return path not in self.listed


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
        listed = self._disk.listed(folder)
        git_rules = () if listed else rules_above(path, self._config.root, self._disk, ignored_in)
        return _Visit(
            folder,
            "" if label == "." else f"{label}/",
            listed,
            git_rules=inside_named(folder, git_rules),
            excludes=inside_named(folder, excludes),
            marks=rules_above(path, self._config.root, self._disk, attributes.marks_in),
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
        elif is_ignored(file.path, file.marks) and "generated" not in self._config.include:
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
        kind = "" if folder.is_named else self._kind_by_contents(folder, entries)
        if kind:
            self._leave_out(folder, kind)
            return ()
        self._entered.add(real_folder)
        return self._children(self._with_own_rules(folder, entries), entries)

    def _with_own_rules(self, folder: _Visit, names: Collection[str]) -> _Visit:
        """The folder with what its name and its own files say about all below it."""
        if (".git" in names or folder.is_link) and not folder.is_named:
            # What git says of a repository does not reach into a submodule, or through a link.
            folder = folder._replace(listed=self._disk.listed(folder.path), git_rules=())
        if ".gitignore" in names and folder.listed is None:
            own_rules = ignored_in(folder.path, self._disk)
            folder = folder._replace(git_rules=folder.git_rules + own_rules)
        if attributes.FILE_NAME in names:
            own_marks = attributes.marks_in(folder.path, self._disk)
            folder = folder._replace(marks=folder.marks + own_marks)
        if not folder.path.endswith("/test/") or folder.is_named or self._config.include_tests:
            return folder
        if _is_test_support(folder.path, names, self._disk):
            return folder
        return folder._replace(in_tests=True)

    def _children(self, folder: _Visit, entries: Entries) -> Iterator[_Visit]:
        is_project = not folder.label or "pyproject.toml" in entries
        rules = folder.listed, folder.git_rules, folder.excludes, folder.marks, folder.in_tests
        for name, is_link in self._wanted(folder, folder.path, entries):
            path = folder.path + name
            # Only a file with no extension is opened.
            if name[-1] != "/" and "." not in name and not self._disk.is_script(path):
                continue
            child = _Visit(path, folder.label + name, *rules, is_link=is_link)
            if kind := self._kind_by_name(child, name, is_project):
                self._leave_out(child, kind)
            else:
                yield child

    def _wanted(self, visit: _Visit, folder: str, entries: Entries) -> Iterator[tuple[str, bool]]:
        """The names that may hold code, a folder's with a slash, and whether each is a link."""
        for name, mode in entries.items():
            is_link = mode == S_IFLNK
            if mode in FOLDER_MODES or (is_link and self._disk.is_folder(folder + name)):
                spelt, may_be_code = f"{name}/", name not in _NEVER_SOURCE
            else:
                is_python = name.endswith(_SUFFIXES) and not name.startswith(_SIDE_FILES)
                spelt, may_be_code = name, is_python or "." not in name

            if may_be_code and not visit.is_ignored(folder + spelt):
                yield spelt, is_link

    def _kind_by_name(self, visit: _Visit, name: str, is_in_project_root: bool) -> str:
        """Why a file or folder is left out, or "" if it is not."""
        if visit.excludes and is_ignored(visit.path, visit.excludes):
            return "excluded"
        if "test" in name and not self._config.include_tests:
            if name == "tests/":
                return "test_folders"
            if TEST_FILE.fullmatch(name):
                return "tests"
        if not visit.is_folder:
            return ""
        if is_in_project_root and name in _EXAMPLES:
            return "examples"
        # Tools fill such folders, and people forget to ignore them. What they commit is theirs.
        is_a_tools = name.startswith(".") or (is_in_project_root and name in _BUILD_OUTPUT)
        if name == "node_modules/" or (is_a_tools and not _is_tracked(visit)):
            return "tool_folders"
        return ""

    def _kind_by_contents(self, folder: _Visit, names: Collection[str]) -> str:
        if not _ENVIRONMENT_SIGNS.isdisjoint(names):
            return "tool_folders"
        is_a_clone = ".git" in names and folder.listed is not None and not _is_tracked(folder)
        if is_a_clone or _has_own_gates(folder.path, names, self._disk):
            return "projects"
        return ""

    def _leave_out(self, visit: _Visit, kind: str) -> None:
        """It is counted if there is Python in it that git would take."""
        if kind == "tool_folders" and visit.listed is None:
            return
        if not visit.is_folder or kind == "projects" or self._holds_python(visit, visit.path):
            self.left_out[visit.label] = kind

    def _holds_python(self, visit: _Visit, folder: str) -> bool:
        try:
            entries = self._disk.entries(folder)
        except OSError:
            return True
        for name, is_link in self._wanted(visit, folder, entries):
            is_entered = name.endswith("/") and not is_link
            if name.endswith(_SUFFIXES) or (
                is_entered and self._holds_python(visit, folder + name)
            ):
                return True
        return False


def _is_tracked(visit: _Visit) -> bool:
    return visit.listed is not None and visit.listed.tracks(visit.path)


def _has_own_gates(folder: str, names: Collection[str], disk: Disk) -> bool:
    """As `gates init` leaves a folder. A stray config alone takes no code out of the scan."""
    if Config.allowlist not in names:
        return False
    if "pyproject.toml" in names and "gates.toml" not in names:
        with suppress(GatesError):
            return bool(_GATES_TABLE.search(disk.read(f"{folder}pyproject.toml", folder)))
    return "gates.toml" in names


def _absolute(config: Config, label: str) -> Path:
    return Path(os.path.normpath(config.root / label))


def _leads_upward(link: _Visit, target: Path, disk: Disk) -> bool:
    """Whether a link points at a folder that holds the link itself."""
    return disk.real_path(Path(link.path).parent).is_relative_to(target)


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
