"""Writing one YAML value. PyYAML's dumper would fold lines and escape every other script."""

import re

_SAFE = re.compile(r"[^\W\d][\w .,;()/'+=<>!?#:@-]*")
_MISREAD = re.compile(r": |:$| #| $|^(y|n|yes|no|on|off|true|false|null)$", re.IGNORECASE)
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"}


def scalar(text: str, *, quote: str = "") -> str:
    """`text` on one line, so that any YAML reader gives it back. `quote` is the preferred mark."""
    if not quote and _SAFE.fullmatch(text) and not _MISREAD.search(text):
        return text
    if quote == "'" and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return '"' + "".join(map(_escape, text)) + '"'


def _escape(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isprintable():
        return character
    code = ord(character)
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"
