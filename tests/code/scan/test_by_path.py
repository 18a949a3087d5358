import pytest

from helpers import BOTH_GATES, branchy, copy


def project(tree, settings, files):
    return tree.write({"pyproject.toml": BOTH_GATES + settings, **files})


def override(paths, settings):
    return f"[[tool.gates.overrides]]\npaths = {paths!r}\n{settings}\n"


def failing_paths(tree):
    lines = tree.gates("check").out.splitlines()
    return [line.partition(":")[0] for line in lines if ": fail: " in line]


@pytest.mark.parametrize(
    ("settings", "failing"),
    [
        ("complexity = {max = 20}", ["src/b.py"]),
        ('complexity = {level = "warn"}', ["src/b.py"]),
        ("complexity = {max = 11}", ["src/b.py", "src/parser/a.py"]),
    ],
)
def test_an_override_holds_for_its_paths_alone(tree, settings, failing):
    files = {"src/parser/a.py": branchy("a", 12), "src/b.py": branchy("b", 13, "other")}
    project(tree, override(["parser/"], settings), files)
    assert failing_paths(tree) == failing


def test_an_override_may_be_stricter_and_the_later_one_wins(tree):
    settings = override(["src/"], "complexity = {max = 3}")
    settings += override(["b.py"], "complexity = {max = 9}")
    project(tree, settings, {"src/a.py": branchy("a", 5), "src/b.py": branchy("b", 5, "other")})
    assert failing_paths(tree) == ["src/a.py"]


@pytest.mark.parametrize("settings", ['{level = "warn"}', "{min-nodes = 60}"])
def test_copies_fail_only_between_files_that_fail(tree, settings):
    files = {"src/a.py": copy("a"), "src/legacy/b.py": copy("b")}
    project(tree, override(["legacy/"], f"originality = {settings}"), files)
    assert tree.gates("check").code == 0
    tree.write({"src/c.py": copy("c")})
    assert tree.gates("check").code == 1


def test_an_override_that_matches_nothing_warns(tree):
    project(tree, override(["gone/"], "complexity = {max = 20}"), {"src/a.py": copy()})
    assert (
        "pyproject.toml:5: warn: the override for gone/ matches no file" in tree.gates("check").out
    )


def test_a_key_of_the_whole_search_cannot_differ_by_path(tree):
    project(tree, override(["a.py"], "originality = {fail = 1.0}"), {"src/a.py": copy()})
    outcome = tree.gates("check")
    assert outcome.code == 2
    assert "pyproject.toml:7: error: fail cannot differ by path" in outcome.text


def test_a_gate_has_its_own_exclude(tree):
    files = {"src/a.py": branchy("a", 12), "src/b.py": branchy("b", 12)}
    project(tree, 'exclude = ["b.py"]\n', files)
    assert tree.gates("check", "originality").code == 1
    assert "src/b.py" not in tree.gates("check", "complexity").out


def test_a_gate_has_its_own_include_tests(tree):
    files = {"src/a.py": copy(), "src/test_a.py": copy("again") + branchy("check", 12)}
    project(tree, "include-tests = true\n", files)
    assert failing_paths(tree) == ["src/test_a.py"]
    assert tree.gates("check", "originality").code == 0
