"""What an agent reports, and what it is answered, whichever agent it is."""

import re
from pathlib import Path
from typing import Any, Literal, NamedTuple

Json = dict[str, Any]
Kind = Literal["start", "tool", "stop", "abort"]

_PATH_KEYS = ("file_path", "filePath", "notebook_path", "path", "target_file")
_PATCH_HEADER = r"(?m)^\*\*\* (?:Add File|Update File|Move to): (.*\S)"


def native(path: str) -> str:
    """Cursor spells a Windows path as in a URL, with a slash before the drive."""
    return re.sub(r"^/(?=[A-Za-z]:[/\\])", "", path)


class Call(NamedTuple):
    """One use of a tool."""

    tool: str
    arguments: Any
    result: Any
    failed: bool = False

    @property
    def paths(self) -> list[str]:
        """The files that the arguments name, by themselves or in a patch."""
        fields = self._named
        # VS Code can replace text in several files at once.
        edits = fields.get("replacements")
        if isinstance(edits, list):
            return [path for edit in edits for path in self._replace(arguments=edit).paths]
        named = [fields[key] for key in _PATH_KEYS if isinstance(fields.get(key), str)]
        texts = (text for text in fields.values() if isinstance(text, str))
        return named[:1] or [path for text in texts for path in re.findall(_PATCH_HEADER, text)]

    def undone(self, source: bytes) -> bytes | None:
        """A file as it was before this call, if the call replaced one text in it."""
        old, new = self._named.get("old_string"), self._named.get("new_string")
        if not isinstance(old, str) or not isinstance(new, str):
            return None
        before, after = (text.encode(errors="replace") for text in (old, new))
        return source.replace(after, before) if source.count(after) == 1 else None

    @property
    def _named(self) -> Json:
        return self.arguments if isinstance(self.arguments, dict) else {"input": self.arguments}


class Event(NamedTuple):
    """`name` is the agent's own for the event. `is_retry` says that a hook kept the turn going."""

    kind: Kind
    name: str
    session: str
    folder: Path
    call: Call | None = None
    is_retry: bool = False


class Reply(NamedTuple):
    """`feedback` is for the agent, and at the end of a turn sends it back.

    `notice` is for the user.
    """

    feedback: str = ""
    notice: str = ""
