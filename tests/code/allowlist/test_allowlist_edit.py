import datetime
import os
import re
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_gates.code.allowlist.entries import Entry
from pytest_gates.code.allowlist.file import parse_allowlist
from pytest_gates.code.allowlist.layout import edited
from pytest_gates.code.allowlist.plan import Plan, Revision
from pytest_gates.code.originality.gate import OriginalityGate
from pytest_gates.code.ratchet.metric import COMPLEXITY
from pytest_gates.core.files.reading import TextFile

from helpers import BOTH_GATES, allowlist, branchy, copy

COPIES, PINS = OriginalityGate.section, COMPLEXITY.section
DAY = datetime.date(2026, 1, 5)
BLOCK = """\
# top
version: 1  # beside

originality:
  # above
  - functions:  # key
      - 'b.py::f'  # member
      - "b.py::g"
      # between
      - b.py::h
    date: 5 Jan 2026
    reason: |
      Two lines,
      with a # mark.

  - {functions: [d.py::f, d.py::g, d.py::h], date: 2026-01-05, reason: Short.}  # flow
    # below
complexity:
-
  # inside
  function: b.py::big
  limit: 14  # limit
  date: 2026-01-05
  reason: Long.
# end"""
REWRITTEN = BLOCK.replace("version: 1", "version: 2")
BATCHES = """\
version: 2
complexity:
  # from b
  - {function: g, limit: 14, date: 2026-01-05, reason: Old., inherited: true}
  - function: h  # kept
    limit: 14
    date: 2026-01-05
    reason: Old.
    inherited: true
inherited:
  # first
  - date: 2026-01-05  # day
    reason: Old.
    originality:
      - {functions: ["b::f", "b::g", "b::h"], shape: none none none}  # line
    complexity:
      # pins
      - {function: b, limit: 14}
      - function: d
        limit: 14
  - {date: 2026-01-04, reason: Older., complexity: [{function: f, limit: 14}]}
"""
LAYOUTS = [
    BLOCK,
    BATCHES,
    BATCHES.replace("\n", "\r\n").rstrip(),
    "{}",
    "inherited: []",
    BLOCK.replace("\n", "\r\n"),
    BLOCK.replace("\n", "\r"),
    "".join(f"  {line}\n" for line in BLOCK.splitlines()),
    "",
    "# only",
    "---\nversion: 1\n...\n",
    "originality: []  # none\ncomplexity: ~",
    "originality:\ncomplexity:",
    'originality: [\n  {functions: ["b::f", "b::g", "b::h"], date: 2026-01-05, reason: One.},'
    "  # one\n"
    "  {functions: [d::f, d::g], date: 2026-01-05, reason: Two.}\n]\n",
    '{"originality": [], '
    '"complexity": [{"function": "f", "limit": 14, "date": "2026-01-05", "reason": "R."}]}',
    yaml.safe_dump(
        {
            "complexity": [
                {"function": name, "limit": 14, "date": DAY, "reason": "Dumped."} for name in "bdf"
            ]
        }
    ),
]
reasons = st.text().map(lambda text: f"Because {text}.")


def edited_text(before, plan):
    return edited(before, plan).file.text


def parsed(text):
    return parse_allowlist(TextFile(text), "list", [COPIES, PINS], DAY)


@st.composite
def revisions(draw, entry):
    change = draw(st.sampled_from(["drop", "rename", "shrink"]))
    name = draw(st.sampled_from(entry.functions))
    if change == "drop":
        return Revision(entry)
    if change == "shrink" and len(entry.functions) > 2:
        names = [other for other in entry.functions if other != name]
    else:
        names = ["né w,.py::f#2" if other == name else other for other in entry.functions]
    digested = draw(st.sets(st.sampled_from(names)))
    digests = frozenset((name, "0123abcd-22-a_b_c_d_e_f_g_h_") for name in digested)
    limit = entry.limit and 12
    return Revision(entry, replace(entry, functions=tuple(names), limit=limit, digests=digests))


