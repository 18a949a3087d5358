"""`gates log`."""

import argparse
from pathlib import Path

from pytest_gates.code.flags import add_scan_flags, code_check_from
from pytest_gates.code.log import unreviewed, whole_log
from pytest_gates.core import console
from pytest_gates.core.config.loading import load_config
from pytest_gates.core.errors import GatesError
from pytest_gates.tools.allowlist.changes import (
    changed_entries,
    config_at,
    entries_at,
    loosened_since,
)
from pytest_gates.tools.allowlist.log_report import changes_text, whole_log_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--since", metavar="GIT_REF", help="only the entries added, loosened and removed since then"
    )
    add_scan_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    config = load_config(Path.cwd())
    code = code_check_from(config, arguments)
    ref = arguments.since
    # An unknown ref is refused before the scan.
    old = config if ref is None else config_at(config, ref)
    before = () if ref is None else entries_at(old, code.gates, ref)
    scan = code.scan()
    log = whole_log(code.gates, code.all_findings())
    if ref is None:
        console.emit(whole_log_text(log, unreviewed(code.allowlist())))
    else:
        changes = changed_entries(code.gates, scan, before, log)
        console.emit(changes_text(changes, loosened_since(old, config, ref), ref))
    if scan.problems:
        raise GatesError(*scan.problems)
    return console.PASSED
