"""`gates allow`."""

import argparse
import os
from dataclasses import replace
from pathlib import Path

from pytest_gates.code.allowlist.editing import edit_allowlist
from pytest_gates.code.allowlist.file import parse_reason
from pytest_gates.code.allowlist.plan import Plan
from pytest_gates.code.flags import add_scan_flags, name_if_below, paths_to_find, run_from
from pytest_gates.code.gates import sections_of
from pytest_gates.code.run import Run
from pytest_gates.code.scan.monorepo import configs_at
from pytest_gates.core import console
from pytest_gates.core.config.loading import Config, load_config
from pytest_gates.core.documents.dates import parse_date
from pytest_gates.core.errors import GatesError
from pytest_gates.core.masking import mask
from pytest_gates.tools.allowlist.accepting import Decision
from pytest_gates.tools.allowlist.allow import (
    plan_allow,
    plan_allow_all,
    plan_allow_family,
    plan_allow_group,
)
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
    if arguments.all:
        if arguments.group:
            raise GatesError("--all takes every group, so leave out --group")
        if any("::" in path for path in arguments.ids):
            raise GatesError("--all takes files and folders, and no ids")
    elif not arguments.ids:
        raise GatesError("name the functions to accept, or give --all")
    elif arguments.group and len(arguments.ids) > 1:
        raise GatesError("--group takes one ID")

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
    plan = edit_allowlist(
        config,
        sections_of(code.gates),
        lambda allowlist: _plan(code.with_allowlist(allowlist), arguments, decision),
    )
    console.say(*plan.messages or ["Nothing fails, so there is nothing to accept."])
    if arguments.all and code.scan.problems:
        raise GatesError(*code.scan.problems, "these files were not checked, and still fail")


def _plan(code: Run, arguments: argparse.Namespace, decision: Decision) -> Plan:
    if arguments.all:
        if not code.gates_on:
            raise GatesError("no code gate is configured here; run `gates init`")
        return plan_allow_all(code, decision)
    if family := find_family(code.scan, arguments.ids, Path.cwd()):
        return plan_allow_family(code, family, decision)

    named = [find_function(code.scan, name, Path.cwd(), or_lambda=True) for name in arguments.ids]
    if arguments.group:
        return plan_allow_group(code, named[0], decision)
    return plan_allow(code, named, decision)
