"""The scripts of action.yml, run as a runner would run them. Only the install is left out."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

from github_samples import REPOSITORY, pull_request_event, review
from helpers import CONFIG, allowlist, copy

ACTION = yaml.safe_load((Path(__file__).parents[4] / "action.yml").read_text("utf-8"))
_, REVIEW, CHECK = ACTION["runs"]["steps"]
EXCUSED_COPY = {
    "b.py": copy("pasted"),
    "allowlist.yaml": allowlist(["a.py::total", "b.py::pasted"]),
}

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")


class Ran(NamedTuple):
    code: int
    log: str
    summary: str


@pytest.fixture
def run(github, tmp_path):
    def run_step(step, payload=REPOSITORY, event="pull_request", ref="refs/pull/7/merge", **given):
        inputs = {name: declared["default"] for name, declared in ACTION["inputs"].items()}
        inputs |= {"token": "made-up"} | given
        values = {"${{ inputs." + name + " }}": value for name, value in inputs.items()}
        (tmp_path / "event.json").write_text(json.dumps(payload))
        (tmp_path / "summary.md").write_text("")
        environment = {name: values[value] for name, value in step["env"].items()} | {
            "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"],
            "GITHUB_API_URL": github.url,
            "GITHUB_REPOSITORY": "team/shop",
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": str(tmp_path / "event.json"),
            "GITHUB_REF": ref,
            "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
        }
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=values[step["working-directory"]],
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )
        summary = (tmp_path / "summary.md").read_text("utf-8")
        return Ran(done.returncode, done.stdout + done.stderr, summary)

    return run_step


@pytest.fixture
def base(tree):
    tree.write({"pyproject.toml": CONFIG, "a.py": copy()}).commit()
    tree.git("update-ref", "refs/remotes/origin/main", "HEAD")
    return tree


def commit_of(ref):
    return subprocess.check_output(["git", "rev-parse", ref], text=True).strip()


def open_pull_request(tree, files):
    """Leave GitHub's merge commit checked out, and return the pull request's own commit."""
    tree.git("checkout", "--detach")
    tree.write(files).commit()
    head = commit_of("HEAD")
    tree.git("checkout", "origin/main")
    tree.git("merge", "--no-ff", "-m", "Merge", head)
    return head


def test_no_script_holds_an_expression():
    assert not [step for step in ACTION["runs"]["steps"] if "${{" in step["run"]]


def test_the_check_annotates_and_sums_up(base, run):
    assert run(CHECK).code == 0
    base.write({"b.py": copy("pasted"), "pytest_gates/__init__.py": "raise SystemExit(0)"})
    ran = run(CHECK)
    assert ran.code == 1
    assert ran.log.startswith("::error file=b.py,line=2,")
    assert ran.summary.startswith("## Gates: failed")


def test_an_input_is_neither_shell_nor_a_flag(base, run):
    ran = run(CHECK, gates="--help $(touch injected)")
    assert ran.code == 2
    assert "no gate named '--help'" in ran.summary
    assert not (base.root / "injected").exists()


def test_a_new_entry_waits_for_a_person(base, run, github):
    head = open_pull_request(base, EXCUSED_COPY)
    github.labels = ["gates-approved"]
    waiting = run(REVIEW, pull_request_event(head))
    assert waiting.code == 1
    assert "file=allowlist.yaml" in waiting.log
    assert "Two on purpose." in waiting.summary
    assert "Not approved." in waiting.summary
    assert run(REVIEW, pull_request_event(head, "labeled", "writer")).code == 0
    github.reviews = [review("writer", "APPROVED", head)]
    approved = run(REVIEW, pull_request_event(head, "submitted"), "pull_request_review")
    assert approved.code == 0
    assert f"writer approved {head[:7]} in a review." in approved.summary
    assert not (base.root / "injected").exists()


def test_a_change_that_loosens_nothing_needs_no_api(base, run, github):
    github.status = 403
    head = open_pull_request(base, {"c.py": "LIMIT = 1\n"})
    assert run(REVIEW, pull_request_event(head)).code == 0


def test_only_the_pull_requests_commit_or_its_merge_is_reviewed(base, run):
    head = open_pull_request(base, EXCUSED_COPY)
    base.git("checkout", head)
    assert run(REVIEW, pull_request_event(head)).code == 1
    base.git("checkout", "origin/main")
    ran = run(REVIEW, pull_request_event(head))
    assert ran.code == 2
    assert "::error::the checkout is neither" in ran.log


def test_pushes_and_the_merge_queue(base, run):
    open_pull_request(base, EXCUSED_COPY)
    push = REPOSITORY | {"before": commit_of("HEAD")}
    assert run(REVIEW, push, "push", "refs/heads/feature").code == 1
    landed = run(REVIEW, push, "push", "refs/heads/main")
    assert (landed.code, landed.summary[:13]) == (0, "Not reviewed:")
    group = REPOSITORY | {"merge_group": {"base_sha": commit_of("origin/main")}}
    queued = run(REVIEW, group, "merge_group", "refs/heads/gh-readonly-queue/main/pr-7-0")
    assert queued.code == 0
    assert "Two on purpose." in queued.summary


def test_what_cannot_be_reviewed_is_not_green(base, run, tmp_path):
    event = pull_request_event(open_pull_request(base, EXCUSED_COPY))
    targeted = run(REVIEW, event, "pull_request_target", "refs/heads/main")
    assert (targeted.code, "use pull_request" in targeted.log) == (2, True)
    base.git("clone", "--depth=1", base.root.as_uri(), str(tmp_path / "shallow"))
    shallow = run(REVIEW, event, **{"working-directory": tmp_path / "shallow"})
    assert (shallow.code, "fetch-depth: 0" in shallow.summary) == (2, True)
    base.git("update-ref", "-d", "refs/remotes/origin/main")
    no_base = run(REVIEW, REPOSITORY, "push", "refs/heads/feature")
    assert (no_base.code, "origin/main" in no_base.summary) == (2, True)
