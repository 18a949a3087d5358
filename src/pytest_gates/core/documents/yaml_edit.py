"""Editing YAML as text, so that comments, order, quoting and line ends stay as they were."""

import json
import re
from collections.abc import Iterator, Sequence
from operator import itemgetter

from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.words import LINE_END

_DASH = re.compile(r"[ \t\u00a0]*-(?=\s|$)")
_COMMENT = re.compile(r"#[^\r\n]*")
_ANCHOR = re.compile(r"&\S+\s+")
_ANCHORED_VALUE = re.compile(r"&(?P<name>\S+)\s+(?P<value>.*)", re.DOTALL)
_LINE_ENDS = ("\r", "\n")
_SAFE = re.compile(r"[^\W\d][\w .,;()/'+=<>!?#:@-]*")
_MISREAD = re.compile(r": |:$| #| $|^(y|n|yes|no|on|off|true|false|null)$", re.IGNORECASE)


def scalar(text: str, *, quote: str = "") -> str:
    """`text` on one line, so that any YAML reader gives it back. `quote` is the preferred mark.

    PyYAML's dumper would fold lines and escape every other script.
    """
    if not quote and _SAFE.fullmatch(text) and not _MISREAD.search(text):
        return text
    if quote == "'" and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    # A JSON string is a YAML one, though it leaves invisible characters as they are.
    return "".join(map(_escape, json.dumps(text, ensure_ascii=False)))