@settings(max_examples=300)
@given(st.sampled_from(LAYOUTS), st.data())
def test_an_edit_does_what_was_planned_and_loses_no_comment(text, data):
    before = parsed(text)
    plan = Plan([])
    if before.entries:
        chosen = data.draw(st.lists(st.sampled_from(before.entries), unique=True))
        plan = Plan([], revisions=[data.draw(revisions(entry)) for entry in chosen])
    if data.draw(st.booleans()):
        copies = st.builds(
            lambda f, why: Entry(COPIES, (f"{f}::a", f"{f}::b"), DAY, why),
            st.sampled_from("ace"),
            reasons,
        )
        pins = st.builds(
            lambda f, why: Entry(PINS, (f,), DAY, why, limit=11),
            st.sampled_from("ace"),
            reasons,
        )
        inherited = (copies | pins).map(lambda new: replace(new, reason="Old.", inherited=True))
        plan = plan._replace(additions=data.draw(st.lists(copies | pins | inherited, max_size=3)))
    after = edited_text(before, plan)

    revised = {each.entry: each.revised for each in plan.revisions}
    expected = [
        *filter(None, (revised.get(entry, entry) for entry in before.entries)),
        *plan.additions,
    ]
    assert Counter(parsed(after).entries) == Counter(expected)
    assert set(re.findall(r"# \w+(?=[\r\n]|$)", text)) <= set(re.findall(r"# \w+", after))
    assert set(re.findall(r"\r\n?|\n", after)) <= {before.file.newline}


def test_a_new_entry_goes_in_at_a_sorted_place_and_nothing_else_moves():
    after = edited_text(
        parsed(BLOCK), Plan([], [Entry(COPIES, ("c.py::f", "c.py::g"), DAY, "New.")])
    )
    new = (
        "  - functions:\n      - c.py::f\n      - c.py::g\n    date: 2026-01-05\n    reason: New.\n"
    )
    assert after == REWRITTEN.replace("  - {functions", new + "  - {functions")


def test_a_rewritten_name_keeps_its_quotes():
    before = parsed(BLOCK)
    entry = before.entries[0]
    renamed = replace(entry, functions=("x.py::f", *entry.functions[1:]))
    after = edited_text(before, Plan([], revisions=[Revision(entry, renamed)]))
    assert after == REWRITTEN.replace("'b.py::f'", "'x.py::f'")


@pytest.fixture
def project(tree):
    sources = {f"m{n}.py": branchy(f"f{n}", 11, f"m{n}_") for n in range(4)}
    listed = allowlist(("a.py::total", "a.py::other"))
    return tree.write(
        sources
        | {"pyproject.toml": BOTH_GATES, "a.py": copy() + copy("other"), "allowlist.yaml": listed}
    )


def test_the_encoding_and_a_symlink_are_kept(project):
    project.write({"real.yaml": project.read("allowlist.yaml").encode("utf-16")})
    os.remove("allowlist.yaml")
    os.symlink("real.yaml", "allowlist.yaml")
    project.gates("allow", "f0", "--reason", "理由があります")
    assert "reason: 理由があります" in (project.root / "real.yaml").read_text("utf-16")


def test_a_full_disk_loses_nothing(project, monkeypatch):
    def no_space(descriptor):
        raise OSError(28, "No space left on device")

    before = project.read("allowlist.yaml")
    monkeypatch.setattr(os, "fsync", no_space)
    outcome = project.gates("allow", "f0", "--reason", "A parser.")
    assert (outcome.code, project.read("allowlist.yaml"), list(project.root.glob(".*.tmp"))) == (
        2,
        before,
        [],
    )
    assert "No space left" in outcome.err


def test_commands_at_the_same_time_lose_nothing(project):
    command = [
        sys.executable,
        "-c",
        "from pytest_gates.cli.main import main; exit(main())",
        "allow",
    ]
    running = [subprocess.Popen([*command, f"f{n}", "--reason", "A parser."]) for n in range(4)]
    assert [process.wait() for process in running] == [0] * 4
    assert project.gates("check").code == 0


def test_a_layout_that_cannot_be_edited_is_left_alone(project):
    text = (
        "complexity:\n- &a {function: gone, limit: 11, date: 2026-01-05, reason: Old.}\n"
        "- {<<: *a, function: f0}\n"
    )
    outcome = project.write({"allowlist.yaml": text}).gates("tidy")
    assert (outcome.code, project.read("allowlist.yaml"), "by hand" in outcome.err) == (
        2,
        text,
        True,
    )
