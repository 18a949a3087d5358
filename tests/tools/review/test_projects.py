import pytest

from helpers import CONFIG, allowlist, branchy, copy

LENIENT = '[originality]\nlevel = "warn"\n'


@pytest.fixture
def top(tree):
    files = {"apps/a/src/one.py": copy(), "apps/b/src/two.py": branchy("route", 5)}
    return tree.write(files | {f"apps/{name}/pyproject.toml": CONFIG for name in "ab"}).commit()


def test_each_project_is_reviewed_with_paths_from_the_top(top, review):
    assert review() == (0, "")
    entry = allowlist(["src/one.py::total", "src/new.py::pasted"])
    top.write({"apps/a/src/new.py": copy("pasted"), "apps/a/allowlist.yaml": entry})
    top.write({"apps/b/pyproject.toml": CONFIG + "min-nodes = 16\n"})
    first, second = review()[1].splitlines()
    assert first.startswith("entry apps/a/allowlist.yaml: ")
    assert second.startswith("setting apps/b/pyproject.toml: ")
    assert "apps/a/src/new.py:2" in top.gates("review", "--since", "HEAD").out
    annotations = top.gates("review", "--since", "HEAD", "--format", "github").out
    assert annotations.startswith("::error file=apps/a/allowlist.yaml,line=3,")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"apps/b/pyproject.toml": ""}, "its config is gone"),
        ({"apps/a/pyproject.toml": "", "apps/b/pyproject.toml": ""}, "its config is gone"),
        ({"gates.toml": LENIENT}, "stops at gates.toml"),
        ({"apps/gates.toml": LENIENT}, "stops at apps/gates.toml"),
        ({"allowlist.yaml": "version: 1\n"}, "an allowlist lies above it"),
        ({".gitignore": "b/\n"}, "ignored"),
        ({"apps/b/pyvenv.cfg": ""}, "virtual environment"),
    ],
)
def test_a_project_that_is_no_longer_reached(top, review, files, cause):
    top.write(files)
    code, found = review()
    assert code == 1
    assert "setting apps/b/pyproject.toml: this project is no longer checked" in found
    assert cause in found


def test_a_config_that_moves_away_from_its_code(top, review):
    top.move("apps/b/pyproject.toml", "apps/c/pyproject.toml")
    top.write({"apps/c/src/three.py": "LIMIT = 1\n"})
    assert "apps/b/pyproject.toml: this project is no longer checked" in review()[1]


def test_renaming_the_folder_of_all_projects_needs_nobody(top, review):
    top.move("apps", "services")
    assert review() == (0, "")


def test_code_that_moves_to_a_new_and_lenient_project(top, review):
    top.move("apps/a/src/one.py", "apps/c/src/one.py")
    top.write({"apps/c/gates.toml": LENIENT, "apps/a/src/rest.py": "LIMIT = 1\n"})
    assert review()[1].startswith("unscanned apps/c/src/one.py: apps/c/src/one.py took 1 function")


def test_a_new_config_inside_a_project(project, review):
    project.write({"tests/fixture/gates.toml": LENIENT})
    assert review() == (0, "")
    project.write({"src/gates.toml": LENIENT, "src/billing.py": copy("pasted")})
    assert project.gates("check").code == 1
    assert review()[1].startswith("setting src/gates.toml: this config takes over from pyproject")
    inside = project.gates("-C", "src", "review", "--since", "HEAD")
    assert (inside.code, "takes over from ../pyproject.toml" in inside.out) == (1, True)


def test_a_config_that_retreats_into_a_corner(project, review):
    project.move("pyproject.toml", "src/corner/pyproject.toml")
    project.write({"src/corner/empty.py": "LIMIT = 1\n"})
    assert "setting pyproject.toml: this project is no longer checked" in review()[1]


def test_what_is_loosened_above_the_projects_is_said_once(top, review):
    top.write({"pytest.ini": "[pytest]\naddopts = --no-gates\n"})
    assert review() == (1, "pytest pytest.ini: addopts gained --no-gates, which can skip gates")


def test_an_error_names_its_project(top):
    outcome = top.write({"apps/b/src/two.py": "def ("}).gates("review", "--since", "HEAD")
    assert (outcome.code, "apps/b" in outcome.err) == (2, True)
