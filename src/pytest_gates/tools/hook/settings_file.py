"""An agent's settings file, edited in place so that its comments and layout stay."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_gates.core.documents.json_reader import json_tree
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import TextFile, read_text
from pytest_gates.core.files.writing import write_file

# A string or a comment that never ends takes the rest as it is, so that it is searched only once.
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_COMMENT = r"//[^\r\n]*+|/\*.*?\*/"
_STRING_OR_COMMENT = re.compile(rf"({_STRING}|/\*(?!.*?\*/).*)|{_COMMENT}", re.DOTALL)
_GAP = rf"\s++|,|{_COMMENT}"
# A bracket or a scalar, with any key and all else that stands before it.
_PIECE = re.compile(
    rf"(?P<gap>(?:{_GAP})*+)(?P<head>(?:(?P<key>{_STRING})(?:{_GAP})*+:(?:{_GAP})*+)?"
    rf"(?P<token>{_STRING}|[\w.+-]+|.|\Z))",
    re.DOTALL,
)


class Value:
    """A value as it is written. `gap` has the blanks, comments and comma before it.

    In an object or a list, `parts` are the members, and last the closing bracket.
    """

    def __init__(self, pieces: Iterator[re.Match[str]], depth: int) -> None:
        piece = next(pieces)
        self.gap: list[str] = re.findall(_GAP, piece["gap"], re.DOTALL)
        self.key: str = json.loads(piece["key"] or '""', strict=False)
        self.token, self._head = piece["token"], piece["head"]
        self.depth = depth
        self.parts: list[Value] = []
        while self.token in ("{", "[") and not (self.parts and self.parts[-1].token in "]}"):
            self.parts.append(Value(pieces, depth + 1))

    def __str__(self) -> str:
        return "".join([*self.gap, self._head, *map(str, self.parts)])

    @property
    def members(self) -> list["Value"]:
        return self.parts[:-1]

    def get(self, key: str) -> "Value | None":
        return next((member for member in self.members if member.key == key), None)

    def text_of(self, key: str) -> str:
        """A member that is a string, or else nothing."""
        member = self.get(key)
        return json.loads(member.token, strict=False) if member and member.token[0] == '"' else ""

    def remove(self, member: "Value") -> None:
        """Take out a member with the blanks before it and one comma. Comments stay."""
        following = self.parts[self.parts.index(member) + 1]
        self.parts.remove(member)
        if "," in following.gap:
            following.gap.remove(",")
        elif "," in member.gap:
            member.gap.remove(",")

        # A comment must keep its line end, or it would take in what follows.
        needs_line_end = "//" in "".join(member.gap) and not re.match(r"[\r\n]", str(following))
        if not needs_line_end:
            _pop_blanks(member.gap)
        following.gap[:0] = member.gap
        if not self.members and "".join(following.gap).isspace():
            following.gap = []


class SettingsFile:
    """JSON, with the comments that Gemini CLI allows. Nothing is written until `save`."""

    def __init__(self, folder: Path, label: str) -> None:
        self.path = folder / label
        self.label = label
        self._stored = read_text(self.path, label) if os.path.exists(self.path) else TextFile()
        text = self._stored.text
        if not _bare(text).strip():
            text += "{}" + self._stored.newline
        indented = re.search(r'(?m)^([ \t]+)"', text)
        self._indent = indented[1] if indented else "  "

        json_tree(_bare(text), label)  # From here on, it is known to be valid.
        self.top = value_in(text)
        self._end = text.removeprefix(str(self.top))
        if self.top.token != "{":
            raise GatesError(Problem("is not a JSON object, and is unchanged", label))

    @property
    def text(self) -> str:
        return f"{self.top}{self._end}"

    def member(self, owner: Value, key: str, empty: dict[str, Any] | list[Any]) -> Value:
        """An object or a list, which is added if it is not there."""
        member = owner.get(key) or self.add(owner, key, empty)
        if member.token != str(empty)[0]:
            kind = "an object" if empty == {} else "a list"
            raise GatesError(Problem(f"`{key}` is not {kind}, and is unchanged", self.label))
        return member

    def add(self, owner: Value, key: str, data: object) -> Value:
        """Add a last member to an object, or with no key a last item to a list."""
        margin = self._stored.newline + self._indent * owner.depth
        text = "\n" + (f'"{key}": ' if key else "") + json.dumps(data, indent=self._indent)
        added = value_in(text.replace("\n", margin + self._indent), owner.depth + 1)

        # After any comment on the last member, which would otherwise end up beside ours.
        closing = owner.parts[-1]
        blanks = _pop_blanks(closing.gap)
        comma = [","] if owner.members and "," not in closing.gap else []
        added.gap[:0] = comma + closing.gap
        closing.gap = blanks if owner.members else [margin]
        owner.parts.insert(-1, added)
        return added

    def save(self) -> bool:
        """Write the file if it has changed, and say whether it had."""
        if self.text == self._stored.text:
            return False
        json_tree(_bare(self.text), self.label)  # An edit that spoilt the JSON must not be written.
        write_file(self.path, self._stored.encode(self.text), self.label)
        return True


def value_in(text: str, depth: int = 0) -> Value:
    """The text must be valid JSON, but for comments and trailing commas."""
    return Value(_PIECE.finditer(text), depth)


def _pop_blanks(gap: list[str]) -> list[str]:
    blanks: list[str] = []
    while gap and gap[-1].isspace():
        blanks.insert(0, gap.pop())
    return blanks


def _bare(text: str) -> str:
    """With its comments blanked, so that an error names the right line and column."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)
