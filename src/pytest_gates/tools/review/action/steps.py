"""The GitHub Action's steps. Each annotates, adds to the job summary and gives an exit code."""

import json
import os
import subprocess
import sys
from pathlib import Path

from pytest_gates.core import console
from pytest_gates.core.errors import GatesError
from pytest_gates.report.ci import github_notice
from pytest_gates.report.formats import render
from pytest_gates.report.markdown_text import plain
from pytest_gates.tools.check import command as check
from pytest_gates.tools.review.action.api import Api
from pytest_gates.tools.review.action.approval import Approval, approval_of
from pytest_gates.tools.review.action.event import Event, base_of

_GATES = "import sys; from pytest_gates.cli.main import main; sys.exit(main())"


def check_step() -> int:
    parser = console.Parser(prog="gates check")
    check.add_arguments(parser)
    # A pull request could commit a cache that says what it likes.
    arguments = parser.parse_args(["--no-cache", "--", *os.environ["GATES_NAMES"].split()])
    config, verdicts = check.results(arguments)
    console.emit(render("github", verdicts, config))
    _add_to_summary(render("markdown", verdicts, config))
    return console.exit_code(verdicts)


def review_step() -> int:
    # Taken out, so that the processes started from here do not inherit it.
    token = os.environ.pop("GATES_TOKEN")
    payload = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    event = Event(os.environ["GITHUB_EVENT_NAME"], os.environ["GITHUB_REF"], payload)
    try:
        base = base_of(event, Path.cwd())
        if base is None:
            _add_to_summary("Not reviewed: this commit is on the default branch already.\n")
            return console.PASSED
        api = Api(os.environ["GITHUB_API_URL"], os.environ["GITHUB_REPOSITORY"], token)
        return _review(base, approval_of(event, api, os.environ["GATES_LABEL"]))
    except GatesError as error:
        console.emit(github_notice("error", str(error)))
        _add_to_summary(f"## Gates review: could not tell\n\n{plain(str(error))}\n")
        return console.COULD_NOT_CHECK


STEPS = {"check": check_step, "review": review_step}


def _review(base: str, approval: Approval) -> int:
    flags = ["--since", base, "--approved"] if approval.is_given else ["--since", base]
    code, annotations = _gates_review(*flags, "--format", "github")
    console.emit(annotations)
    _, summary = _gates_review(*flags, "--format", "markdown")
    _add_to_summary(summary)
    if approval.is_given:
        _add_to_summary(plain(approval.note) + "\n")
    elif code != console.PASSED:
        console.emit(github_notice("error", approval.note))
        _add_to_summary(plain(approval.note) + "\n")
    return code


def _gates_review(*flags: str) -> tuple[int, str]:
    """The exit code and the report of a review that came to a verdict."""
    done = subprocess.run(
        [sys.executable, "-P", "-c", _GATES, "review", *flags],
        env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode not in (console.PASSED, console.FAILED):
        cause = (done.stderr or done.stdout).strip()
        raise GatesError(f"`gates review` exited {done.returncode}: {cause}")
    return done.returncode, done.stdout


def _add_to_summary(markdown: str) -> None:
    with open(os.environ["GITHUB_STEP_SUMMARY"], "ab") as summary:
        summary.write(f"{markdown}\n".encode(errors="backslashreplace"))
