"""The shared form covers every member, in the terminal, as JSON and on the page."""

from textwrap import indent

import pytest

from helpers import allowlist, copy

STARTER = """def start(job, engine):
    words = [find_program("runner"), "--quiet", job.prompt]
    if engine:
        words.extend([FLAG, engine.strip().lower()])
    for name, value in sorted(job.settings.items()):
        words.append(f"--set={name}:{value}")
    log.info("The KIND runner starts with %s", words)
    return spawn(words, cwd=job.folder, label="one KIND run")
"""
CHECK = "    job.require_folder(create=False)\n    return"


def starter(flag="'-e'", kind="local"):
    return STARTER.replace("FLAG", flag).replace("KIND", kind)


def document(tree, *names):
    return tree.report("--explain", *names, "--format", "json").json


@pytest.fixture
def family(tree):
    return tree.write({"a.py": starter(), "b.py": starter(), "c.py": starter("'--engine'")})


def test_the_hint_has_the_value_of_the_third_member(family):
    assert "differs only in '-e' / '--engine'" in family.report().out


@pytest.mark.parametrize("names", [["a.py::start"], ["a.py::start", "b.py:1"]])
def test_the_form_has_every_member_of_the_finding(family, names):
    lines = family.report("--explain", *names).out.splitlines()
    assert lines[1:4] == ["A  a.py:1 start", "B  b.py:1 start", "C  c.py:1 start"]
    assert "        words.extend([<1>, engine.strip().lower()])" in lines
    assert lines[-3:-1] == ["<1>  A, B  '-e'", "     C     '--engine'"]


def test_paths_may_follow_two_functions(family):
    shown = document(family, "a.py::start", "b.py::start", "a.py", "b.py")
    assert [member["path"] for member in shown["functions"]] == ["a.py", "b.py"]


def test_a_function_in_no_finding_and_an_unknown_one(tree):
    tree.write({"a.py": copy()})
    assert tree.report("--explain", "total").out == "a.py::total is in no finding\n"
    assert document(tree, "total")["findings"] == []
    assert tree.report("--explain", "total", "other").code == 2


def test_one_word_swapped_in_several_messages_is_one_hole(tree):
    tree.write({"a.py": starter(), "b.py": starter(kind="remote")})
    shown = document(tree, "a.py:1", "b.py:1")
    assert shown["holes"] == [
        [{"text": "'local'", "members": [0]}, {"text": "'remote'", "members": [1]}]
    ]
    assert sum("<1>" in line["code"] for line in shown["form"]) == 2


def test_the_advice_names_only_a_member_that_has_every_statement(tree):
    tree.write({"a.py": starter(), "b.py": starter().replace("    return", CHECK)})
    text = tree.report("--explain", "a.py:1", "b.py:1").out
    assert "job.require_folder(create=False) # only in B" in " ".join(text.split())
    assert "Only B has every statement" in text
    tree.write({"a.py": starter().replace("    return", "    del job.cache\n    return")})
    assert document(tree, "a.py:1", "b.py:1")["advice"].startswith("Each lacks a statement")


def test_a_moved_statement_is_shown_once(tree):
    head, *body, log, last = starter().splitlines(keepends=True)
    tree.write({"a.py": starter(), "b.py": "".join([head, body[0], log, *body[1:], last])})
    form = document(tree, "a.py:1", "b.py:1")["form"]
    assert [line["code"].split("(")[0].strip() for line in form if line["moved"]] == ["log.info"]
    assert all(line["members"] == [0, 1] for line in form)


def test_parameters_that_became_attributes_and_an_async_twin(tree):
    method = starter().replace("job, engine", "self, job").replace(" engine", " self.engine")
    twin = "async " + method.replace("return ", "return await ")
    tree.write({"a.py": starter(), "b.py": "class Pool:\n" + indent(twin, "\t")})
    shown = document(tree, "a.py:1", "b.py:2")
    assert shown["summary"] == "differs in async / sync, engine / self.engine, what is awaited"
    assert shown["form"][-1]["code"].startswith("    return <3> spawn(")


def test_the_member_that_changed_last_is_marked(family):
    family.commit()
    family.write({"b.py": starter("'-x'")})
    assert "B  b.py:1 start  (changed last)" in family.report("--explain", "a.py:1").out


def test_a_large_family_is_cut_only_in_the_text(tree):
    tree.write({"a.py": "".join(starter(str(n)).replace("start(", f"f{n}(") for n in range(300))})
    text = tree.report("--explain", "f0").out
    assert "and 274 more members" in text
    assert "and 288 more values" in text
    assert len(document(tree, "f0", "f1")["holes"][0]) == 300


def test_values_stay_text_on_the_page_and_in_the_terminal(family):
    family.write({"c.py": starter("'<script>' + tag['\x1b[2J']")})
    assert "\x1b" not in family.report("--explain", "a.py:1", "c.py:1").out
    page = family.report("--format", "html", "--threshold", "0.6").out
    assert "&lt;script&gt;" in page
    assert "<mark>1</mark>" in page


def test_the_fields_of_classes_are_statements(tree):
    fields = "    id: int\n    name: str = Field(max_length=40)\n    tags: list[str] = []\n"
    steps = "".join(f"    x{n}: int = load(key{n}).get(1, other{n})\n" for n in range(9))
    other = fields.replace("id: int", "id: UUID\n    note: Note | None")
    tree.write(
        {"a.py": f"class A:\n{steps}{fields}{steps}", "b.py": f"class B:\n{steps}{other}{steps}"}
    )
    shown = document(tree, "a.py::A.<body>", "b.py::B.<body>")
    assert shown["summary"] == "differs in 1 extra statement, int / UUID"


@pytest.mark.parametrize(("opening", "name"), [("", "<module>"), ("class C:\n", "C.<body>")])
def test_code_outside_functions_is_compared_without_what_lies_around_it(tree, opening, name):
    ids = [f"a.py::{name}", f"b.py::{name}"]
    for path, imported, limit in (("a.py", "os", 1), ("b.py", "sys", 2)):
        steps = "".join(f"x{n} = load(key{n}).get({limit}, other{n})\n" for n in range(9))
        body = f"import {imported}\n{steps}def run():\n    return {imported}\n"
        tree.write({path: opening + indent(body, "    " if opening else "")})
    tree.write({"gates.toml": "[originality]\n", "allowlist.yaml": allowlist(ids)})
    explanation = tree.report("--explain", *ids)
    assert "1 / 2" in explanation.out
    assert "sys" not in explanation.out
    page = tree.gates("check", "--format", "html")
    assert (page.code, "1 / 2" in page.out) == (0, True)
