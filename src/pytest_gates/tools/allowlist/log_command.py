"""`gates log`: the justification log as Markdown."""

import argparse
from pathlib import Path

from pytest_gates.code.flags import add_scan_flags, run_from
from pytest_gates.code.log import LogLine, changed_entries, loosened_settings, unreviewed, whole_log
from pytest_gates.code.rules import rules_in
from pytest_gates.code.run import Run, by_old_rules, check
from pytest_gates.code.scan.commits import tree_at
from pytest_gates.core import console
from pytest_gates.core.config.loading import load_config
from pytest_gates.core.errors import GatesError
from pytest_gates.core.git.queries import commit_of
from pytest_gates.core.words import count, some
from pytest_gates.report.markdown import code, plain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--since", metavar="GIT_REF", help="only the entries added, loosened and removed since then"
    )
    add_scan_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    today = run_from(load_config(Path.cwd()), arguments)
    if arguments.since is None:
        lines = whole_log(today)
        entries = count(len(lines), "entry", "entries")
        totals = f"{entries}; {unreviewed(today.allowlist):,} inherited and not reviewed yet."
        blocks = ["# Justification log", totals, "\n".join(map(_bullet, lines))]
    else:
        blocks = _changes(today, arguments.since)

    console.emit("\n\n".join(filter(None, blocks)) + "\n")
    if today.scan.problems:
        raise GatesError(*today.scan.problems)
    return console.PASSED


def _changes(today: Run, ref: str) -> list[str]:
    root = today.tree.root
    with tree_at(commit_of(root, ref), root) as tree:
        base = check(tree, rules_in(tree), today.scanner._replace(takes_nothing=True))
        lines = changed_entries(base, today, by_old_rules(base, today))
        settings = [f"- {plain(setting.message)}" for setting in loosened_settings(base, today)]

    blocks = ["### Config loosened", "\n".join(settings)] if settings else []
    for change in ("added", "loosened", "removed"):
        bullets = [_bullet(line) for line in lines if line.change == change]
        if bullets:
            blocks += [f"### {change.title()} ({len(bullets):,})", "\n".join(bullets)]
    return [f"## Allowlist changes since {code(ref)}", *(blocks or ["No changes."])]


def _bullet(line: LogLine) -> str:
    entry = line.entry
    names = some([code(name) for name in entry.functions], 12)
    return f"- **{entry.date}** {entry.section.name}: {names} ({line.facts}). {plain(entry.reason)}"
