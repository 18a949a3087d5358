import pytest

from helpers import CONFIG, copy, filled_in


@pytest.fixture
def top(tree):
    """Two projects. Each has a function that the other repeats, and `b` repeats it itself."""
    return tree.write(
        {
            "a/pyproject.toml": CONFIG,
            "a/src/one.py": copy(),
            "b/pyproject.toml": CONFIG,
            "b/src/two.py": copy() + copy("pasted"),
            "tests/fixture/pyproject.toml": CONFIG,
        }
    )


def printed_command(text):
    return filled_in(next(line for line in text.splitlines() if line.startswith("  gates ")))


def test_check_runs_each_project_and_its_command_works_from_the_top(top):
    outcome = top.gates("check")
    assert outcome.code == 1
    assert "b/src/two.py:2: fail" in outcome.out
    assert "a/originality" in outcome.out
    assert top.gates(*printed_command(outcome.out)).code == 0
    assert top.gates("check").code == 0


def test_a_broken_project_does_not_hide_the_others(top):
    outcome = top.write({"a/pyproject.toml": CONFIG + "fial = 1\n"}).gates("check")
    assert outcome.code == 2
    assert "a/pyproject.toml:2" in outcome.out
    assert "b/src/two.py:" in outcome.out


def test_allow_all_and_tidy_work_on_each_project(top):
    assert top.gates("allow", "--all", "--reason", "They serve two contracts.").code == 0
    assert top.gates("check").code == 0
    top.write({"b/src/two.py": copy()})
    assert top.gates("tidy").code == 0
    assert "pasted" not in top.read("b/allowlist.yaml")


def test_a_folder_that_is_not_there_is_refused(top):
    outcome = top.gates("-C", "c", "check")
    assert outcome.code == 2
    assert "'c' is not a folder" in outcome.err


def test_pytest_reports_each_project_from_where_it_started(top, pytester):
    top.write({"a/src/two.py": top.read("b/src/two.py"), "a/src/one.py": ""})
    result = pytester.runpytest(
        "a", "b", "--gates-report=github:r.gh", "--gates-report=html:r.html"
    )
    files = [line.split(",")[0] for line in top.read("r.gh").splitlines()]
    assert files == ["::error file=a/src/two.py", "::error file=b/src/two.py"]
    assert "price" in top.read("r.html")
    assert top.gates(*printed_command(result.stdout.str())).code == 0
    pytester.runpytest("a", "b").assert_outcomes(passed=1, failed=1)


def test_every_path_in_the_json_report_starts_at_the_top(top):
    gate = top.gates("check", "--format", "json").json["gates"][1]
    assert gate["project"] == "b"
    (finding,) = gate["findings"]
    assert [function["path"] for function in finding["functions"]] == ["b/src/two.py"] * 2
    assert {function["id"].partition("::")[0] for function in finding["functions"]} == {
        "src/two.py"
    }
    (message,) = gate["messages"]
    assert [row.partition(":")[0] for row in message["detail"]] == ["b/src/two.py"] * 2
    assert message["advice"][1].startswith("  gates -C b allow src/two.py::")


def test_the_page_compares_code_under_its_path_from_the_top(top):
    page = top.gates("check", "--format", "html").out
    assert page.count("<dd><code>b/src/two.py:") == 2


def test_many_failures_end_with_one_command_that_accepts_them_from_the_top(top):
    top.write({f"{name}/src/two.py": copy() + copy("pasted") for name in "acd"})
    top.write({f"{name}/pyproject.toml": CONFIG for name in "cd"})
    assert "none of these 4 findings" in top.gates("check").out.splitlines()[-1]


def test_advice_names_a_function_by_its_path_from_the_top(top):
    top.write({"a/pyproject.toml": "[tool.gates.complexity]\nmax = 2\n"})
    text = top.gates("check").out
    assert "Split total (a/src/one.py:2)." in text
    assert "reuse pasted (b/src/two.py:9)." in text
