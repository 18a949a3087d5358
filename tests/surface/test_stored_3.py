"""Version 2 of the allowlist still opens whole, and its digests keep their meaning."""

import shutil
from pathlib import Path

import pytest

STORED = Path(__file__).with_name("stored_3")


@pytest.fixture
def stored(tree):
    shutil.copytree(STORED, tree.root, dirs_exist_ok=True)
    return tree


def test_reviewed_and_inherited_entries_all_count(stored):
    outcome = stored.gates("check")
    assert outcome.code == 0, outcome.text
    for gate in ("originality", "complexity", "cognitive"):
        assert f"{gate}: passed: 2 allowed" in outcome.out
    assert "6 entries" in stored.gates("log").out
    assert "Nothing to tidy" in stored.gates("tidy").out


def test_stored_digests_follow_code_that_is_moved_renamed_and_edited(stored):
    for name in ("total_net", "total_gross", "visit_sign", "first_gap", "send_invoice", "remind"):
        stored.edit("src/shop.py", f"def {name}(", f"def {name[::-1]}(")
    stored.edit("src/shop.py", "    order.lock()\n", "")
    stored.move("src/shop.py", "src/store.py")
    outcome = stored.gates("check")
    assert outcome.code == 0, outcome.text
