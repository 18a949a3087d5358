import pytest

from pytest_gates.code.allowlist.reasons import COPIES_BLANK, INHERITED_REASON

from helpers import CONFIG, allowlist, branchy, copy

PASTED = {"src/billing.py": copy("pasted")}
ENTRY = allowlist(["src/orders.py::total", "src/billing.py::pasted"])


def test_an_entry_needs_a_person(project, review):
    assert review() == (0, "")
    project.write(PASTED | {"allowlist.yaml": ENTRY})
    code, found = review()
    assert code == 1
    assert found.startswith("entry allowlist.yaml: originality entry added")
    assert review("--approved") == (0, found)


@pytest.mark.parametrize("reason", [INHERITED_REASON, COPIES_BLANK, "TODO"])
def test_a_reason_that_nobody_wrote_cannot_be_approved(project, review, reason):
    project.write(PASTED | {"allowlist.yaml": ENTRY.replace("Two on purpose.", f'"{reason}"')})
    code, found = review("--approved")
    assert (code, "write why" in found) == (1, True)


def test_init_again_does_not_make_new_code_inherited(project, review):
    project.write(PASTED | {"src/routes.py": branchy("route", 30)})
    assert project.gates("init").code == 0
    code, found = review("--approved")
    assert code == 1
    assert "the base has no src/billing.py::pasted" in found
    assert "the base has no src/routes.py::route" in found


def test_a_function_that_grew_is_not_inherited(project, review):
    project.write({"src/routes.py": branchy("route", 3)}).commit()
    project.write({"src/routes.py": branchy("route", 30)}).gates("init")
    code, found = review("--approved")
    assert (code, "did not fail at the base" in found) == (1, True)


def test_first_adoption_passes_once_approved(tree, review):
    tree.write({"src/a.py": copy() + copy("pasted") + branchy("route", 40)}).commit()
    assert tree.gates("init").code == 0
    assert (review()[0], review("--approved")[0]) == (1, 0)


def test_turning_a_gate_on_passes_once_approved(tree, review):
    tree.write({"pyproject.toml": CONFIG, "src/a.py": branchy("route", 40)}).commit()
    assert tree.gates("init").code == 0
    code, found = review("--approved")
    assert (code, "src/a.py::route" in found) == (0, True)


def test_it_judges_from_where_the_branch_left(project):
    project.git("branch", "feature")
    project.write({"pyproject.toml": project.read("pyproject.toml") + "max = 5\n"}).commit()
    project.git("tag", "stricter")
    project.git("checkout", "feature")
    assert project.gates("review", "--since", "stricter").code == 0


@pytest.mark.parametrize(
    ("option", "cause"), [("--depth=1", "shallow clone"), ("--filter=blob:none", "partial clone")]
)
def test_a_clone_that_lacks_history_cannot_tell(project, tmp_path, option, cause):
    project.write(PASTED).commit().git("config", "uploadpack.allowFilter", "true")
    project.git("clone", option, project.root.as_uri(), str(tmp_path / "clone"))
    outcome = project.gates("-C", tmp_path / "clone", "review", "--since", "HEAD", "--approved")
    assert (outcome.code, cause in outcome.err) == (2, True)


def test_an_unknown_or_unrelated_ref_cannot_tell(project):
    unknown = project.gates("review", "--since", "nowhere", "--approved")
    assert (unknown.code, "'nowhere'" in unknown.err) == (2, True)
    project.git("tag", "first")
    project.git("checkout", "--orphan", "other")
    unrelated = project.write(PASTED).commit().gates("review", "--since", "first")
    assert (unrelated.code, "share no commit" in unrelated.err) == (2, True)


def test_a_file_that_git_has_lost_is_not_taken_for_absent(project):
    project.git("update-ref", "refs/tags/config", "HEAD:pyproject.toml")
    name = project.read(".git/refs/tags/config").strip()
    lost = project.root / ".git/objects" / name[:2] / name[2:]
    lost.chmod(0o600)
    lost.unlink()
    assert project.gates("review", "--since", "HEAD", "--approved").code == 2


def test_no_gates_and_broken_code_cannot_tell(tree):
    tree.write({"src/a.py": "def ("}).commit()
    assert "gates init" in tree.gates("review", "--since", "HEAD").err
    outcome = tree.write({"pyproject.toml": CONFIG}).gates("review", "--since", "HEAD")
    assert (outcome.code, "src/a.py:1" in outcome.err) == (2, True)


def test_broken_code_does_not_hide_that_the_gates_were_turned_off(project, review):
    project.write({"pyproject.toml": "", "src/broken.py": "def ("})
    code, found = review()
    assert (code, "the originality table was removed" in found) == (1, True)
