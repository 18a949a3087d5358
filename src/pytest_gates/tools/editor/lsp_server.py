"""The language server: it hears of buffers, and publishes their diagnostics."""

import asyncio
import os
import re
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from pytest_gates import __version__
from pytest_gates.core.verdict import Place, Remark
from pytest_gates.core.words import printable, some
from pytest_gates.tools.editor.buffers import Note, OpenFiles

# Long enough to read the keystrokes that came during the last review, and judge only the last.
_SETTLE_SECONDS = 0.01
# Not every editor watches files for a server, so we look at the disk ourselves.
_POLL_SECONDS = 2.0

_SEVERITIES = {
    "fail": types.DiagnosticSeverity.Error,
    "warn": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Hint,
}

# The protocol and Python agree on these. `str.splitlines` would also cut at a form feed.
_LINE_END = re.compile(r"\r\n|\r|\n")


class GatesServer(LanguageServer):
    def __init__(self) -> None:
        # pygls would misplace a partial change in a text with a form feed or a Unicode line break.
        super().__init__("gates", __version__, types.TextDocumentSyncKind.Full)
        self._files = OpenFiles()
        self._uris: dict[Path, str] = {}
        self._published: dict[str, object] = {}
        self._errors: set[str] = set()
        self._timer: asyncio.TimerHandle | None = None
        # pygls marks each handler with attributes, which a bound method cannot take.
        self.feature(types.TEXT_DOCUMENT_DID_OPEN)(lambda sent: self._put(sent.text_document.uri))
        self.feature(types.TEXT_DOCUMENT_DID_CHANGE)(lambda sent: self._put(sent.text_document.uri))
        self.feature(types.TEXT_DOCUMENT_DID_SAVE)(lambda _: self._review_in(_SETTLE_SECONDS))
        self.feature(types.TEXT_DOCUMENT_DID_CLOSE)(
            lambda sent: self._close(sent.text_document.uri)
        )
        self.feature(types.SHUTDOWN)(lambda _: self._cancel_review())

    def _put(self, uri: str) -> None:
        file = _file_of(uri)
        if file:
            self._uris[file] = uri
            self._files.put(file, self.workspace.get_text_document(uri).source)
            self._review_in(_SETTLE_SECONDS)

    def _close(self, uri: str) -> None:
        file = _file_of(uri)
        if file:
            self._uris.pop(file, None)
            self._published.pop(uri, None)
            self._files.close(file)
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
            self._review_in(_SETTLE_SECONDS)

    def _review_in(self, seconds: float) -> None:
        self._cancel_review()
        self._timer = asyncio.get_running_loop().call_later(seconds, self._review)

    def _cancel_review(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _review(self) -> None:
        uris = [*self.workspace.folders] or [self.workspace.root_uri or ""]
        self._files.folders = list(filter(None, map(_file_of, uris)))
        try:
            notes, errors = self._files.review()
            for file, own in notes.items():
                self._publish(self._uris[file], own)
        except Exception as error:
            errors = [Remark("error", "crash", f"the check crashed: {error!r}")]
        self._tell(errors)
        self._review_in(_POLL_SECONDS)

    def _publish(self, uri: str, notes: list[Note]) -> None:
        document = self.workspace.get_text_document(uri)
        found = diagnostics(notes, document.source, document.position_codec)
        params = types.PublishDiagnosticsParams(uri, found, document.version)
        if params != self._published.get(uri):
            self._published[uri] = params
            self.text_document_publish_diagnostics(params)

    def _tell(self, errors: list[Remark]) -> None:
        """No diagnostics must not pass for no findings. Each cause is told once while it lasts."""
        texts = [": ".join([*map(str, error.places[:1]), error.message]) for error in errors]
        new = [text for text in texts if text not in self._errors]
        self._errors = set(texts)
        if new:
            message = printable(f"gates could not check: {some(new, 3)}")
            self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))


def _file_of(uri: str) -> Path | None:
    """None for what is no file, such as an untitled buffer or an old revision in a diff."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path) if path else None


def diagnostics(notes: list[Note], text: str, codec: PositionCodec) -> list[types.Diagnostic]:
    """`codec` counts columns in the units that the editor has chosen."""
    lines = _LINE_END.split(text) if notes else []
    return [
        types.Diagnostic(
            range=_range(note, lines, codec),
            message=_message(note),
            severity=_SEVERITIES[note.remark.level],
            code=note.remark.rule,
            source="gates",
            related_information=[_link(note, other) for other in note.others] or None,
        )
        for note in notes
    ]


def _range(note: Note, lines: list[str], codec: PositionCodec) -> types.Range:
    """All of a block, but of a function only the first line, so that it stays readable."""
    first = note.place.line or 1
    last = (note.place.end_line or first) if note.remark.is_block else first
    indent = lines[first - 1].removesuffix(lines[first - 1].lstrip())
    return types.Range(
        types.Position(first - 1, codec.client_num_units(indent)),
        types.Position(last - 1, codec.client_num_units(lines[last - 1].rstrip())),
    )


def _message(note: Note) -> str:
    """It names a counterpart, as many editors show the links only on request."""
    if not note.others:
        return printable(note.remark.message)
    original = note.remark.original
    counterpart = original if original and original in note.others else note.others[0]
    return printable(f"Like {counterpart.named}: {note.remark.message}")


def _link(note: Note, other: Place) -> types.DiagnosticRelatedInformation:
    start = types.Position((other.line or 1) - 1, 0)
    uri = Path(os.path.normpath(note.root / other.path)).as_uri()
    location = types.Location(uri, types.Range(start, start))
    return types.DiagnosticRelatedInformation(location, printable(other.name))
