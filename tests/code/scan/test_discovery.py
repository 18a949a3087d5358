import os

import pytest

from pytest_gates.code.scan.discovery import find_files
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError


def found(tree, *paths, **settings):
    files, problems, *_ = find_files(Config(tree.root, **settings), paths or ["."])
    assert not problems
    return files


def touch(tree, *names):
    return tree.write(dict.fromkeys(names, ""))


def test_what_is_skipped_by_default(tree):
    kept = ["a.py", "pkg/build/b.py", "pkg/dist/b.py", "pkg/testing.py"]
    skipped = [
        ".tox/a.py",
        "env/pyvenv.cfg",
        "env/a.py",
        "x/node_modules/a.py",
        "build/a.py",
        "dist/a.py",
        "._a.py",
    ]
    tests = ["a_test.py", "conftest.py", "pkg/tests/a.py", "test_a.py"]
    touch(tree, *kept, *skipped, *tests, "notes.txt")
    assert found(tree) == kept
    assert found(tree, include_tests=True) == sorted(kept + tests)


def test_gitignore_files_apply_without_git_at_every_level(tree):
    touch(
        tree,
        "src/a.py",
        "src/gen/a.py",
        "src/x_pb2.py",
        "src/keep/y_pb2.py",
        "src/keep/old.py",
        "src/old.py",
    )
    tree.write(
        {
            ".gitignore": "# made\r\ngen/\r\n*_pb2.py\r\n",
            "src/keep/.gitignore": "!y_pb2.py\n/old.py\n",
        }
    )
    assert found(tree, "src") == ["src/a.py", "src/keep/y_pb2.py", "src/old.py"]


def test_a_gitignore_that_lists_what_to_keep(tree):
    touch(tree, "pkg/keep_a.py", "pkg/other.py").write({".gitignore": "*\n!*/\n!keep_*.py\n"})
    assert found(tree) == ["pkg/keep_a.py"]


@pytest.mark.parametrize("named", [".venv/lib/pkg", "build", "tests", "tests/test_a.py"])
def test_a_named_path_is_always_entered(tree, named):
    file = named if named.endswith(".py") else f"{named}/a.py"
    touch(tree, file, ".venv/pyvenv.cfg").write({".venv/.gitignore": "*", ".gitignore": "build/\n"})
    assert found(tree, named, exclude=("tests/",)) == [file]


@pytest.mark.parametrize(
    "pattern",
    ["migrations/", "src/app/migrations", "./src/app/migrations/", "src\\app\\migrations"],
)
def test_exclude_takes_gitignore_patterns_as_people_type_them(tree, pattern):
    touch(tree, "src/app/a.py", "src/app/migrations/m.py")
    assert found(tree, "src", exclude=(pattern,)) == ["src/app/a.py"]


def test_symlinks_neither_loop_nor_count_a_file_twice(tree):
    touch(tree, "src/real/a.py", "outside/b.py", "top.py")
    links = {
        "src/alias": "real",
        "src/a.py": "real/a.py",
        "src/real/up": "../..",
        "src/ext": "../outside",
        "src/o": "o",
    }
    for name, target in links.items():
        os.symlink(target, tree.root / name)
    assert found(tree, "src", "src/real") == ["src/ext/b.py", "src/real/a.py"]


@pytest.mark.parametrize(
    ("path", "cause"), [("nowhere", "no such file"), ("docs", "holds no Python file")]
)
def test_a_missing_or_empty_path_is_an_error(tree, path, cause):
    with pytest.raises(GatesError, match=f"{path}: {cause}"):
        found(touch(tree, "docs/a.md"), path)


def test_an_empty_path_beside_a_full_one_is_reported_too(tree):
    files, problems, *_ = find_files(
        Config(touch(tree, "docs/a.md", "src/a.py").root), ["src", "docs"]
    )
    assert (files, [problem.path for problem in problems]) == (["src/a.py"], ["docs"])
