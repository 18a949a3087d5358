"""The originality gate's verdict: what is said about each group of copies."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from pytest_gates.base.exact import figure, limit_figure
from pytest_gates.base.verdict import Remark, Verdict
from pytest_gates.base.words import count
from pytest_gates.code.allowlist import Entry
from pytest_gates.code.codebase import Codebase
from pytest_gates.code.entry_text import STOCK_REASONS, allow_command, entry_lines
from pytest_gates.code.function import Function
from pytest_gates.code.groups import Group
from pytest_gates.code.listing import stale_data, upkeep_remarks
from pytest_gates.code.originality import Copies, find_copies

MAX_LISTED = 12
_MAX_PASTED = 5


@dataclass(frozen=True)
class View:
    """How `check-originality` narrows or widens the report."""

    threshold: Fraction | None = None
    top: int | None = None
    cross_module: bool = False


def check_originality(code: Codebase, view: View | None = None) -> Verdict:
    view = view or View()
    copies = find_copies(code, down_to=view.threshold, cross_module=view.cross_module)
    groups = [group for group in copies.groups if any(code.is_reported(each.path) for each in group.functions)]
    shown = [group for group in groups if group.status == "allowed" or group.score >= (view.threshold or 0)]
    shown = shown[: view.top]
    writer = _Writer(code, copies)
    remarks = [
        *code.scan_remarks(),
        *(writer.remark(group, paste=rank < _MAX_PASTED) for rank, group in enumerate(shown)),
        *_hidden_failures(groups, shown),
        *upkeep_remarks(code, copies.listings),
    ]
    data = {
        "files": len(code.scan.files),
        "functions": len(copies.compared),
        "findings": list(map(writer.data, shown)),
        "stale": stale_data(code, copies.listings),
    }
    return Verdict("originality", _summary(groups, data), tuple(remarks), data)


def recorded_score(score: Fraction, code: Codebase) -> Fraction:
    return Fraction(figure(score, code.config.originality.fail, 1, digits=3))


def ways_out(code: Codebase, entry: Entry, *flags: str, paste: bool) -> tuple[str, ...]:
    lead = "Extract the shared code, or justify the copies with your own reason:"
    if len(entry.functions) > MAX_LISTED and not flags:
        return lead, "  " + allow_command("originality", entry.functions[:1], "--group")
    advice = (lead, "  " + allow_command("originality", entry.functions, *flags))
    if not paste:
        return advice
    lines = (f"  {line}" for line in entry_lines(entry))
    return (*advice, f"or paste this under `originality:` in {code.allowlist.label}:", *lines)


def _hidden_failures(groups: list[Group], shown: list[Group]) -> list[Remark]:
    """Showing less must not turn the verdict green."""
    hidden = sum(group.status == "fail" for group in groups) - sum(group.status == "fail" for group in shown)
    return [Remark("fail", "near-copy", f"{count(hidden, 'more failing group')} not shown")] if hidden else []


def _summary(groups: list[Group], data: dict[str, Any]) -> str:
    totals = Counter(group.status for group in groups)
    parts = [f"{totals[status]:,} {status}" for status in ("fail", "warn", "info", "allowed") if totals[status]]
    if data["stale"]:
        parts.append(f"{len(data['stale']):,} stale")
    scanned = f"{count(data['functions'], 'function')} compared in {count(data['files'], 'file')}"
    return f"{', '.join(parts) or 'no near-copies'}; {scanned}"


class _Writer:
    def __init__(self, code: Codebase, copies: Copies) -> None:
        self.code = code
        self.copies = copies
        self.options = code.config.originality

    def remark(self, group: Group, *, paste: bool) -> Remark:
        # The newcomers go first: the first place is where a review comment lands.
        functions = sorted(group.functions, key=self._prominence)
        ids = tuple(sorted(each.id for each in functions))
        advice: tuple[str, ...] = ()
        if group.status == "fail":
            score = recorded_score(group.score, self.code)
            entry = Entry("originality", ids, self.code.today, STOCK_REASONS["originality"], score)
            advice = ways_out(self.code, entry, paste=paste)
        entries = self.copies.entries_of(group) if group.status == "allowed" else []
        return Remark(
            group.status,
            "near-copy",
            self._headline(group),
            tuple(each.place for each in functions),
            self._members(group, functions),
            advice,
            key=" ".join(ids),
            reason="\n".join(f"{entry.date}: {entry.reason}" for entry in entries),
        )

    def data(self, group: Group) -> dict[str, Any]:
        functions = [
            {**each.as_json(), "nodes": each.size, "new": each not in self.copies.covering} for each in group.functions
        ]
        return {"status": group.status, "score": float(group.score), "functions": functions}

    def _prominence(self, function: Function) -> tuple[bool, bool]:
        return not self.code.is_reported(function.path), function in self.copies.covering

    def _headline(self, group: Group) -> str:
        options = self.options
        score = figure(group.score, options.fail, options.warn_line, 1)
        limit = f"limit {limit_figure(options.fail)}"
        if group.status == "allowed" and group.score < options.fail:
            limit = f"adjudicated; {limit}"
        return f"{len(group.functions):,} similar functions, score {score} ({limit})"

    def _members(self, group: Group, functions: list[Function]) -> tuple[str, ...]:
        shown = functions[:MAX_LISTED]
        width = max(len(f"{each.path}:{each.line}") for each in shown)
        lines = []
        for function in shown:
            mark = "listed" if function in self.copies.covering else "new"
            line = f"{f'{function.path}:{function.line}':{width}}  {function.name}"
            lines.append(f"{line}  ({mark})" if group.status == "fail" else line)
        if len(functions) > MAX_LISTED:
            lines.append(f"and {len(functions) - MAX_LISTED:,} more")
        return tuple(lines)
