"""The two questions about a change: asked when they should be, and never a failure."""

from textwrap import indent

import pytest

from pytest_gates.tools.editor.questions import Questions

from helpers import BOTH_GATES

READER = """
def {name}(lines, delimiter):
    {rows} = []
    for line in lines:
        if line.startswith("#") or not line.strip():
            continue
        cells = line.rstrip().split(delimiter)
        {rows}.append(Row(cells[0], weight=float(cells[1])))
    return {ending}
"""
OLD = "float(cells[1])"
SLUG = '''
def slugify(title):
    """Turn a title into a lower-case slug for a URL."""
    cleaned = re.sub(r"[^a-z0-9]+", "-", title.lower())
    return cleaned.strip("-")
'''
SLUG_AGAIN = '''
def make_url_slug(text):
    """Make a URL slug from a title."""
    words = re.sub(r"[^a-z0-9]+", " ", text.lower()).split()
    return "-".join(words).strip("-")
'''


def reader(name, rows="rows", ending="rows"):
    return READER.format(name=name, rows=rows, ending=ending)


@pytest.fixture
def project(tree):
    twin = reader("read_pairs", "pairs", "Graph(sorted(pairs, key=by_weight), directed=True)")
    files = {"src/edges.py": reader("read_edges"), "src/pairs.py": twin, "src/text.py": SLUG}
    tree.write({"pyproject.toml": BOTH_GATES, **files}).gates("init")
    return tree.commit()


def questions(project):
    outcome = project.gates("check", "--changed-since", "HEAD", "--format", "json")
    assert outcome.code == 0, outcome.text
    asked = outcome.json["gates"][0]["questions"]
    return [(one["kind"], *(function["id"] for function in one["functions"])) for one in asked]


def test_a_fix_asks_about_the_twin_whatever_its_locals_are_called(project):
    project.edit("src/edges.py", OLD, "float(cells[1] or 0)")
    expected = ("missed-fix", "src/edges.py::read_edges", "src/pairs.py::read_pairs")
    assert questions(project) == [expected]
    text = project.gates("check", "--changed-since", "HEAD").out
    assert "src/edges.py:8: question: does this edit of read_edges belong in read_pairs" in text
    assert "| pairs.append(Row(cells[0], weight=float(cells[1])))" in text


def test_a_guard_that_is_only_added_is_asked_about(project):
    guard = "        if len(cells) < 2:\n            continue\n        rows.append"
    project.edit("src/edges.py", "        rows.append", guard)
    assert [kind for kind, *_ in questions(project)] == ["missed-fix"]


def test_nothing_is_asked_when_both_are_fixed(project):
    for path in ("src/edges.py", "src/pairs.py"):
        project.edit(path, OLD, "float(cells[1] or 0)")
    assert questions(project) == []


@pytest.mark.parametrize(
    "edits",
    [
        pytest.param([("cells", "fields")], id="a renamed local"),
        pytest.param(
            [("        cells =", "        logger.debug(line)\n        cells =")], id="logging"
        ),
        pytest.param([("    rows = []", "    rows: list[Row] = []")], id="a type"),
        pytest.param(
            [("delimiter):", "delimiter, scale):"), (OLD, f"scale * {OLD}")], id="a new parameter"
        ),
    ],
)
def test_an_edit_that_is_no_fix_for_the_twin_asks_nothing(project, edits):
    text = project.read("src/edges.py")
    for old, new in edits:
        text = text.replace(old, new)
    assert questions(project.write({"src/edges.py": text})) == []


def test_a_helper_in_other_words_names_the_old_one_and_its_import(project):
    project.write({"src/pages.py": SLUG_AGAIN})
    assert questions(project) == [
        ("rewritten", "src/pages.py::make_url_slug", "src/text.py::slugify")
    ]
    assert "from text import slugify" in project.gates("check", "--changed-since", "HEAD").out


def test_a_function_that_calls_the_helper_is_not_asked_about(project):
    project.write({"src/pages.py": SLUG_AGAIN.replace("text.lower()", "slugify(text)")})
    assert questions(project) == []


@pytest.mark.parametrize(("name", "is_asked"), [("as_slug", True), ("__call__", False)])
def test_a_special_method_is_no_helper(project, name, is_asked):
    method = SLUG.replace("slugify(", f"{name}(self, ")
    project.write({"src/pages.py": "class Slugger:" + indent(method, "    ")})
    project.write({"pyproject.toml": "[tool.gates.originality]\nmin-nodes = 40\n"})
    assert bool(questions(project)) == is_asked


def test_without_a_change_to_speak_of_there_are_no_questions(project):
    project.edit("src/edges.py", OLD, "float(cells[1] or 0)")
    assert "question" not in project.gates("check").out


@pytest.fixture
def changed(project):
    """A change that raises one question of each kind."""
    project.edit("src/edges.py", OLD, "float(cells[1] or 0)")
    return project.write({"src/pages.py": SLUG_AGAIN})


def assert_asks_both(text):
    assert "belong in read_pairs (src/pairs.py:8) too?" in text
    assert "pairs.append(Row(cells" in text
    assert "from text import slugify" in text


@pytest.mark.parametrize("name", ["text", "markdown", "github"])
def test_a_review_asks_and_passes(changed, name):
    outcome = changed.gates("review", "--since", "HEAD", "--format", name)
    assert outcome.code == 0
    assert_asks_both(outcome.out)


def test_a_review_has_the_json_of_the_gate(changed):
    review = changed.gates("review", "--since", "HEAD", "--format", "json").json
    check = changed.gates("check", "--changed-since", "HEAD", "--format", "json").json
    assert (review["status"], len(review["questions"])) == ("passed", 2)
    assert review["questions"] == check["gates"][0]["questions"]


@pytest.mark.parametrize(
    ("name", "tag"), [("sarif", '"note"'), ("github", "::notice"), ("html", ">question<")]
)
def test_the_reports_ask(changed, name, tag):
    outcome = changed.gates("check", "--changed-since", "HEAD", "--format", name)
    assert (outcome.code, outcome.out.count(tag)) == (0, 2)
    assert_asks_both(outcome.out)


def test_the_markdown_table_calls_them_questions(changed):
    outcome = changed.gates("check", "--changed-since", "HEAD", "--format", "markdown")
    assert outcome.out.count("| question |") == 2


def test_pytest_asks_in_its_summary(changed, pytester):
    result = pytester.runpytest("--gates-changed-since", "HEAD")
    assert result.ret == 0
    assert_asks_both(result.stdout.str())


def test_mcp_asks_about_what_is_uncommitted_or_since_a_ref(changed):
    tools = Questions(changed.root)
    assert_asks_both(tools.check_changes("HEAD"))
    changed.commit()
    assert tools.check_changes("HEAD") == "Passed."
    assert_asks_both(tools.check_changes("HEAD~1"))
