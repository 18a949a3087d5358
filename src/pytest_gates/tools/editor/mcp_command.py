"""`gates mcp`."""

import argparse
from pathlib import Path

from pytest_gates.core import console
from pytest_gates.core.extras import require_extra


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none: a client picks the project with `gates -C FOLDER mcp`."""


def run(arguments: argparse.Namespace) -> int:
    require_extra("mcp", "gates mcp")
    from pytest_gates.tools.editor.mcp_server import build_server

    build_server(Path.cwd()).run("stdio")
    return console.PASSED
