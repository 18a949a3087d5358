import shutil
import subprocess

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pytest_gates.code.scan.discovery import find_files
from pytest_gates.code.scan.ignore import PathPatterns
from pytest_gates.core.config.loading import Config

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")

FOLDERS = ["", "a/", "b1/", "a/a/", "a/b1/", "b1/a/", "a/b1/a/", "a/a/b1/", "b1/d.py/"]
FILES = [folder + name for folder in FOLDERS for name in ("x.py", "a.py", "y z.py")]
PARTS = ["a", "b1", "*", "**", "***", "x.py", "*.py", "?.py", "[ax]*", "[!a]*", "b[[:digit:]]"]
PARTS += ["a**", "y\\ z.py", "d.py", "\\a", " a", "[^b]*"]
PATTERNS = st.lists(
    st.tuples(
        st.sampled_from(["", "!"]),
        st.sampled_from(["", "", "/"]),
        st.lists(st.sampled_from(PARTS), min_size=1, max_size=3).map("/".join),
        st.sampled_from(["", "", "/", " "]),
    )
    .map("".join)
    # git may take `a**/` for `a*/**/`, against its own manual.
    .filter(lambda pattern: "a**/" not in pattern),
    max_size=5,
)


def found(root, *paths, **options):
    return set(find_files(Config(root, **options), paths or ["."]).files)


def kept_by_git(root):
    command = ["git", "check-ignore", "--stdin", "-z"]
    done = subprocess.run(command, cwd=root, input="\0".join(FILES), capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    return set(FILES) - set(done.stdout.split("\0"))


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    root = tmp_path_factory.mktemp("ignoring")
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    (root / ".git/info").mkdir(exist_ok=True)
    for name in [*FILES, "anchor.py"]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


def write_rules(root, top=(), inner=(), private=()):
    for name, lines in {
        ".gitignore": top,
        "a/.gitignore": inner,
        ".git/info/exclude": private,
    }.items():
        (root / name).write_text("\n".join(lines))


@settings(max_examples=120, derandomize=True, deadline=None)
@given(PATTERNS, PATTERNS, PATTERNS)
@example(["a/*", "!a/b1/"], [], [])
@example(["a/", "!b1/a/"], [], [])
@example(["a/**", "!a/x.py"], [], [])
@example(["a/**/"], [], [])
def test_ignore_files_work_as_in_git(repository, top, inner, private):
    write_rules(repository, top, inner, private)
    assert found(repository, ".", "anchor.py") - {"anchor.py"} == kept_by_git(repository)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(PATTERNS)
@example(["a/*", "!a/b1"])
def test_exclude_works_as_a_gitignore_does(repository, patterns):
    # In `exclude`, a backslash before a letter separates folders.
    patterns = [pattern.replace("\\a", "a") for pattern in patterns]
    write_rules(repository, patterns)
    kept = kept_by_git(repository)
    write_rules(repository)
    assert found(repository, ".", "anchor.py", exclude=tuple(patterns)) - {"anchor.py"} == kept
    matching = PathPatterns(patterns)
    assert {file for file in FILES if file not in matching} == kept


@pytest.mark.parametrize(
    ("patterns", "kept"),
    [
        ("src/**", {"src/a.py", "src/keep.py"}),
        ("src/**\n!src/keep.py", {"src/keep.py"}),
        ("*\n!*/\n!keep.py", {"src/keep.py"}),
    ],
)
def test_a_named_folder_keeps_the_rules_that_choose_among_its_files(tree, patterns, kept):
    tree.write({"src/a.py": "", "src/keep.py": "", ".gitignore": patterns})
    assert found(tree.root, "src") == kept


def test_a_linked_worktree_shares_info_exclude(tree):
    tree.write({"a.py": ""}).commit().write({".git/info/exclude": "scratch.py"})
    tree.git("worktree", "add", "linked")
    tree.write({"linked/scratch.py": ""})
    assert found(tree.root / "linked") == {"a.py"}


def test_a_nested_repository_goes_by_its_own_rules(tree):
    tree.write({".gitignore": "x.py", "lib/x.py": "", "lib/y.py": ""}).git("init", "lib")
    tree.write({"lib/.git/info/exclude": "y.py"})
    assert found(tree.root) == {"lib/x.py"}


def test_a_users_git_settings_skip_only_what_is_not_tracked(tree):
    tree.write({"my_old.py": "", "old/Gen/a.py": ""}).commit()
    tree.write({"my_new.py": "", "Gen/a.py": "", ".gitignore": "gen/", "mine.txt": "my_*"})
    tree.git("config", "core.excludesFile", "mine.txt")
    tree.git("config", "core.ignoreCase", "true")
    assert found(tree.root) == {"my_old.py", "old/Gen/a.py"}
