import os

import pytest

from pytest_gates.core.config.finding import find_config
from pytest_gates.core.config.loading import load_config
from pytest_gates.core.errors import GatesError


@pytest.mark.parametrize(
    "table",
    ["tool.pytest-gates", "tool.pytest_gates", "tool.gate", "tool.gatse", "tools.gates", "gates"],
)
@pytest.mark.parametrize("beside", ["", "[tool.gates.originality]\n"])
def test_a_misspelt_table_is_an_error(tree, table, beside):
    tree.write({"pyproject.toml": f"[project]\n[{table}.complexity]\n{beside}"})
    with pytest.raises(GatesError, match=rf"pyproject.toml:2: \[{table}\] is not read"):
        load_config(tree.root)


def test_a_misspelt_table_fails_a_pytest_run(tree, pytester):
    tree.write({"pyproject.toml": "[tool.pytest-gates.originality]\n"})
    result = pytester.runpytest()
    assert result.ret == pytest.ExitCode.TESTS_FAILED
    result.stdout.fnmatch_lines(["*is not read, so its gates would not run*"])


@pytest.mark.parametrize(
    "text",
    ["[tool.gate]\nport = 1", '[tool.poetry.dependencies]\npytest-gates = {version = "*"}'],
)
def test_the_tables_of_other_tools_are_left_alone(tree, text):
    assert find_config(tree.write({"pyproject.toml": text}).root) is None


def test_an_unreadable_pyproject_is_named(tree):
    file = (
        tree.write({"pyproject.toml": "[tool.gates.originality]\n", "repo/.git": ""}).root
        / "pyproject.toml"
    )
    file.chmod(0)
    if os.access(file, os.R_OK):
        pytest.skip("this user can read any file")
    with pytest.raises(GatesError, match=r"pyproject.toml: cannot be read"):
        load_config(tree.root)
    assert find_config(tree.root / "repo") is None
