"""`gates init`."""

import argparse
from pathlib import Path

from pytest_gates.code.flags import absolute, add_scan_flags, scanner_from
from pytest_gates.core import console
from pytest_gates.core.documents import values
from pytest_gates.core.errors import GatesError
from pytest_gates.tools.init.adopt import adopt, upgrade


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="what to scan (default: src/, else the root)"
    )
    parser.add_argument(
        "--exclude",
        action="append",
        default=[],
        type=console.typed(values.text),
        metavar="PATTERN",
        help="skip (gitignore syntax)",
    )
    parser.add_argument(
        "--upgrade",
        action="store_true",
        help="add the recommended settings that an adopted project lacks, "
        "and pin only what they newly find",
    )
    add_scan_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    scanner = scanner_from(arguments)
    if not arguments.upgrade:
        paths = [absolute(path) for path in arguments.paths]
        messages = adopt(Path.cwd(), paths, arguments.exclude, scanner)
    elif arguments.paths or arguments.exclude:
        raise GatesError("--upgrade scans what the config names; set `paths` or `exclude` there")
    else:
        messages = upgrade(Path.cwd(), scanner)
    console.say(*messages)
    return console.PASSED
