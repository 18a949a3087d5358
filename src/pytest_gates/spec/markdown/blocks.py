"""A Markdown file as a flat list of blocks, each with its line, and what they leave open."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from pytest_gates.core.documents.nodes import MAX_DEPTH
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.spec.open_points import HIDDEN, OpenPoint, find_open_points, hide
from pytest_gates.spec.wording import Located, offsets_of

Kind = Literal["heading", "item", "paragraph", "cell", "column", "html", "code"]

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?=[\w-]+:).*?\n---[ \t]*$", re.DOTALL | re.MULTILINE)
_COMMENT = re.compile(r"(?<!`)<!--(?:.*?-->|.*)", re.DOTALL)
_COMMENTED_MARKER = re.compile(r"(?<!`)<!--\s*(TODO|TBD|FIXME|\[?NEEDS CLARIFICATION)\b")
_BRACKETED = re.compile(r"\[([^\[\]]{1,200})\]")
# A label with nothing after it, once emphasis is gone.
_BARE_LABEL = re.compile(r"(?:given|when|then|and|(?:N?FR|SC)-\d+):?|\[[ x]\]", re.IGNORECASE)
_KINDS: dict[str, Kind] = {"heading_open": "heading", "td_open": "cell", "th_open": "column"}


@dataclass(frozen=True)
class Block:
    """A heading, a paragraph or the like, with its text as typed.

    `level` is that of a heading. `depth` counts the lists around it, and an `item` is the first
    paragraph of a list's item.
    """

    kind: Kind
    text: str
    line: int
    level: int = 0
    depth: int = 0

    @property
    def plain(self) -> str:
        """The text on one line, without comments and bold type."""
        text = self.text if self.kind == "code" else _COMMENT.sub("", self.text).replace("**", "")
        return " ".join(text.split())


def read_blocks(text: str, label: str) -> tuple[list[Block], list[Located]]:
    """The blocks of a Markdown text, and the open points in them."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\u00a0", " ")
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    # Inline tokens have no lines, so a block's text is searched as it was typed.
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH}).enable("table").disable("inline")
    environment: dict[str, dict[str, object]] = {"references": {}}
    tokens = parser.parse(text, environment)
    # The parser leaves out what lies deeper.
    for token in tokens:
        if token.level >= MAX_DEPTH - 1:
            line = token.map[0] + 1 if token.map else None
            raise GatesError(Problem(f"is nested over {MAX_DEPTH} levels deep", label, line))
    blocks = list(_blocks(tokens))
    found = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        found += _open_points(block, following, environment["references"])
    return blocks, found


def _blocks(tokens: Sequence[Token]) -> Iterator[Block]:
    depth = 0
    for index, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else 1
        if token.tag == "li":
            depth += token.nesting
        elif token.type in ("fence", "code_block"):
            yield Block("code", token.content, line, depth=depth)
        elif token.type == "html_block":
            yield Block("html", token.content, line, depth=depth)
        elif token.type == "inline":
            opening = tokens[index - 1]
            starts_item = tokens[index - 2].type == "list_item_open"
            kind = _KINDS.get(opening.type, "item" if starts_item else "paragraph")
            level = int(opening.tag[1]) if kind == "heading" else 0
            yield Block(kind, token.content, line, level, depth)


def _open_points(block: Block, following: Block | None, links: dict[str, object]) -> list[Located]:
    if block.kind == "code":
        return []

    def unless_link(found: re.Match[str]) -> str:
        return HIDDEN * len(found[0]) if found[1].upper() in links else found[0]

    prose = _BRACKETED.sub(unless_link, hide(_COMMENT, block.text))
    points = find_open_points(prose, is_heading=block.kind in ("heading", "cell", "column"))
    points += [
        OpenPoint(found.start(1), "open-marker", found[1].lstrip("["))
        for found in _COMMENTED_MARKER.finditer(block.text)
    ]
    if _is_bare_label(block, following):
        points.append(OpenPoint(0, "blank", " ".join(block.text.split())))
    line_ends = offsets_of("\n", block.text)
    return [Located(block.line + bisect_left(line_ends, point.offset), point) for point in points]


def _is_bare_label(block: Block, following: Block | None) -> bool:
    """Whether a block names a value and gives none, as in `**WHEN** <!-- condition -->`."""
    if block.kind == "heading":
        return block.plain.lower() in ("requirement:", "scenario:")
    if block.kind != "item" or not _BARE_LABEL.fullmatch(block.plain):
        return False
    if following is None:
        return True
    depth_of_parent = following.depth - 1 if following.kind == "item" else following.depth
    return depth_of_parent < block.depth and following.kind != "code"
