import pytest

from helpers import allowlist, copy

LOADER = """
def {}(path):
    with open(path) as file:
        rows = [line.split(",") for line in file if line.strip()]
    return sorted(rows, key=len)
"""
PAIR = ("src/a.py::load_a", "src/b.py::load_b")


@pytest.fixture
def accepted(project):
    files = {"src/a.py": LOADER.format("load_a"), "src/b.py": LOADER.format("load_b")}
    return project.write({**files, "allowlist.yaml": allowlist(PAIR)}).commit()


@pytest.mark.parametrize("is_tidied", [False, True])
def test_an_entry_does_not_come_to_cover_other_code(accepted, review, is_tidied):
    accepted.write({"src/a.py": "", "src/b.py": copy("load_b")})
    if is_tidied:
        accepted.gates("tidy")
    assert accepted.gates("check").code == 1
    # Once it is committed, a check has no base. Then it fails still, or else the review shows it.
    assert review()[0] == 1 or accepted.commit().gates("check").code == 1


@pytest.mark.parametrize("path", ["src/b.py", "src/c.py"])
def test_a_paste_that_fills_a_stale_entry_is_shown(accepted, review, path):
    accepted.write({"src/b.py": ""}).commit()
    accepted.write({path: LOADER.format("load_b")})
    code, text = review()
    assert code == 1
    assert "allowlist.yaml: an old entry now covers 1 originality finding" in text


def test_moving_one_copy_needs_nobody(accepted, review):
    accepted.move("src/b.py", "src/c.py")
    assert review() == (0, "")


def test_renaming_every_copy_and_its_entry_needs_nobody(accepted, review):
    for name in ("src/a.py", "src/b.py", "allowlist.yaml"):
        accepted.edit(name, "load_", "read_")
    assert review() == (0, "")


def test_a_copy_that_is_imported_through_sys_path_is_shown(project, review):
    importer = "import sys\nsys.path.insert(0, 'tests')\nfrom helpers import pasted\n"
    project.write({"tests/helpers.py": copy("pasted"), "src/use.py": importer})
    code, text = review()
    assert code == 1
    assert "tests/helpers.py is imported by scanned code" in text
