"""An agent's settings file, edited in place so that its comments and layout stay."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pytest_gates.core.documents.json_reader import json_tree
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import TextFile, read_text
from pytest_gates.core.files.writing import write_file

# The keys and positions that lead to a value.
Way = Sequence[str | int]

# A string or a comment that never ends takes the rest as it is, so that it is searched only once.
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_STRING_OR_COMMENT = re.compile(rf"({_STRING}|/\*(?!.*?\*/).*)|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_STRING_OR_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[]}}])")
_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    """Where a member of an object, or an item of a list, stands in the text."""

    start: int
    value_start: int
    end: int


class SettingsFile:
    """JSON, with the comments that Gemini CLI allows. Nothing is written until `save`."""

    def __init__(self, folder: Path, label: str) -> None:
        self.path = folder / label
        self.label = label
        self._stored = read_text(self.path, label) if os.path.exists(self.path) else TextFile()
        self._text = self._stored.text
        if not self._bare.strip():
            self._text += "{}" + self._stored.newline
        indented = re.search(r'(?m)^([ \t]+)"', self._text)
        self._indent = indented[1] if indented else "  "

    @property
    def data(self) -> dict[str, Any]:
        data = json_tree(self._bare, self.label).to_python()
        if not isinstance(data, dict):
            raise GatesError(Problem("is not a JSON object, and is unchanged", self.label))
        return data

    @property
    def hooks(self) -> dict[str, list[Any]]:
        """The entries of each event."""
        hooks = self.data.get("hooks", {})
        if not isinstance(hooks, dict):
            raise GatesError(Problem("`hooks` is not an object, and is unchanged", self.label))
        return {event: entries for event, entries in hooks.items() if isinstance(entries, list)}

    @property
    def has_comments(self) -> bool:
        return self._bare != self._text

    def add_hook(self, event: str, entry: object) -> None:
        if "hooks" not in self.data:
            self.add([], "hooks", {})
        if event in self.hooks:
            self.add(["hooks", event], None, entry)
        elif event in self.data["hooks"]:
            raise GatesError(Problem(f"`{event}` is not a list, and is unchanged", self.label))
        else:
            self.add(["hooks"], event, [entry])

    def add(self, way: Way, key: str | None, value: object) -> None:
        """Add a last member to an object, or with no key a last item to a list."""
        opening = self._start_of(way)
        members, closing = self._members(opening)
        lines = json.dumps(value, indent=self._indent).split("\n")
        if key:
            lines[0] = f"{json.dumps(key)}: {lines[0]}"
        margin = self._stored.newline + self._indent * len(way)
        added = "".join(margin + self._indent + line for line in lines)

        # After any comment on the last member, which would otherwise end up beside ours.
        end = len(self._text[:closing].rstrip())
        if not members:
            self._splice(end, closing, added + margin)
            return
        self._splice(end, end, added)
        last_end = max(member.end for member in members.values())
        if "," not in self._bare[last_end:end]:
            self._splice(last_end, last_end, ",")

    def remove(self, way: Way) -> None:
        """Take out a member with the blanks before it and one comma. Comments stay."""
        opening = self._start_of(way[:-1])
        members, closing = self._members(opening)
        start, _, end = members[way[-1]]
        bare = self._bare
        is_last = not bare[end:closing].strip()
        comma = bare.rfind(",", opening, start) if is_last else bare.index(",", end)

        # Brackets that would hold only blanks close up.
        if not (self._text[opening + 1 : start] + self._text[end:closing]).strip():
            end = closing
        cuts = [(len(self._text[:start].rstrip()), end)]
        if comma >= 0:
            cuts.append((comma, comma + 1))
        # The later cut first, so that the other's position stays true.
        for cut in sorted(cuts, reverse=True):
            self._splice(*cut, "")

    def save(self) -> bool:
        """Write the file if it has changed, and say whether it had."""
        if self._text == self._stored.text:
            return False
        json_tree(self._bare, self.label)  # An edit that spoilt the JSON must not be written.
        write_file(self.path, self._stored.encode(self._text), self.label)
        return True

    @property
    def _bare(self) -> str:
        """The text with its comments blanked, so that every position stays the same."""
        return _STRING_OR_COMMENT.sub(
            lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), self._text
        )

    def _start_of(self, way: Way) -> int:
        start = self._bare.index("{")
        for step in way:
            members, _ = self._members(start)
            start = members[step].value_start
        return start

    def _members(self, opening: int) -> tuple[dict[str | int, _Member], int]:
        """The members inside a bracket, by key or position; and where the bracket closes."""
        bare = _STRING_OR_TRAILING_COMMA.sub(lambda found: found[1] or " ", self._bare)
        members: dict[str | int, _Member] = {}
        start = _past_gap(bare, opening + 1)
        while bare[start] not in "]}":
            key, value_start = len(members), start
            if bare[opening] == "{":
                key, key_end = _DECODER.raw_decode(bare, start)
                value_start = _past_gap(bare, key_end)
            _, end = _DECODER.raw_decode(bare, value_start)
            members[key] = _Member(start, value_start, end)
            start = _past_gap(bare, end)
        return members, start

    def _splice(self, start: int, end: int, text: str) -> None:
        self._text = self._text[:start] + text + self._text[end:]


def _past_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    assert gap
    return gap.end()
