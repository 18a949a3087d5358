"""Version 2 of the file: inherited entries in batches, and the way there from version 1."""

import os
import subprocess
import sys

import pytest
import yaml

from helpers import BOTH_GATES, branchy, copy

FILE = "allowlist.yaml"
BATCH = """\
version: 2
inherited:
  - date: 2026-01-05
    reason: Here before the gates.
    originality:
      - {functions: ["src/a.py::a", "src/b.py::b"]}
    complexity:
      - {function: "src/r.py::one", limit: 12}
      - {function: "src/r.py::two", limit: 12}
"""
FIRST_VERSION = """\
# Ask Dana before you add to this.
version: 1  # of the format
originality:
  - functions:
      - src/a.py::a
      - src/b.py::b
    date: 2026-01-05
    reason: Here before the gates.
    inherited: true
complexity:
  - function: src/r.py::one
    limit: 12
    date: 2026-01-05
    reason: Here before the gates.
    inherited: true
  # Goes with the old router.
  - function: src/r.py::two
    limit: 12  # was 20
    date: 2026-01-05
    reason: Here before the gates.
    inherited: true
# The end.
"""


@pytest.fixture
def project(tree):
    routes = branchy("one", 12, "left") + branchy("two", 12, "right")
    files = {"src/a.py": copy("a"), "src/b.py": copy("b"), "src/r.py": routes}
    return tree.write({"pyproject.toml": BOTH_GATES, **files})


def loaded(tree):
    return yaml.safe_load(tree.read(FILE))


def tangle(name):
    """A file whose one function is too complex, and is no copy of another."""
    return {f"src/{name}.py": branchy(name, 12, name)}


def test_a_batch_typed_without_digests_counts_and_tidy_fills_them_in(project):
    assert project.write({FILE: BATCH}).gates("check").code == 0
    assert project.gates("tidy").code == 0
    [batch] = loaded(project)["inherited"]
    assert len(batch["originality"][0]["shape"].split()) == 2
    assert all(list(line) == ["function", "limit", "shape"] for line in batch["complexity"])
    assert project.read(FILE).count("\n") == BATCH.count("\n")
    assert "Nothing to tidy" in project.gates("tidy").out


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("version: 2", "version: 3", 1, "version"),
        ("- date: 2026-01-05\n    reason", "- reason", 3, "'date'"),
        ("2026-01-05", "2999-01-05", 3, "in the future"),
        ("    reason: Here before the gates.\n", "", 3, "'reason'"),
        ("Here before the gates.", "TODO", 4, "placeholder"),
        ("complexity:", "complexty:", 7, "'complexty'"),
        ('"src/a.py::a", "src/b.py::b"', "", 6, "expected"),
        ('one", limit: 12', 'one"', 8, "'limit'"),
        ('two", limit: 12', 'two", limit: many', 9, "many"),
        ('two", limit: 12', 'two", limit: 12, reason: Mine.', 9, "'reason'"),
        ('{function: "src/r.py::two", limit: 12}', "src/r.py::two", 9, "complexity entry"),
    ],
)
def test_a_mistake_in_a_batch_is_named_with_its_line(project, old, new, line, cause):
    project.write({FILE: BATCH}).edit(FILE, old, new)
    before = project.read(FILE)
    for command in ("check", "tidy"):
        outcome = project.gates(command)
        assert outcome.code == 2
        assert f"{FILE}:{line}:" in outcome.text
        assert cause in outcome.text
    assert project.read(FILE) == before


def test_init_writes_one_line_for_each_finding_and_tidy_changes_nothing(project):
    assert project.gates("init").code == 0
    written = project.read(FILE)
    assert written.count("date:") == written.count("reason:") == 1
    assert sum("src/a.py::a" in line and "src/b.py::b" in line for line in written.split("\n")) == 1
    assert project.gates("check").code == 0
    assert "Nothing to tidy" in project.gates("tidy").out
    assert "Nothing to tidy" in project.commit().gates("tidy").out
    assert project.read(FILE) == written


