"""Which project an open file belongs to, and whether it is ours at all."""

import pytest

from pytest_gates.tools.editor.buffers import OpenFiles

from helpers import CONFIG, copy


@pytest.fixture
def files(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.gates]\nexclude = ["vendor"]\n' + CONFIG)
    (tmp_path / "a.py").write_text(copy("one"))
    files = OpenFiles()
    files.folders = [tmp_path]
    return files


def rules(files, file, text):
    files.put(file, text)
    return [note.remark.rule for note in files.review().notes[file]]


@pytest.mark.parametrize("is_saved", [True, False])
@pytest.mark.parametrize(
    ("path", "is_ours"),
    [
        ("b.py", True),
        ("new/deep/b.py", True),
        ("tests/b.py", False),
        ("test_b.py", False),
        ("vendor/b.py", False),
        (".venv/b.py", False),
        ("notes.md", False),
    ],
)
def test_a_buffer_is_judged_if_its_file_would_be(files, tmp_path, path, is_ours, is_saved):
    file = tmp_path / path
    if is_saved:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    assert rules(files, file, copy("two")) == (["near-copy"] if is_ours else [])


def test_a_file_belongs_to_its_nearest_config(files, tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/pyproject.toml").write_text(CONFIG)
    (tmp_path / "inner/b.py").touch()
    assert rules(files, tmp_path / "inner/b.py", copy("two")) == []
    assert rules(files, tmp_path / "inner/c.py", copy("three")) == ["near-copy"]


def test_a_file_outside_the_editors_folders_is_left_alone(files, tmp_path):
    files.folders = [tmp_path / "docs"]
    assert rules(files, tmp_path / "b.py", copy("two")) == []


def test_with_no_config_the_editors_folder_is_the_project(files, tmp_path):
    (tmp_path / "pyproject.toml").unlink()
    assert rules(files, tmp_path / "b.py", copy("two")) == ["near-copy"]


@pytest.mark.parametrize("top", ["\ufeff", "# coding: latin-1\n", "# coding: cp1251\n"])
def test_a_buffer_is_read_as_it_would_be_saved(files, tmp_path, top):
    name = "да" if "1251" in top else "é"
    files.put(tmp_path / "b.py", top + copy(name))
    [note] = files.review().notes[tmp_path / "b.py"]
    assert note.place.name == name


def test_a_file_that_opens_half_typed_is_quiet(files, tmp_path):
    (tmp_path / "b.py").write_text("def (")
    files.put(tmp_path / "b.py", "def ((")
    assert files.review() == ({}, [])


def test_another_file_that_cannot_be_checked_is_an_error_beside_the_notes(files, tmp_path):
    (tmp_path / "broken.py").write_text("def (")
    assert rules(files, tmp_path / "b.py", copy("two")) == ["near-copy"]
    assert [str(error.places[0]) for error in files.review().errors] == ["broken.py:1"]


def test_a_gate_that_includes_tests_by_itself_judges_an_open_test(files, tmp_path):
    (tmp_path / "pyproject.toml").write_text(CONFIG + "include-tests = true\n")
    (tmp_path / "test_b.py").touch()
    assert rules(files, tmp_path / "test_b.py", copy("two")) == ["near-copy"]
    files.put(tmp_path / "test_b.py", "def (")
    assert files.review() == ({}, [])  # As any other file, it keeps its last diagnostics.


def test_the_editors_folder_may_be_a_link(files, tmp_path, tmp_path_factory):
    files.folders = [tmp_path_factory.mktemp("links") / "project"]
    files.folders[0].symlink_to(tmp_path)
    assert rules(files, tmp_path / "b.py", copy("two")) == ["near-copy"]
