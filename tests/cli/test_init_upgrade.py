import tomllib
from functools import partial
from itertools import combinations
from typing import NamedTuple

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_gates.code.originality.gate import OriginalityGate
from pytest_gates.code.ratchet.gate import RatchetGate
from pytest_gates.code.ratchet.metric import COMPLEXITY
from pytest_gates.core.config.editing import ConfigFile
from pytest_gates.tools.allowlist.new_failures import new_parts
from pytest_gates.tools.init import adopt

from helpers import branchy, copy

ADOPTED = "[tool.gates.originality]\nfail = 0.90\n\n[tool.gates.complexity]\nmax = 10\n"
BLOCK = "".join(f"    row.field{n} = clean{n}(row.raw{n}, rate)\n" for n in range(10))


def holder(name, own):
    """A function with the pasted block, and enough of its `own` to be no near-copy."""
    rest = "".join(f"    {own}{n}(row.{own}_part{n})\n" for n in range(25))
    return f"def {name}(row, rate):\n{BLOCK}{rest}\n"


PASTED = {"src/a.py": holder("first", "load"), "src/b.py": holder("second", "save")}


@pytest.fixture(autouse=True)
def recommended(monkeypatch):
    monkeypatch.setattr(OriginalityGate, "recommended_settings", {"fail": 0.9, "blocks": "fail"})
    monkeypatch.setattr(adopt, "RECOMMENDED_TOP_SETTINGS", {})
    complexity = partial(RatchetGate, COMPLEXITY, recommended_settings={"max": 10})
    gates = {"originality": OriginalityGate, "complexity": complexity}
    monkeypatch.setattr(
        adopt, "code_gates", lambda config: {name: gate(config) for name, gate in gates.items()}
    )


@pytest.fixture
def project(tree):
    return tree.write(PASTED | {"pyproject.toml": ADOPTED, "allowlist.yaml": "version: 1\n"})


def pins(tree, section="originality"):
    entries = yaml.safe_load(tree.read("allowlist.yaml")).get(section) or []
    assert all(entry["inherited"] for entry in entries)
    return sorted([name.split("::")[1] for name in entry["functions"]] for entry in entries)


def files(tree):
    return tree.read("pyproject.toml"), tree.read("allowlist.yaml")


def test_it_adds_the_setting_pins_what_that_finds_and_then_rests(project):
    outcome = project.gates("init", "--upgrade")
    assert 'Added to pyproject.toml: [tool.gates.originality] blocks = "fail"' in outcome.out
    assert "originality: pinned 1 group" in outcome.out
    assert pins(project) == [["first", "second"]]
    assert project.gates("check").code == 0
    before = files(project)
    project.write({"src/c.py": holder("third", "send")})
    assert "nothing was changed" in project.gates("init", "--upgrade").out
    assert files(project) == before
    assert project.gates("check").code == 1


def test_what_failed_before_goes_on_failing(project):
    project.write({"src/c.py": copy("one") + copy("two") + branchy("parse", 14)})
    outcome = project.gates("init", "--upgrade")
    assert outcome.out.count("not pinned: 1 finding that failed already") == 2
    assert (pins(project), pins(project, "complexity")) == ([["first", "second"]], [])
    assert [project.gates("check", gate).code for gate in ("originality", "complexity")] == [1, 1]


def test_a_new_finding_does_not_launder_a_failing_pair_inside_it(project):
    project.write({"src/c.py": holder("pasted", "load")}).gates("init", "--upgrade")
    assert pins(project) == [["first", "second"], ["second", "pasted"]]
    assert project.gates("check").code == 1


@pytest.mark.parametrize("more", [{}, {"src/c.py": holder("pasted", "load")}])
def test_a_run_that_died_between_its_writes_is_finished_by_the_next(project, monkeypatch, more):
    code_before = project.write(more).gates("check").code
    with monkeypatch.context() as patch:
        patch.setattr(ConfigFile, "save", lambda self: None)
        project.gates("init", "--upgrade")
    pinned = pins(project)
    assert pinned
    assert project.gates("check").code == code_before
    project.gates("init", "--upgrade")
    assert 'blocks = "fail"' in project.read("pyproject.toml")
    assert pins(project) == pinned


@pytest.mark.parametrize("line", ['blocks = "off"', 'Blocks = "info"'])
def test_a_value_that_the_user_set_stays(project, line):
    project.write({"pyproject.toml": ADOPTED.replace("0.90", f"0.95\n{line}")})
    before = files(project)
    assert project.gates("init", "--upgrade").code == 0
    assert files(project) == before


