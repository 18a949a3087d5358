"""`gates`: picks the command, and loads only its module."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import chdir, nullcontext
from importlib import import_module

from pytest_gates import __version__
from pytest_gates.core.console import Parser, run_command, run_with_output

# Each command's module, which has `add_arguments` and `run`, and its summary.
COMMANDS_BY_TASK = {
    "adopting the gates": {
        "history": (
            "tools.history.command",
            "replay the code gates over past commits, to see what they would have failed",
        ),
        "init": (
            "tools.init.command",
            "adopt the code gates: add their config and pin today's findings",
        ),
    },
    "while writing code": {
        "find": (
            "tools.find.command",
            "look for a function that exists already, by a few words or a draft",
        ),
        "hook": (
            "tools.hook.command",
            "tell a coding agent of its own findings, after each edit and before it stops",
        ),
        "mcp": (
            "tools.editor.mcp_command",
            "serve find, check and explain to an agent, over the Model Context Protocol",
        ),
        "lsp": (
            "tools.editor.lsp_command",
            "serve the code gates to an editor, over the Language Server Protocol",
        ),
    },
    "in CI and review": {
        "check": ("tools.check.command", "run the configured gates without pytest"),
        "review": (
            "tools.review.command",
            "show what a change lets past the gates, and fail until a person approves it",
        ),
    },
    "keeping the allowlist": {
        "allow": ("tools.allowlist.allow_command", "accept a finding, with a reason"),
        "tidy": ("tools.allowlist.tidy_command", "tighten the allowlist"),
        "log": ("tools.allowlist.log_command", "print the justification log as Markdown"),
    },
    "testing agents": {
        "trace": ("loop.traces.command", "find loops in recorded agent runs"),
        "consistency": (
            "replay.consistency_command",
            "split a replay log's errors into those that repeat and those that scatter",
        ),
        "sweep": (
            "replay.sweep.command",
            "replay an agent over tiers of horizon, branching and noise",
        ),
        "registry": ("registry.command", "list, lock and add to the registry of gates"),
    },
    "writing specs": {
        "spec": (
            "spec.command",
            "gate spec files, score them with a model, or follow their lineage",
        ),
        "ledger": ("spec.ledger.command", "record and show the decisions behind a spec"),
    },
}
COMMANDS = {name: command for group in COMMANDS_BY_TASK.values() for name, command in group.items()}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command that `argv` names, and return its exit code."""
    arguments = _parse(sys.argv[1:] if argv is None else argv)
    with chdir(arguments.start_in) if arguments.start_in else nullcontext():
        return run_command(lambda: run_with_output(arguments, lambda: arguments.run(arguments)))


def build_parser(wanted: Sequence[str]) -> argparse.ArgumentParser:
    """A parser that knows the flags of the commands in `wanted`."""
    parser = Parser(
        prog="gates",
        description="Gates for code that agents write, and for the loops that write it.",
        epilog=f"{_command_list()}\nExit codes: 0 passed, 1 a gate failed, 2 could not check.",
        formatter=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.add_argument(
        "-C", dest="start_in", type=_folder, metavar="FOLDER", help="run as if started there"
    )
    commands = parser.add_subparsers(
        required=True, metavar="COMMAND", help="one of those below; each has its own --help"
    )
    # The others are needed only for the error that lists them.
    for name in wanted or COMMANDS:
        module_name, summary = COMMANDS[name]
        # With no `help`, argparse leaves the command out of its own flat list.
        command = commands.add_parser(name, description=summary)
        if wanted:
            module = import_module(f"pytest_gates.{module_name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def _command_list() -> str:
    width = max(map(len, COMMANDS))
    lines = []
    for task, commands in COMMANDS_BY_TASK.items():
        lines.append(f"{task}:")
        lines.extend(f"  {name:<{width}}  {summary}" for name, (_, summary) in commands.items())
        lines.append("")
    return "\n".join(lines)


def _folder(name: str) -> str:
    if not os.path.isdir(name):
        raise argparse.ArgumentTypeError(f"{name!r} is not a folder")
    return name


def _parse(words: Sequence[str]) -> argparse.Namespace:
    # The command is the first word, or follows `-C FOLDER` or `-CFOLDER`.
    skipped = 0
    if words and words[0].startswith("-C"):
        skipped = 2 if words[0] == "-C" else 1
    parser = build_parser([word for word in words[skipped : skipped + 1] if word in COMMANDS])
    arguments, rest = parser.parse_known_args(words)
    if not rest:
        return arguments
    # argparse ends a list of files at the first flag, as in `gates spec score --format json FILE`.
    takes_files = hasattr(arguments, "files")
    if not takes_files or any(word.startswith("-") for word in rest):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    arguments.files.extend(rest)
    return arguments
