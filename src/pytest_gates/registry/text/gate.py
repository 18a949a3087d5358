"""From a text's cues to a gate's answer, by the rules in `rules/<gate id>.txt`.

A heading starts a group of cues (see cues.py), separated by commas. Two headings are special.
Cues under `[ignore]` are false senses: they cancel the gate's other hits on the same tokens. Each
line under `[fires]` is a confidence and a condition, and the first condition that holds decides.
All of its terms must hold:

    group      the group has a hit
    group*2    it has hits in two places
    a>b        a hit of a comes before a hit of b
    -group     the group has no hit
    -gate_id   that gate stays quiet
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from pytest_gates.registry.gates import GateResult, checked_text
from pytest_gates.registry.text.cues import Hit, Matcher
from pytest_gates.registry.text.lexicon import data_files, read_sections
from pytest_gates.registry.text.tokens import tokenise

MOST_SPANS = 8

_NO_CUE = GateResult(False, 0.85)
_TOO_FEW_CUES = GateResult(False, 0.65)

# One gate's hits, by the name of their group of cues.
_Groups = dict[str, list[Hit]]


class Span(str):
    """A matched piece of text that knows its place: `text[span.start : span.end] == span`."""

    start: int
    end: int

    def __new__(cls, piece: str, start: int = 0) -> "Span":
        span = super().__new__(cls, piece)
        span.start = start
        span.end = start + len(piece)
        return span


class Condition:
    """One line under `[fires]`, with its terms sorted by kind."""

    def __init__(self, line: str) -> None:
        self.confidence = float(line.split()[0])
        self.needs = set(re.findall(r"[ >](\w+)", line))
        self.forbids = re.findall(r" -(\w+)", line)
        self._counts = re.findall(r"(\w+)\*(\d+)", line)
        self._orders = re.findall(r"(\w+)>(\w+)", line)

    def is_met(self, groups: _Groups) -> bool:
        """Whether the needed groups have hits, often enough and in the right order."""
        if not self.needs <= groups.keys():
            return False
        for group, count in self._counts:
            if len({last for _, last in groups[group]}) < int(count):
                return False
        for earlier, later in self._orders:
            _, end_of_earlier = min(groups[earlier])
            start_of_later, _ = max(groups[later])
            if end_of_earlier >= start_of_later:
                return False
        return True


def text_gate(gate_id: str) -> Callable[[str], GateResult]:
    """Make the function that answers by the rules in `rules/<gate_id>.txt`."""

    def gate(text: str) -> GateResult:
        return _reading(checked_text(text)).answer(gate_id)

    gate.__name__ = gate.__qualname__ = gate_id
    # Where the gate is found by name, so that it can be pickled for a worker process.
    gate.__module__ = __package__
    return gate


@cache
def rulebook() -> tuple[dict[str, list[Condition]], Matcher]:
    """Each gate's conditions, and one matcher for all cues, in groups named `gate_id.group`."""
    conditions = {}
    cues = []
    for file in data_files("rules"):
        sections = read_sections(file)
        conditions[file.stem] = list(map(Condition, sections.pop("fires")))
        for group, lines in sections.items():
            for cue in ", ".join(lines).split(", "):
                cues.append((f"{file.stem}.{group}", cue))
    return conditions, Matcher(cues)


class _Reading:
    """The cues of all gates in one text. It never changes once built, so threads can share it."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._conditions, matcher = rulebook()
        tags, self._bounds = tokenise(text)
        found = matcher.find(tags)

        self._groups: dict[str, _Groups] = {}
        for name, hits in found.items():
            gate_id, _, group = name.partition(".")
            # A false sense cancels each hit that shares a token with it, and so also itself.
            for start, end in found.get(f"{gate_id}.ignore", ()):
                hits = [(first, last) for first, last in hits if last < start or end < first]
            if hits:
                self._groups.setdefault(gate_id, {})[group] = hits

    def answer(self, gate_id: str) -> GateResult:
        """Decide one gate by the first of its conditions that holds."""
        groups = self._groups.get(gate_id)
        if not groups:
            return _NO_CUE
        for condition in self._conditions[gate_id]:
            if not condition.is_met(groups):
                continue
            # What a condition forbids is a group of this gate, or another gate.
            if not any(name in groups or self.answer(name).fired for name in condition.forbids):
                return GateResult(True, condition.confidence, self._evidence(condition, groups))
        return _TOO_FEW_CUES

    def _evidence(self, condition: Condition, groups: _Groups) -> tuple[Span, ...]:
        """The first hits that meet the condition, as pieces of the text that do not overlap."""
        hits = {hit for group in condition.needs for hit in groups[group]}
        spans: list[Span] = []
        covered_up_to = 0
        for first, last in sorted(hits):
            start, _ = self._bounds[first]
            _, end = self._bounds[last]
            if covered_up_to <= start < end and len(spans) < MOST_SPANS:
                spans.append(Span(self._text[start:end].rstrip(), start))
                covered_up_to = end
        return tuple(spans)


# A router asks all 17 gates about one text in a row.
_reading = lru_cache(maxsize=1)(_Reading)
