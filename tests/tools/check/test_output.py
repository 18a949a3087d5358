import io
import json
import subprocess
import sys

import pytest

from pytest_gates.core.words import shell_word

from helpers import BOTH_GATES, branchy, copy

GATES = "import sys; from pytest_gates.cli.main import main; sys.exit(main())"
REVERSED_AND_RERUN = """
import pytest
from _pytest.runner import runtestprotocol

def pytest_collection_modifyitems(items):
    items.reverse()

def pytest_runtest_protocol(item):
    for report in runtestprotocol(item, log=False):
        if report.failed:
            report.outcome = "rerun"
            item.ihook.pytest_runtest_logreport(report=report)

def pytest_report_teststatus(report):
    if report.outcome == "rerun":
        return "rerun", "R", "RERUN"
"""


@pytest.fixture
def red(tree):
    return tree.write({"pyproject.toml": BOTH_GATES, "src/a.py": copy() + branchy("größe", 11)})


@pytest.mark.skipif(sys.platform == "win32", reason="has no /dev/stdout")
@pytest.mark.parametrize(
    "command",
    [
        ["-c", GATES, "check", "--format=github", "--output=/dev/stdout"],
        ["-m", "pytest", "-q", "--gates-report=github:/dev/stdout"],
    ],
    ids=["gates", "pytest"],
)
def test_a_report_is_added_to_a_redirected_stream(red, command):
    with red.write({"log.txt": "earlier\n"}).root.joinpath("log.txt").open("a") as log:
        assert subprocess.run([sys.executable, *command], stdout=log).returncode == 1
    assert red.read("log.txt").startswith("earlier\n")
    assert "\n::error file=src/a.py," in red.read("log.txt")


def test_a_failure_that_goes_to_a_file_is_not_silent(red):
    assert red.gates("check", "--output", "out.txt").err == "failed: the report is in out.txt\n"
    assert red.gates("check", "--output", "-").err == ""


def test_a_dash_is_standard_output_under_pytest(red, pytester):
    pytester.runpytest("-q", "--gates-report=github:-").stdout.fnmatch_lines(["::error file=*"])
    assert not (red.root / "-").exists()


def test_a_source_is_not_overwritten_by_name_or_through_a_link(red, pytester):
    source = red.read("src/a.py")
    (red.root / "report.txt").symlink_to("src/a.py")
    for path in ("src/a.py", "report.txt"):
        assert pytester.runpytest(f"--gates-report=json:{path}").ret == pytest.ExitCode.USAGE_ERROR
        assert red.gates("check", "--output", path).code == 2
    assert red.read("src/a.py") == source


def test_a_file_that_the_command_names_is_not_overwritten(tree):
    outcome = tree.write({"run.json": "[]"}).gates("trace", "run.json", "--output", "./run.json")
    assert "will not be overwritten" in outcome.err
    assert (outcome.code, tree.read("run.json")) == (2, "[]")


def test_a_file_found_in_a_named_folder_is_not_overwritten(tree):
    step = '{"tool": "ls", "arguments": {}, "result": "a"}'
    outcome = tree.write({"logs/a.json": step}).gates("trace", "logs", "--output", "logs/a.json")
    assert "this run uses that file" in outcome.err
    assert (outcome.code, tree.read("logs/a.json")) == (2, step)


@pytest.mark.parametrize("script", ["#!/usr/bin/python\nimport os\n", "import os\n"])
def test_a_scanned_file_with_no_extension_is_not_overwritten(tree, script):
    tree.write({"gates.toml": 'paths = ["tool"]\n[originality]', "tool": script})
    assert tree.report("--output", "tool").code == 2
    assert tree.read("tool") == script


@pytest.mark.parametrize("command", [["check"], ["review", "--since", "HEAD"]])
@pytest.mark.parametrize("name", ["report.json", "src/report"])
def test_an_earlier_report_is_replaced(red, command, name):
    red.commit()
    for _ in range(2):
        assert "overwritten" not in red.gates(*command, "--format", "json", "--output", name).err


def test_a_configured_spec_is_not_overwritten(tree, pytester):
    tree.write({"gates.toml": '[spec]\nfiles = ["spec.json"]', "spec.json": "{}"})
    assert "will not be overwritten" in tree.gates("check", "--output", "spec.json").err
    pytester.runpytest("--gates-report=json:spec.json").stdout.fnmatch_lines(["*not be overw*"])
    assert tree.read("spec.json") == "{}"


def test_a_closed_standard_output_matters_only_if_the_report_goes_there(red, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", None)
        lost, saved = red.gates("check"), red.gates("check", "--output", "report.txt")
    assert lost.err == "error: the report cannot be written: standard output is closed\n"
    assert (lost.code, saved.code) == (2, 1)


def test_a_redirected_report_is_utf8_in_any_locale(red, monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), "cp1252")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stream)
        red.gates("check")
    assert "größe".encode() in stream.buffer.getvalue()


def test_shuffled_and_rerun_gates_give_the_same_report(red, pytester):
    flags = ("--gates-required", "--gates-report=json:report.json")
    pytester.runpytest(*flags)
    plain = red.read("report.json")
    red.write({"conftest.py": REVERSED_AND_RERUN, "report.json": ""})
    assert pytester.runpytest(*flags).parseoutcomes()["rerun"] == 1
    rerun = json.loads(red.read("report.json"))
    statuses = [
        [(gate["gate"], gate["status"]) for gate in report["gates"]]
        for report in (json.loads(plain), rerun)
    ]
    assert statuses == [[("originality", "passed"), ("complexity", "failed")]] * 2


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        ("src/größe.py::f", "src/größe.py::f"),
        ("my pkg/a&b.py::f#2", '"my pkg/a&b.py::f#2"'),
        ("--allowlist=a.yaml", '"--allowlist=a.yaml"'),
        ("a b\\", '"a b\\\\"'),
        ('$(x)"%P%', r'"\u0024(x)\u0022\u0025P%"'),
    ],
)
def test_words_are_quoted_for_the_shells_of_windows(word, quoted, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        spelt = shell_word(word)
    assert spelt == quoted
