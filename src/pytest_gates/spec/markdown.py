"""Reading the goal, requirements and criteria of a spec-kit, Kiro or OpenSpec file."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

from pytest_gates.core.documents.nodes import MAX_DEPTH, Node
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.spec.open_points import (
    HIDDEN,
    Located,
    OpenPoint,
    find_open_points,
    hide,
    offsets_of,
)
from pytest_gates.spec.spec_file import Criterion, Spec

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?=[\w-]+:).*?\n---[ \t]*$", re.DOTALL | re.MULTILINE)
_COMMENT = re.compile(r"(?<!`)<!--(?:.*?-->|.*)", re.DOTALL)
_COMMENTED_MARKER = re.compile(r"(?<!`)<!--\s*(TODO|TBD|FIXME|\[?NEEDS CLARIFICATION)\b")
_BRACKETED = re.compile(r"\[([^\[\]]{1,200})\]")
# A label with nothing after it, once emphasis is gone.
_BARE_LABEL = re.compile(r"(?:given|when|then|and|(?:N?FR|SC)-\d+):?|\[[ x]\]", re.IGNORECASE)
# By the token that opens a block's text. Any other text is a paragraph or an item.
_KINDS = {"heading_open": "heading", "td_open": "cell", "th_open": "column"}

# How titles begin, after any number or emoji.
_GOAL = (
    r"(?:purpose|introduction|overview|goals?|summary|outcome|why|objectives?"
    r"|problem(?: statement)?)\W*$|project description|導入|概要|はじめに|目的"
)
_CRITERIA = (
    r"acceptance (?:criteri|scenario|test)|success criteria|measurable outcomes"
    r"|受け?入れ?(?:基準|条件)|验收标准|驗收標準"
)
_REQUIREMENTS = r"(?:[\w-]+ )?requirements?\b(?! document)|要件|需求"
_SCENARIO = r"scenario\b[^:]{0,8}:"
_CRITERIA_OR_SCENARIO = f"{_CRITERIA}|{_SCENARIO}"

_LABEL = re.compile(r"(?:\*\*[^*\n]{1,60}\*\*:?|[^\n:]{1,40}:)\s*")
_INPUT = re.compile(r"^\*\*(?:Input|Goal)\W{2,3}\s*(?:User description:)?(.+)", re.M | re.S)
_FEATURE = re.compile(r"Feature Specification:(.+)", re.IGNORECASE)
_CHECKBOX = re.compile(r"^\[[ xX]\]\s*")
_LABEL_LEVEL = 7
_NUMBERED_REQUIREMENT = re.compile(r"N?FR-\d+\b")
# Kiro's and Gherkin's keywords stay English where the headings are translated.
_CRITERION = re.compile(
    r"[SA]C-\d+\b|(?i:(?:given|when|if|while|where)\b.{1,600}\b(?:then|shall)\b)"
)


class _Block(NamedTuple):
    """A heading, item, paragraph, cell, column, or piece of code or HTML, with its text as typed.

    `level` is that of a heading. `depth` counts the lists around it, and an `item` is the first
    paragraph of a list's item.
    """

    kind: str
    text: str
    line: int
    depth: int
    level: int = 0

    @property
    def plain(self) -> str:
        """The text on one line, without comments and bold type."""
        text = self.text
        if self.kind != "code":
            text = _COMMENT.sub("", text).replace("**", "")
        return " ".join(text.split())


class _Section(NamedTuple):
    """The blocks under one heading or label. `titles` are its own, and then those above it."""

    titles: list[str]
    line: int
    blocks: list[_Block]

    def is_titled(self, words: str) -> bool:
        return _begins(self.titles[0], words)

    def is_under(self, words: str) -> bool:
        return any(_begins(title, words) for title in self.titles)

    def texts(self, *kinds: str) -> list[str]:
        return [block.plain for block in self.blocks if block.kind in kinds and block.plain]

    def rows(self) -> list[str]:
        """The rows of its tables, without the headers."""
        rows: dict[int, list[str]] = {}
        for block in self.blocks:
            if block.kind == "cell" and block.plain:
                rows.setdefault(block.line, []).append(block.plain)
        return [" | ".join(cells) for cells in rows.values()]

    def items(self) -> list[str]:
        """The items of its lists, each with all that is nested in it."""
        items: list[list[str]] = []
        for block in self.blocks:
            if block.kind == "item" and block.depth == 1:
                items.append([_CHECKBOX.sub("", block.plain)])
            elif block.depth and items:
                items[-1].append(block.plain)
        return list(filter(None, (" ".join(parts).strip() for parts in items)))


def read_markdown_spec(text: str, path: Path, label: str) -> Spec:
    """Read a Markdown spec. Its requirements are the `constraints`."""
    links: dict[str, object] = {}
    blocks = list(_parse(text, label, links))
    open_points = []
    for block, following in pairwise([*blocks, _Block("end", "", 0, 0)]):
        if block.kind != "code":
            open_points += _open_points(block, following, links)

    sections = _sections(blocks)
    constraints = []
    criteria: list[Criterion] = []
    lines: dict[str, int] = {}
    for section in sections:
        constraints += _requirements(section)
        criteria += map(Criterion, _criteria(section))
        if section.is_titled(_GOAL):
            lines.setdefault("goal", section.line)
        elif section.is_titled(_CRITERIA):
            lines.setdefault("acceptance_criteria", section.line)

    # A scorer is shown every block, and so an edit of any makes the pin stale.
    shown = [Node(block.plain, block.line) for block in blocks if block.plain]
    return Spec(
        goal=_goal(sections),
        constraints=tuple(constraints),
        criteria=tuple(criteria),
        _path=path,
        _label=label,
        _text=text,
        _root=Node({"text": Node(shown)}),
        _lines=lines,
        _open_points=open_points,
        _kept_elsewhere=_kept_elsewhere(sections, path),
    )


def _parse(text: str, label: str, links: dict[str, object]) -> Iterator[_Block]:
    """The blocks of a text. The links that it defines are put in `links`."""
    text = re.sub(r"\r\n?", "\n", text).replace("\u00a0", " ")
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    # Inline tokens have no lines, so a block's text is searched as it was typed.
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH}).enable("table").disable("inline")
    tokens = parser.parse(text, {"references": links})

    depth = 0
    line = 1
    for index, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else line
        # The parser leaves out what lies deeper.
        if token.level >= MAX_DEPTH - 1:
            raise GatesError(Problem(f"is nested over {MAX_DEPTH} levels deep", label, line))

        if token.tag == "li":
            depth += token.nesting
        elif token.type == "inline":
            opening = tokens[index - 1]
            starts_item = tokens[index - 2].type == "list_item_open"
            kind = _KINDS.get(opening.type, "item" if starts_item else "paragraph")
            level = int(opening.tag[1]) if kind == "heading" else 0
            yield _Block(kind, token.content, line, depth, level)
        elif token.type in ("fence", "code_block", "html_block"):
            yield _Block("code" if token.tag == "code" else "html", token.content, line, depth)


def _open_points(block: _Block, following: _Block, links: Container[str]) -> list[Located]:
    """What a block leaves open. A comment counts only if it starts with a marker."""
    # The name of a link is no blank.
    prose = _BRACKETED.sub(
        lambda found: HIDDEN * len(found[0]) if found[1].upper() in links else found[0],
        hide(_COMMENT, block.text),
    )
    points = find_open_points(prose, is_heading=block.kind in _KINDS.values())
    for found in _COMMENTED_MARKER.finditer(block.text):
        points.append(OpenPoint(found.start(1), "open-marker", found[1].lstrip("[")))
    if _is_bare_label(block, following):
        points.append(OpenPoint(0, "blank", " ".join(block.text.split())))

    line_ends = offsets_of("\n", block.text)
    return [(block.line + bisect_left(line_ends, point.offset), point) for point in points]


def _is_bare_label(block: _Block, following: _Block) -> bool:
    """Whether a block names a value and gives none, as in `**WHEN** <!-- condition -->`."""
    if block.kind == "heading":
        return block.plain.lower() in ("requirement:", "scenario:")
    if block.kind != "item" or not _BARE_LABEL.fullmatch(block.plain):
        return False
    depth_of_parent = following.depth - 1 if following.kind == "item" else following.depth
    return depth_of_parent < block.depth and following.kind != "code"


def _sections(blocks: list[_Block]) -> list[_Section]:
    """Group the blocks under their headings. The first section has those before any."""
    sections = [_Section([""], 1, [])]
    above: list[tuple[int, str]] = []
    for block in blocks:
        level = block.level
        # A paragraph can head criteria, as `**Acceptance Scenarios**:` does.
        is_label = block.kind == "paragraph" and _LABEL.fullmatch(block.text)
        if is_label and _begins(block.plain, _CRITERIA_OR_SCENARIO):
            level = _LABEL_LEVEL
        if level:
            above = [(level, block.plain), *(parent for parent in above if parent[0] < level)]
            sections.append(_Section([title for _, title in above], block.line, []))
        else:
            sections[-1].blocks.append(block)
    return sections


def _begins(title: str, words: str) -> bool:
    return bool(re.match(rf"[\W\d_]*+(?:{words})", title, re.IGNORECASE))


def _goal(sections: list[_Section]) -> str:
    """The text under a heading for it, else what spec-kit was asked for, else the opening."""
    for section in sections:
        if section.is_under(_GOAL) and (texts := section.texts("paragraph", "item")):
            return " ".join(texts)
    if stated := _stated_goal(sections[:3]):
        return stated

    for section in sections[:3]:
        paragraphs = section.texts("paragraph")
        if paragraphs and not section.is_titled(f"{_REQUIREMENTS}|{_CRITERIA_OR_SCENARIO}"):
            return paragraphs[0]
    return ""


def _stated_goal(sections: list[_Section]) -> str:
    """What spec-kit was asked for, or else the name of its feature."""
    typed = [block.text for section in sections for block in section.blocks if block.kind != "code"]
    titles = [section.titles[0] for section in sections]
    for found in [*map(_INPUT.search, typed), *map(_FEATURE.match, titles)]:
        if found:
            return " ".join(found[1].split()).strip('"')
    return ""


def _requirements(section: _Section) -> list[str]:
    """What stands under a heading for requirements, and the `FR-` items elsewhere."""
    if section.is_under(_CRITERIA_OR_SCENARIO):
        return []
    if section.is_titled(_REQUIREMENTS):
        return section.texts("paragraph")[:1] + section.items()
    return list(filter(_NUMBERED_REQUIREMENT.match, section.items()))


def _criteria(section: _Section) -> list[str]:
    """A scenario is one criterion. Under no heading for criteria, an item's form must tell."""
    if section.is_titled(_SCENARIO):
        steps = section.texts("item", "paragraph", "code", "cell")
        return [" ".join([section.titles[0], *steps])] if steps else []
    if section.is_under(_CRITERIA):
        return section.items() + section.rows() or section.texts("paragraph", "code")
    if found := list(filter(_CRITERION.match, section.items())):
        return found

    # Older OpenSpec files have a scenario's steps, and no heading for it.
    scenario = re.search(r"\b(?:GIVEN|WHEN) .*", " ".join(section.texts("paragraph", "item")))
    return [scenario[0]] if scenario and " THEN " in scenario[0] else []


def _kept_elsewhere(sections: list[_Section], path: Path) -> list[str]:
    """An OpenSpec change keeps its goal in its proposal, and its criteria in its deltas."""
    filled = [section for section in sections if section.texts("paragraph", "item")]
    adds = any(section.is_under("(added|modified) requirements") for section in filled)
    removes = any(section.is_under("(removed|renamed) requirements") for section in filled)

    parts = ["goal"] if adds or removes else []
    if (removes and not adds) or path.stem.lower() == "proposal":
        parts.append("criteria")
    return parts
