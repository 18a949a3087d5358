from textwrap import indent

import pytest

from helpers import BOTH_GATES

REGISTRY = """\
version: 1
gates:
  - gate_id: has_digit
    display_name: Digit
    description: Fires on a digit.
    method: rule
    implementation: detectors.py:has_digit
    version: 1.0.0
    recall_threshold: 0.8
    cases:
      positive: [a1, b2, c3, d4, e5, f6]
      negative: [one, two, three, four, five, six]
"""


@pytest.fixture
def registry(tree):
    detector = "def has_digit(text):\n    return any(map(str.isdigit, text))\n"
    config = '[registry]\npath = "registry.yaml"\n'
    tree.write({"gates.toml": config, "registry.yaml": REGISTRY, "detectors.py": detector})
    assert tree.gates("registry", "lock").code == 0
    return tree.commit()


@pytest.mark.parametrize(
    ("old", "new", "phrase"),
    [
        ("0.8", "0.5", "recall_threshold went from 0.80 to 0.50"),
        (", f6", "", "lost 1 positive case: 'f6'"),
        (", f6]\n      negative: [", "]\n      negative: [f6, ", "flipped 1 positive case"),
        ("    cases", "    enabled: false\n    cases", "was disabled"),
        ("    cases", "    slow: true\n    cases", "is slow now"),
        ("id: has_digit", "id: has_figure", "was removed"),
    ],
)
def test_a_registry_gate_that_is_lowered(registry, review, old, new, phrase):
    registry.edit("registry.yaml", old, new)
    assert f"registry registry.yaml: has_digit {phrase}" in review()[1]


def test_more_cases_and_a_higher_threshold_need_nobody(registry, review):
    registry.edit("registry.yaml", "0.8", "0.9").edit("registry.yaml", "a1,", "z9, a1,")
    assert registry.gates("registry", "lock").code == 0
    assert review() == (0, "")


def test_cases_are_followed_into_a_file(registry, review):
    head, _, cases = REGISTRY.partition("    cases:\n")
    registry.write({"registry.yaml": head + "    cases: cases.yaml\n", "cases.yaml": cases})
    assert review() == (0, "")
    registry.commit().edit("cases.yaml", ", six", "")
    assert "lost 1 negative case" in review()[1]


@pytest.mark.parametrize("version", ["1.0.0", "2.0.0"])
def test_a_lock_that_accepts_a_lost_case(registry, review, version):
    registry.edit("detectors.py", "return ", "return text != 'f6' and ")
    assert registry.edit("registry.yaml", "1.0.0", version).gates("registry", "lock").code == 0
    assert "has_digit is no longer held to 1 case it got right: 'f6'" in review()[1]


def test_a_lock_that_is_cut_back_to_version_1(registry, review):
    entries = (registry.root / "registry.lock").read_text().partition("    cases:")[0]
    registry.write({"registry.lock": entries.replace("version: 2", "version: 1")})
    assert "no longer held to 12 cases" in review()[1]
    assert registry.commit().gates("registry", "lock").code == 0
    assert review() == (0, "")


def test_a_lock_may_forget_only_a_built_in_case_that_is_no_longer_shipped(registry, review):
    registry.write({"registry.yaml": REGISTRY + "  - is_math\n"}).gates("registry", "lock")
    lock = (registry.root / "registry.lock").read_text()
    registry.write({"registry.lock": lock + '        "0123456789abcdef": dropped\n'}).commit()
    registry.write({"registry.lock": lock})
    assert review() == (0, "")
    registry.write({"registry.lock": "".join(lock.splitlines(keepends=True)[:-1])})
    assert "is_math is no longer held to 1 case" in review()[1]


def test_a_lock_that_is_rewritten_or_deleted(registry, review):
    assert registry.edit("registry.yaml", "0.8", "0.5").gates("registry", "lock").code == 0
    assert "pinned registry.lock: the lock was rewritten" in review()[1]
    (registry.root / "registry.lock").unlink()
    assert "it was deleted" in review()[1]


@pytest.mark.parametrize(
    ("name", "text", "option"),
    [
        (
            "pyproject.toml",
            BOTH_GATES + '[tool.pytest.ini_options]\naddopts="--no-gates"',
            "--no-gates",
        ),
        ("pytest.ini", "[pytest]\naddopts = -p no:gates", "-p no:gates"),
        ("setup.cfg", "[tool:pytest]\naddopts = -qm 'not gate'", "-m 'not gate'"),
    ],
)
def test_an_option_that_skips_gates(project, review, name, text, option):
    project.write({name: text})
    assert review() == (1, f"pytest {name}: addopts gained {option}, which can skip gates")


