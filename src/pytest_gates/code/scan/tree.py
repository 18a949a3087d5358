"""A project's files: in the work tree, in a commit, or with unsaved text."""

import os
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_gates.code.parse.unit import Cells
from pytest_gates.code.scan.discovery import Found, find_files
from pytest_gates.code.scan.disk import DISK, Disk
from pytest_gates.code.scan.kinds import (
    MODULE_SUFFIXES,
    NOTEBOOK_SUFFIX,
    NotPythonError,
    looks_like_python,
)
from pytest_gates.core.config.loading import Config
from pytest_gates.core.documents.notebook_lines import (
    MAX_NOTEBOOK_BYTES,
    lines_in_file,
    place_in_file,
)
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import MAX_FILE_BYTES
from pytest_gates.core.verdict import Place

if TYPE_CHECKING:
    from pytest_gates.code.scan.notebooks import Notebook

_NOT_PYTHON = (
    "is not Python: it is no .py file or notebook, "
    "and has no Python shebang, import, function or class"
)


class Tree:
    """The files below a root, by their paths from it.

    `texts` stand in for the files of the same path, as an editor's unsaved buffers do. A text
    whose file does not exist is scanned too.
    """

    # Whether it is a commit, whose paths and rules may be of another time than ours.
    is_past = False

    def __init__(
        self,
        root: Path,
        texts: Mapping[str, bytes] | None = None,
        *,
        disk: Disk = DISK,
    ) -> None:
        self.root = root
        self.disk = disk
        self._texts = texts or {}
        self._lines: dict[str, list[str]] = {}
        self._notebooks: dict[str, Notebook] = {}
        self._cell_lines = cache(lines_in_file)

    def roots(self, config: Config) -> tuple[str, ...]:
        """The paths to scan. A commit is spared those that it does not have."""
        if not config.paths:
            return (".",)
        paths = tuple(dict.fromkeys(map(config.label, config.paths)))
        present = tuple(path for path in paths if self.disk.exists(self.root / path))
        return present if self.is_past and present else paths

    def content(self, path: str) -> bytes | None:
        """Any file's bytes, or None if it is not there. One that cannot be read is an error."""
        file = os.path.normpath(self.root / path)
        return self.disk.read(file, path, MAX_NOTEBOOK_BYTES) if self.disk.is_file(file) else None

    def find(self, config: Config, roots: Iterable[str]) -> Found:
        """The files below `roots` that may hold Python, the unsaved ones among them."""
        found = self._on_disk(config, roots)
        unsaved = [path for path in self._texts if not self.disk.exists(self.root / path)]
        return found._replace(files=sorted(found.files + unsaved))

    def read(self, path: str) -> bytes:
        """A file's Python. That of a notebook is its code cells, as one module."""
        if path.endswith(NOTEBOOK_SUFFIX):
            return self._notebook(path).python
        source = self._stored(path)
        if not path.endswith(MODULE_SUFFIXES) and not looks_like_python(source):
            raise NotPythonError(Problem(_NOT_PYTHON, path))
        return source

    def cells(self, path: str) -> Cells | None:
        """Where the cells lie in what `read` gives, if the file is a notebook."""
        return self._notebook(path).cells if path.endswith(NOTEBOOK_SUFFIX) else None

    def in_file(self, place: Place) -> Place:
        """A place by the lines of the file as it is saved, which is all that git knows."""
        if place.cell is None:
            return place
        return place_in_file(place, self._cell_lines(self.root / place.path))

    def lines(self, path: str) -> list[str]:
        """A file's text as Python reads it, for a person to look at."""
        # A cached run parses nothing, and so does not load the parser.
        from pytest_gates.code.parse.syntax import UnparsableError, decode_source

        if path not in self._lines:
            try:
                self._lines[path] = decode_source(self.read(path)).split("\n")
            except UnparsableError as error:
                raise GatesError(Problem(error.cause, path, error.line)) from None
        return self._lines[path]

    def is_on_disk(self, path: str) -> bool:
        """Whether what is read for `path` is the file itself, of which git knows the lines."""
        return self.disk is DISK and path not in self._texts

    def is_deleted(self, path: str) -> bool:
        """Whether there is surely no Python file at `path`."""
        is_absent = self.disk.is_absent(self.root / path)
        if is_absent:
            return path not in self._texts
        if is_absent is None or path.endswith((".py", NOTEBOOK_SUFFIX)):
            return False
        return not self.disk.is_script(os.path.join(self.root, path))

    def _on_disk(self, config: Config, roots: Iterable[str]) -> Found:
        return find_files(config, roots, self.disk)

    def _stored(self, path: str) -> bytes:
        if path in self._texts:
            return self._texts[path]
        limit = MAX_NOTEBOOK_BYTES if path.endswith(NOTEBOOK_SUFFIX) else MAX_FILE_BYTES
        return self.disk.read(os.path.join(self.root, path), path, limit)

    def _notebook(self, path: str) -> "Notebook":
        from pytest_gates.code.scan.notebooks import read_notebook  # Most projects have none.

        if path not in self._notebooks:
            self._notebooks[path] = read_notebook(self._stored(path), path)
        return self._notebooks[path]
