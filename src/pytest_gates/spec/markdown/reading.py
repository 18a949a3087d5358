"""Reading the goal, requirements and criteria of a spec-kit, Kiro or OpenSpec file."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from pytest_gates.core.documents.nodes import Node
from pytest_gates.spec.criteria import Criterion
from pytest_gates.spec.markdown.blocks import Block, read_blocks
from pytest_gates.spec.spec_file import Spec


def _title(pattern: str) -> re.Pattern[str]:
    """Matches a title that starts with `pattern`, after any number or emoji."""
    return re.compile(rf"[\W\d_]*+(?:{pattern})", re.IGNORECASE)


_GOAL = _title(
    r"(?:purpose|introduction|overview|goals?|summary|outcome|why|objectives?"
    r"|problem(?: statement)?)\W*$|project description|導入|概要|はじめに|目的"
)
_CRITERIA = _title(
    r"acceptance (?:criteri|scenario|test)|success criteria|measurable outcomes"
    r"|受け?入れ?(?:基準|条件)|验收标准|驗收標準"
)
_REQUIREMENTS = _title(r"(?:[\w-]+ )?requirements?\b(?! document)|要件|需求")
_SCENARIO = _title(r"scenario\b[^:]{0,8}:")
# An OpenSpec change keeps its goal in its proposal, and its criteria in the specs beside that.
_DELTA = _title(r"(?:added|modified|removed|renamed) requirements")
_NEEDS_NO_CRITERIA = _title(r"(?:removed|renamed) requirements")
_NEEDS_CRITERIA = _title(r"(?:added|modified) requirements")
_LABEL = re.compile(r"(?:\*\*[^*\n]{1,60}\*\*:?|[^\n:]{1,40}:)\s*")
_INPUT = re.compile(r"^\*\*(?:Input|Goal)\W{2,3}\s*(?:User description:)?(.+)", re.M | re.S)
_FEATURE = re.compile(r"Feature Specification:(.+)", re.IGNORECASE)
_NUMBERED = re.compile(r"(N?FR|SC|AC)-\d+\b")
_CHECKBOX = re.compile(r"^\[[ xX]\]\s*")
# Kiro's and Gherkin's keywords stay English where the headings are translated.
_TESTABLE = re.compile(r"(?:given|when|if|while|where)\b.{1,600}\b(?:then|shall)\b", re.IGNORECASE)
_LABEL_LEVEL = 7


@dataclass
class _Section:
    """The blocks under one heading or label. `titles` are its own, and then those above it."""

    titles: list[str]
    line: int
    blocks: list[Block] = field(default_factory=list)

    def is_under(self, title: re.Pattern[str]) -> bool:
        return any(map(title.match, self.titles))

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
    blocks, open_points = read_blocks(text, label)
    sections = _sections(blocks)
    # A scorer is shown every block, and so an edit of any makes the pin stale.
    shown = [Node(block.plain, block.line) for block in blocks if block.plain]
    return Spec(
        goal=_goal(sections),
        constraints=tuple(text for section in sections for text in _requirements(section)),
        criteria=tuple(Criterion(text) for section in sections for text in _criteria(section)),
        fields=(),
        brownfield=False,
        clarity={},
        ambiguity_score=None,
        ledger=None,
        _path=path,
        _label=label,
        _root=Node({"text": Node(shown)}),
        _lines={"goal": _line(sections, _GOAL), "acceptance_criteria": _line(sections, _CRITERIA)},
        _open_points=tuple(open_points),
        _kept_elsewhere=_kept_elsewhere(sections, path),
    )


def _sections(blocks: list[Block]) -> list[_Section]:
    sections = [_Section([""], 1)]
    above: list[tuple[int, str]] = []
    for block in blocks:
        level = block.level or (_LABEL_LEVEL if _is_label(block) else 0)
        if not level:
            sections[-1].blocks.append(block)
            continue
        above = [(level, block.plain), *(parent for parent in above if parent[0] < level)]
        sections.append(_Section([title for _, title in above], block.line))
    return sections


def _is_label(block: Block) -> bool:
    """Whether a paragraph heads criteria, as `**Acceptance Scenarios**:` does."""
    if block.kind != "paragraph" or not _LABEL.fullmatch(block.text):
        return False
    return bool(_CRITERIA.match(block.plain) or _SCENARIO.match(block.plain))


def _goal(sections: list[_Section]) -> str:
    """The text under a heading for it, else what spec-kit was asked for, else the opening."""
    for section in sections:
        if section.is_under(_GOAL) and section.texts("paragraph", "item"):
            return " ".join(section.texts("paragraph", "item"))
    opening = sections[:3]
    return _stated_goal(opening) or _first_paragraph(opening)


def _stated_goal(sections: list[_Section]) -> str:
    typed = [block.text for section in sections for block in section.blocks if block.kind != "code"]
    titles = [section.titles[0] for section in sections]
    for found in filter(None, [*map(_INPUT.search, typed), *map(_FEATURE.match, titles)]):
        return " ".join(found[1].split()).strip('"')
    return ""


def _first_paragraph(sections: list[_Section]) -> str:
    """The first paragraph that is no requirement or criterion."""
    for section in sections:
        if any(title.match(section.titles[0]) for title in (_REQUIREMENTS, _CRITERIA, _SCENARIO)):
            continue
        if section.texts("paragraph"):
            return section.texts("paragraph")[0]
    return ""


def _requirements(section: _Section) -> list[str]:
    if section.is_under(_CRITERIA) or section.is_under(_SCENARIO):
        return []
    if _REQUIREMENTS.match(section.titles[0]):
        return [*section.texts("paragraph")[:1], *section.items()]
    return [item for item in section.items() if _number_prefix(item) in ("FR", "NFR")]


def _criteria(section: _Section) -> list[str]:
    if _SCENARIO.match(section.titles[0]):
        steps = section.texts("item", "paragraph", "code", "cell")
        return [" ".join([section.titles[0], *steps])] if steps else []
    if section.is_under(_CRITERIA):
        return [*section.items(), *section.rows()] or section.texts("paragraph", "code")
    items = section.items()
    found = [
        item for item in items if _number_prefix(item) in ("SC", "AC") or _TESTABLE.match(item)
    ]
    return found or _untitled_scenario(section)


def _untitled_scenario(section: _Section) -> list[str]:
    """Older OpenSpec files have a scenario's steps, and no heading for it."""
    steps = " ".join(section.texts("paragraph", "item"))
    first_step = re.search(r"\b(?:GIVEN|WHEN) ", steps)
    if not first_step or " THEN " not in steps[first_step.start() :]:
        return []
    return [steps[first_step.start() :]]


def _number_prefix(item: str) -> str:
    found = _NUMBERED.match(item)
    return found[1] if found else ""


def _line(sections: list[_Section], title: re.Pattern[str]) -> int | None:
    return next((section.line for section in sections if title.match(section.titles[0])), None)


def _kept_elsewhere(sections: list[_Section], path: Path) -> tuple[str, ...]:
    """The parts that a file of an OpenSpec change need not have."""

    def has(title: re.Pattern[str]) -> bool:
        return any(
            section.is_under(title) and section.texts("paragraph", "item") for section in sections
        )

    parts = ["goal"] if has(_DELTA) else []
    only_removes = has(_NEEDS_NO_CRITERIA) and not has(_NEEDS_CRITERIA)
    if only_removes or path.stem.lower() == "proposal":
        parts.append("criteria")
    return tuple(parts)
