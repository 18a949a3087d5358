"""The flags of the commands that scan code."""

import argparse
import gc
import os
import re
from collections.abc import Sequence
from pathlib import Path

from pytest_gates.code.originality.copies import View
from pytest_gates.code.originality.gate import OriginalityGate
from pytest_gates.code.rules import Rules
from pytest_gates.code.run import Run, check
from pytest_gates.code.scan.cache import Cache
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.loading import Config
from pytest_gates.core.console import add_output_flags, progress_line, say, typed
from pytest_gates.core.documents import values
from pytest_gates.report.formats import FORMATS


def add_scan_flags(parser: argparse.ArgumentParser) -> None:
    add_jobs_flag(parser)
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")


def add_jobs_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--jobs",
        type=typed(values.whole(1)),
        metavar="N",
        help="processes to work with (default: one per core)",
    )


def add_report_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--changed-since", metavar="GIT_REF", help="report only findings that touch a changed file"
    )
    add_output_flags(parser, FORMATS)


def scanner_from(arguments: argparse.Namespace) -> Scanner:
    collect_seldom()
    return Scanner(
        arguments.jobs, Cache(None) if arguments.no_cache else None, progress_line("files")
    )


def collect_seldom() -> None:
    """A scan builds many small objects and no cycles, so frequent collections only cost time."""
    gc.set_threshold(200_000)


def run_from(config: Config, arguments: argparse.Namespace, paths: Sequence[str] = ()) -> Run:
    """The check that a command line asks for. Under pre-commit, it is of what is staged."""
    tree = Tree(config.root)
    if os.environ.get("PRE_COMMIT") == "1":
        from pytest_gates.code.scan.staged import StagedTree

        tree = StagedTree(config.root)
        config = tree.config(config)
    since = getattr(arguments, "changed_since", None)
    named = [absolute(path) for path in paths]
    run = check(tree, Rules(config), scanner_from(arguments), named, since)
    if getattr(arguments, "format", "text") != "text":
        run.gates["originality"] = OriginalityGate(config, View(hints="all"))
    return run


def name_if_below(config: Config) -> None:
    """At the top of a monorepo, say which project the next lines are about."""
    if Path.cwd() in config.root.parents:
        say(f"{config.root.relative_to(Path.cwd()).as_posix()}:")


def paths_to_find(config: Config, names: Sequence[str]) -> list[str]:
    """The tree, and the files that ids name, since a report may have scanned those outside it."""
    paths = [os.path.join(config.root, path) for path in Tree(config.root).roots(config)]
    for name in names:
        file = re.match(r".*?\.(?:py|ipynb)(?=:)", name.replace("\\", "/"))
        if file:
            spellings = os.path.join(config.root, file[0]), file[0]
            paths += filter(os.path.isfile, spellings)
    return paths


def absolute(path: str) -> str:
    """A typed path, with links resolved only if it lies outside the current folder's tree."""
    full = os.path.abspath(path if os.path.exists(path) else path.replace("\\", "/"))
    return full if full.startswith(os.getcwd() + os.sep) else os.path.realpath(full)
