"""`gates hook`. An agent waits for every call, so modules load only when an event needs them."""

import argparse
import sys
from pathlib import Path

from pytest_gates.core import console
from pytest_gates.core.errors import GatesError
from pytest_gates.tools.hook.dialects import DIALECTS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        nargs="?",
        choices=("install", "uninstall"),
        help="edit this folder's settings; with neither, read an event on standard input",
    )
    parser.add_argument("--agent", choices=list(DIALECTS), help="whose settings file it is")
    parser.add_argument(
        "--loops", action="store_true", help="also tell an agent that is going round in circles"
    )


def run(arguments: argparse.Namespace) -> int:
    if not arguments.action:
        if sys.stdin is None or sys.stdin.isatty():
            raise GatesError("this reads an agent's event; see `gates hook install --agent NAME`")
        from pytest_gates.tools.hook.answering import MAX_EVENT_BYTES, answer

        data = sys.stdin.buffer.read(MAX_EVENT_BYTES + 1)
        answer(data, arguments.agent, watches_loops=arguments.loops)
        # Agents take other codes for an order to block, so a verdict is only ever in the reply.
        return console.PASSED

    from pytest_gates.tools.hook import settings

    if not arguments.agent:
        raise GatesError(f"say which agent, with --agent {'|'.join(DIALECTS)}")
    dialect = DIALECTS[arguments.agent]
    if arguments.action == "install":
        console.say(*settings.install(Path.cwd(), dialect, watches_loops=arguments.loops))
    else:
        console.say(settings.uninstall(Path.cwd(), dialect))
    return console.PASSED
