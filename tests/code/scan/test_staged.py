"""Under pre-commit, only what is staged counts."""

import pytest

from helpers import CONFIG, copy


@pytest.fixture
def project(tree):
    return tree.write({"pyproject.toml": CONFIG, "src/a.py": copy()}).commit()


@pytest.fixture
def hook(project, monkeypatch):
    def run():
        with monkeypatch.context() as patch:
            patch.setenv("PRE_COMMIT", "1")
            return project.gates("check", "code")

    return run


def test_a_file_counts_once_it_is_added_whatever_becomes_of_it(project, hook):
    project.write({"src/b.py": copy("draft")})
    assert hook().code == 0
    project.git("add", "src/b.py")
    assert "draft  (new)" in hook().out
    project.write({"src/b.py": ""})
    assert hook().code == 1
    (project.root / "src/b.py").unlink()
    assert hook().code == 1


def test_an_entry_counts_once_it_is_added(project, hook):
    project.write({"src/b.py": copy("draft")}).git("add", "src")
    assert project.gates("allow", "draft", "total", "--reason", "Tax rules differ.").code == 0
    assert hook().code == 1
    project.git("add", "allowlist.yaml")
    assert hook().code == 0


def test_a_setting_counts_once_it_is_added(project, hook):
    project.write({"src/b.py": copy("draft")}).git("add", "src")
    project.write({"pyproject.toml": '[tool.gates.originality]\nlevel = "warn"'})
    assert hook().code == 1
    project.git("add", "pyproject.toml")
    assert hook().code == 0


def test_a_config_that_is_not_staged_is_an_error(project, hook):
    project.git("rm", "--cached", "pyproject.toml")
    outcome = hook()
    assert outcome.code == 2
    assert "is no part of the commit" in outcome.text


def test_a_submodule_is_read_as_it_is_checked_out(project, hook):
    project.write({"src/lib/b.py": copy("draft")})
    for command in (["init"], ["add", "."], ["commit", "-m", "library"]):
        project.git("-C", "src/lib", *command)
    project.git("add", "src/lib")
    assert hook().code == 1


@pytest.mark.parametrize("under_pre_commit", ["", "1"])
def test_a_move_below_the_top_is_followed_in_a_worktrees_hook(tree, monkeypatch, under_pre_commit):
    tree.write({"shop/gates.toml": "[originality]", "shop/old/a.py": copy()})
    tree.write({"shop/old/b.py": copy("other")})
    tree.gates("-C", "shop", "allow", "total", "other", "--reason", "Tax rules differ.")
    tree.commit().git("mv", "shop/old", "shop/new")
    monkeypatch.setenv("GIT_DIR", str(tree.root / ".git"))
    monkeypatch.setenv("PRE_COMMIT", under_pre_commit)
    outcome = tree.gates("-C", "shop", "check", "code")
    assert (outcome.code, "1 allowed" in outcome.out) == (0, True)
