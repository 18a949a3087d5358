"""The files that are open in an editor, and what the code gates say about each."""

import io
import os
import tokenize
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pytest_gates.code.allowlist.entries import Allowlist
from pytest_gates.code.gates import code_gates
from pytest_gates.code.run import Run
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.checks import guarded
from pytest_gates.core.config.finding import find_config
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import MAX_LISTED, Place, Remark, distinct_remarks, error_remark
from pytest_gates.tools.editor.watching import would_be_found
from pytest_gates.tools.editor.workspace import Texts, Workspace, focused


class Note(NamedTuple):
    """A remark at one of its places, by the lines of the stored files. Paths count from `root`."""

    remark: Remark
    place: Place
    others: tuple[Place, ...]
    root: Path


class Outcome(NamedTuple):
    """The notes of each file that was judged anew, and all that keeps something from a check."""

    notes: dict[Path, list[Note]]
    errors: list[Remark]


@dataclass(eq=False)
class _Buffer:
    """`sound` is its last text that parsed, which stands in while the text is half typed."""

    text: bytes
    sound: bytes | None = None
    is_half_typed: bool = False


class OpenFiles:
    """Each file belongs to its nearest config, or else to the editor's folder that holds it."""

    def __init__(self) -> None:
        self.folders: Sequence[Path] = ()
        self._buffers: dict[Path, _Buffer] = {}
        self._projects: dict[Path, _Project] = {}

    def put(self, file: Path, text: str) -> None:
        earlier = self._buffers.get(file)
        self._buffers[file] = _Buffer(_as_saved(text), earlier.sound if earlier else None)

    def close(self, file: Path) -> None:
        self._buffers.pop(file, None)

    def review(self) -> Outcome:
        """Judge what has changed since the last call, in the buffers or on disk."""
        outcome = Outcome({}, [])
        by_root: dict[Path, dict[Path, _Buffer]] = {}
        for file, buffer in self._buffers.items():
            root = self._root_of(file)
            if root:
                by_root.setdefault(root, {})[file] = buffer
            else:
                outcome.notes[file] = []
        for root, buffers in by_root.items():
            if root not in self._projects:
                self._projects[root] = _Project(root)
            notes, errors = self._projects[root].review(buffers)
            outcome.notes.update(notes)
            outcome.errors.extend(errors)
        return outcome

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


class _Project:
    def __init__(self, root: Path) -> None:
        self._workspace = Workspace(root)
        self._judged: object = None
        self._errors: list[Remark] = []

    def review(self, buffers: dict[Path, _Buffer]) -> Outcome:
        try:
            return self._review(buffers)
        except GatesError as error:
            self._judged = None
            return Outcome({file: [] for file in buffers}, list(map(error_remark, error.problems)))

    def _review(self, buffers: dict[Path, _Buffer]) -> Outcome:
        config = self._workspace.config()
        ours = {config.label(file): buffers[file] for file in buffers if _may_be_ours(file, config)}
        code = self._check_of_sound_texts(ours)
        scan, allowlist = code.scan, code.allowlist
        sound = [file for file, buffer in buffers.items() if not buffer.is_half_typed]
        # The workspace gives the same scan for as long as nothing has changed.
        given = scan, allowlist, [buffers[file] for file in sound]
        if given == self._judged:
            return Outcome({}, self._errors)
        focus = self._seen_by_a_gate(map(config.label, sound), scan)
        remarks = self._remarks(scan, allowlist, focus)
        self._judged, self._errors = given, _errors(remarks, ours)
        notes = {path: list(_notes(remarks, scan, path)) for path in focus}
        return Outcome({file: notes.get(config.label(file), []) for file in sound}, self._errors)

    def _check_of_sound_texts(self, buffers: dict[str, _Buffer]) -> Run:
        code = self._workspace.check(_texts(buffers))
        if _found_half_typed(buffers, code.scan):
            return self._workspace.check(_texts(buffers))
        return code

    def _seen_by_a_gate(self, paths: Iterable[str], scan: Scan) -> list[str]:
        """A gate with its own `include-tests` sees files that are not in the scan."""
        gates = code_gates(scan.config)
        sees_tests = any(gates[name].options.include_tests for name in self._workspace.gates())
        return [
            path for path in paths if path in scan.files or (sees_tests and path.endswith(".py"))
        ]

    def _remarks(self, scan: Scan, allowlist: Allowlist, focus: list[str]) -> list[Remark]:
        if not focus:
            return []
        code = Run.of(focused(scan, focus), allowlist)
        verdicts = [guarded(name, partial(code.verdict, name)) for name in self._workspace.gates()]
        return distinct_remarks(verdicts)


def _texts(buffers: dict[str, _Buffer]) -> Texts:
    """A buffer that has never parsed is left out, so that the file on disk stands in."""
    texts = {}
    for path, buffer in buffers.items():
        text = buffer.sound if buffer.is_half_typed else buffer.text
        if text is not None:
            texts[path] = text
    return texts


def _may_be_ours(file: Path, config: Config) -> bool:
    """The scan passes over a stored file that is not ours, but takes any that is only a text."""
    return file.exists() or would_be_found(config, config.label(file))


def _found_half_typed(buffers: dict[str, _Buffer], scan: Scan) -> bool:
    """Note which of the new texts parsed, and say whether any did not."""
    unparsable = {problem.path for problem in scan.problems + scan.warnings}
    tried = {path: buffer for path, buffer in buffers.items() if not buffer.is_half_typed}
    for path, buffer in tried.items():
        if path in unparsable:
            buffer.is_half_typed = True
        else:
            buffer.sound = buffer.text
    return not unparsable.isdisjoint(tried)


def _notes(remarks: list[Remark], scan: Scan, path: str) -> Iterator[Note]:
    stored = scan.tree.in_file
    for remark in remarks:
        if remark.level in ("allowed", "error"):
            continue
        for place in [place for place in remark.places if place.path == path]:
            others = islice((other for other in remark.places if other != place), MAX_LISTED)
            yield Note(remark, stored(place), tuple(map(stored, others)), scan.config.root)


def _errors(remarks: list[Remark], open_paths: Container[str]) -> list[Remark]:
    """Less those in open files: the editor's own Python tools show a syntax error there."""
    errors = [remark for remark in remarks if remark.level == "error"]
    return [error for error in errors if not error.places or error.places[0].path not in open_paths]


def _as_saved(text: str) -> bytes:
    """The bytes that an editor would write: in the encoding that the text declares."""
    text = text.removeprefix("\ufeff")
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(text.encode()).readline)
        return text.encode(encoding)
    except (SyntaxError, UnicodeError, LookupError):
        return text.encode(errors="backslashreplace")
