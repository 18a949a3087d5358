import tomllib

import pytest
import yaml

from helpers import branchy, copy

CODE = {"src/a.py": copy("one") + copy("two") + branchy("parse", 26)}
ALL_ON = {"originality": {}, "complexity": {}, "cognitive": {}}


def pins(tree, section):
    written = yaml.safe_load(tree.read("allowlist.yaml"))
    assert not written.get(section)
    return sum(len(batch.get(section, [])) for batch in written["inherited"])


def test_it_writes_only_what_is_particular_to_the_project(tree):
    assert tree.write(CODE).gates("init", "src", "--exclude", "old/").code == 0
    written = tomllib.loads(tree.read("gates.toml"))
    assert written == {"paths": ["src"], "exclude": ["old/"], **ALL_ON}
    assert tree.gates("check").code == 0


def test_an_adopted_project_gets_the_gates_that_it_lacks_and_hides_no_failure(tree):
    tree.write(CODE | {"gates.toml": "[originality]\n", "allowlist.yaml": "version: 1\n"})
    assert "complexity: pinned 1 function" in tree.gates("init").out
    assert (pins(tree, "originality"), pins(tree, "complexity")) == (0, 1)
    assert [tree.gates("check", gate).code for gate in ALL_ON] == [1, 0, 0]
    assert "already set up" in tree.gates("init").out


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_comments_layout_and_line_ends_stay(tree, newline):
    before = "# Ours\n[tool.gates.originality]\nfail=0.90  # why\n\n# Lint\n[tool.ruff]\nx = nan"
    tree.write(CODE | {"pyproject.toml": before.replace("\n", newline).encode()}).gates("init")
    after = before + "\n\n[tool.gates.complexity]\n\n[tool.gates.cognitive]\n"
    assert tree.read("pyproject.toml") == after.replace("\n", newline)


@pytest.mark.parametrize(
    "text",
    [
        "[tool.gates]\noriginality = { fail = 0.9 }  # mine\n",
        "[tool.gates]\noriginality.fail = 0.9  # mine\n\n[tool.ruff]\n",
        "[tool]\ngates = { originality = { fail = 0.9 } }  # mine\n",
        "[tool]\ngates = { originality.fail = 0.9 }  # mine\n",
        "[tool]\ngates.originality.fail = 0.9  # mine\n",
        "tool.gates.originality.fail = 0.9  # mine\n[project]\nname = 'x'\n",
        "[tool.gates.originality]\r\nfail = 0.9  # mine\n",
        "[tool.gates.originality]\nfail = 0.9  # mine",
    ],
)
def test_every_way_to_write_the_config_takes_more_tables(tree, text):
    outcome = tree.write(CODE | {"pyproject.toml": text.encode()}).gates("init")
    assert outcome.code == 0, outcome.err
    after = tree.read("pyproject.toml")
    assert tomllib.loads(after)["tool"]["gates"] == ALL_ON | {"originality": {"fail": 0.9}}
    assert "  # mine" in after
