"""Finding every cue of every gate in one pass over the tokens.

A cue is a row of slots, and each slot matches one token.

word       that word, in any case, with or without its apostrophe
word+      any form of that word
@class     a class from words/*.txt, or a shape or sign from tokens.py
a|b        either
a!b|c      a, unless it is also b or c
!b|c       anything else, as context that is left out of the evidence
a?         a, or nothing
_          any word or number
...        up to four tokens of the same sentence
^  $       the start and the end of a sentence
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain, product

from pytest_gates.registry.text.lexicon import noun_forms, verb_forms
from pytest_gates.registry.text.tokens import Tags

_LONGEST_GAP = 4
# A cue is dropped after this many hits, so that a repetitive text costs no more than any other.
_MOST_HITS = 32

# The indexes of the first and last token.
Hit = tuple[int, int]


class Matcher:
    """Finds cues in tokens. It is built from pairs of a group's name and a cue.

    This is the shift-and algorithm. Each slot of each cue is one bit of a long integer, which is
    set while the cue has matched up to that slot. A token costs the same few integer operations
    whatever the text, so time is linear.
    """

    def __init__(self, cues: Iterable[tuple[str, str]]) -> None:
        # For each tag, the slots that accept it and the slots that refuse it.
        self._accepting: dict[str, int] = defaultdict(int)
        self._refusing: dict[str, int] = defaultdict(int)
        # By a cue's last slot: its group, and how far back the evidence starts and ends.
        self._endings: dict[int, tuple[str, int, int]] = {}
        self._first_slots = 0
        self._last_slots = 0
        for group, cue in cues:
            # Every row of fixed length that the cue's gaps and optional slots allow.
            for choice in product(*map(_choices, cue.split())):
                self._add(group, list(chain.from_iterable(choice)))
        self._slots_for = lru_cache(maxsize=4096)(self._fitting_slots)

    def find(self, tokens: Sequence[Tags]) -> dict[str, list[Hit]]:
        """Find the hits of each group that has any, in the order in which they end."""
        hits: dict[str, list[Hit]] = {}
        counts: dict[int, int] = {}
        # The hot loop: it reads only locals for a token that ends no cue.
        first_slots = self._first_slots
        wanted = self._last_slots
        state = 0
        for index, fitting in enumerate(map(self._slots_for, tokens)):
            # Adding shifts every match on by one slot, and is faster than << on a long integer.
            state = ((state + state) | first_slots) & fitting
            finished = state & wanted
            while finished:
                position = finished.bit_length() - 1
                finished ^= 1 << position
                group, to_first, to_last = self._endings[position]
                hits.setdefault(group, []).append((index - to_first, index - to_last))
                counts[position] = counts.get(position, 0) + 1
                if counts[position] == _MOST_HITS:
                    wanted ^= 1 << position
        return hits

    def _add(self, group: str, slots: list[str]) -> None:
        """Give the next free bits to the slots of one spelling of a cue."""
        first = self._last_slots.bit_length()
        for position, slot in enumerate(slots, first):
            bit = 1 << position
            accepted, _, refused = slot.partition("!")
            for tag in _tags(accepted or "@any"):
                self._accepting[tag] |= bit
            for tag in _tags(refused):
                self._refusing[tag] |= bit
        self._first_slots |= 1 << first
        self._last_slots |= bit

        # A sentence's bounds, and a slot that only refuses, are context and no evidence.
        shown = [distance for distance, slot in enumerate(reversed(slots)) if slot[0] not in "^$!"]
        self._endings[position] = group, shown[-1], shown[0]

    def _fitting_slots(self, tags: Tags) -> int:
        """The bits of the slots that a token with these tags can fill."""
        accepted = refused = 0
        for tag in self._accepting.keys() & tags:
            accepted |= self._accepting[tag]
        for tag in self._refusing.keys() & tags:
            refused |= self._refusing[tag]
        return accepted ^ (accepted & refused)


def _choices(part: str) -> list[list[str]]:
    """The rows of slots that one part of a cue can stand for."""
    if part == "...":
        return [["@token"] * length for length in range(_LONGEST_GAP + 1)]
    if part.endswith("?"):
        return [[], [part[:-1]]]
    return [[part]]


@cache
def _tags(alternatives: str) -> set[str]:
    """The tags of which a token needs one."""
    if alternatives in ("^", "$"):
        return {"@stop"}
    tags = set()
    for alternative in filter(None, alternatives.split("|")):
        word = alternative.removesuffix("+")
        if alternative.endswith("+") and word.isalpha():
            tags |= verb_forms(word) | noun_forms(word)
        else:
            tags.add(alternative)
    return tags
