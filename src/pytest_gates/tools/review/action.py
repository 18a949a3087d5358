"""The GitHub Action's steps. Each annotates, adds to the job summary and gives an exit code.

Only action.yml runs this, as `python -m pytest_gates.tools.review.action STEP`.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from pytest_gates.core import console
from pytest_gates.core.errors import GatesError
from pytest_gates.core.git.queries import head_and_parents, is_shallow
from pytest_gates.report.ci import github_notice
from pytest_gates.report.formats import render
from pytest_gates.report.markdown import plain
from pytest_gates.tools.check import command as check
from pytest_gates.tools.review.approval import Api, Json, approval_of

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
    event_name = os.environ["GITHUB_EVENT_NAME"]
    try:
        base = _base(event_name, payload)
        if base is None:
            _add_to_summary("Not reviewed: this commit is on the default branch already.\n")
            return console.PASSED
        api = Api(os.environ["GITHUB_API_URL"], os.environ["GITHUB_REPOSITORY"], token)
        is_approved, note = approval_of(event_name, payload, api, os.environ["GATES_LABEL"])

        flags = ["--since", base]
        if is_approved:
            flags.append("--approved")
        code, annotations = _gates_review(*flags, "--format", "github")
        console.emit(annotations)
        _, summary = _gates_review(*flags, "--format", "markdown")
    except GatesError as error:
        console.emit(github_notice("error", str(error)))
        _add_to_summary(f"## Gates review: could not tell\n\n{plain(str(error))}\n")
        return console.COULD_NOT_CHECK

    _add_to_summary(summary)
    if is_approved or code != console.PASSED:
        _add_to_summary(plain(note) + "\n")
        if not is_approved:
            console.emit(github_notice("error", note))
    return code


def _base(event_name: str, payload: Json) -> str | None:
    """What to review the checkout against. None on the default branch, where it is too late."""
    if event_name == "pull_request_target":
        raise GatesError(
            "pull_request_target would run a pull request's code with a token that may write; "
            "use pull_request"
        )
    if event_name == "schedule":
        return None
    pull_request = payload.get("pull_request")
    default_branch = payload["repository"]["default_branch"]
    if not pull_request and os.environ["GITHUB_REF"] == f"refs/heads/{default_branch}":
        return None

    if is_shallow(Path.cwd()):
        raise GatesError("the checkout is shallow; give actions/checkout `fetch-depth: 0`")
    if event_name == "merge_group":
        return str(payload["merge_group"]["base_sha"])
    if not pull_request:
        # Not a push's `before`: a second push would then hide what the first let in.
        return f"refs/remotes/origin/{default_branch}"

    # An approval is of one commit, so the checkout must be that commit or GitHub's merge of it.
    head = pull_request["head"]["sha"]
    checkout, *parents = head_and_parents(Path.cwd())
    if checkout == head:
        return f"refs/remotes/origin/{pull_request['base']['ref']}"
    # The payload's `base.sha` may be older than the commit that the merge was made on.
    if parents[1:] == [head]:
        return parents[0]
    raise GatesError(
        f"the checkout is neither the pull request's commit {head[:7]} nor a merge of it; "
        "leave out the `ref` of actions/checkout, or run again if a push came in between"
    )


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


if __name__ == "__main__":
    _STEPS = {"check": check_step, "review": review_step}
    sys.exit(console.run_command(_STEPS[sys.argv[1]]))
