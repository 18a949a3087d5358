"""A gate on a number of the project's own."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

EXAMPLE = Path(__file__).parents[3] / "examples" / "function_length"
OFFER = "[{'name': 'length', 'score': score, 'max': 3}]"


def lines(name, length):
    return f"def {name}(x):\n" + "".join(f"    x.{name}{n}()\n" for n in range(length - 1))


def hook(body="return len(node.body) + 1", offer=OFFER):
    return f"def score(node):\n    {body}\n\ndef pytest_gates_metrics():\n    return {offer}\n"


@pytest.fixture
def project(tree):
    files = {"conftest.py": hook(), "gates.toml": "[length]\n", "src/a.py": lines("load", 5)}
    return tree.write(files)


def limits(tree):
    listed = yaml.safe_load(tree.read("allowlist.yaml"))
    holders = [listed, *listed.get("inherited", [])]
    return [pin["limit"] for holder in holders for pin in holder.get("length") or []]


def test_the_example_goes_from_a_failure_to_a_pin_with_slack_and_is_tightened(tree):
    shutil.copytree(EXAMPLE, tree.root, dirs_exist_ok=True)
    assert "length: passed: none over 6; 1 function scored" in tree.gates("check").out
    outcome = tree.write({"src/a.py": lines("load", 9)}).gates("check", "code")
    assert outcome.code == 1
    assert "src/a.py:1: fail: load has length 9, over the limit of 6" in outcome.out
    tree.gates("allow", "load", "--reason", "One step a line.")
    assert tree.write({"src/a.py": lines("load", 10)}).gates("check").code == 0
    assert tree.write({"src/a.py": lines("load", 11)}).gates("check").code == 1
    tree.write({"src/a.py": lines("load", 8)}).move("src/a.py", "src/b.py")
    assert "limit 9, now 8" in tree.gates("log").out
    tree.gates("tidy")
    assert limits(tree) == [8]


def test_it_is_a_pytest_item_and_the_conftest_runs_once(project, pytester):
    project.write({"conftest.py": hook() + "with open('runs', 'a') as file: file.write('x')\n"})
    result = pytester.runpytest("-v")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["gates.toml::length FAILED*"])
    assert project.read("runs") == "x"


@pytest.mark.parametrize("kind", ["json", "sarif", "github", "gitlab", "markdown", "html"])
def test_every_report_has_the_finding(project, kind):
    assert "load has length 5" in project.gates("check", "--format", kind).out


@pytest.mark.parametrize("config", [None, "[length]\n"])
def test_init_writes_the_table_and_the_pins(project, config):
    if config is None:
        (project.root / "gates.toml").unlink()
    assert "length: pinned 1 function over 3" in project.gates("init").out
    assert limits(project) == [5]
    assert "length: passed: 1 allowed" in project.gates("check").out


def test_it_is_off_without_its_table_until_init_adds_one(project):
    project.write({"gates.toml": "[complexity]\n"})
    assert project.gates("check").code == 0
    assert "length: pinned 1 function over 3" in project.gates("init").out
    assert limits(project) == [5]


def test_history_replays_it(project):
    project.commit().write({"src/a.py": lines("load", 6)}).commit()
    assert "load has length 6" in project.gates("history", "--format", "json").out


def test_the_log_reports_a_raised_max_and_a_removed_gate(project):
    project.gates("allow", "load", "--reason", "One step a line.")
    project.commit().write({"gates.toml": "[length]\nmax = 9\n"})
    assert "length max went from 3 to 9" in project.gates("log", "--since", "HEAD").out
    project.write({"gates.toml": "[complexity]\n", "conftest.py": "", "allowlist.yaml": ""})
    assert "the length table was removed" in project.gates("log", "--since", "HEAD").out


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"gates.toml": "[lenght]"}, "did you mean 'length'?"),
        ({"gates.toml": "[length]\nslak = 1"}, "did you mean 'slack'?"),
        ({"gates.toml": "[complexty]", "conftest.py": hook() + "1/0"}, "mean 'complexity'?"),
        ({"conftest.py": hook("1/0")}, "src/a.py:1: error: cannot score load for length: score()"),
        ({"conftest.py": hook("raise SystemExit(0)")}, "score() raised SystemExit"),
        ({"conftest.py": hook("pass")}, "returned None, which is not a number"),
        ({"conftest.py": hook("return True")}, "returned True, which is not a number"),
        ({"conftest.py": hook("return float('nan')")}, "returned NaN"),
        ({"conftest.py": hook(offer="1/0")}, "pytest_gates_metrics failed: ZeroDivisionError"),
        ({"conftest.py": hook(offer=OFFER[1:-1])}, "expected a list of dicts"),
        ({"conftest.py": hook(offer=OFFER + " * 2")}, "the name 'length' is taken"),
        ({"conftest.py": hook().replace("'length'", "'paths'")}, "the name 'paths' is taken"),
        ({"conftest.py": hook().replace("'length'", "'A b'")}, "expected a lower-case letter"),
        ({"conftest.py": hook().replace(": score", ": 1")}, "expected a function"),
    ],
)
def test_a_mistake_is_a_clear_error(project, files, message):
    outcome = project.write(files).gates("check")
    assert outcome.code == 2
    assert message in outcome.out


@pytest.mark.parametrize(("score", "code"), [("3.0", 0), ("3.01", 1)])
def test_a_fraction_stays_on_its_side_of_the_limit(project, score, code):
    assert project.write({"conftest.py": hook(f"return {score}")}).gates("check").code == code


def test_scores_follow_the_file_and_the_function(project):
    assert project.gates("check").out == project.gates("check").out
    assert "length 6" in project.write({"src/a.py": lines("load", 6)}).gates("check").out
    assert "length 7" in project.edit("conftest.py", "+ 1", "+ 2").gates("check").out


def test_a_function_that_looks_outside_is_never_cached(project):
    project.write({"conftest.py": hook("with open('n') as file: return int(file.read())")})
    assert "length 7" in project.write({"n": "7"}).gates("check").out
    assert "length 8" in project.write({"n": "8"}).gates("check").out


def test_a_config_without_such_a_table_loads_no_plugin(project):
    project.write({"gates.toml": "[complexity]\n[cognitive]\n"})
    script = (
        "from pytest_gates.cli.main import main; import sys; main(['check']); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "cognitive: passed" in done.stdout
    assert "pytest_gates.core.hooks" not in done.stdout
