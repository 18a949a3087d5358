"""Notes as the diagnostics of the Language Server Protocol."""

import os
import re
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from pytest_gates.core.verdict import Place
from pytest_gates.core.words import printable
from pytest_gates.tools.editor.open_files import Note

_SEVERITIES = {
    "fail": types.DiagnosticSeverity.Error,
    "warn": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Hint,
}
# The protocol and Python agree on these. `str.splitlines` would also cut at a form feed.
_LINE_END = re.compile(r"\r\n|\r|\n")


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
    counterpart = next(
        (other for other in note.others if other == note.remark.original), note.others[0]
    )
    return printable(f"Like {counterpart.named}: {note.remark.message}")


def _link(note: Note, other: Place) -> types.DiagnosticRelatedInformation:
    start = types.Position((other.line or 1) - 1, 0)
    uri = Path(os.path.normpath(note.root / other.path)).as_uri()
    location = types.Location(uri, types.Range(start, start))
    return types.DiagnosticRelatedInformation(location, printable(other.name))
