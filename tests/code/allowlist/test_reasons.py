import re
import shlex

import pytest

from pytest_gates.report.formats import FORMATS

from helpers import BOTH_GATES, CONFIG, allowlist, branchy, calls, copy

PAIR = ("a.py::total", "b.py::pasted")


@pytest.fixture
def red(tree):
    return tree.write({"pyproject.toml": BOTH_GATES, "a.py": copy(), "b.py": copy("pasted")})


def test_no_printed_command_runs_as_it_is(red):
    red.write({"c.py": branchy("one", 12), "d.py": branchy("two", 30, "other")})
    commands = re.findall(r"gates (allow [^`\n]+)", red.gates("check").out)
    assert len({shlex.split(command)[-1] for command in commands}) == 3
    for command in commands:
        refused = red.gates(*shlex.split(command))
        assert refused.code == 2
        assert "a good reason says" in refused.err
    assert not (red.root / "allowlist.yaml").exists()


@pytest.mark.parametrize("name", FORMATS)
def test_no_format_offers_a_reason(red, name):
    report = red.write({"c.py": branchy("one", 12)}).gates("check", "--format", name).out
    assert "on purpose" not in report
    assert report.count("--reason") <= report.count("why these") + report.count("why this")


@pytest.mark.parametrize(
    "reason",
    ["why these must stay apart", "Why these must stay apart.", "See <why these must stay apart>"],
)
def test_a_blank_that_was_only_touched_is_refused(red, reason):
    assert red.gates("allow", *PAIR, "--reason", reason).code == 2
    red.write({"allowlist.yaml": allowlist(PAIR).replace("Two on purpose.", reason)})
    assert "allowlist.yaml:5: error: " in red.gates("check").out


@pytest.mark.parametrize(
    "reason",
    [
        "Kept in one piece on purpose.",
        "Why these must stay apart: <b> and <i> are parsed differently.",
    ],
)
def test_written_reasons_pass(red, reason):
    assert red.gates("allow", *PAIR, "--reason", reason).code == 0
    assert red.gates("check").code == 0


@pytest.mark.parametrize(("old", "new"), [("a.py", "z.py"), ("z.py", "a.py")])
def test_the_function_to_reuse_is_the_one_that_was_there(tree, old, new):
    tree.write({"pyproject.toml": CONFIG, old: copy()}).commit().write({new: copy("pasted")})
    assert f"\nShare the code: reuse total ({old}:2). " in tree.gates("check").out


def test_of_several_originals_the_one_that_lacks_nothing_is_named(tree):
    tree.write({"a.py": calls("far", 30, ["x"]), "b.py": calls("near", 30)}).gates("init")
    tree.write({"c.py": calls("pasted", 30)})
    assert "reuse far (a.py:1)" in tree.gates("check").out


def test_a_fold_names_its_originals(tree):
    source = "".join(calls(name, 0, [f"{name}{n}" for n in range(9)]) for name in "fgh")
    tree.write({"pyproject.toml": CONFIG, "a.py": source}).commit().write({"b.py": source})
    assert "Share the code of f (a.py:1), g (a.py:12)" in tree.gates("check").out


def test_a_complex_function_is_first_to_be_split(red):
    assert "\nSplit one (c.py:1). " in red.write({"c.py": branchy("one", 12)}).gates("check").out
