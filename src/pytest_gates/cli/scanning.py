"""The flags of the commands that scan code."""

import argparse
import gc
import os
from collections.abc import Sequence

from pytest_gates.base import values
from pytest_gates.base.config import Config
from pytest_gates.cli.console import progress_line, typed
from pytest_gates.code.codebase import Codebase


def add_scan_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--jobs",
        type=typed(values.whole(1)),
        metavar="N",
        help="processes to parse with (default: one per core)",
    )
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write .gates_cache/")


def open_codebase(config: Config, arguments: argparse.Namespace, paths: Sequence[str] = ()) -> Codebase:
    # A scan builds many small objects and no cycles, so frequent collections only cost time.
    gc.set_threshold(200_000)
    return Codebase(
        config,
        [absolute(path) for path in paths],
        jobs=arguments.jobs,
        use_cache=not arguments.no_cache,
        progress=progress_line("files"),
    )


def absolute(path: str) -> str:
    """A typed path, with links resolved only as far as it takes to reach the current folder's tree."""
    full = os.path.abspath(path if os.path.exists(path) else path.replace("\\", "/"))
    return full if full.startswith(os.getcwd() + os.sep) else os.path.realpath(full)
