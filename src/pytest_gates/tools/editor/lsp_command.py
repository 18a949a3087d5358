"""`gates lsp`."""

import argparse
import sys

from pytest_gates.core import console
from pytest_gates.core.extras import require_extra


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none: the editor names the folders, and the config has the settings."""


def run(arguments: argparse.Namespace) -> int:
    require_extra("pygls", "gates lsp")
    from pytest_gates.tools.editor.lsp_server import GatesServer

    messages = sys.stdout.buffer
    with console.prints_to_stderr():
        GatesServer().start_io(sys.stdin.buffer, messages)
    return console.PASSED
