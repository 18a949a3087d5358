"""What the originality gate says about each group of copies, and each pasted block."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import TypeVar

from pytest_gates.code.allowlist.entry_text import allow_command, entry_lines
from pytest_gates.code.explain.hints import Hints
from pytest_gates.code.matching.blocks import Block
from pytest_gates.code.matching.edited import STRONG_SCORE, word_share
from pytest_gates.code.matching.groups import Group
from pytest_gates.code.matching.jaccard import jaccard
from pytest_gates.code.matching.search import closest_score
from pytest_gates.code.originality.copies import Copies
from pytest_gates.code.originality.newcomers import Ages
from pytest_gates.code.originality.section import SECTION, copies_entry
from pytest_gates.code.parse.unit import Span, Unit
from pytest_gates.core.config.loading import relative
from pytest_gates.core.config.tables import OriginalityOptions
from pytest_gates.core.exact import figure, limit_figure
from pytest_gates.core.verdict import MAX_LISTED, Level, Place, Remark
from pytest_gates.core.words import shell_word

Marked = TypeVar("Marked", Unit, Place)

BLOCK_RULE = "pasted-block"
EDITED_RULE = "edited-copy"
_MAX_PASTED_ENTRIES = 5
# A hint takes a second parse, which for hundreds of findings would slow a cold run by a third.
_MAX_HINTS_OF_A_KIND = 25


class CopyRemarks:
    def __init__(self, copies: Copies) -> None:
        self._copies = copies
        self._options = copies.scan.config.originality
        self._limit = f"limit {limit_figure(self._options.fail)}"
        self._ages = Ages(copies.scan)
        self._reports = cache(copies.scan.selection.reports)
        # By identity: hashing a group takes as long as it has functions.
        self._marks: dict[int, dict[Unit, str]] = {}

    def of_groups(self, groups: Sequence[Group]) -> list[Remark]:
        hints = Hints(self._copies.scan)
        earlier: Counter[tuple[Level, bool]] = Counter()
        remarks = []
        for rank, group in enumerate(groups):
            kind = group.status, group.is_edited
            own_hints = hints if earlier[kind] < _MAX_HINTS_OF_A_KIND else None
            earlier[kind] += 1
            remarks.append(self._of_group(group, own_hints, with_entry=rank < _MAX_PASTED_ENTRIES))
        hints.save()
        return remarks

    def of_block(self, block: Block) -> Remark:
        status = self._copies.block_status(block)
        holders = {found.place: found.function for found in block.occurrences}
        marks = self._newcomers_first(holders, status)
        places = tuple(marks)
        ids = sorted(function.id for function in block.functions)
        remark = Remark(
            status,
            BLOCK_RULE,
            self._block_headline(block),
            places,
            key=" ".join(ids),
            reason=self._reasons(block.functions) if status == "allowed" else "",
            labels=tuple(place.name for place in places),
            is_block=True,
        )
        if status != "fail":
            return remark
        return self._advised(remark, "make a function of the block in", _originals(marks)[0], ids)

    def marks(self, group: Group) -> dict[Unit, str]:
        """The functions in the order to show them, each with `new`, `older` or `listed`."""
        if id(group) not in self._marks:
            holders = {function.place: function for function in group.functions}
            marks = self._newcomers_first(holders, group.status)
            self._marks[id(group)] = {holders[place]: mark for place, mark in marks.items()}
        return self._marks[id(group)]

    def _newcomers_first(self, holders: dict[Place, Unit], status: Level) -> dict[Place, str]:
        """The places in order, with their marks. The first is where a review comment lands."""
        cover = self._copies.cover
        marks = {place: "listed" if unit in cover else "new" for place, unit in holders.items()}
        if status == "fail":
            marks = self._by_age(marks)
        places = sorted(marks, key=lambda place: self._prominence(holders[place]))
        return {place: marks[place] for place in places}

    def _by_age(self, marks: dict[Place, str]) -> dict[Place, str]:
        """The marks with the youngest first, and the oldest as `older` where git can tell."""
        unlisted = [place for place, mark in marks.items() if mark == "new"]
        if len(unlisted) < 2:
            return marks
        ages = dict(zip(unlisted, self._ages.of(unlisted), strict=True))
        youngest_first = sorted(unlisted, key=ages.__getitem__)
        by_age = dict.fromkeys(youngest_first, "new") | marks
        oldest = ages[youngest_first[-1]]
        # Where an entry names some, the original is among those.
        if len(unlisted) == len(marks) and ages[youngest_first[0]] < oldest:
            by_age.update({place: "older" for place in unlisted if ages[place] == oldest})
        return by_age

    def _block_headline(self, block: Block) -> str:
        units = block.functions
        if len(units) == 1:
            where = f"{len(block.occurrences):,} times in {units[0].name}"
        elif all(unit.is_function for unit in units):
            where = f"in {len(units):,} functions"
        else:
            where = f"in {len(block.occurrences):,} places"
        if block.by_words:
            return f"a block of {block.nodes:,} nodes is {where}, with the same words"
        return (
            f"a block of {block.nodes:,} nodes is {where} (limit {self._options.min_block_nodes})"
        )

    def _of_group(self, group: Group, hints: Hints | None, *, with_entry: bool) -> Remark:
        functions = list(self.marks(group))
        ids = sorted(function.id for function in functions)
        score = self._score(group)
        is_allowed = group.status == "allowed"
        hint = f"; {self._hint(functions, group, hints)}" if hints and not is_allowed else ""
        remark = Remark(
            group.status,
            EDITED_RULE if group.is_edited else "near-copy",
            self._headline(group, score) + hint,
            tuple(function.place for function in functions),
            key=" ".join(ids),
            reason=self._reasons(functions) if is_allowed else "",
            labels=self._labels(group),
            gist=f"score {score}{hint}",
        )
        if group.status != "fail":
            return remark
        if with_entry and len(ids) <= MAX_LISTED:
            remark = replace(remark, by_hand=self._entry_to_paste(ids, closest_score(functions)))
        return self._advised(remark, "reuse", self._to_reuse(group).place, ids)

    def _to_reuse(self, group: Group) -> Unit:
        """Of those that were there first, the one most like the new copy, then the oldest."""
        marks = self.marks(group)
        originals = _originals(marks)[:MAX_LISTED]
        copy = next(function for function in marks if function not in originals)
        if len(originals) > 1:
            ages = self._ages.of([function.place for function in originals])
            originals.sort(key=dict(zip(originals, ages, strict=True)).__getitem__, reverse=True)
        return closest_partner(
            [copy, *originals], group.status, self._options, is_edited=group.is_edited
        )

    def _prominence(self, function: Unit) -> tuple[bool, bool]:
        return not self._reports(function.path), function in self._copies.cover

    def _headline(self, group: Group, score: str) -> str:
        options = self._options
        limit = self._limit
        if group.status == "allowed" and group.score < options.fail:
            limit = f"adjudicated; {limit}"
        number = f"{len(group.functions):,}"
        if group.is_edited:
            notes = f" ({group.let_off_as})" if group.let_off_as else ""
            return f"{number} functions are edited copies, likeness {score}{notes}"
        if group.let_off_as:
            limit = f"{group.let_off_as}; {limit}"
        return f"{number} similar functions, score {score} ({limit})"

    def _score(self, group: Group) -> str:
        if group.is_edited:
            return figure(group.score, STRONG_SCORE, 1)
        return figure(group.score, self._options.fail, self._options.warn_line, 1)

    def _hint(self, functions: list[Unit], group: Group, hints: Hints) -> str:
        partner = closest_partner(
            functions[:MAX_LISTED], group.status, self._options, is_edited=group.is_edited
        )
        hint = hints.of([Span.of(functions[0]), Span.of(partner)]).text
        if len(functions) == 2:
            return hint
        place = replace(partner.place, path=_short_path(partner, functions))
        return f"against {place}, {hint}"

    def _labels(self, group: Group) -> tuple[str, ...]:
        marks = self.marks(group)
        if group.status != "fail":
            return tuple(function.name for function in marks)
        return tuple(f"{function.name}  ({mark})" for function, mark in marks.items())

    def _advised(self, remark: Remark, how: str, original: Place, ids: list[str]) -> Remark:
        flags = []
        allowlist = self._copies.scan.config.allowlist
        if os.path.isabs(allowlist):  # Only `--allowlist` makes the path absolute.
            flags.append(shell_word(f"--allowlist={relative(allowlist, Path.cwd())}"))
        if len(ids) > MAX_LISTED:
            flags.append("--group")
            ids = ids[:1]
        lead = f"Share the code: {how} {original.named}. If these must stay apart, say why:"
        command = allow_command(SECTION, ids, *flags)
        return replace(remark, advice=(lead,), command=command, original=original)

    def _entry_to_paste(self, ids: list[str], score: Fraction) -> tuple[str, ...]:
        allowlist = self._copies.allowlist
        entry = copies_entry(ids, score, SECTION.blank, allowlist.today, self._options)
        lead = f"or fill this in, under `{SECTION.name}:` in {allowlist.label}:"
        return lead, *(f"  {line}" for line in entry_lines(entry))

    def _reasons(self, functions: list[Unit]) -> str:
        entries = self._copies.cover.entries_of(functions)
        return "\n".join(f"{entry.date}: {entry.reason}" for entry in entries)


def closest_partner(
    functions: list[Unit], status: Level, options: OriginalityOptions, *, is_edited: bool
) -> Unit:
    """The function that is most like the first one, in a pair of the group's own status."""
    first, *others = functions
    if len(others) == 1:
        return others[0]
    if is_edited:
        return max(others, key=lambda other: word_share(first, other))
    ceiling = {"warn": options.fail, "info": options.warn_line}.get(status)

    def closeness(other: Unit) -> tuple[Fraction, bool]:
        score = jaccard(first, other)
        if ceiling is not None and score >= ceiling:
            score = Fraction(0)
        return score, other.text_hash == first.text_hash or other.path == first.path

    return max(others, key=closeness)


def _originals(marks: dict[Marked, str]) -> list[Marked]:
    """Those that are older or listed. Where that tells none apart, all but the first."""
    established = [copy for copy, mark in marks.items() if mark != "new"]
    if 0 < len(established) < len(marks):
        return established
    return list(marks)[1:]


def _short_path(function: Unit, among: list[Unit]) -> str:
    """The file's name alone, unless another of the files has that name too."""
    name = function.path.rpartition("/")[2]
    namesakes = {other.path for other in among if other.path.rpartition("/")[2] == name}
    return name if len(namesakes) == 1 else function.path
