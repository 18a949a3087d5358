"""From pairs to findings: one for each family of places that share code."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from operator import attrgetter
from typing import NamedTuple

from pytest_gates.code.matching.components import Components
from pytest_gates.code.originality.levels import NEAR_COPY, Copy
from pytest_gates.code.parse.unit import Span, Unit, in_source_order
from pytest_gates.core.verdict import Level

_ORDER: tuple[Level, ...] = ("fail", "warn", "info", "allowed")


class Finding(NamedTuple):
    """Places that pairs of one level link. `closest` is the pair that shares the most."""

    level: Level
    spans: tuple[Span, ...]
    closest: Copy
    # The lines of code that would go, if only the longest place stayed.
    saved_lines: int

    @property
    def functions(self) -> tuple[Unit, ...]:
        return tuple(dict.fromkeys(span.unit for span in self.spans))

    @property
    def is_block(self) -> bool:
        return not all(span.is_whole for span in self.spans)


def families(copies: Sequence[Copy]) -> list[Finding]:
    """The gravest first, and of one level those that would save the most."""
    findings: list[Finding] = []
    shown_in: dict[Unit, set[int]] = defaultdict(set)
    for level in _ORDER:
        # Two functions that a graver finding holds already are no news.
        news = [
            copy
            for copy in copies
            if copy.level == level and shown_in[copy.one.unit].isdisjoint(shown_in[copy.other.unit])
        ]
        for finding in sorted(map(_finding, _linked(news)), key=_rank):
            for span in finding.spans:
                shown_in[span.unit].add(len(findings))
            findings.append(finding)
    return findings


def merged(spans: Iterable[Span]) -> list[Span]:
    """In source order, with those that overlap joined."""
    apart: list[Span] = []
    for span in sorted(set(spans), key=_in_source_order):
        if apart and apart[-1].unit is span.unit and span.line <= apart[-1].end_line:
            apart[-1] = apart[-1]._replace(end_line=max(apart[-1].end_line, span.end_line))
        else:
            apart.append(span)
    return apart


def _linked(copies: list[Copy]) -> Iterable[list[Copy]]:
    """Pairs are of one family if they have a place in common."""
    components: Components[Span] = Components()
    in_unit: dict[Unit, set[Span]] = defaultdict(set)
    for copy in copies:
        components.link(copy.one, copy.other)
        in_unit[copy.one.unit].add(copy.one)
        in_unit[copy.other.unit].add(copy.other)
    for spans in in_unit.values():
        for one, other in combinations(spans, 2):
            if _is_one_place(one, other):
                components.link(one, other)

    family_of = {span: number for number, spans in enumerate(components) for span in spans}
    by_family: dict[int, list[Copy]] = defaultdict(list)
    for copy in copies:
        by_family[family_of[copy.one]].append(copy)
    return by_family.values()


def _is_one_place(one: Span, other: Span) -> bool:
    """A third of the longer will do. Any less, and unrelated blocks of a long function chain up."""
    overlap = min(one.end_line, other.end_line) - max(one.line, other.line) + 1
    return 3 * overlap >= max(one.end_line - one.line, other.end_line - other.line) + 1


def _finding(copies: list[Copy]) -> Finding:
    spans = merged(span for copy in copies for span in (copy.one, copy.other))
    closest = max(copies, key=lambda copy: (copy.rule == NEAR_COPY, copy.score, copy.shared))
    if closest.rule != NEAR_COPY:
        closest = max(copies, key=attrgetter("shared"))
    lines = [span.code_lines for span in spans]
    return Finding(closest.level, tuple(spans), closest, sum(lines) - max(lines))


def _rank(finding: Finding) -> tuple[object, ...]:
    return -finding.saved_lines, -finding.closest.shared, list(map(_in_source_order, finding.spans))


def _in_source_order(span: Span) -> tuple[object, ...]:
    return in_source_order(span.unit), span.line, span.end_line
