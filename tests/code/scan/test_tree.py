import pytest

from pytest_gates.code.rules import Rules
from pytest_gates.code.run import check
from pytest_gates.code.scan import scanner
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.code.scan.selection import select
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.loading import Config

from helpers import calls, copy


def ids(scan):
    return [(function.id, function.shape) for function in scan.functions]


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize("path", ["b.py", "unsaved.py"])
def test_a_text_is_checked_in_place_of_its_file(tree, monkeypatch, path, jobs):
    monkeypatch.setattr(scanner, "BYTES_PER_JOB", 10)
    tree.write({"a.py": copy(), "b.py": calls("f", 9)})
    sources = Tree(tree.root, {path: copy("other").encode()})
    run = check(sources, Rules(Config(tree.root)), Scanner(jobs))
    [remark] = run.verdict("originality").remarks
    assert [place.path for place in remark.places] == ["a.py", path]
    assert check(Tree(tree.root), Rules(Config(tree.root))).verdict("originality").passed


def test_an_updated_scan_equals_a_new_one_and_leaves_the_old_one_alone(tree):
    tree.write({name: calls("f", 9) for name in ("edited.py", "gone.py", "same.py", "broken.py")})
    config, scanner = Config(tree.root), Scanner()
    old = scanner.scan(config, select(Tree(tree.root), config), Tree(tree.root))
    before = ids(old)
    tree.write({"edited.py": copy(), "added.py": copy(), "broken.py": "def"})
    (tree.root / "gone.py").unlink()

    unchanged = {path: old.files[path] for path in old.files.keys() - {"edited.py", "broken.py"}}
    updated = scanner.scan(config, old.selection, Tree(tree.root), unchanged)

    fresh = scanner.scan(config, select(Tree(tree.root), config), Tree(tree.root))
    assert (ids(updated), updated.problems) == (ids(fresh), fresh.problems)
    assert updated.files["same.py"] is old.files["same.py"]
    assert ids(old) == before
