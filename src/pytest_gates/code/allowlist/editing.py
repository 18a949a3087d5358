"""Changing the allowlist file: under a lock, and only if the new text reads back as planned."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from pytest_gates.code.allowlist.entries import Allowlist, Entry, Section
from pytest_gates.code.allowlist.entry_text import entry_lines
from pytest_gates.code.allowlist.file import load_allowlist
from pytest_gates.code.allowlist.layout import edited
from pytest_gates.code.allowlist.plan import Plan
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.writing import locked, write_file

Planner = Callable[[Allowlist], Plan]

_UNEDITABLE = (
    "is laid out in a way that cannot be edited safely, and is unchanged; "
    "make these changes by hand:"
)
_MAX_LINES_SHOWN = 40


def edit_allowlist(config: Config, sections: Sequence[Section], planner: Planner) -> Plan:
    """Read, plan and write under a lock, so that no other writer's change is lost."""
    path = config.root / config.allowlist
    with locked(path, config.label(path)):
        allowlist = load_allowlist(config, sections)
        plan = planner(allowlist)
        if plan.additions or plan.revisions or plan.sections:
            text = _verified_text(allowlist, plan)
            write_file(path, allowlist.file.encode(text), allowlist.label)
    return plan


def _verified_text(allowlist: Allowlist, plan: Plan) -> str:
    """Read the new text back, and refuse unless it holds just what was planned."""
    with suppress(GatesError):
        written = edited(allowlist, plan)
        if _tally(written.entries) == _tally(plan.entries_after(allowlist)):
            return written.file.text
    pasted = [line for entry in plan.additions for line in entry_lines(entry)]
    by_hand = pasted or plan.messages
    raise GatesError(Problem(_UNEDITABLE, allowlist.label), *by_hand[:_MAX_LINES_SHOWN])


def _tally(entries: Sequence[Entry]) -> Counter[Entry]:
    return Counter(
        replace(entry, functions=tuple(sorted(entry.functions)), reason=entry.reason.rstrip())
        for entry in entries
    )
