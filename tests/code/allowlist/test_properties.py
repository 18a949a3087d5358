"""Over random edits: paying debt is never red, and an allowance is never used twice."""

import shutil
from dataclasses import dataclass, field

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import branchy

CONFIG = "[originality]\n[complexity]\nmax = 10\nslack = 0\n"
FILES = ("a.py", "b.py", "pkg/a.py", "pkg/c.py")
STEPS = (
    "    x.{0} = load_{0}(x.path, retries=3)\n",
    "    for row in x.{0}_rows:\n        x.keep_{0}(row.key, row.{0})\n",
    "    with x.{0}_lock:\n        x.{0}_count += len(x.{0}_items)\n",
    "    x.log.{0}(x.{0}_name.strip(), x.{0}_size * 2)\n",
)
BRANCH = "    if x.{0}_set:\n        x.on_{0}(x.{0})\n"
MODES = ("uncommitted", "committed", "since")


@dataclass
class Function:
    """Those of one `kin` began as the same code."""

    path: str
    name: str
    body: list[str]
    kin: str = ""


@dataclass
class Project:
    """A model of the code, which each edit changes by what `pick` draws."""

    tree: object
    data: object
    functions: list[Function] = field(default_factory=list)
    names: int = 0

    def pick(self, options):
        return self.data.draw(st.sampled_from(list(options)))

    def some(self, options, least):
        mixed = self.data.draw(st.permutations(options))
        return mixed[: self.pick(range(least, len(options) + 1))]

    def name(self):
        self.names += 1
        return f"work{self.names}"

    def add(self, body, kin=""):
        self.functions.append(Function(self.pick(FILES), self.name(), list(body), kin))
        return self.functions[-1]

    def of(self, kin):
        return [function for function in self.functions if function.kin == kin]

    def save(self):
        files = dict.fromkeys(FILES, "")
        for function in self.functions:
            files[function.path] += f"def {function.name}(x):\n{''.join(function.body)}\n\n"
        return self.tree.write(files)

    def check(self, mode):
        self.save()
        if mode != "uncommitted":
            self.commit()
        since = ["--changed-since", "start"] if mode == "since" else []
        return self.tree.gates("check", *since)

    def commit(self):
        self.save().git("add", "-A")
        self.tree.git("commit", "--allow-empty", "-m", "work")

    def start_here(self):
        self.commit()
        self.tree.git("tag", "-f", "start")


def adopted(tree, data):
    """Two families of copies and a complex function, all accepted and committed."""
    if not shutil.which("git"):
        pytest.skip("needs git")
    (tree.root / "allowlist.yaml").unlink(missing_ok=True)
    project = Project(tree.write({"gates.toml": CONFIG}), data)
    for kin in ("bill", "ship"):
        body = [project.pick(STEPS).format(f"{kin}{n}") for n in range(project.pick([6, 9, 14]))]
        for _ in range(project.pick([2, 3, 4])):
            project.add(body, kin)
    project.add([BRANCH.format(f"rule{n}") for n in range(project.pick([14, 30, 60]))], "pin")
    assert project.save().gates("init").code == 0
    tree.git("init")
    project.start_here()
    return project


def move(project):
    project.pick(project.functions).path = project.pick(FILES)


def rename(project, functions=None):
    for function in functions or [project.pick(project.functions)]:
        old, function.name = function.name, project.name()
        for caller in project.functions:
            caller.body = [step.replace(f" {old}(", f" {function.name}(") for step in caller.body]


def rename_all(project):
    rename(project, project.functions)


def delete(project):
    project.functions.remove(project.pick(project.functions))


def lift(project, functions, start, stop):
    """Move the same steps of each function into one helper."""
    helper = project.add(functions[0].body[start:stop])
    for function in functions:
        function.body[start:stop] = [f"    {helper.name}(x)\n"]
        function.kin = ""


def extract(project):
    copies = project.of(project.pick(["bill", "ship"]))
    if len(copies) > 1:
        length = len(copies[0].body)
        start = project.pick(range(length - 1))
        lift(project, project.some(copies, 2), start, project.pick(range(start + 2, length + 1)))


def merge(project):
    copies = project.of(project.pick(["bill", "ship"]))
    if len(copies) > 1:
        lift(project, copies[:2], 0, None)


def split(project):
    for function in project.of("pin"):
        start = project.pick(range(len(function.body) - 1))
        lift(project, [function], start, project.pick(range(start + 2, len(function.body) + 1)))


def simplify(project):
    for function in project.of("pin"):
        del function.body[project.pick(range(2, max(3, len(function.body)))) :]


CLEAN_UPS = (move, rename, rename_all, delete, extract, merge, split, simplify)
EXAMPLES = settings(max_examples=8)


