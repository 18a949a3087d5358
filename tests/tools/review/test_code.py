import sys

import pytest

from helpers import BOTH_GATES, CONFIG, PASSING_TEST, allowlist, branchy, copy

PASTED = copy("pasted")
PAIR = ["src/orders.py::total", "src/billing.py::pasted"]
OVERRIDE = '[[tool.gates.overrides]]\npaths = ["src/billing.py"]\noriginality = {level = "warn"}\n'


@pytest.fixture
def pinned(project):
    project.write({"src/billing.py": PASTED, "src/routes.py": branchy("route", 14)})
    assert project.gates("allow", "--all", "--reason", "Two contracts fix these.").code == 0
    return project.commit()


@pytest.mark.parametrize(
    ("path", "more", "cause"),
    [
        ("src/billing_test.py", {}, "counts as a test"),
        ("src/tests/billing.py", {}, "counts as a test"),
        ("src/env/billing.py", {"src/env/pyvenv.cfg": ""}, "virtual environment"),
        ("src/billing.txt", {}, "not that of a Python file"),
        ("examples/billing.py", {}, "docs or examples"),
        ("src/billing.py", {"src/billing.py": "# @generated\n" + PASTED}, "generated"),
    ],
)
def test_code_that_leaves_the_scan(project, review, path, more, cause):
    project.write({"src/billing.py": PASTED}).commit().move("src/billing.py", path)
    project.write(more)
    code, found = review()
    assert code == 1
    assert f"unscanned {path}" in found
    assert cause in found


@pytest.mark.parametrize(
    "files",
    [
        {"src/billing_test.py": PASTED},
        {"src/tests/billing.py": PASTED},
        {"src/billing_test.py": "assert True\n" + PASTED},
        {"src/a_test.py": "import pytest\n" + PASTED, "src/app.py": "__import__('a_test')\n"},
        {"src/billing.py": "# @generated\n" + PASTED},
        {"examples/billing.py": PASTED, "src/app.py": "from examples.billing import pasted\n"},
    ],
)
def test_a_copy_written_where_the_scan_does_not_look(project, review, files):
    assert project.write(files).gates("check").code == 0
    code, found = review()
    assert (code, "1 new finding out of the gates' sight" in found) == (1, True)


def test_a_copy_that_is_ignored_and_added_by_force_is_checked(project, review):
    project.write({"src/billing.py": PASTED, ".gitignore": "billing.py"})
    project.git("add", "--force", "src/billing.py")
    assert project.gates("check").code == 1
    assert review() == (0, "")


@pytest.mark.parametrize(
    ("config", "setting"),
    [
        ('[tool.gates]\nexclude = ["billing.py"]\n' + CONFIG, "billing.py joined exclude"),
        (CONFIG + 'exclude = ["billing.py"]\n', "billing.py joined originality exclude"),
        (CONFIG + 'level = "warn"\n', "level went from fail to warn"),
        (CONFIG + "min-nodes = 99\n", "min-nodes went from 15 to 99"),
        (CONFIG + OVERRIDE, "for src/billing.py, originality level went"),
        ("", "the originality table was removed"),
    ],
)
def test_a_setting_comes_with_what_it_lets_in(project, review, config, setting):
    project.write({"src/billing.py": PASTED, "pyproject.toml": config + "[tool.gates.complexity]"})
    assert project.gates("check").code == 0
    code, found = review()
    assert code == 1
    assert setting in found
    assert "1 originality finding would fail by the base's rules" in found


def test_config_that_moved_to_another_file_is_compared(project, review):
    project.write(
        {"pyproject.toml": "", "gates.toml": "[originality]\n[complexity]\nslack = 0\nmax = 10"}
    )
    assert review() == (0, "")
    project.write({"gates.toml": "[originality]\n[complexity]\nslack = 0\nmax = 11\n"})
    assert review() == (1, "setting gates.toml: complexity max went from 10 to 11")
    project.commit().write({"pyproject.toml": BOTH_GATES.replace("10", "12")}).git(
        "rm", "gates.toml"
    )
    assert review() == (1, "setting pyproject.toml: complexity max went from 11 to 12")


