"""`gates log`."""

import argparse
from pathlib import Path

from pytest_gates.code.flags import add_scan_flags, run_from
from pytest_gates.code.log import changed_entries, loosened_settings, unreviewed, whole_log
from pytest_gates.code.rules import rules_in
from pytest_gates.code.run import by_old_rules, check
from pytest_gates.code.scan.commits import tree_at
from pytest_gates.core import console
from pytest_gates.core.config.loading import load_config
from pytest_gates.core.errors import GatesError
from pytest_gates.core.git.queries import commit_of
from pytest_gates.tools.allowlist.log_report import changes_text, whole_log_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--since", metavar="GIT_REF", help="only the entries added, loosened and removed since then"
    )
    add_scan_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    today = run_from(load_config(Path.cwd()), arguments)
    if arguments.since is None:
        console.emit(whole_log_text(whole_log(today), unreviewed(today.allowlist)))
    else:
        root = today.tree.root
        with tree_at(commit_of(root, arguments.since), root) as tree:
            base = check(tree, rules_in(tree), today.scanner._replace(takes_nothing=True))
            entries = changed_entries(base, today, by_old_rules(base, today))
            settings = [setting.message for setting in loosened_settings(base, today)]
        console.emit(changes_text(entries, settings, arguments.since))
    if today.scan.problems:
        raise GatesError(*today.scan.problems)
    return console.PASSED