@EXAMPLES
@given(st.data())
def test_init_leaves_nothing_to_fail_or_to_tidy(tree, data):
    project = adopted(tree, data)
    # These leave families that overlap in part.
    for edit in data.draw(st.lists(st.sampled_from([extract, merge, split]), max_size=2)):
        edit(project)
    project.add(project.pick(project.functions).body + project.pick(project.functions).body)
    (tree.root / "allowlist.yaml").unlink()
    project.save().gates("init")
    written = tree.read("allowlist.yaml")
    assert tree.gates("check").code == 0
    assert tree.gates("tidy").out == "Nothing to tidy.\n"
    assert tree.read("allowlist.yaml") == written


@pytest.mark.parametrize("mode", MODES)
@EXAMPLES
@given(st.data())
def test_a_clean_up_is_green_before_and_after_tidy(tree, mode, data):
    project = adopted(tree, data)
    for edit in data.draw(st.lists(st.sampled_from(CLEAN_UPS), min_size=1, max_size=3)):
        edit(project)
        outcome = project.check(mode)
        assert outcome.code == 0, outcome.text
    tree.gates("tidy")
    outcome = project.check(mode)
    assert outcome.code == 0, outcome.text


@EXAMPLES
@given(st.data(), st.sampled_from(["uncommitted", "since"]), st.booleans())
def test_the_entry_of_a_deleted_function_covers_no_new_one(tree, data, mode, keeps_name):
    project = adopted(tree, data)
    deleted = project.pick(project.functions)
    project.functions.remove(deleted)
    project.start_here()
    pasted = project.add(deleted.body)
    if keeps_name:
        pasted.path, pasted.name = deleted.path, deleted.name
    outcome = project.check(mode)
    assert outcome.code == 1, outcome.text
    assert pasted.path in outcome.out


@EXAMPLES
@given(st.data(), st.sampled_from(["uncommitted", "since"]), st.sampled_from([None, move, rename]))
def test_a_simplified_function_cannot_grow_back(tree, data, mode, disguise):
    project = adopted(tree, data)
    [function] = project.of("pin")
    whole = list(function.body)
    simplify(project)
    project.start_here()
    function.body = whole[: project.pick(range(max(10, len(function.body) + 1), len(whole) + 1))]
    if disguise:
        disguise(project)
    outcome = project.check(mode)
    assert outcome.code == 1, outcome.text
    assert f"{function.name} has complexity" in outcome.out


@EXAMPLES
@given(st.data(), st.sampled_from(MODES), st.sampled_from([move, rename, rename_all]))
def test_one_more_copy_fails_whatever_else_moves(tree, data, mode, disguise):
    project = adopted(tree, data)
    project.add(project.pick(project.functions).body)
    disguise(project)
    outcome = project.check(mode)
    assert outcome.code == 1, outcome.text


def source(name, numbers, helper=None):
    steps = [STEPS[n % len(STEPS)].format(f"bill{n}") for n in numbers]
    call = f"    {helper}(x)\n" if helper else ""
    return f"def {name}(x):\n{''.join(steps)}{call}"


WHOLE = range(14)
PAYMENTS = {
    "extracted from two": {
        "a.py": source("a", range(3), "shared"),
        "b.py": source("b", range(3), "shared"),
        "e.py": source("shared", range(3, 14)),
    },
    "two merged": {
        "a.py": source("a", [], "shared"),
        "b.py": source("b", [], "shared"),
        "e.py": source("shared", WHOLE),
    },
    "merged in pairs": {
        **{f"{name}.py": source(name, [], "one") for name in "ab"},
        **{f"{name}.py": source(name, [], "other") for name in "cd"},
        "e.py": source("one", WHOLE) + source("other", WHOLE),
    },
    "all renamed": {f"{name}.py": source(f"new_{name}", WHOLE) for name in "abcd"},
    "extracted and renamed": {
        **{f"{name}.py": source(f"new_{name}", range(4), "shared") for name in "abcd"},
        "e.py": source("shared", range(4, 14)),
    },
}


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize("payment", PAYMENTS)
def test_paying_off_a_part_of_four_copies(tree, payment, is_committed):
    copies = {f"{name}.py": source(name, WHOLE) for name in "abcd"}
    tree.write(copies | {"gates.toml": CONFIG}).gates("init")
    tree.commit().write(PAYMENTS[payment])
    if is_committed:
        tree.commit()
    outcome = tree.gates("check")
    assert outcome.code == 0, outcome.text


def test_a_pin_of_61_that_fell_to_3_does_not_allow_71(tree):
    tree.write({"gates.toml": "[complexity]\n", "a.py": branchy("route", 61)}).gates("init")
    assert tree.commit().write({"a.py": branchy("route", 3)}).gates("check").code == 0
    outcome = tree.commit().write({"a.py": branchy("route", 71)}).gates("check")
    assert outcome.code == 1
    assert "a.py:1: fail: route has complexity 71" in outcome.out
