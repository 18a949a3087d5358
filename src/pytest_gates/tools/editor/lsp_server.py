"""The language server: it hears of buffers, and publishes their diagnostics."""

import asyncio
import os
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from pytest_gates import __version__
from pytest_gates.core.verdict import Remark
from pytest_gates.core.words import LINE_END, printable, some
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
                uri = self._uris[file]
                document = self.workspace.get_text_document(uri)
                lines = LINE_END.split(document.source)
                found = [_diagnostic(note, lines, document.position_codec) for note in own]
                params = types.PublishDiagnosticsParams(uri, found, document.version)
                if params != self._published.get(uri):
                    self._published[uri] = params
                    self.text_document_publish_diagnostics(params)
        except Exception as error:
            errors = [Remark("error", "crash", f"the check crashed: {error!r}")]

        self._tell(errors)
        self._review_in(_POLL_SECONDS)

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


def _diagnostic(note: Note, lines: list[str], codec: PositionCodec) -> types.Diagnostic:
    """`codec` counts columns in the units that the editor has chosen."""
    remark, place, others, root = note

    # All of a block, but of a function only the first line, so that it stays readable.
    first = place.line or 1
    last = (place.end_line or first) if remark.is_block else first
    indent = lines[first - 1].removesuffix(lines[first - 1].lstrip())
    start = types.Position(first - 1, codec.client_num_units(indent))
    end = types.Position(last - 1, codec.client_num_units(lines[last - 1].rstrip()))

    # It names a counterpart, as many editors show the links only on request.
    message = remark.message
    if others:
        counterpart = remark.original if remark.original in others else others[0]
        message = f"Like {counterpart.named}: {message}"

    links = []
    for other in others:
        top = types.Position((other.line or 1) - 1, 0)
        uri = Path(os.path.normpath(root / other.path)).as_uri()
        location = types.Location(uri, types.Range(top, top))
        links.append(types.DiagnosticRelatedInformation(location, printable(other.name)))

    return types.Diagnostic(
        range=types.Range(start, end),
        message=printable(message),
        severity=_SEVERITIES[remark.level],
        code=remark.rule,
        source="gates",
        related_information=links or None,
    )
