import pytest

from pytest_gates.registry import lock_file

FRUIT = ["apple", "pear", "plum", "fig", "lime", "kiwi"]
REGISTRY = """\
version: 1
gates:
  - gate_id: has_fruit
    display_name: Fruit
    description: Fires on a fruit.
    method: rule
    implementation: fruit.py:has_fruit
    version: 1.0.0
    recall_threshold: 0.7
    specificity_threshold: 0.7
    cases: cases.csv
"""


@pytest.fixture
def locked(tree):
    rows = [f"{name},1" for name in [*FRUIT, "quince"]] + [f"{name},0" for name in "uvwxyz"]
    files = {
        "pyproject.toml": "[tool.gates.registry]",
        "registry.yaml": REGISTRY,
        "cases.csv": "\n".join(["text,label", *rows, ""]),
        "fruit.py": f"def has_fruit(text):\n    return text in {FRUIT}\n",
    }
    assert tree.write(files).gates("registry", "lock").code == 0
    return tree


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("fruit.py", ", 'kiwi'", "", "cases.csv:7: lost the positive case 'kiwi'"),
        ("fruit.py", "'kiwi'", "'quince'", "lost the positive case 'kiwi'"),
        ("fruit.py", "'kiwi'", "'kiwi', 'z'", "lost the negative case 'z'"),
        ("cases.csv", "lime,1\n", "", "the positive case 'lime' is gone"),
        ("cases.csv", "quince,1\n", "", "the positive case 'quince' is gone"),
        ("cases.csv", "quince,1", "quince,0", "'quince' was relabelled as negative"),
    ],
)
def test_a_loss_fails_by_name_until_it_is_locked(locked, file, old, new, said):
    outcome = locked.edit(file, old, new).gates("check")
    assert outcome.code == 1
    assert said in outcome.out
    assert "accepted that has_fruit lost 1 case" in locked.gates("registry", "lock").out
    assert locked.gates("check").code == 0


def test_cases_may_move_and_grow(locked):
    before = (locked.root / "registry.lock").read_text()
    inline = f"{{negative: [z, y, x, w, v, u], positive: {['quince', *FRUIT]}}}"
    locked.edit("registry.yaml", "cases.csv", inline).gates("registry", "lock")
    assert (locked.root / "registry.lock").read_text() == before
    outcome = locked.edit("registry.yaml", "[z,", "[t, z,").gates("check")
    assert outcome.code == 0
    assert "1 new or gained case" in outcome.out


def test_the_list_shows_gains_and_losses(locked):
    locked.edit("fruit.py", "'kiwi'", "'quince'")
    assert "since the lock: 1 gained, 1 lost" in locked.gates("registry", "list").out
    (row,) = locked.gates("registry", "list", "--format=json").json["gates"]
    changes = [(change["change"], change["case"]) for change in row["since_lock"]]
    assert (row["status"], changes) == ("failed", [("lost", "kiwi"), ("gained", "quince")])


def test_a_version_1_lock_passes_and_says_what_locking_adds(locked):
    entries = (locked.root / "registry.lock").read_text().partition("    cases:")[0]
    locked.write({"registry.lock": entries.replace("version: 2", "version: 1")})
    outcome = locked.gates("check")
    assert outcome.code == 0
    assert "locking again adds this" in outcome.out


@pytest.mark.parametrize(
    ("old", "new"),
    [("    cases:", "    enabled: false\n    cases:"), ("cases.csv", "missing.csv")],
)
def test_a_gate_that_is_not_run_keeps_its_outcomes(locked, old, new):
    before = (locked.root / "registry.lock").read_text()
    assert locked.edit("registry.yaml", old, new).gates("registry", "lock").code == 0
    assert (locked.root / "registry.lock").read_text() == before


def test_a_slow_gate_is_held_by_a_slow_item(locked, pytester):
    locked.edit("registry.yaml", "    cases:", "    slow: true\n    cases:")
    locked.edit("fruit.py", ", 'kiwi'", "")
    pytester.runpytest("-m", "not slow").assert_outcomes(passed=1)
    pytester.runpytest("registry.yaml::has_fruit::lock").assert_outcomes(failed=1)


def test_an_upgrade_that_changes_built_in_cases_passes(tree):
    files = {"pyproject.toml": "[tool.gates.registry]", "registry.yaml": "gates: [is_math]"}
    tree.write(files).gates("registry", "lock")
    tree.edit("registry.lock", "caught:\n", 'caught:\n        "0123456789abcdef": dropped\n')
    assert tree.gates("check").code == 0
    assert tree.edit("registry.lock", "built_in: true", "built_in: false").gates("check").code == 1


def test_an_upgrade_that_misses_a_users_case_only_warns(tree):
    positive = [f"What is {number} + 2?" for number in range(5)] + ["hello"]
    cases = f"{{positive: {positive}, negative: {FRUIT}}}"
    entry = f"gate_id: is_math, recall_threshold: 0.8, cases: {cases}"
    files = {"pyproject.toml": "[tool.gates.registry]", "registry.yaml": f"gates: [{{{entry}}}]"}
    tree.write(files).gates("registry", "lock")
    outcome = tree.edit("registry.lock", "      missed:\n", "").gates("check", "--all")
    assert outcome.code == 0
    assert "lost 1 case with this version of pytest-gates: 'hello'" in outcome.out


@pytest.mark.parametrize("case", ["null", "a: b # c", "'", "0x1F", "é\u2028\x1b[0m", "", "[x"])
def test_any_case_survives_the_lock(locked, case):
    locked.edit("cases.csv", "z,0\n", f'z,0\n"{case} ",0\n').gates("registry", "lock")
    outcome = locked.gates("check")
    assert (outcome.code, "warn" in outcome.out) == (0, False)


def test_a_large_lock_drops_names_and_then_is_refused(locked, monkeypatch):
    lock = locked.root / "registry.lock"
    monkeypatch.setattr(lock_file, "MAX_FILE_BYTES", len(lock.read_bytes()) + 24)
    assert locked.gates("registry", "lock").code == 0
    assert "kiwi" not in lock.read_text()
    assert locked.edit("cases.csv", "kiwi,1\n", "").gates("check").code == 1
    monkeypatch.setattr(lock_file, "MAX_FILE_BYTES", 100)
    assert locked.gates("registry", "lock").code == 2


def test_a_damaged_lock_is_an_error_with_its_line(locked):
    locked.edit("registry.lock", "caught:\n", "caught:\n        oops: x\n")
    for command in (["check"], ["registry", "list"], ["registry", "lock"]):
        outcome = locked.gates(*command)
        assert outcome.code == 2
        assert "registry.lock:12" in outcome.text