class YamlEditor:
    """Collects edits against the parsed text, and applies them all in `result`."""

    def __init__(self, text: str, newline: str, root: Node) -> None:
        # Edits count on whole lines, and the last line of a file may have no end.
        self._lent_end = newline if text and not text.endswith(_LINE_ENDS) else ""
        self.text = text + self._lent_end
        self.newline = newline
        self.root = root
        self._splices: list[tuple[int, int, str]] = []
        self._removed: list[Node] = []

    def result(self) -> str:
        self._inline_aliases()
        edited = ""
        position = 0
        for start, end, new in sorted(self._splices, key=itemgetter(0, 1)):
            edited += self.text[position:start] + new
            position = max(position, end)
        return edited + self.text[position:].removesuffix(self._lent_end)

    def replace(self, node: Node, value: str | int) -> None:
        """Change a scalar, and keep its quotes."""
        typed = self.text[node.start : node.end]
        mark = typed[0] if typed[:1] in ("'", '"') else ""
        if isinstance(value, str) and not mark and re.search(r"[,?]", value):
            mark = '"'
        new = str(value) if isinstance(value, int) else scalar(value, quote=mark)
        anchor = _ANCHOR.match(typed)
        if anchor:
            new = anchor[0] + new
        self._splice(node.start, node.end, new)

    def replace_prose(self, node: Node, text: str) -> None:
        """Change free text if it differs, along with any tail that YAML took for a comment."""
        if str(node.as_prose.value).strip() == text:
            return
        new = scalar(text, quote='"')
        if self._follows_line_end(node.end):
            new += self.newline
        self._splice(node.start, node.end + len(node.tail), new)

    def remove(self, parent: Node, items: Sequence[Node]) -> None:
        """Take items out of a list. Their comments stay."""
        self._removed += items
        going = set(items)
        for index, item in enumerate(parent.value):
            if item not in going:
                continue
            if parent.flow:
                self._remove_in_flow(parent, index, going)
                continue

            start, end = self._item_start(item), self._line_end(item.end)
            margin = " " * self._indent(item)
            kept = (margin + comment + self.newline for comment in self._comments(item, start, end))
            self._splice(start, end, "".join(kept))

    def has_comment(self, item: Node) -> bool:
        """Whether a comment stands in an item of a block list, or on the line above it."""
        start = self._item_start(item)
        end_above = max(start - len(self.newline), 0)
        line_above = self.text[end_above - self._column(end_above) : start]
        inside = self._comments(item, start, self._line_end(item.end))
        return line_above.lstrip().startswith("#") or any(inside)

    def is_in_brackets(self, node: Node) -> bool:
        """Whether what is added to a list or mapping must be written in one line with the rest."""
        return bool(self.root.flow or (node.flow and node.value))

    def add_key(self, parent: Node, lines: Sequence[str], flow: str) -> None:
        """Add to the end of a mapping: as `lines` in a block, as `flow` in braces."""
        if parent.is_null:
            self._add_lines(len(self.text), lines)
        elif parent.flow:
            self._add_in_flow(parent, list(parent.value.values()), flow)
        else:
            first, *_ = parent.value.values()
            margin = " " * self._column(first.key.start)
            end = self._skip_comments(self._line_end(parent.end), len(margin))
            self._add_lines(end, [margin + line for line in lines])

    def insert(
        self, parent: Node, index: int, lines: Sequence[str], flow: str, below: int = 0
    ) -> None:
        """Add an item before item `index`: as `lines` in a block list, as `flow` in brackets.

        Among comments, it goes no higher than the position `below`.
        """
        items = parent.value if isinstance(parent.value, list) else []
        if self.is_in_brackets(parent):
            self._add_in_flow(parent, items[:index], flow)
            return
        assert parent.key
        if items:
            indent = self._indent(items[0])
            after = self._line_end(parent.key.end)
            if index:
                after = self._skip_comments(self._line_end(items[index - 1].end), indent)
        else:
            self._clear(parent)
            indent = self._column(parent.key.start) + 2
            after = self._line_end(parent.end)
        self._add_lines(max(after, below), [" " * indent + line for line in lines])

    def _splice(self, start: int, end: int, new: str) -> None:
        self._splices.append((start, end, new))

    def _add_lines(self, position: int, lines: Sequence[str]) -> None:
        self._splice(position, position, "".join(line + self.newline for line in lines))

    def _clear(self, empty: Node) -> None:
        """Remove the `[]` or `null` that block items are about to replace."""
        if empty in self._removed:
            return
        self._removed.append(empty)
        comments = " ".join(_COMMENT.findall(self.text, empty.start, empty.end))
        self._splice(empty.start, empty.end, comments)
        if not comments and empty.start < empty.end and self.text[empty.start - 1] == " ":
            self._splice(empty.start - 1, empty.start, "")

    def _add_in_flow(self, parent: Node, before: list[Node], flow: str) -> None:
        if before:
            self._splice(before[-1].end, before[-1].end, f", {flow}")
        else:
            self._splice(parent.start + 1, parent.start + 1, f"{flow}, ")

    def _remove_in_flow(self, parent: Node, index: int, going: set[Node]) -> None:
        item = parent.value[index]
        later = parent.value[index + 1 :]
        if index and going.issuperset(later):  # Nothing stays after it: take the comma before it.
            start, end = parent.value[index - 1].end, item.end
        elif later:
            start, end = item.start, later[0].start
        else:
            start, end = item.start, parent.end - 1
        margin = " " * self._column(item.start)
        kept = (f" {comment}{self.newline}{margin}" for comment in self._comments(item, start, end))
        self._splice(start, end, "".join(kept))

    def _inline_aliases(self) -> None:
        """Write out each alias whose anchor is going. PyYAML makes one of a date used twice."""
        removed = list(_scalars(Node(self._removed)))
        values = {}
        for node in removed:
            if anchored := _ANCHORED_VALUE.fullmatch(self.text, node.start, node.end):
                values["*" + anchored["name"]] = anchored["value"]
        if not values:
            return
        edited = {start for start, _, _ in self._splices} | {node.start for node in removed}
        for node in _scalars(self.root):
            typed = self.text[node.start : node.end]
            if typed in values and node.start not in edited:
                self._splice(node.start, node.end, values[typed])

    def _comments(self, item: Node, start: int, end: int) -> Iterator[str]:
        """Whatever follows a # between the scalars of a stretch."""
        for node in sorted(_scalars(item), key=lambda node: node.start):
            if start <= node.start and node.end <= end:
                yield from _COMMENT.findall(self.text, start, node.start)
                start = node.end
        yield from _COMMENT.findall(self.text, start, end)

    def _skip_comments(self, position: int, indent: int) -> int:
        """Comments that are indented further belong to what is above them."""
        deeper = re.compile(rf"[ \t]{{{indent + 1},}}#")
        while deeper.match(self.text, position):
            position = self._line_end(position + 1)
        return position

    def _item_start(self, item: Node) -> int:
        start = item.start - self._column(item.start)
        while start and not _DASH.match(self.text, start):
            start -= 1 + self._column(start - 1)
        return start

    def _indent(self, item: Node) -> int:
        start = self._item_start(item)
        dash = _DASH.match(self.text, start)
        return dash.end() - 1 - start if dash else 0

    def _column(self, position: int) -> int:
        line_start = self.text.rfind("\n", 0, position) + 1
        return position - max(line_start, self.text.rfind("\r", line_start, position) + 1)

    def _line_end(self, position: int) -> int:
        if self._follows_line_end(position):  # A block scalar ends after its line end.
            return position
        found = LINE_END.search(self.text, position)
        return found.end() if found else position

    def _follows_line_end(self, position: int) -> bool:
        return self.text.endswith(_LINE_ENDS, 0, position)


def _escape(character: str) -> str:
    if character.isprintable():
        return character
    code = ord(character)
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"


def _scalars(node: Node) -> Iterator[Node]:
    if isinstance(node.value, dict):
        for child in node.value.values():
            yield child.key
            yield from _scalars(child)
    elif isinstance(node.value, list):
        for child in node.value:
            yield from _scalars(child)
    else:
        yield node
