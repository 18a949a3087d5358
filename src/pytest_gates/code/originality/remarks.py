"""What the originality gate says about one finding."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

from pytest_gates.code.allowlist.entry_text import allow_command
from pytest_gates.code.explain.hints import Hints
from pytest_gates.code.originality.copies import Copies
from pytest_gates.code.originality.cover import SECTION
from pytest_gates.code.originality.findings import Finding
from pytest_gates.code.originality.levels import NEAR_COPY
from pytest_gates.code.originality.newcomers import Ages
from pytest_gates.code.parse.unit import Span
from pytest_gates.core.config.loading import relative
from pytest_gates.core.exact import figure, limit_figure
from pytest_gates.core.verdict import MAX_LISTED, THE_PLACE, Remark
from pytest_gates.core.words import shell_word

NEW, OLDER, LISTED = "new", "older", "listed"


class CopyRemarks:
    def __init__(self, copies: Copies) -> None:
        self._copies = copies
        self._options = copies.scan.config.originality
        self._ages = Ages(copies.scan)
        self._reports = cache(copies.scan.selection.reports)

    def marks(self, finding: Finding) -> dict[Span, str]:
        """The places in the order to show them. The first is where a review comment lands."""
        is_listed = self._copies.cover.listings_of
        marks = {span: LISTED if is_listed(span.unit) else NEW for span in finding.spans}
        if finding.level == "fail":
            marks = self._by_age(marks)

        def prominence(span: Span) -> tuple[bool, bool]:
            return not self._reports(span.unit.path), marks[span] == LISTED

        return {span: marks[span] for span in sorted(marks, key=prominence)}

    def remark(self, finding: Finding, marks: dict[Span, str], hints: Hints | None) -> Remark:
        spans = list(marks)
        ids = sorted(function.id for function in finding.functions)
        is_allowed = finding.level == "allowed"
        hint = hints.of(spans) if hints and not is_allowed else None
        gist = self._figure(finding) + (f"; {hint.text}" if hint else "")
        remark = Remark(
            finding.level,
            finding.closest.rule,
            f"{_subject(finding)}, {gist}",
            tuple(span.place for span in spans),
            key=" ".join(ids),
            reason=self._reasons(finding) if is_allowed else "",
            labels=tuple(span.unit.name for span in spans),
            is_block=finding.is_block,
            gist=gist,
        )
        if finding.level != "fail":
            return remark
        complete = {spans[position] for position in hint.complete} if hint else set()
        return self._advised(remark, marks, complete)

    def _by_age(self, marks: dict[Span, str]) -> dict[Span, str]:
        """The marks with the youngest first, and the oldest as `older` where git can tell."""
        unlisted = [span for span, mark in marks.items() if mark == NEW]
        if len(unlisted) < 2:
            return marks
        ages = dict(zip(unlisted, self._ages.of([span.place for span in unlisted]), strict=True))
        youngest_first = sorted(unlisted, key=ages.__getitem__)
        by_age = dict.fromkeys(youngest_first, NEW) | marks
        oldest = ages[youngest_first[-1]]
        # Where an entry names some, the original is among those.
        if len(unlisted) == len(marks) and ages[youngest_first[0]] < oldest:
            by_age.update({span: OLDER for span in unlisted if ages[span] == oldest})
        return by_age

    def _figure(self, finding: Finding) -> str:
        """How much, against the limit that decides."""
        options, closest = self._options, finding.closest
        why = f"{closest.let_off_as}; " if closest.let_off_as else ""
        if closest.rule != NEAR_COPY:
            return f"{closest.shared:,} nodes shared ({why}limit {closest.limit})"
        score = figure(closest.score, options.fail, options.warn_line, 1)
        return f"score {score} ({why}limit {limit_figure(options.fail)})"

    def _advised(self, remark: Remark, marks: dict[Span, str], complete: set[Span]) -> Remark:
        """Only a member that lacks no statement of another may be the one to keep."""
        # Where git tells none apart, the first is taken for the copy.
        originals = [span for span, mark in marks.items() if mark != NEW]
        if not 0 < len(originals) < len(marks):
            originals = list(marks)[1:]
        reusable = [span for span in originals if span in complete and _can_be_called(span)]
        original = self._oldest(reusable or originals).place
        how = f"reuse {THE_PLACE}"
        if not reusable:
            how = f"make one function of what it has in common with {THE_PLACE}"
        lead = f"Share the code: {how}. If these must stay apart, say why:"

        last = self._ages.changed_last(remark.places[:MAX_LISTED])
        labels = []
        for span, mark in marks.items():
            note = ", changed last" if span.place == last and mark != NEW else ""
            labels.append(f"{span.unit.name}  ({mark}{note})")
        command = self._command(sorted({span.unit.id for span in marks}))
        return replace(
            remark, labels=tuple(labels), advice=(lead,), command=command, original=original
        )

    def _oldest(self, spans: list[Span]) -> Span:
        spans = spans[:MAX_LISTED]
        if len(spans) == 1:
            return spans[0]
        ages = dict(zip(spans, self._ages.of([span.place for span in spans]), strict=True))
        return max(spans, key=ages.__getitem__)

    def _command(self, ids: list[str]) -> tuple[str, ...]:
        flags = []
        allowlist = self._copies.scan.config.allowlist
        if os.path.isabs(allowlist):  # Only `--allowlist` makes the path absolute.
            flags.append(shell_word(f"--allowlist={relative(allowlist, Path.cwd())}"))
        if len(ids) > MAX_LISTED:
            flags.append("--group")
            ids = ids[:1]
        return allow_command(SECTION, ids, *flags)

    def _reasons(self, finding: Finding) -> str:
        entries = self._copies.cover.entries_of(finding.functions)
        return "\n".join(f"{entry.date}: {entry.reason}" for entry in entries)


def _can_be_called(span: Span) -> bool:
    return span.is_whole and span.unit.is_function


def _subject(finding: Finding) -> str:
    functions = finding.functions
    noun = "functions" if all(unit.is_function for unit in functions) else "places"
    if len(functions) == 1:
        return f"a block is {len(finding.spans):,} times in {functions[0].name}"
    if finding.is_block:
        return f"a block is in {len(functions):,} {noun}"
    return f"{len(functions):,} similar {noun}"
