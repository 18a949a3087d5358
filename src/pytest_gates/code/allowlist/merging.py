"""Finishing a merge of the allowlist that git left in conflict."""

import datetime
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pytest_gates.code.allowlist.conflicts import Sides, lines_of, sides_of
from pytest_gates.code.allowlist.editing import checked_text
from pytest_gates.code.allowlist.entries import Allowlist, Entry, Section
from pytest_gates.code.allowlist.file import load_allowlist, parse_allowlist
from pytest_gates.code.allowlist.plan import Plan, Revision
from pytest_gates.core.config.loading import Config
from pytest_gates.core.documents.yaml_edit import YamlEditor
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import TextFile, decode, read_text
from pytest_gates.core.git.queries import merge_stage


def load_merged(config: Config, sections: Sequence[Section]) -> Allowlist:
    """A project's allowlist. If it is in conflict, our side with the entries that theirs adds."""
    path = config.root / config.allowlist
    label = config.label(path)
    file = read_text(path, label) if path.exists() else TextFile()
    sides = sides_of(file.text, label)
    if sides is None:
        return load_allowlist(config, sections)

    sides = _staged_sides(path, label, file, sides) or sides

    def parsed(text: str) -> Allowlist:
        return parse_allowlist(replace(file, text=text), label, sections, datetime.date.today())

    try:
        ours, theirs = parsed(sides.ours), parsed(sides.theirs)
    except GatesError as error:
        faults = "; ".join(problem.message for problem in error.problems[:3])
        message = f"one side of the merge conflict is not valid ({faults}); finish it by hand"
        raise GatesError(Problem(message, label)) from error
    try:
        base = set(parsed(sides.base).entries)
    except GatesError:  # What is outside the markers may be parts of entries.
        base = set()
    merged = parsed(checked_text(ours, _merge_plan(ours, theirs, base)))
    return parsed(_with_comments_of(theirs, merged))._replace(was_in_conflict=True)


def _staged_sides(path: Path, label: str, file: TextFile, marked: Sides) -> Sides | None:
    """The sides as git's index has them, unless lines were typed into the file since.

    They are truer than the marked ones, where git may have joined the halves of two entries.
    """
    try:
        texts = [decode(merge_stage(path, stage), label).text for stage in (2, 3, 1)]
    except GatesError:
        return None
    ours, theirs, base = ([line.rstrip("\r\n") for line in lines_of(text)] for text in texts)
    shown = {line.rstrip("\r\n") for line in lines_of(marked.ours) + lines_of(marked.theirs)}
    if not shown.issubset(ours + theirs):
        return None
    return Sides(*(file.newline.join([*lines, ""]) for lines in (ours, theirs, base)))


def _merge_plan(ours: Allowlist, theirs: Allowlist, base: set[Entry]) -> Plan:
    """Keep the entries of both sides, but for one that a side removed and the other left alone."""
    known = base.union(ours.entries)
    added = [entry for entry in dict.fromkeys(theirs.entries) if entry not in known]
    removed = base.difference(theirs.entries)
    drops = [Revision(entry, drop=True) for entry in ours.entries if entry in removed]
    return Plan(["finish the merge"], added, drops)


def _with_comments_of(theirs: Allowlist, merged: Allowlist) -> str:
    """The merged text, with each comment that only their side has above the entry it was at."""
    newline = merged.file.newline
    lines = lines_of(merged.file.text)
    above = _missing_comments(theirs, merged)
    text = []
    for number, line in enumerate(lines, 1):
        margin = line[: len(line) - len(line.lstrip(" "))]
        text += [margin + comment + newline for comment in above.get(number, ())]
        text.append(line)
    if None in above:
        text += [newline, *(comment + newline for comment in above[None])]
    return "".join(text)


def _missing_comments(theirs: Allowlist, merged: Allowlist) -> dict[int | None, list[str]]:
    """By the line of their entry in `merged`, or under None if it is not there."""
    line_of = {entry: entry.line for entry in merged.entries}
    present = {comment for _, comment in _comments(merged)}
    above: dict[int | None, list[str]] = {}
    for entry, comment in _comments(theirs):
        # YAML takes the `#12` of an unquoted reason for a comment.
        is_text = entry is not None and comment.strip() in entry.reason
        if not is_text and comment not in present:
            above.setdefault(line_of.get(entry) if entry else None, []).append(comment)
    return above


def _comments(allowlist: Allowlist) -> list[tuple[Entry | None, str]]:
    """Each comment, with the entry that it is in or before."""
    entry_at = {entry.node.end: entry for entry in allowlist.entries if entry.node}
    ends = sorted(entry_at)
    text = allowlist.file.text
    found = []
    for position, comment in YamlEditor(text, "", allowlist.root).comments():
        # A comment at the end of a line belongs to what the line starts with.
        index = bisect_left(ends, text.rfind("\n", 0, position) + 2)
        found.append((entry_at[ends[index]] if index < len(ends) else None, comment))
    return found