def test_only_options_that_bear_on_gates_count(project, review):
    project.write({"tox.ini": "[pytest]\naddopts = --gates-required"}).commit()
    project.write({"tox.ini": "[pytest]\naddopts = --gates-required -ra --strict-markers"})
    assert review() == (0, "")
    project.write({"pytest.ini": ""})
    assert review() == (1, "pytest pytest.ini: addopts lost --gates-required")


BASELINE = """{"format": "pytest-gates replay baseline", "version": 1,
"episodes": [{"episode": "refund", "passes": 8, "replays": 8}]}"""


def test_a_baseline_of_any_name_counts_by_its_meaning(project, review):
    project.write({"evals/good": BASELINE}).commit()
    project.write({"evals/good": BASELINE.replace(", ", ",\n  ")})
    assert review() == (0, "")
    project.write({"evals/good": BASELINE.replace('"passes": 8', '"passes": 1')})
    assert review() == (1, "pinned evals/good: the baseline evals/good was rewritten")
    (project.root / "evals/good").unlink()
    assert review() == (1, "pinned evals/good: the baseline evals/good was deleted")
    project.write({"moved.json": BASELINE})
    assert review() == (0, "")


def test_a_comment_does_not_hide_a_baseline(project, review):
    project.write({"good.json": f"// Recorded in May\n{BASELINE}"}).commit()
    (project.root / "good.json").unlink()
    assert review() == (1, "pinned good.json: the baseline good.json was deleted")


def test_the_baseline_of_another_tool_is_not_ours_to_review(project, review):
    files = {"mypy-baseline.json": '{"errors": 1}', "notes.md": "A pytest-gates replay baseline"}
    project.write(files).commit()
    project.write(dict.fromkeys(files, "{}"))
    assert review() == (0, "")


def test_a_spec_may_move_but_not_go(tree, review):
    config = '[spec]\nfiles = ["specs/*.yaml"]\n'
    tree.write({"gates.toml": config, "specs/a.yaml": "goal: A", "specs/b.yaml": "goal: B"})
    tree.commit().move("specs/a.yaml", "specs/c.yaml")
    assert review() == (0, "")
    tree.move("specs/c.yaml", "drafts/a.yaml")
    assert review() == (1, "pinned specs/a.yaml: the spec specs/a.yaml is no longer gated")


def test_traces_may_not_be_taken_out(tree, review):
    tree.write({"gates.toml": '[traces]\nfiles = ["a", "b"]', "a/1.json": "1", "b/2.json": "2"})
    tree.commit().write({"gates.toml": '[traces]\nfiles = ["a"]'})
    assert "b left traces files" in review()[1]
    tree.commit().move("a/1.json", "b/1.json")
    assert review() == (1, "pinned a/1.json: the trace a/1.json is no longer gated")


HOOK = "def pytest_gates_entries():\n    return ENTRIES[:2]\n"
GUARDED = "try:\n    import pytest_gates\nexcept ImportError:\n    pass\nelse:\n"


@pytest.mark.parametrize("hook", [HOOK, GUARDED + indent(HOOK, "    ")])
@pytest.mark.parametrize(
    ("old", "new", "is_flagged"),
    [("[:2]", "[:1]", True), ("= []", "= [None]", True), ("= 5", "= 6", False)],
)
def test_an_edit_of_a_hook_or_of_what_it_uses(project, review, hook, old, new, is_flagged):
    source = f"ENTRIES = []\nOTHER = 5\n{hook}"
    project.write({"tests/conftest.py": source}).commit()
    project.write({"tests/conftest.py": source.replace(old, new)})
    code, found = review()
    assert (code == 1, "the hook pytest_gates_entries" in found) == (is_flagged, is_flagged)


@pytest.mark.parametrize("word", ["tests/test_a.py::test_one", "@options"])
def test_addopts_that_name_tests(project, review, word):
    project.write({"pytest.ini": f"[pytest]\naddopts = --junit-xml=a.py {word}"})
    assert review() == (1, f"pytest pytest.ini: addopts gained {word}, which can skip gates")
