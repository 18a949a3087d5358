"""Verdicts as text for a terminal, and the rows that the other formats share."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pytest_gates.core.verdict import (
    MAX_FINDINGS,
    Remark,
    Verdict,
    distinct_remarks,
    overall_status,
    said_once,
)
from pytest_gates.core.words import ALL_BLANK, count, printable, shorten, some
from pytest_gates.report.folding import fold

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
    "question": _CYAN,
}
# Warnings that something was not checked, or that a setting has no effect. No report hides these.
_GAP_RULES = ("cannot-check", "passed-over", "subagents-elsewhere", "unlocked", "unused-override")
_LIST_ALL = "`gates check --all`"
# What a brief report only counts, under the command that deals with it. By rule, with "" for any
# other: what one is called, and what several are. Whether to renew an entry is for a person to say.
_COUNTED = {
    f"{_LIST_ALL} lists": {
        "": ("warning", "warnings"),
        "expired-entry": ("expired entry", "expired entries"),
    },
    "`gates tidy` clears": {
        "stale-entry": ("stale entry", "stale entries"),
        "moved-entry": ("moved entry", "moved entries"),
        "loose-pin": ("loose pin", "loose pins"),
    },
}
_ENTRY_RULES = {rule for nouns in _COUNTED.values() for rule in nouns if rule}

_MAX_GAPS = 5
_MAX_REASON_LINES = 5
_MANY_FINDINGS = 3


class GateRow(NamedTuple):
    """One gate's line in the summary of a run."""

    name: str
    status: str
    summary: str


def advisory_report(verdict: Verdict, *, advice: bool, brief: bool, colour: bool = False) -> str:
    """List the remarks of one gate, accepted ones too, and then its total."""
    shown = _top(verdict.remarks) if brief else verdict.remarks
    blocks = []
    for remark, _ in fold(shown):
        blocks.append(_in_full(remark, advice=advice or remark.level == "error", colour=colour))
    total = len(verdict.remarks)
    blocks += _the_rest(total - len(shown), "finding", f"`--top {total}`")
    return "\n\n".join([*blocks, _total(verdict)]) + "\n"


def gate_report(verdicts: Sequence[Verdict], *, colour: bool = False, brief: bool = False) -> str:
    """Report a run: failures in full, a line for each warning, and a line for each gate.

    A `brief` report lists only each gate's first failures, and counts most warnings in its line.
    """
    blocks = []
    for remarks in _own_remarks(verdicts):
        blocks += _failure_blocks(remarks, brief=brief, colour=colour)
        warnings = gap_lines(remarks, colour) if brief else _warning_lines(remarks, colour)
        if warnings:
            blocks.append("\n".join(warnings))
        blocks += question_blocks(remarks, colour)

    lines = []
    for name, status, summary in gate_rows(verdicts, brief=brief):
        lines.append(f"{printable(name)}: {_paint(status, colour)}: {summary}")
    return "\n\n".join([*blocks, "\n".join(lines), *_all_at_once(verdicts)]) + "\n"


def gate_rows(verdicts: Sequence[Verdict], *, brief: bool = False) -> list[GateRow]:
    """Sum up each gate. The clauses of a contract make one row."""
    by_name: dict[str, list[Verdict]] = {}
    for verdict in verdicts:
        gate, separator, _ = verdict.gate.partition("::")
        by_name.setdefault(f"{gate} (contract)" if separator else gate, []).append(verdict)

    rows = []
    for name, clauses in by_name.items():
        status, summary = clauses[0].status, _total(clauses[0])
        if len(clauses) > 1:
            status, summary = overall_status(clauses), _contract_summary(clauses)
        if brief:
            summary += _unlisted(distinct_remarks(clauses))
        rows.append(GateRow(name, status, summary))
    return rows


def failure_text(verdict: Verdict, together: Sequence[Verdict] = ()) -> str:
    """Say why a test failed. pytest repeats the first line in its short summary.

    `together` are the verdicts, this one among them, whose tests list a function only once.
    """
    verdicts = together or [verdict]
    own = _own_remarks(verdicts)[verdicts.index(verdict)]
    blocks = [f"{printable(verdict.gate)}: {_total(verdict)}"]
    blocks += _failure_blocks(own, brief=True)

    listed = {remark.key for remark in own if remark.is_failure}
    elsewhere = [
        remark.places[0].name
        for remark in verdict.remarks
        if remark.is_failure and remark.excess and remark.key not in listed
    ]
    if elsewhere:
        blocks.append(printable(f"Listed with another limit's failures: {some(elsewhere)}"))
    if len(listed) > MAX_FINDINGS:
        blocks.append("`gates init` adopts an existing codebase.")
    return "\n\n".join([*blocks, *_all_at_once([verdict])])


