from pytest_gates.code.scan.commits import Commits
from pytest_gates.code.scan.disk import DISK
from pytest_gates.code.scan.submodules import absent_submodules
from pytest_gates.core.git.log import last_commits
from pytest_gates.core.git.objects import GitObjects


def test_a_commit_has_its_own_submodules(tree):
    tree.write({".gitmodules": '[submodule "a"]\npath = then\n'}).commit()
    tree.write({".gitmodules": '[submodule "a"]\npath = now\n', "then/a.py": ""}).commit()
    first, _ = last_commits(tree.root, 1)
    with GitObjects(tree.root) as objects:
        sources = Commits(objects, tree.root).tree(first.id, tree.root)
        assert absent_submodules(tree.root, sources.disk) == ["then"]
    assert absent_submodules(tree.root, DISK) == ["now"]
