"""A workspace answers for the disk as it is now, however long it has been open."""

import os

import pytest

from pytest_gates.tools.editor import watching
from pytest_gates.tools.editor.workspace import Workspace

from helpers import CONFIG, allowlist, branchy, copy


@pytest.fixture(autouse=True)
def _trust_fresh_files(monkeypatch):
    """A file that was just written is always read again, which would hide a missed change."""
    monkeypatch.setattr(watching, "_FINE_TICK_NS", 0)
    monkeypatch.setattr(watching, "_COARSE_TICK_NS", 0)


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "pyproject.toml").write_text(CONFIG)
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/a.py").write_text(copy("one"))
    (tmp_path / "shop/b.py").write_text("x = 1\n")
    for path in [tmp_path, *tmp_path.rglob("*")]:
        os.utime(path, (1, 1))
    workspace = Workspace(tmp_path)
    assert statuses(workspace) == ["passed"]
    return workspace


def statuses(workspace, *texts):
    return [verdict.status for verdict in workspace.verdicts(*texts)]


def test_an_unchanged_project_keeps_its_scan(workspace):
    assert workspace.scan() is workspace.scan()


def test_a_text_stands_in_for_its_file_in_that_call_only(workspace):
    untouched = workspace.scan().files["shop/a.py"]
    assert statuses(workspace, {"shop/b.py": copy("two").encode()}) == ["failed"]
    assert statuses(workspace, {"draft.py": copy("two").encode()}) == ["failed"]
    assert statuses(workspace) == ["passed"]
    assert workspace.scan().files["shop/a.py"] is untouched


@pytest.mark.parametrize("path", ["shop/b.py", "shop/new.py", "shop/new/deep.py"])
def test_a_file_that_is_written_or_deleted_is_noticed(workspace, path):
    file = workspace.start / path
    file.parent.mkdir(exist_ok=True)
    file.write_text(copy("two"))
    assert statuses(workspace) == ["failed"]
    file.unlink()
    assert statuses(workspace) == ["passed"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("allowlist.yaml", allowlist(["shop/a.py::one", "shop/b.py::two"])),
        ("pyproject.toml", CONFIG + 'level = "warn"\n'),
        (".gitignore", "b.py\n"),
    ],
)
def test_new_rules_are_noticed(workspace, path, text):
    (workspace.start / "shop/b.py").write_text(copy("two"))
    assert statuses(workspace) == ["failed"]
    (workspace.start / path).write_text(text)
    assert statuses(workspace) == ["passed"]


@pytest.mark.parametrize(
    ("path", "mended"), [("allowlist.yaml", ""), ("pyproject.toml", CONFIG), ("shop/b.py", "")]
)
def test_a_broken_file_is_an_error_until_it_is_mended(workspace, path, mended):
    (workspace.start / path).write_text(CONFIG + "[(\n")
    assert statuses(workspace) == statuses(workspace) == ["error"]
    (workspace.start / path).write_text(mended)
    assert statuses(workspace) == ["passed"]


def test_it_needs_no_config_and_writes_nothing(tmp_path):
    (tmp_path / "a.py").write_text(branchy("tangled", 26))
    assert statuses(Workspace(tmp_path)) == ["passed", "failed"]
    assert os.listdir(tmp_path) == ["a.py"]
