"""The files that are open in an editor, and what the code gates say about each."""

import datetime
import io
import os
import tokenize
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pytest_gates.code.parse.syntax import UnparsableError, parse
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.config.finding import find_config
from pytest_gates.core.config.loading import relative
from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import MAX_LISTED, Place, Remark, distinct_remarks, error_remark
from pytest_gates.tools.editor.watching import would_be_found
from pytest_gates.tools.editor.workspace import Workspace, gates_of


class Note(NamedTuple):
    """A remark at one of its places, by the lines of the stored files. Paths count from `root`."""

    remark: Remark
    place: Place
    others: tuple[Place, ...]
    root: Path


class Outcome(NamedTuple):
    """The notes of each open file that parses, and all that keeps something from a check."""

    notes: dict[Path, list[Note]]
    errors: list[Remark]


class OpenFiles:
    """Each file belongs to its nearest config, or else to the editor's folder that holds it."""

    def __init__(self) -> None:
        self.folders: Sequence[Path] = ()
        # Whether each open file parses. While it does not, its last sound text stands in.
        self._is_sound: dict[Path, bool] = {}
        self._texts: dict[Path, bytes] = {}
        self._workspace_at = cache(Workspace)
        # By project, the scan and the files that were last judged, and what was said of them.
        self._judged: dict[Path, object] = {}
        self._remarks: dict[Path, list[Remark]] = {}

    def put(self, file: Path, text: str) -> None:
        source = _as_saved(text)
        self._is_sound[file] = False
        with suppress(UnparsableError):
            parse(source)
            self._is_sound[file], self._texts[file] = True, source

    def close(self, file: Path) -> None:
        self._is_sound.pop(file, None)
        self._texts.pop(file, None)

    def review(self) -> Outcome:
        """Judge what has changed since the last call, in the buffers or on disk."""
        outcome = Outcome({file: [] for file in self._is_sound if self._is_sound[file]}, [])
        by_root: dict[Path, list[Path]] = {}
        for file in self._is_sound:
            if root := self._root_of(file):
                by_root.setdefault(root, []).append(file)

        for root, files in by_root.items():
            try:
                self._review(root, {relative(file, root): file for file in files}, outcome)
            except GatesError as error:
                outcome.errors.extend(map(error_remark, error.problems))
        return outcome

    def _review(self, root: Path, files: dict[str, Path], outcome: Outcome) -> None:
        workspace = self._workspace_at(root)
        texts = {}
        for path, file in files.items():
            # The scan passes over a stored file that is not ours, but takes any unsaved one.
            if file in self._texts and (file.exists() or would_be_found(workspace.config(), path)):
                texts[path] = self._texts[file]
        scan = workspace.scan(texts)
        focus = [path for path in texts if self._is_sound[files[path]] and _is_seen(path, scan)]

        given = scan, focus, datetime.date.today()
        if given != self._judged.get(root):
            self._remarks[root] = distinct_remarks(
                workspace.verdicts(texts, focus) if focus else []
            )
            self._judged[root] = given
        for path in focus:
            outcome.notes[files[path]] += _notes(self._remarks[root], scan, path)
        # The editor's own Python tools show a syntax error in an open file.
        quiet = files.keys() - {scan.config.label(scan.config.allowlist)}
        for remark in self._remarks[root]:
            if remark.level == "error" and not (remark.places and remark.places[0].path in quiet):
                outcome.errors.append(remark)

    def _root_of(self, file: Path) -> Path | None:
        """A file outside the editor's folders is somebody else's, such as a library's."""
        holding = [folder for folder in self.folders if file.is_relative_to(folder)]
        # An editor may name its folder through a link, and the file by its real path.
        real = os.path.realpath
        is_held = holding or any(Path(real(file)).is_relative_to(real(top)) for top in self.folders)
        if self.folders and not is_held:
            return None
        config_file = find_config(file.parent)
        return config_file.parent if config_file else max(holding, default=None)


def _is_seen(path: str, scan: Scan) -> bool:
    """A gate with its own `include-tests` sees files that are not in the scan."""
    sees_tests = any(gate.options.include_tests for gate in gates_of(scan.config).values())
    return path in scan.files or (sees_tests and path.endswith(".py"))


def _notes(remarks: list[Remark], scan: Scan, path: str) -> Iterator[Note]:
    stored = scan.tree.in_file
    for remark in remarks:
        if remark.level in ("allowed", "error"):
            continue
        for place in [place for place in remark.places if place.path == path]:
            others = islice((other for other in remark.places if other != place), MAX_LISTED)
            yield Note(remark, stored(place), tuple(map(stored, others)), scan.config.root)


def _as_saved(text: str) -> bytes:
    """The bytes that an editor would write: in the encoding that the text declares."""
    text = text.removeprefix("\ufeff")
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(text.encode()).readline)
        return text.encode(encoding)
    except (SyntaxError, UnicodeError, LookupError):
        return text.encode(errors="backslashreplace")
