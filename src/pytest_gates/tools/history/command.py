"""`gates history`."""

import argparse
from pathlib import Path

from pytest_gates.code.flags import absolute, add_jobs_flag, collect_seldom
from pytest_gates.core import console
from pytest_gates.core.documents import values
from pytest_gates.core.git.log import commits_since, last_commits
from pytest_gates.core.git.queries import top_of
from pytest_gates.tools.history.replay import replay_history
from pytest_gates.tools.history.report import history_json, history_text

_DEFAULT_COMMITS = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="PATH", help="what to scan, in place of the `paths` setting"
    )
    span = parser.add_mutually_exclusive_group()
    span.add_argument(
        "--last",
        type=console.typed(values.whole(1, 10**9)),
        metavar="N",
        help=f"replay the last N first-parent commits (default: {_DEFAULT_COMMITS})",
    )
    span.add_argument(
        "--since", metavar="GIT_REF", help="adopt at this commit, and replay the rest"
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="override a setting, such as complexity.max=15; may be repeated",
    )
    add_jobs_flag(parser)
    console.add_output_flags(parser, ("text", "json", "html"))


def run(arguments: argparse.Namespace) -> int:
    here = Path.cwd()
    top = top_of(here)
    if arguments.since is None:
        commits = last_commits(top, arguments.last or _DEFAULT_COMMITS)
    else:
        commits = commits_since(top, arguments.since)
    collect_seldom()
    with console.prints_to_stderr():
        history = replay_history(
            here,
            commits,
            paths=[absolute(path) for path in arguments.files],
            overrides=arguments.set,
            jobs=arguments.jobs,
            progress=console.progress_line("commits"),
        )
    render = history_json if arguments.format == "json" else history_text
    if arguments.format == "html":
        from pytest_gates.tools.history.page import history_page  # Only a page needs Jinja.

        render = history_page
    console.emit(render(history), arguments.output)
    return console.PASSED
