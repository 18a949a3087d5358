import json

import pytest

from helpers import allowlist, branchy, copy

REASON = "</td><script>x</script> @team 100%\n::error::forged \x1b[2J"


@pytest.fixture
def report(project):
    entry = allowlist(["src/orders.py::total", "src/billing.py::pasted"])
    pasted = copy("pasted").replace("= 0", "= 0  # </pre><img src=x>")
    entry = entry.replace("Two on purpose.", json.dumps(REASON))
    project.write({"src/billing.py": pasted, "allowlist.yaml": entry})
    return lambda name, *flags: project.gates("review", "--since=HEAD", "--format", name, *flags)


def test_text_has_the_reason_beside_the_new_code(report):
    text = report("text").out
    rows = [line.split(" | ") for line in text.splitlines() if " | " in line]
    assert rows[0][0].startswith("  Reason: ")
    assert "<script>x</script>" in rows[1][0]
    assert rows[1][1] == "src/billing.py:2 pasted"
    assert "\x1b" not in text
    assert "\n::" not in text


def test_markdown_keeps_users_text_as_text(report):
    text = report("markdown").out
    assert "&lt;script&gt;" in text
    assert "def pasted(items, rate):" in text
    assert [raw for raw in ("<script", "<img", "@team", "\x1b") if raw in text] == []


def test_github_has_one_annotation_on_the_entry(report):
    [line] = report("github").out.splitlines()
    assert line.startswith("::error file=allowlist.yaml,line=3,")
    assert "100%25" in line
    assert report("github", "--approved").out.startswith("::notice file=allowlist.yaml,line=3,")


def test_json_has_the_reason_as_written(report):
    data = report("json").json
    [loosening] = data["loosenings"]
    assert (data["version"], data["status"], loosening["reason"]) == (1, "needs-approval", REASON)
    assert [unit["name"] for unit in loosening["code"][0]["functions"]] == ["pasted", "total"]


def test_markdown_is_cut_to_fit_a_comment(project):
    routes = "".join(branchy(f"route{n}", 11, f"key{n}_") for n in range(70))
    project.write({"src/routes.py": routes})
    assert project.gates("allow", "--all", "--reason", "The protocol has these. " * 20).code == 0
    text = project.gates("review", "--since", "HEAD", "--format", "markdown").out
    assert len(text.encode()) < 25_000
    assert "more loosenings; `--format json` has them all" in text


@pytest.mark.parametrize(
    ("after", "shown"),
    [("", ["... 21 more lines of docstring", "result += item.price"]), ("; go()", ["Words."])],
)
def test_a_long_docstring_is_folded_unless_code_shares_its_line(project, after, shown):
    docstring = '    """Add up.\n' + "    Words.\n" * 20 + f'    """{after}\n'
    pasted = copy("pasted").replace("    result = 0", docstring + "    result = 0")
    project.write({"src/billing.py": pasted})
    project.gates("allow", "pasted", "total", "--reason", "Tax law fixes how these round.")
    text = project.gates("review", "--since=HEAD").out.partition("src/orders.py:2 total")[0]
    assert [words for words in ("Add up.", *shown) if words not in text] == []