def test_a_gate_that_was_left_off_stays_off_and_a_later_one_is_added(project, monkeypatch):
    project.write({"pyproject.toml": "[tool.gates.originality]\n", "src/c.py": branchy("f", 14)})
    project.gates("init", "--upgrade")
    assert "complexity" not in "".join(files(project))
    monkeypatch.setattr(adopt, "_FIRST_GATES", ("originality",))
    assert "--upgrade" in project.gates("init").out
    assert "complexity" not in "".join(files(project))
    assert "complexity: pinned 1 function" in project.gates("init", "--upgrade").out
    assert project.gates("check", "complexity").code == 0


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_comments_layout_and_line_ends_stay(project, newline):
    before = "# Ours\n[tool.gates.originality]\nfail=0.90  # why\n\n# Lint\n[tool.ruff]\nx = nan"
    project.write({"pyproject.toml": before.replace("\n", newline).encode()})
    project.gates("init", "--upgrade")
    after = before.replace("# why\n", '# why\nblocks = "fail"\n')
    assert (project.root / "pyproject.toml").read_bytes() == after.replace("\n", newline).encode()


@pytest.mark.parametrize(
    "text",
    [
        "[tool.gates]\noriginality = { fail = 0.9 }  # mine\n",
        "[tool.gates]\noriginality = {}  # mine\n",
        "[tool.gates]\noriginality.fail = 0.9  # mine\n\n[tool.ruff]\n",
        "[tool]\ngates = { originality = { fail = 0.9 } }  # mine\n",
        "[tool]\ngates = { originality.fail = 0.9 }  # mine\n",
        "[tool]\ngates.originality.fail = 0.9  # mine\ngates.paths = ['src']\n",
        "tool.gates.originality.fail = 0.9  # mine\n[project]\nname = 'x'\n",
        "[tool.gates.originality]  # mine\n[project]\nname = 'x'\n[tool.gates]\npaths = ['src']\n",
        "[tool.gates.originality]\r\nfail = 0.9  # mine\n",
        "[tool.gates.originality]\nfail = 0.9  # mine",
    ],
)
def test_every_way_to_write_a_table_takes_keys_and_tables(project, monkeypatch, text):
    monkeypatch.setattr(adopt, "RECOMMENDED_TOP_SETTINGS", {"stale": "warn"})
    monkeypatch.setattr(adopt, "_FIRST_GATES", ("originality",))
    outcome = project.write({"pyproject.toml": text.encode()}).gates("init", "--upgrade")
    assert outcome.code == 0, outcome.err
    after = project.read("pyproject.toml")
    table = tomllib.loads(after)["tool"]["gates"]
    assert table["originality"] == {"fail": 0.9, "blocks": "fail"}
    assert (table["stale"], table["complexity"]) == ("warn", {"max": 10})
    assert "  # mine" in after


def test_top_level_keys_reach_gates_toml_by_init_and_by_upgrade(tree, monkeypatch):
    monkeypatch.setattr(adopt, "RECOMMENDED_TOP_SETTINGS", {"stale": "warn"})
    assert "--upgrade" not in tree.write(PASTED).gates("init").out
    monkeypatch.setattr(adopt, "RECOMMENDED_TOP_SETTINGS", {"stale": "fail", "include-tests": True})
    tree.write({"src/test_a.py": copy("test_one") + copy("test_two")}).gates("init", "--upgrade")
    assert tree.read("gates.toml").startswith('stale = "warn"\ninclude-tests = true\n\n[orig')
    assert pins(tree) == [["first", "second"], ["test_one", "test_two"]]


def test_plain_init_mentions_it_only_while_there_is_something_to_add(project):
    before = files(project)
    assert "`gates init --upgrade` would add" in project.gates("init").out
    assert files(project) == before
    project.gates("init", "--upgrade")
    assert "--upgrade" not in project.gates("init").out


@pytest.mark.parametrize(
    ("changes", "arguments", "message"),
    [
        ({"pyproject.toml": "[project]\n"}, [], "not set up here"),
        ({"pyproject.toml": "[tool.gates.registry]\n"}, [], "not set up here"),
        ({"src/bad.py": "def"}, [], "nothing was written"),
        (
            {"pyproject.toml": "[tool.gates]\ninclude-tests\xa0= true\n" + ADOPTED},
            [],
            "needs [tool.gates.o",
        ),
        ({}, ["src"], "set `paths`"),
    ],
)
def test_a_refusal_says_why_and_writes_nothing(project, changes, arguments, message):
    before = files(project.write(changes))
    outcome = project.gates("init", "--upgrade", *arguments)
    assert (outcome.code, files(project)) == (2, before)
    assert message in outcome.err


class Function(NamedTuple):
    id: int


GROUPS = st.lists(st.sets(st.builds(Function, st.integers(0, 7)), min_size=2), max_size=4)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(new=GROUPS, old=GROUPS)
def test_the_pins_hold_exactly_the_pairs_that_are_new(new, old):
    def pairs(groups):
        return {pair for group in groups for pair in combinations(sorted(group), 2)}

    parts = new_parts([tuple(sorted(group)) for group in new], [tuple(group) for group in old])
    assert pairs(parts) == pairs(new) - pairs(old)
