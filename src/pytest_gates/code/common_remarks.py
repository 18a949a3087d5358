"""What every code gate says: the files that it could not check, and its entries' upkeep."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from pytest_gates.code.allowlist.resolving import Listing, unexpired
from pytest_gates.code.gate import Findings
from pytest_gates.code.ids import path_of
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.config.tables import CodeGateOptions
from pytest_gates.core.errors import Problem
from pytest_gates.core.verdict import Level, Place, Remark, Verdict, error_remark
from pytest_gates.core.words import count, some

# What each kind of skipped file is called, in the order of the summary.
_SKIPPED_KINDS = {
    "generated": "generated file",
    "migrations": "migration",
    "tests": "test file",
    "test_folders": "test folder",
    "other_languages": "non-Python notebook",
    "excluded": "excluded path",
    "examples": "docs or examples folder",
    "tool_folders": "tool folder",
    "projects": "nested project",
    "submodules": "absent submodule",
}
# Nobody can tell from their kind alone which folders these are.
_NAMED_KINDS = ("examples", "tool_folders", "projects", "submodules")
_TIDY = "`gates tidy` would update the entry"


def common_data(
    findings: Findings, failing: Iterable[Sequence[Unit]], options: CodeGateOptions
) -> dict[str, Any]:
    """The keys that end every code gate's JSON: what is stale, skipped and left out."""
    stale = [
        {
            "path": findings.allowlist.label,
            "line": listing.entry.line,
            "functions": listing.entry.functions,
            "gone": listing.gone,
        }
        for listing in _reported(findings)
        if listing.gone
    ]
    counts = Counter(findings.scan.skipped.values())
    skipped = {kind: counts[kind] for kind in _SKIPPED_KINDS}
    data: dict[str, Any] = {"stale": stale, "skipped": skipped}
    if findings.scan.selection.since is not None:
        data["left_out"] = _left_out(findings, failing) if options.level == "fail" else 0
    return data


def code_verdict(
    gate: str,
    findings: Findings,
    options: CodeGateOptions,
    summary: str,
    remarks: Iterable[Remark],
    data: dict[str, Any],
) -> Verdict:
    """A gate's own summary and remarks, amid what every code gate says."""
    summary += _pattern_summary(findings) + skipped_summary(findings.scan)
    if left_out := data.get("left_out"):
        summary += f"; left out {count(left_out, 'failure')} in unchanged files"

    said = [*_scan_remarks(findings.scan), *remarks, *_upkeep_remarks(findings)]
    if options.level != "fail":
        said = [replace(remark, level=options.capped(remark.level)) for remark in said]
    return Verdict(gate, summary, tuple(said), data)


def skipped_summary(scan: Scan) -> str:
    """The end of a gate's summary: what was skipped, or "" if nothing was."""
    parts = []
    for kind, noun in _SKIPPED_KINDS.items():
        paths = sorted(path for path in scan.skipped if scan.skipped[path] == kind)
        if paths:
            names = f" ({some(paths, 3)})" if kind in _NAMED_KINDS else ""
            parts.append(count(len(paths), noun) + names)
    return f"; skipped {', '.join(parts)}" if parts else ""


def _scan_remarks(scan: Scan) -> Iterator[Remark]:
    """A remark for each file that could not be checked: an error, unless the file only advises."""
    skippable = [problem for problem in scan.problems if problem.path not in scan.selection.roots]
    # Once is enough. And where this Python is too old, skipping files is the wrong cure.
    advised = skippable[0] if skippable and not _python_is_too_old(scan) else None
    for problem in scan.problems:
        advice = [_how_to_skip(scan, problem)] if problem is advised else []
        yield error_remark(problem, *advice)
    for problem in scan.warnings:
        if scan.selection.reports(problem.path or ""):
            remark = error_remark(problem, _how_to_skip(scan, problem))
            yield replace(remark, level="warn", message=f"not checked: {problem.message}")


def _how_to_skip(scan: Scan, problem: Problem) -> str:
    where = "under [tool.gates] in pyproject.toml"
    if scan.config.file and scan.config.file.name == "gates.toml":
        where = "at the top of gates.toml"
    # A gitignore pattern for just this path, escaped for a TOML string.
    pattern = re.sub(r"([\[\]*?\\])", r"\\\\\1", problem.path or "").replace('"', '\\"')
    return f'Fix it, or skip it with `exclude = ["{pattern}"]` {where}.'


def _python_is_too_old(scan: Scan) -> bool:
    from pytest_gates.code.scan.python_version import unmet_requirement

    return bool(unmet_requirement(scan.config.root))


def _pattern_summary(findings: Findings) -> str:
    """The part of a gate's summary that says how far its patterns reach, or "" if it has none."""
    matched = {}
    for listing in unexpired(findings.listings, findings.allowlist):
        matched.update(listing.matched)
    covered = count(len(set().union(*matched.values())), "function")
    return (
        f"; {count(len(matched), 'pattern covers', 'patterns cover')} {covered}" if matched else ""
    )


def _left_out(findings: Findings, failing: Iterable[Sequence[Unit]]) -> int:
    """How many failures `--changed-since` kept out of the report."""
    failures = [[function.path for function in functions] for functions in failing]
    for listing in findings.listings:
        if listing.gone and findings.scan.config.stale == "fail":
            failures.append([findings.allowlist.label, *_paths(listing)])
    return sum(map(findings.scan.selection.leaves_out, failures))


def _upkeep_remarks(findings: Findings) -> Iterator[Remark]:
    """The entries that are stale, expired or moved."""
    stale_level: Level = "fail" if findings.scan.config.stale == "fail" else "warn"
    for listing in _reported(findings):
        entry = listing.entry
        key = " ".join(sorted(entry.functions))
        remark = partial(Remark, places=(Place(findings.allowlist.label, entry.line),), key=key)

        if listing.gone:
            message = f"stale entry: {some(listing.gone)} {_staleness(listing)}"
            yield remark(
                stale_level, "stale-entry", message, advice=("Remove it:",), command=("tidy",)
            )
        if entry.is_expired(findings.allowlist.today):
            names = some(entry.functions)
            message = f"the entry for {names} expired on {entry.expires}, and covers nothing"
            yield remark("warn", "expired-entry", message)

        if moves := [f"{name} is now {listing.found[name].id}" for name in listing.moved]:
            yield remark("warn", "moved-entry", f"{some(moves, 3)}; {_TIDY}")
        if parts := [part.id for part in listing.parts]:
            message = f"code of {key} is now in {some(parts, 3)}; {_TIDY}"
            yield remark("warn", "moved-entry", message, key=f"{key} parts")


def _staleness(listing: Listing) -> str:
    is_plural = len(listing.gone) > 1
    if listing.matched.keys() >= set(listing.gone):
        return "match no function" if is_plural else "matches no function"
    return "no longer exist" if is_plural else "no longer exists"


def _reported(findings: Findings) -> list[Listing]:
    reports = findings.scan.selection.reports
    if reports(findings.allowlist.label):
        return findings.listings
    return [listing for listing in findings.listings if any(map(reports, _paths(listing)))]


def _paths(listing: Listing) -> list[str]:
    return [function.path for function in listing.functions] + list(map(path_of, listing.gone))
