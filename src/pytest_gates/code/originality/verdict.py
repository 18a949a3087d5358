"""From copies to the originality gate's verdict: what is shown, the totals, and the JSON data."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from pytest_gates.code.common_remarks import (
    capped_remarks,
    left_out_data,
    left_out_summary,
    pattern_summary,
    scan_remarks,
    skipped_data,
    skipped_summary,
    stale_data,
    upkeep_remarks,
)
from pytest_gates.code.matching.blocks import Block
from pytest_gates.code.matching.groups import Group
from pytest_gates.code.originality.copies import Copies, View, reported
from pytest_gates.code.originality.remarks import CopyRemarks
from pytest_gates.code.originality.section import SECTION
from pytest_gates.code.parse.unit import Unit
from pytest_gates.core.verdict import Level, Remark, Verdict, place_json
from pytest_gates.core.words import count

_STATUSES: tuple[Level, ...] = ("fail", "warn", "info", "allowed")


class _Statuses(NamedTuple):
    """The status of every reported finding, whether or not the view shows it."""

    groups: list[Level]
    edited: list[Level]
    blocks: list[Level]


def verdict_on(copies: Copies, view: View) -> Verdict:
    groups = reported(copies.groups, copies.scan)
    edited = reported(copies.edited, copies.scan)
    blocks = reported(copies.blocks, copies.scan)
    shown_groups = _above_threshold(groups, view)[: view.top]
    shown_edited = _above_threshold(edited, view)[: view.top]
    shown_blocks = blocks[: view.top]
    writer = CopyRemarks(copies)
    shown = [*writer.of_groups(shown_groups + shown_edited), *map(writer.of_block, shown_blocks)]
    data = {
        "files": len(copies.scan.files),
        "functions": len(copies.compared),
        "findings": [_group_data(group, copies, writer) for group in shown_groups],
        "edited": [_group_data(group, copies, writer) for group in shown_edited],
        "blocks": [_block_data(block, copies) for block in shown_blocks],
        "stale": stale_data(copies),
        "skipped": skipped_data(copies.scan),
        **left_out_data(copies, _failures(copies), copies.scan.config.originality),
    }
    options = copies.scan.config.originality
    statuses = _Statuses(
        [options.capped(group.status) for group in groups],
        [options.capped(group.status) for group in edited],
        [options.capped(copies.block_status(block)) for block in blocks],
    )
    remarks = (
        *scan_remarks(copies.scan),
        *shown,
        *_hidden_failures(list(chain(*statuses)), shown),
        *upkeep_remarks(copies),
    )
    summary = _summary(statuses, data) + pattern_summary(copies) + skipped_summary(copies.scan)
    summary += left_out_summary(data)
    return Verdict(SECTION.name, summary, capped_remarks(remarks, options), data)


def _failures(copies: Copies) -> Iterator[Sequence[Unit]]:
    groups = chain(copies.groups, copies.edited)
    yield from (group.functions for group in groups if group.status == "fail")
    yield from (block.functions for block in copies.blocks if copies.block_status(block) == "fail")


def _above_threshold(groups: list[Group], view: View) -> list[Group]:
    lowest = view.threshold or 0
    return [group for group in groups if group.status == "allowed" or group.score >= lowest]


def _hidden_failures(statuses: list[Level], shown: list[Remark]) -> list[Remark]:
    """Showing less must not turn the verdict green."""
    hidden = statuses.count("fail") - sum(remark.level == "fail" for remark in shown)
    if hidden <= 0:
        return []
    return [Remark("fail", "near-copy", f"{count(hidden, 'more failing group')} not shown")]


def _group_data(group: Group, copies: Copies, writer: CopyRemarks) -> dict[str, Any]:
    marks = writer.marks(group)
    functions = [
        {**function.as_json(), "nodes": function.size, "new": marks[function] == "new"}
        for function in group.functions
    ]
    status = copies.scan.config.originality.capped(group.status)
    return {"status": status, "score": float(group.score), "functions": functions}


def _block_data(block: Block, copies: Copies) -> dict[str, Any]:
    functions = [
        {**function.as_json(), **place_json(function.place_of(line, end_line))}
        for function, line, end_line in block.occurrences
    ]
    status = copies.scan.config.originality.capped(copies.block_status(block))
    return {"status": status, "nodes": block.nodes, "functions": functions}


def _summary(statuses: _Statuses, data: dict[str, Any]) -> str:
    groups, edited, blocks = statuses
    parts = [f"{groups.count(status):,} {status}" for status in _STATUSES if status in groups]
    if not parts:
        parts.append("no near-copies")
    if edited:
        parts.append(count(len(edited), "edited copy", "edited copies") + _failing(edited))
    open_blocks = len(blocks) - blocks.count("allowed")
    if open_blocks:
        parts.append(count(open_blocks, "pasted block") + _failing(blocks))
    if data["stale"]:
        parts.append(f"{len(data['stale']):,} stale")
    scanned = f"{count(data['functions'], 'function')} compared in {count(data['files'], 'file')}"
    return f"{', '.join(parts)}; {scanned}"


def _failing(statuses: list[Level]) -> str:
    return f" ({statuses.count('fail'):,} fail)" if "fail" in statuses else ""
