"""A commit's objects give the scan that its checkout gives."""

import json
import os

import pytest

from pytest_gates.code.rules import Rules
from pytest_gates.code.run import check
from pytest_gates.code.scan.cache import Cache
from pytest_gates.code.scan.commits import Commits
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError
from pytest_gates.core.git.objects import GitObjects

from helpers import copy

CELL = {"cell_type": "code", "source": copy("in_cell"), "metadata": {}, "outputs": []}
FILES = {
    ".gitignore": "ignored.py\n",
    ".gitattributes": "marked.py linguist-generated\n",
    "app/.gitignore": "local/\n",
    "app/__init__.py": "",
    "app/kept.py": copy(),
    "app/naïve name.py": copy(),
    "app/broken.py": "def (",
    "app/ignored.py": copy(),
    "app/local/b.py": copy(),
    "app/marked.py": copy(),
    "app/made.py": "# @generated\n" + copy(),
    "app/step.py": "revision = 'b'\ndown_revision = 'a'\n",
    "app/vendor/a.py": copy(),
    "app/test_a.py": copy(),
    "app/tests/a.py": copy(),
    "app/test/__init__.py": "from app.kept import total\n",
    "app/env/pyvenv.cfg": "",
    "app/env/a.py": copy(),
    "app/tool": "#!/usr/bin/env python\n" + copy(),
    "app/LICENSE": "Text.\n",
    "app/book.ipynb": json.dumps({"nbformat": 4, "metadata": {}, "cells": [CELL]}),
    "other/linked.py": copy(),
}


def summary(config, sources):
    scan = check(sources, Rules(config), Scanner(cache=Cache(None))).scan
    units = {path: [unit.id for unit in own] for path, own in scan.files.items()}
    return units, scan.problems, scan.warnings, scan.skipped


def summary_at_head(tree, config):
    with GitObjects(tree.root) as objects:
        return summary(config, Commits(objects, tree.root).tree("HEAD", config.root))


@pytest.mark.parametrize("folder", [".", "app"])
def test_a_commit_is_scanned_as_its_checkout_is(tree, folder):
    tree.write(FILES).commit()
    if os.name != "nt":
        links = {"alias.py": "kept.py", "far": "../other", "up": "..", "loop": "loop"}
        for name, target in (links | {"dangling.py": "nowhere.py"}).items():
            (tree.root / "app" / name).symlink_to(target)
    tree.git("add", "--force", ".")
    tree.git("commit", "-m", "ignored files too")
    config = Config(tree.root / folder, exclude=("vendor",))
    on_disk = summary(config, Tree(config.root))
    tree.git("rm", "-r", "--quiet", ".")

    assert summary_at_head(tree, config) == on_disk
    names = {path.rpartition("/")[2] for path in on_disk[0]}
    assert {"kept.py", "ignored.py", "tool", "book.ipynb"} <= names
    assert names.isdisjoint({"marked.py", "made.py", "step.py", "a.py"})


@pytest.mark.parametrize("lost", ["app/kept.py", ".gitattributes", "app/tool", "app"])
def test_a_lost_object_is_an_error_and_no_absent_file(tree, lost):
    tree.write(FILES).commit()
    with GitObjects(tree.root) as objects:
        object_id = Commits(objects, tree.root).tree("HEAD", tree.root).object_id(lost)
    stored = tree.root / ".git/objects" / object_id[:2] / object_id[2:]
    stored.chmod(0o600)
    stored.unlink()
    with pytest.raises(GatesError, match=f"git cannot read .*{object_id[:10]}"):
        summary_at_head(tree, Config(tree.root))


def test_it_knows_which_files_a_commit_lacks(tree):
    tree.write(FILES).commit().write({"app/later.py": copy()})
    with GitObjects(tree.root) as objects:
        sources = Commits(objects, tree.root).tree("HEAD", tree.root)
        assert sources.is_deleted("app/later.py")
        assert sources.is_deleted("app/LICENSE")
        assert not sources.is_deleted("app/kept.py")
        assert not sources.is_deleted("app/tool")
