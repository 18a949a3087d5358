"""`gates allow`."""

import argparse
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from pytest_gates.code.allowlist.editing import Planner, edit_allowlist
from pytest_gates.code.allowlist.entries import Allowlist
from pytest_gates.code.allowlist.file import parse_reason
from pytest_gates.code.allowlist.plan import Plan
from pytest_gates.code.flags import add_scan_flags, name_if_below, paths_to_find, run_from
from pytest_gates.code.gate import CodeGate, Failures
from pytest_gates.code.gates import sections_of
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.run import Run
from pytest_gates.code.scan.monorepo import configs_at
from pytest_gates.core import console
from pytest_gates.core.config.loading import Config, load_config
from pytest_gates.core.documents.dates import parse_date
from pytest_gates.core.errors import GatesError
from pytest_gates.core.masking import mask
from pytest_gates.core.words import some
from pytest_gates.tools.allowlist.accepting import Decision
from pytest_gates.tools.allowlist.allow import (
    found_by,
    plan_allow,
    plan_allow_all,
    plan_allow_group,
)
from pytest_gates.tools.allowlist.allow_patterns import Family, plan_allow_family
from pytest_gates.tools.allowlist.lookup import find_family, find_function


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "ids",
        nargs="*",
        metavar="ID",
        help="an id, a unique name, path:line or a pattern with *; with --all, a file or folder",
    )
    add(
        "--reason",
        required=True,
        type=console.typed(parse_reason),
        metavar="TEXT",
        help="why it is acceptable",
    )
    add(
        "--expires",
        type=console.typed(parse_date),
        metavar="DATE",
        help="the last day on which the entry counts",
    )
    add(
        "--group",
        action="store_true",
        help="accept the failing groups of copies that ID is in",
    )
    add("--all", action="store_true", help="accept all that fails today in the code gates")
    add("--allowlist", metavar="FILE", help="the allowlist to add to")
    add_scan_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    _check_usage(arguments)
    is_everything = arguments.all and not (arguments.ids or arguments.allowlist)
    for config in configs_at(Path.cwd()) if is_everything else [load_config(Path.cwd())]:
        name_if_below(config)
        _allow(config, arguments)
    return console.PASSED


def _allow(config: Config, arguments: argparse.Namespace) -> None:
    if arguments.allowlist:
        config = replace(config, allowlist=os.path.abspath(arguments.allowlist))
    paths = arguments.ids if arguments.all else paths_to_find(config, arguments.ids)
    code = run_from(config, arguments, paths)
    decision = Decision(mask(arguments.reason, spare_code=True), arguments.expires)
    if arguments.all:
        planner = _for_all(code, decision)
    elif family := find_family(code.scan, arguments.ids, Path.cwd()):
        planner = _for_family(code, family, decision)
    else:
        planner = _for_ids(code, arguments.ids, decision, is_group=arguments.group)
    plan = edit_allowlist(config, sections_of(code.gates), planner)
    console.say(*plan.messages or ["Nothing fails, so there is nothing to accept."])
    if arguments.all and code.scan.problems:
        raise GatesError(*code.scan.problems, "these files were not checked, and still fail")


def _check_usage(arguments: argparse.Namespace) -> None:
    if arguments.all and arguments.group:
        raise GatesError("--all takes every group, so leave out --group")
    if not (arguments.all or arguments.ids):
        raise GatesError("name the functions to accept, or give --all")
    if arguments.group and len(arguments.ids) > 1:
        raise GatesError("--group takes one ID")
    if arguments.all and any("::" in path for path in arguments.ids):
        raise GatesError("--all takes files and folders, and no ids")


def _for_all(code: Run, decision: Decision) -> Planner:
    gates = _configured(code)
    if not gates:
        raise GatesError("no code gate is configured here; run `gates init`")
    scan = code.scan

    def plan(allowlist: Allowlist) -> Plan:
        found = found_by(gates, code.with_allowlist(allowlist))
        return plan_allow_all(found, decision, scan.selection.reports)

    return plan


def _for_ids(code: Run, ids: list[str], decision: Decision, *, is_group: bool) -> Planner:
    scan = code.scan
    named = [find_function(scan, name, Path.cwd(), or_lambda=True) for name in ids]
    copies = code.gates["originality"]
    gates = [gate for gate in _configured(code) if gate is not copies]
    if any(unit.is_lambda for unit in named):
        if len(named) > 1:
            raise GatesError("a lambda is never a copy, so name it by itself")
        gates = [code.gates["cognitive"]]
    elif len(named) > 1:
        gates.append(copies)
    elif not gates:
        gates.append(code.gates["complexity"])

    def plan(allowlist: Allowlist) -> Plan:
        run = code.with_allowlist(allowlist)
        if is_group:
            return plan_allow_group(copies, run.findings(copies.name), named[0], decision)
        found = found_by(gates, run)
        try:
            return plan_allow(found, named, decision)
        except GatesError:
            _refuse_lone_copy(named, copies.failures(run.findings(copies.name)))
            raise

    return plan


def _refuse_lone_copy(named: list[Unit], groups: Failures) -> None:
    """Whoever names one failing copy means its group, and has no use for its complexity."""
    function = named[0]
    members = {member.id for group in groups if function in group for member in group}
    others = sorted(members - {function.id})
    if members and len(named) == 1:
        shared = f"shares code with {some(others)}" if others else "repeats a block of its own"
        raise GatesError(f"{function.id} {shared}. To accept that, add --group.")


def _for_family(code: Run, family: Family, decision: Decision) -> Planner:
    gates = dict.fromkeys([code.gates["originality"], *_configured(code)])

    def plan(allowlist: Allowlist) -> Plan:
        found = found_by(gates, code.with_allowlist(allowlist))
        return plan_allow_family(found, family, decision)

    return plan


def _configured(code: Run) -> list[CodeGate[Any]]:
    return [gate for name, gate in code.gates.items() if name in code.config.tables]
