import json

import pytest

from helpers import allowlist, branchy, copy

CONFIG = "[tool.gates.originality]\n[tool.gates.complexity]\nmax = 4\n"
BAD = branchy("big", 6)


@pytest.fixture
def base(tree):
    """A project with one failure, in a file that stays as it is."""
    return tree.write({"pyproject.toml": CONFIG, "src/old.py": branchy("old", 9, "age")})


def failing(tree, ref="HEAD"):
    result = tree.gates("check", "--changed-since", ref)
    paths = {line.partition(":")[0] for line in result.out.splitlines() if ": fail: " in line}
    assert result.code == (1 if paths else 0), result
    return paths


def commit_in(tree, folder):
    for command in (["init"], ["add", "-A"], ["commit", "-m", "work"]):
        tree.git("-C", folder, *command)


def test_the_summary_counts_what_was_left_out(base, pytester):
    base.write({"src/a.py": copy("one") + copy("two")}).commit()
    assert base.gates("check", "--changed-since", "HEAD").out.count("left out 1 failure in") == 2
    assert "left out" not in base.gates("check").out
    report = json.loads(base.gates("check", "--changed-since", "HEAD", "--format", "json").out)
    assert [gate["left_out"] for gate in report["gates"]] == [1, 1]
    result = pytester.runpytest("--gates-changed-since", "HEAD")
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(["complexity: *left out 1 failure in unchanged files"])


def test_a_submodule_is_set_against_the_commit_that_was_pinned(base):
    commit_in(base.write({"src/lib/kept.py": branchy("kept", 14, "kept")}), "src/lib")
    base.commit().write({"src/lib/new.py": BAD})
    assert failing(base) == {"src/lib/new.py"}
    commit_in(base, "src/lib")
    base.commit()
    assert (failing(base), failing(base, "HEAD~1")) == (set(), {"src/lib/new.py"})


def test_all_of_a_nested_repository_is_new(base):
    commit_in(base.commit().write({"src/lib/a.py": BAD}), "src/lib")
    assert "skipped 1 nested project (src/lib/)" in base.gates("check").out
    base.git("add", "src/lib")
    assert failing(base) == {"src/lib/a.py"}


def test_a_linked_file_changes_with_its_link_or_its_target(base):
    only_src = '[tool.gates]\npaths = ["src"]\n' + CONFIG
    base.write({"pyproject.toml": only_src, "shared/a.py": BAD}).commit()
    (base.root / "src/shared").symlink_to("../shared")
    assert failing(base) == {"src/shared/a.py"}
    assert failing(base.commit()) == set()
    assert failing(base.write({"shared/a.py": BAD + "x = 1\n"})) == {"src/shared/a.py"}


def test_paths_above_the_root(tree, monkeypatch):
    config = '[tool.gates]\npaths = ["../shared"]\n' + CONFIG
    tree.write({"app/pyproject.toml": config, "shared/old.py": branchy("old", 14, "age")}).commit()
    tree.write({"shared/new.py": BAD})
    monkeypatch.chdir("app")
    assert failing(tree) == {"../shared/new.py"}


def test_a_removed_entry_brings_its_finding_back(base, pytester):
    base.write({"src/a.py": copy("one") + copy("two"), "allowlist.yaml": allowlist(["one", "two"])})
    base.commit().write({"allowlist.yaml": "version: 1\n"})
    assert failing(base) == {"src/a.py"}
    pytester.runpytest("--gates-changed-since", "HEAD").assert_outcomes(passed=1, failed=1)


@pytest.mark.parametrize(
    ("before", "reported"),
    [
        (CONFIG.replace("4", "7"), {"src/a.py"}),
        ('[tool.gates]\nexclude = ["a.py"]\n' + CONFIG, {"src/a.py"}),
        (CONFIG + 'level = "warn"\n', {"src/a.py", "src/old.py"}),
        ("[tool.gates.originality]\n", {"src/a.py", "src/old.py"}),
        ("[tool.gates\n", {"src/a.py", "src/old.py"}),
        (CONFIG.replace("4", "2"), set()),
        (CONFIG + "[tool.other]\n", set()),
    ],
)
def test_a_new_config_reports_the_failures_that_it_causes(base, before, reported):
    base.write({"pyproject.toml": before, "src/a.py": BAD}).commit()
    assert failing(base.write({"pyproject.toml": CONFIG})) == reported


def test_a_file_that_is_no_longer_skipped_is_reported(base):
    name, rule = ".gitattributes", "a.py linguist-generated"
    base.write({"src/a.py": BAD}).commit().write({name: rule}).commit()
    assert failing(base.write({name: rule + "\n# edited"})) == set()
    (base.root / name).unlink()
    assert failing(base) == {"src/a.py"}


def test_a_shallow_clone_without_the_merge_base_is_an_error(base, monkeypatch):
    base.commit().git("branch", "side")
    base.write({"src/a.py": ""}).commit()
    base.git("clone", "--depth=1", "--no-single-branch", base.root.as_uri(), "shallow")
    monkeypatch.chdir("shallow")
    result = base.gates("check", "--changed-since", "origin/side")
    assert result.code == 2
    assert "shallow clone" in result.out + result.err
