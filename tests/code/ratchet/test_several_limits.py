"""A function that is over several limits is one failure, wherever it is shown."""

import pytest

from pytest_gates.tools.editor.buffers import OpenFiles
from pytest_gates.tools.editor.questions import Questions

from helpers import branchy, filled_in

LIMITS = "[tool.gates.complexity]\nmax = 4\n[tool.gates.cognitive]\nmax = 3\n"
BOTH = "has complexity 6 (B), over the limit of 4, and cognitive complexity 5, over the limit of 3"


@pytest.fixture
def project(tree):
    return tree.write({"pyproject.toml": LIMITS, "src/a.py": branchy("route", 6)})


@pytest.mark.parametrize("name", ["text", "markdown", "html", "github", "gitlab", "sarif"])
def test_each_format_says_it_once(project, name):
    outcome = project.gates("check", "--format", name)
    assert outcome.code == 1
    assert BOTH in outcome.out
    assert "route has cognitive" not in outcome.out


def test_each_gate_keeps_its_verdict_and_its_row(project):
    gates = project.gates("check", "--format", "json").json["gates"]
    assert [[row["score"] for row in gate["findings"]] for gate in gates] == [[6], [5]]
    assert project.gates("check", "complexity").code == 1
    assert "fail: route has cognitive complexity 5" in project.gates("check", "cognitive").out


def test_the_one_printed_command_clears_both(project):
    [command] = [line for line in project.gates("check").out.splitlines() if "gates allow" in line]
    project.gates(*filled_in(command))
    assert project.gates("check").code == 0


def test_a_failure_is_not_joined_to_a_warning(project):
    project.edit("pyproject.toml", "max = 4", 'max = 4\nlevel = "warn"')
    assert "fail: route has cognitive complexity 5" in project.gates("check").out


@pytest.mark.parametrize("flags", [(), ("-n", "2")])
def test_pytest_says_it_once(project, pytester, flags):
    text = pytester.runpytest("-rN", *flags).stdout.str()
    assert text.count(": fail: ") == 1
    assert BOTH in text
    assert "Listed with another limit's failures: route" in text


def test_a_test_that_runs_alone_lists_it(project, pytester):
    result = pytester.runpytest("pyproject.toml::cognitive")
    result.assert_outcomes(failed=1)
    assert "fail: route has cognitive complexity 5" in result.stdout.str()


def test_the_editor_and_an_agent_hear_it_once(project):
    file = project.root / "src/a.py"
    files = OpenFiles()
    files.put(file, file.read_text())
    assert [note.remark.message for note in files.review().notes[file]] == [f"route {BOTH}"]

    answer = Questions(project.root).check_draft(branchy("draft", 6), None)
    assert answer.count(": fail: ") == 1
    assert BOTH in answer


def test_history_counts_it_once(project):
    project.write({"src/a.py": branchy("route", 2)}).commit()
    project.write({"src/a.py": branchy("route", 6)}).commit()
    report = project.gates("history", "--last", 1, "--format", "json").json
    assert [found["message"] for found in report["commits"][0]["findings"]] == [f"route {BOTH}"]
    assert [(cause["findings"], cause["alone"]) for cause in report["causes"]] == [(1, 0)]
