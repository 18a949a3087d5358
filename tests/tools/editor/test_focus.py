"""Judging only what concerns some files finds in them just what `gates check` does."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_gates.code.rules import Rules
from pytest_gates.code.run import check
from pytest_gates.code.scan.cache import Cache
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.code.scan.tree import Tree
from pytest_gates.tools.editor.workspace import Workspace

from helpers import allowlist, branchy, calls, copy

PATHS = ["a.py", "b.py", "c.py", "d.py"]
BLOCK = """\
    rows = source.fetch(limit=10, order="name")
    for row in rows:
        if row.active and row.owner.email:
            sink.send(row.owner.email, render(row, style="short"))
    sink.flush(force=True)
    audit.record("sent", len(rows), when=clock.now())
"""
# Exact copies, a chain in which only neighbours match, and one block, pasted and edited.
FUNCTIONS = [
    copy("f"),
    copy("f", attribute="cost"),
    branchy("f", 12),
    *(calls("f", same, ["last"]) for same in (16, 18, 19, 21, 24)),
    calls("f", 0, [f"open{number}" for number in range(20)]) + BLOCK,
    branchy("f", 9, "width").replace("    return x\n", BLOCK),
    branchy("f", 7, "depth").replace(
        "    return x\n", BLOCK.replace("    sink.f", "    wait()\n    sink.f")
    ),
]
FILES = st.lists(st.sampled_from(FUNCTIONS), min_size=1, max_size=3)
CONFIGS = ["[originality]\n", '[originality]\nedited = "fail"\nblocks = "fail"\n']


def module(functions):
    named = (text.replace("def f(", f"def f{number}(") for number, text in enumerate(functions))
    return "\n".join(named).encode()


def findings_in(path, verdicts):
    """The order of a finding's places, and the hint that follows it, favour the focus."""
    return sorted(
        (remark.level, remark.rule, sorted(map(repr, remark.places)), remark.message.split(";")[0])
        for verdict in verdicts
        for remark in verdict.remarks
        if any(place.path == path for place in remark.places)
    )


@pytest.fixture(scope="module", params=CONFIGS)
def workspace(request, tmp_path_factory):
    """One for all examples, so that each is an edit of the one before."""
    root = tmp_path_factory.mktemp("project")
    (root / "gates.toml").write_text(request.param + "[complexity]\n")
    (root / "allowlist.yaml").write_text(
        allowlist(["a.py::f0", "b.py::f0"], ["b.py::f0", "c.py::f0"])
    )
    for path in PATHS:
        (root / path).touch()
    return Workspace(root)


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(files=st.tuples(*[FILES] * len(PATHS)), path=st.sampled_from(PATHS))
def test_the_focus_has_the_findings_of_a_fresh_whole_check(workspace, files, path):
    texts = dict(zip(PATHS, map(module, files), strict=True))
    config = workspace.config()
    whole = check(Tree(config.root, texts), Rules(config), Scanner(cache=Cache(None)))
    expected = findings_in(path, map(whole.verdict, whole.gates_on))
    assert findings_in(path, workspace.verdicts(texts, [path])) == expected
