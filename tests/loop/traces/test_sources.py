"""Where traces and their formats come from: folders, pipes, the config and the hook."""

import io
import json

import pytest

from pytest_gates.core.documents import json_lines

from helpers import packed, tool_steps

STUCK, FINE = ("\n".join(map(json.dumps, tool_steps(tools))) for tools in ("aaa", "abc"))
TALK = '{"role": "user", "content": "hello"}'
ROBOT = '{"move": "north"}\n' * 3
CONFTEST = """
from pytest_gates.loop import TraceStep, TraceFormat

class Robot(TraceFormat):
    def recognises(self, item):
        return "move" in item

    def read(self, item):
        self.trace.run.add(TraceStep("move", item["move"], "wall", self.trace.line))

def pytest_gates_trace_formats():
    return [Robot]
"""


def test_a_folder_is_read_with_those_below_it(tree):
    files = {"a.jsonl": FINE, "b/c.jsonl.gz": packed(STUCK.encode()), "d.jsonl": TALK}
    files |= {"notes.md": "x", "b/agent-1.meta.json": '{"agentType": "x"}'}
    outcome = tree.write({f"runs/{name}": text for name, text in files.items()}).gates(
        "trace", "runs"
    )
    assert outcome.code == 1
    assert [line.split(": ")[:2] for line in outcome.out.splitlines()[-3:]] == [
        ["runs/a.jsonl", "passed"],
        ["runs/b/c.jsonl.gz", "failed"],
        ["runs/d.jsonl", "skipped"],
    ]


@pytest.mark.parametrize("files", [{"runs/a.md": "x"}, {"runs/a.jsonl": TALK}])
def test_a_folder_with_nothing_to_check_is_no_pass(tree, files):
    outcome = tree.write(files).gates("trace", "runs")
    assert outcome.code == 2
    assert "nothing to check" in outcome.out


@pytest.mark.parametrize(
    ("names", "data", "expected"),
    [
        (["-"], STUCK.encode("utf-16"), "<stdin>:3: fail"),
        ([], packed(STUCK.encode()), "<stdin>:3: fail"),
        (["-"], b" " * 3_000_000, "over the limit"),
    ],
    ids=["named", "packed", "too long"],
)
def test_standard_input_is_read_as_a_file_is(tree, monkeypatch, names, data, expected):
    monkeypatch.setattr(json_lines, "MAX_UNPACKED_BYTES", 1_000_000)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert expected in tree.gates("trace", *names).out


def test_the_configured_files_are_checked_by_the_stagnation_settings(tree):
    config = '[traces]\nfiles = ["runs/*"]\n'
    tree.write({"gates.toml": config, "runs/a.jsonl": STUCK})
    assert tree.gates("check", "traces").code == 1
    assert tree.write({"gates.toml": config + "[stagnation]\nrepeats = 4"}).gates("check").code == 0
    outcome = tree.write({"gates.toml": '[traces]\nfiles = ["gone"]'}).gates("check")
    assert outcome.code == 2
    assert "'gone' matches no file" in outcome.out


def test_items_and_the_fixture_know_a_format_from_conftest(pytester):
    pytester.makeconftest(CONFTEST)
    pytester.makefile(".toml", gates="[traces]")
    pytester.makefile(".jsonl", **{"traces/fine": FINE, "traces/robot": ROBOT})
    pytester.makepyfile("def test_it(stagnation): stagnation.assert_progressing([{'move': 1}])")
    result = pytester.runpytest()
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*robot.jsonl:3*spinning*", "FAILED traces/robot.jsonl::traces*"])


def test_the_command_knows_a_format_from_conftest_and_refuses_what_is_none(tree):
    assert tree.write({"conftest.py": CONFTEST, "r": ROBOT}).gates("trace", "r").code == 1
    outcome = tree.write({"conftest.py": CONFTEST.replace("[Robot]", "[3]")}).gates("trace", "r")
    assert outcome.code == 2
    assert "returned 3; expected a subclass of TraceFormat" in outcome.err
