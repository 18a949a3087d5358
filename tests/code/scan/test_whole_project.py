"""The scan is the project's Python as git lists it, and what it leaves out is named."""

import pytest

from helpers import BOTH_GATES, copy


@pytest.fixture
def project(tree):
    files = {"pyproject.toml": BOTH_GATES, ".gitignore": "data/\n", "src/shop/cart.py": copy()}
    return tree.write(files).commit()


@pytest.mark.parametrize("path", ["flat/a.py", "a.py", "tools/run.pyw", "plugins/one/a.py"])
def test_code_beside_src_is_checked(project, path):
    project.write({path: copy("other"), "plugins/one/pyproject.toml": "[project]\nname = 'one'\n"})
    assert project.gates("check").code == 1


@pytest.mark.parametrize("path", ["src/shop/data/a.py", ".github/scripts/a.py", "build/a.py"])
def test_what_git_tracks_is_checked_in_any_folder(project, path):
    assert project.write({path: copy("other")}).gates("check").code == 0
    project.git("add", "--force", path)
    assert project.gates("check").code == 1


@pytest.mark.parametrize(
    ("path", "beside", "named"),
    [
        ("docs/a.py", "", "1 docs or examples folder (docs/)"),
        ("examples/deep/a.py", "", "1 docs or examples folder (examples/)"),
        (
            "plugins/one/a.py",
            "plugins/one/gates.toml plugins/one/allowlist.yaml",
            "1 nested project (plugins/one/)",
        ),
        ("env/lib/a.py", "env/pyvenv.cfg", "1 tool folder (env/)"),
        (".history/a.py", "", "1 tool folder (.history/)"),
    ],
)
def test_a_folder_that_is_left_out_is_named(project, path, beside, named):
    project.write({path: copy("other")} | dict.fromkeys(beside.split(), ""))
    outcome = project.gates("check")
    assert outcome.code == 0
    assert f"skipped {named}" in outcome.out


def test_a_folder_without_python_is_not_worth_a_word(project):
    assert "skipped" not in project.write({"docs/index.md": "Text.\n"}).gates("check").out


def test_paths_bring_examples_back(project):
    config = f'[tool.gates]\npaths = [".", "examples"]\n{BOTH_GATES}'
    outcome = project.write({"pyproject.toml": config, "examples/a.py": copy("other")}).gates(
        "check"
    )
    assert outcome.code == 1
    assert "skipped" not in outcome.out


def test_what_exclude_leaves_out_is_counted(project):
    config = f'[tool.gates]\nexclude = ["vendor"]\n{BOTH_GATES}'
    project.write({"pyproject.toml": config, "src/vendor/a.py": copy("other")})
    assert "skipped 1 excluded path" in project.gates("check").out


def test_a_clone_inside_the_project_is_another_project(project):
    project.write({"scratch/a.py": copy("other")}).git("init", "--quiet", "scratch")
    assert "skipped 1 nested project (scratch/)" in project.gates("check").out


def test_a_submodule_that_is_not_checked_out_is_named(project):
    project.write({".gitmodules": '[submodule "prices"]\npath = src/prices\n'})
    assert "skipped 1 absent submodule (src/prices/)" in project.gates("check").out


@pytest.mark.parametrize(
    "top",
    [
        '"""Generated file helpers."""',
        '"""Generated code is checked here."""',
        '"""Auto-generated, unique ids for rows."""',
        '"""Generated from templates, pages are cached here."""',
        "# Generated code goes through these helpers.\n",
    ],
)
def test_a_module_about_generated_code_is_checked(project, top):
    assert project.write({"src/a.py": f"{top}\n{copy('other')}"}).gates("check").code == 1


def test_init_shows_the_folders_that_it_will_check(tree):
    tree.write({"src/a.py": copy(), "shop/b.py": "", "run.py": "", "docs/conf.py": ""})
    expected = "Scanned 3 files in ./ (1), shop/ (1), src/ (1); skipped 1 docs or examples folder"
    assert expected in tree.gates("init").out