@pytest.mark.parametrize("command", ["check", "log", "tidy --dry-run"])
def test_reading_leaves_version_1_as_it_is(project, command):
    assert project.write({FILE: FIRST_VERSION}).gates(*command.split()).code == 0
    assert project.read(FILE) == FIRST_VERSION


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_tidy_moves_version_1_into_a_batch_and_keeps_each_comment(project, newline):
    project.write({FILE: FIRST_VERSION.replace("\n", newline).encode()}).commit()
    assert project.gates("tidy").code == 0
    text, found = project.read(FILE), loaded(project)
    assert text.count("\n") == text.count(newline)
    for comment in ("# Ask Dana", "version: 2  # of the format", "12  # was 20", "# The end."):
        assert comment in text
    assert f"# Goes with the old router.{newline}  - function: src/r.py::two" in text
    [batch] = found["inherited"]
    assert (str(batch["date"]), batch["reason"]) == ("2026-01-05", "Here before the gates.")
    assert [line["function"] for line in batch["complexity"]] == ["src/r.py::one"]
    assert len(batch["originality"]) == 1
    assert project.gates("check").code == 0
    assert "No changes." in project.gates("log", "--since", "HEAD").out
    assert "Nothing to tidy" in project.gates("tidy").out


def test_allow_takes_a_line_out_of_its_batch(project):
    project.write({FILE: BATCH}).gates("allow", "one", "--reason", "One table of rules.")
    found = loaded(project)
    [pin] = found["complexity"]
    assert pin["reason"] == "Here before the gates. | One table of rules."
    assert [pin["function"] for pin in found["inherited"][0]["complexity"]] == ["src/r.py::two"]


def test_a_batch_goes_with_its_last_line(project):
    project.write({FILE: BATCH, "src/r.py": ""}).gates("tidy")
    [batch] = loaded(project)["inherited"]
    assert (len(batch["originality"]), batch["complexity"]) == (1, None)
    project.write({"src/b.py": ""}).gates("tidy")
    assert not loaded(project)["inherited"]
    assert project.gates("check").code == 0


def test_the_first_additions_of_two_branches_merge_in_git(project):
    project.write(tangle("d") | tangle("m") | tangle("t")).gates("init")
    project.commit().git("branch", "start")
    for name in ("c", "z"):
        project.git("checkout", "-b", name, "start")
        project.write(tangle(name)).gates("allow", name, "--reason", "One table of rules.")
        project.commit()
    project.git("merge", "c", "--no-edit")
    assert [pin["function"] for pin in loaded(project)["complexity"]] == [
        "src/c.py::c",
        "src/z.py::z",
    ]
    assert project.gates("check").code == 0


def test_tidy_in_a_sparse_checkout_changes_only_what_it_read(project):
    project.move("src/b.py", "src/far/b.py")
    project.write({"src/far/deep.py": branchy("deep", 12, "deep")}).gates("init")
    project.commit().git("sparse-checkout", "set", "--no-cone", "/*", "!/src/far/")
    assert not (project.root / "src/far").exists()
    expected = [line for line in project.read(FILE).split("\n") if "::two" not in line]
    project.write({"src/r.py": branchy("one", 12, "left")})
    assert project.gates("tidy").code == 0
    assert project.read(FILE).split("\n") == expected
    project.git("sparse-checkout", "disable")
    assert project.gates("check").code == 0


def test_writers_with_different_temporary_folders_lose_nothing(project, tmp_path_factory):
    names = ["north", "south", "east", "west"]
    project.write({FILE: BATCH})
    for name in names:
        project.write(tangle(name))
    # Each writer pauses between its reading and its writing, so that they overlap.
    slow_gates = (
        "import os, sys, time; from pytest_gates.cli.main import main; "
        "os.fsync = lambda file: time.sleep(0.3); sys.exit(main(sys.argv[1:]))"
    )
    writers = []
    for name in names:
        folder = str(tmp_path_factory.mktemp(name))
        command = [sys.executable, "-c", slow_gates, "allow", name, "--reason", "One table."]
        environment = os.environ | dict.fromkeys(["TMPDIR", "TEMP", "TMP"], folder)
        writers.append(subprocess.Popen(command, env=environment))
    assert [writer.wait() for writer in writers] == [0] * len(names)
    pinned = {pin["function"] for pin in loaded(project)["complexity"]}
    assert pinned == {f"src/{name}.py::{name}" for name in names}