def override(path, limit):
    return f'[[tool.gates.overrides]]\npaths = ["{path}"]\ncomplexity = {{max = {limit}}}\n'


@pytest.mark.parametrize(
    ("strict", "lenient"),
    [
        (
            override("src/a/", 99) + override("src/", 5),
            override("src/", 5) + override("src/a/", 99),
        ),
        ('[tool.gates]\nexclude = ["a*", "!ab.py"]', '[tool.gates]\nexclude = ["!ab.py", "a*"]'),
    ],
)
def test_an_order_that_lets_more_through(project, review, strict, lenient):
    project.write({"pyproject.toml": BOTH_GATES + strict}).commit()
    project.write({"pyproject.toml": BOTH_GATES + lenient})
    assert "now overrules" in review()[1]
    project.commit().write({"pyproject.toml": BOTH_GATES + strict})
    assert review() == (0, "")


def test_deleting_the_config(project, review):
    project.git("rm", "pyproject.toml")
    assert "the originality table was removed" in review()[1]


def test_a_move_needs_nobody_before_or_after_tidy(pinned, review):
    pinned.move("src/routes.py", "src/web/paths.py")
    pinned.edit("src/billing.py", "pasted", "renamed")
    assert review() == (0, "")
    assert pinned.gates("tidy").code == 0
    assert "paths.py" in pinned.read("allowlist.yaml")
    assert review() == (0, "")


def test_refactoring_and_tightening_need_nobody(pinned, review):
    pinned.write({"src/billing.py": "from orders import total\n"})
    pinned.write(
        {"src/routes.py": branchy("route", 12), "pyproject.toml": BOTH_GATES.replace("10", "9")}
    )
    pinned.write({"tests/test_orders.py": PASSING_TEST})
    assert pinned.gates("tidy").code == 0
    assert review() == (0, "")


def test_moving_the_whole_project_needs_nobody(pinned, review):
    for name in ("src", "pyproject.toml", "allowlist.yaml"):
        pinned.move(name, f"shop/{name}")
    assert review() == (0, "")


def test_code_that_still_fails_was_not_let_in(project, review):
    project.write({"src/billing.py": PASTED})
    assert review() == (0, "")


@pytest.mark.parametrize(
    ("old", "new"),
    [("src/billing.py::pasted", "src/*::*"), ("src/billing.py::pasted", "src/billing.py::*")],
)
def test_an_entry_that_is_widened(pinned, review, old, new):
    pinned.edit("allowlist.yaml", old, new).write({"src/billing.py": PASTED + copy("third")})
    assert review()[1].startswith("entry allowlist.yaml: originality entry loosened")


def test_a_limit_that_is_raised_ahead_of_need(pinned, review):
    pinned.edit("allowlist.yaml", ": 14", ": 40")
    assert "limit was 14" in review()[1]


def test_an_entry_that_lasts_longer(project, review):
    ending = allowlist(PAIR, extra="    expires: 2999-01-01\n")
    project.write({"src/billing.py": PASTED, "allowlist.yaml": ending}).commit()
    project.write({"allowlist.yaml": allowlist(PAIR)})
    assert "was to expire on 2999-01-01" in review()[1]


def test_a_review_fills_the_cache_and_says_the_same_from_it(project, review):
    project.write({"src/billing.py": PASTED, "allowlist.yaml": allowlist(PAIR)})
    _, found = review()
    assert list(project.cache.glob("functions-*"))
    assert review()[1] == found
    assert "originality entry added" in found


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_a_link_to_code_that_the_repository_does_not_hold(project, review, tmp_path_factory):
    (project.root / "src/vendor").symlink_to(tmp_path_factory.mktemp("elsewhere"))
    message = "src/vendor is a link to something that the repository does not hold"
    assert review() == (1, f"unscanned src/vendor: {message}")