def question_blocks(remarks: Sequence[Remark], colour: bool = False) -> list[str]:
    """A question is about the change at hand, so even a green run shows it."""
    questions = [remark for remark in remarks if remark.is_question]
    return [_in_full(remark, advice=False, colour=colour) for remark in questions]


def gap_lines(remarks: Sequence[Remark], colour: bool = False) -> list[str]:
    """The first few warnings that something was not checked, or that a setting has no effect."""
    lines = _warning_lines([remark for remark in remarks if remark.rule in _GAP_RULES], colour)
    return lines[:_MAX_GAPS] + _the_rest(len(lines) - _MAX_GAPS, "warning", _LIST_ALL)


def _contract_summary(clauses: list[Verdict]) -> str:
    failing = [clause.gate.partition("::")[2] for clause in clauses if not clause.passed]
    rates = [clause.summary for clause in clauses if "share" in clause.data]
    return ", ".join(failing or rates)


def _own_remarks(verdicts: Sequence[Verdict]) -> list[list[Remark]]:
    """The remarks of each gate, less what an earlier gate says for it."""
    unsaid = said_once(remark for verdict in verdicts for remark in verdict.remarks)
    own = []
    for verdict in verdicts:
        own.append([unsaid.pop(remark) for remark in verdict.remarks if remark in unsaid])
    return own


def _failure_blocks(remarks: Sequence[Remark], *, brief: bool, colour: bool = False) -> list[str]:
    failures = [remark for remark in remarks if remark.is_failure]
    shown = _top(failures) if brief else failures
    blocks = [_in_full(remark, advice=True, colour=colour) for remark, _ in fold(shown)]
    return blocks + _the_rest(len(failures) - len(shown), "failure", _LIST_ALL)


def _warning_lines(remarks: Sequence[Remark], colour: bool) -> list[str]:
    """A headline for each warning. That of several functions ends in their names."""
    lines = []
    for item in fold([remark for remark in remarks if remark.level == "warn"]):
        line = _headline(item.remark, colour)
        if len(item.remark.places) > 1:
            first, *others = item.remark.places
            names = [first.name, *(f"{place.name} at {place}" for place in others)]
            line += printable(f" [{item.names if item.parts else some(names, 3)}]")
        lines.append(line)
    return lines


def _top(remarks: Sequence[Remark]) -> list[Remark]:
    """The first findings in the gate's order, and all that says what was not checked."""
    shown = []
    seen: Counter[bool] = Counter()
    for remark in remarks:
        if remark.level == "error" or remark.rule in _GAP_RULES or remark.is_question:
            shown.append(remark)
            continue
        # Remarks on entries come last, and have room of their own so as not to be crowded out.
        is_on_entry = remark.rule in _ENTRY_RULES
        seen[is_on_entry] += 1
        if seen[is_on_entry] <= MAX_FINDINGS:
            shown.append(remark)
    return shown


def _the_rest(number: int, noun: str, how: str) -> list[str]:
    """The line that counts what was cut, if anything was."""
    if number <= 0:
        return []
    return [f"{count(number, f'more {noun}')}: {how} lists all"]


def _unlisted(remarks: Sequence[Remark]) -> str:
    """The end of a gate's line: the warnings that a brief report leaves out, and what to type."""
    rules = Counter(
        remark.rule if remark.rule in _ENTRY_RULES else ""
        for remark in remarks
        if remark.level == "warn" and remark.rule not in _GAP_RULES
    )
    ending = ""
    for command, nouns in _COUNTED.items():
        counts = [count(rules[rule], *nouns[rule]) for rule in nouns if rules[rule]]
        if counts:
            ending += f"; {command} {', '.join(counts)}"
    return ending


def _in_full(remark: Remark, *, advice: bool, colour: bool = False) -> str:
    """One remark in full: its headline, its evidence, and what to type next if `advice` is set."""
    lines = [f"    {line}" for line in remark.evidence]
    for line in remark.reason.splitlines()[:_MAX_REASON_LINES]:
        lines.append(f"    accepted {shorten(line, 200)}")
    if advice:
        # At the margin, so that a pasted entry has the usual indentation of an allowlist.
        lines += remark.next_steps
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
    headline = f"{_paint(remark.tag, colour)}: {printable(remark.message)}"
    if not remark.places:
        return headline
    return f"{printable(str(remark.places[0]))}: {headline}"
