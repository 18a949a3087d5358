"""Verdicts as text for a terminal, and the rows that the other formats share."""

from collections.abc import Sequence
from typing import NamedTuple

from pytest_gates.core.verdict import Remark, Verdict, distinct_remarks, overall_status
from pytest_gates.core.words import ALL_BLANK, count, printable, shorten, some
from pytest_gates.report.folding import Item, fold

_BOLD_RED, _GREEN, _YELLOW, _CYAN = "1;31", "32", "33", "36"
# By a remark's level or a verdict's status.
_COLOURS = {
    "error": _BOLD_RED,
    "fail": _BOLD_RED,
    "failed": _BOLD_RED,
    "warn": _YELLOW,
    "skipped": _YELLOW,
    "allowed": _GREEN,
    "passed": _GREEN,
    "info": _CYAN,
}
_MAX_WARNINGS = 5
_MAX_UNDER_PYTEST = 50
_MAX_REASON_LINES = 5
_MANY_FINDINGS = 3


class GateRow(NamedTuple):
    """One gate's line in the summary of a run."""

    name: str
    status: str
    summary: str


def advisory_report(verdict: Verdict, *, advice: bool, colour: bool = False) -> str:
    """List every remark of one gate, accepted ones too, and then its total."""
    blocks = [
        _in_full(remark, advice=advice or remark.level == "error", colour=colour)
        for remark, _ in fold(verdict.remarks)
    ]
    return "\n\n".join([*blocks, _total(verdict)]) + "\n"


def gate_report(
    verdicts: Sequence[Verdict], *, colour: bool = False, every_warning: bool = False
) -> str:
    """Report a run: new problems in full, warnings in brief, and a line for each gate."""
    blocks = []
    said: set[Remark] = set()
    for verdict in verdicts:
        for remark, _ in fold(verdict.remarks):
            if remark.is_failure:
                blocks.append(_in_full(remark, advice=True, colour=colour))
        unsaid = [remark for remark in verdict.remarks if remark not in said]
        said.update(unsaid)
        warnings = warning_lines(unsaid, colour=colour, every=every_warning)
        if warnings:
            blocks.append("\n".join(warnings))
    summary = "\n".join(
        f"{printable(row.name)}: {_paint(row.status, colour)}: {row.summary}"
        for row in gate_rows(verdicts)
    )
    # A file that does not parse is the same error in every code gate, and is printed once.
    return "\n\n".join([*dict.fromkeys(blocks), summary, *_all_at_once(verdicts)]) + "\n"


def gate_rows(verdicts: Sequence[Verdict]) -> list[GateRow]:
    """Sum up each gate. The clauses of a contract make one row."""
    by_name: dict[str, list[Verdict]] = {}
    for verdict in verdicts:
        gate, separator, _ = verdict.gate.partition("::")
        name = f"{gate} (contract)" if separator else gate
        by_name.setdefault(name, []).append(verdict)
    rows = []
    for name, clauses in by_name.items():
        if len(clauses) == 1:
            rows.append(GateRow(name, clauses[0].status, _total(clauses[0])))
            continue
        failing = [clause.gate.partition("::")[2] for clause in clauses if not clause.passed]
        rates = [clause.summary for clause in clauses if "share" in clause.data]
        rows.append(GateRow(name, overall_status(clauses), ", ".join(failing or rates)))
    return rows


def failure_text(verdict: Verdict) -> str:
    """Say why a test failed. pytest repeats the first line in its short summary."""
    failures = [item for item in fold(verdict.remarks) if item.remark.is_failure]
    blocks = [f"{printable(verdict.gate)}: {_total(verdict)}"]
    blocks += [_in_full(remark, advice=True) for remark, _ in failures[:_MAX_UNDER_PYTEST]]
    if len(failures) > _MAX_UNDER_PYTEST:
        unlisted = [part for item in failures[_MAX_UNDER_PYTEST:] for part in item.remarks]
        rest = count(sum(part.is_failure for part in unlisted), "more problem")
        blocks.append(
            f"{rest}: `gates check` lists all, and `gates init` adopts an existing codebase."
        )
    return "\n\n".join([*blocks, *_all_at_once([verdict])])


def warning_lines(
    remarks: Sequence[Remark], *, colour: bool = False, every: bool = False
) -> list[str]:
    """A line for each of the first few warnings, and one that counts the rest."""
    warnings = [item for item in fold(remarks) if item.remark.level == "warn"]
    listed = warnings if every else warnings[:_MAX_WARNINGS]
    lines = [_headline(item.remark, colour) + _names(item) for item in listed]
    if len(warnings) > len(listed):
        rest = count(len(warnings) - len(listed), "more warning")
        lines.append(f"{rest}: `gates check --format markdown` lists them")
    return lines


def _in_full(remark: Remark, *, advice: bool, colour: bool = False) -> str:
    """One remark in full: its headline, its evidence, and what to type next if `advice` is set."""
    lines = [f"    {line}" for line in remark.evidence]
    for line in remark.reason.splitlines()[:_MAX_REASON_LINES]:
        lines.append(f"    accepted {shorten(line, 200)}")
    if advice:
        # At the margin, so that a pasted entry has the usual indentation of an allowlist.
        lines += remark.next_steps + remark.by_hand
    return "\n".join([_headline(remark, colour), *map(printable, lines)])


def _paint(word: str, colour: bool) -> str:
    """Give a level or a status its colour, if `colour` is set."""
    return f"\x1b[{_COLOURS[word]}m{word}\x1b[0m" if colour else word


def _all_at_once(verdicts: Sequence[Verdict]) -> list[str]:
    """The last line of a report in which many failures each suggest `gates allow`."""
    failures = [remark for remark in distinct_remarks(verdicts) if remark.is_failure]
    commands = sum(remark.command[:1] == ("allow",) for remark in failures)
    if commands < _MANY_FINDINGS:
        return []
    command = f'gates allow --all --reason "{ALL_BLANK}"'
    return [f"If none of these {commands:,} findings can be shared or split: `{command}`"]


def _total(verdict: Verdict) -> str:
    summary = printable(verdict.summary)
    errors = sum(remark.level == "error" for remark in verdict.remarks)
    return f"{summary}; {count(errors, 'error')}" if errors else summary


def _headline(remark: Remark, colour: bool) -> str:
    headline = f"{_paint(remark.level, colour)}: {printable(remark.message)}"
    if not remark.places:
        return headline
    return f"{printable(str(remark.places[0]))}: {headline}"


def _names(item: Item) -> str:
    """Name the functions of a finding that has several, for the end of its headline."""
    places = item.remark.places
    if len(places) < 2:
        return ""
    if item.parts:
        return printable(f" [{item.names}]")
    first, *others = places
    names = [first.name, *(f"{place.name} at {place}" for place in others)]
    return printable(f" [{some(names, 3)}]")
