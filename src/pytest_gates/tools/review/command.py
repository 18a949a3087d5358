"""`gates review`."""

import argparse
import os
from dataclasses import replace
from pathlib import Path

from pytest_gates.code.flags import add_scan_flags, scanner_from
from pytest_gates.core import console
from pytest_gates.core.files.reading import FILES_READ
from pytest_gates.core.git.queries import Untracked, merge_base, require_whole_clone
from pytest_gates.tools.review.report import FORMATS
from pytest_gates.tools.review.review import review_since


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--since",
        required=True,
        metavar="GIT_REF",
        help="judge by the rules where this branch left that one",
    )
    parser.add_argument(
        "--approved", action="store_true", help="a person has approved what was loosened"
    )
    add_scan_flags(parser)
    console.add_output_flags(parser, list(FORMATS))


def run(arguments: argparse.Namespace) -> int:
    here = Path.cwd()
    require_whole_clone(here)
    base = merge_base(here, arguments.since)
    with console.prints_to_stderr():
        review = review_since(here, base, scanner_from(arguments), asks=True)
    review = replace(review, since=arguments.since, is_approved=arguments.approved)

    # A review glances into every new file, and so into the report of the one before it.
    output = os.path.abspath(arguments.output or "")
    if output in FILES_READ and output in Untracked(here):
        FILES_READ.discard(output)
    console.emit(FORMATS[arguments.format](review), arguments.output)
    return console.PASSED if review.status in ("passed", "approved") else console.FAILED
