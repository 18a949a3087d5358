"""`gates tidy`."""

import argparse
from pathlib import Path

from pytest_gates.code.allowlist.editing import edit_allowlist
from pytest_gates.code.allowlist.entries import Allowlist
from pytest_gates.code.allowlist.file import load_allowlist
from pytest_gates.code.allowlist.plan import Plan
from pytest_gates.code.flags import add_scan_flags, name_if_below, run_from
from pytest_gates.code.gates import sections_of
from pytest_gates.code.scan.monorepo import configs_at
from pytest_gates.core import console
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import count
from pytest_gates.tools.allowlist.tidy import plan_tidy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dry-run", action="store_true", help="say what would change, and write nothing"
    )
    add_scan_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    for config in configs_at(Path.cwd()):
        name_if_below(config)
        _tidy(config, arguments)
    return console.PASSED


def _tidy(config: Config, arguments: argparse.Namespace) -> None:
    code = run_from(config, arguments)
    scan = code.scan
    sections = sections_of(code.gates)

    def planner(allowlist: Allowlist) -> Plan:
        return plan_tidy(code.with_allowlist(allowlist))

    if arguments.dry_run:
        plan, verb = planner(load_allowlist(config, sections)), "Would change"
    else:
        plan, verb = edit_allowlist(config, sections, planner), "Changed"

    if plan.revisions:
        entries = count(len(plan.revisions), "entry", "entries")
        console.say(*plan.messages, f"{verb} {entries} in {config.label(config.allowlist)}.")
    else:
        console.say("Nothing to tidy.")
    if scan.problems:
        raise GatesError(*scan.problems, "the entries for these files were left as they are")
