"""`gates find`."""

import argparse
import sys
from pathlib import Path

from pytest_gates.code.flags import add_scan_flags, scanner_from
from pytest_gates.code.rules import Rules
from pytest_gates.code.run import check
from pytest_gates.code.scan.tree import Tree
from pytest_gates.code.search.query import MAX_CHARACTERS, TOO_LONG, read_query
from pytest_gates.core import console
from pytest_gates.core.config.loading import load_config
from pytest_gates.core.documents import values
from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.reading import decode
from pytest_gates.report.json_report import to_json
from pytest_gates.tools.find.search import Search

# A character takes up to four.
_MAX_BYTES = 4 * MAX_CHARACTERS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "text",
        nargs="+",
        metavar="TEXT",
        help="a few words, or a draft of a function; - reads standard input",
    )
    parser.add_argument(
        "--top",
        type=console.typed(values.whole(1)),
        default=10,
        metavar="N",
        help="show only the first N functions (default: %(default)s)",
    )
    console.add_output_flags(parser, ("text", "json"))
    add_scan_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    text = " ".join(arguments.text)
    if text == "-":
        data = sys.stdin.buffer.read(_MAX_BYTES + 1) if sys.stdin else b""
        if len(data) > _MAX_BYTES:
            raise GatesError(TOO_LONG)
        text = decode(data, "<stdin>").text
    query = read_query(text)

    config = load_config(Path.cwd())
    scan = check(Tree(config.root), Rules(config), scanner_from(arguments)).scan
    if scan.problems and not scan.files:
        raise GatesError(*scan.problems)
    search = Search(scan, query, arguments.top)
    for warning in search.warnings:
        console.tell(f"warning: {warning}")
    report = to_json(search.data) if arguments.format == "json" else search.text
    console.emit(report, arguments.output)
    return console.PASSED
