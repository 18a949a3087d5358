import ast
import json

import pytest

from pytest_gates.code.scan.notebooks import python_lines

from helpers import BOTH_GATES, branchy, copy

ADVISING = "[tool.gates]\ninclude = []\n" + BOTH_GATES
INCLUDED = '[tool.gates]\ninclude = ["notebooks"]\n' + BOTH_GATES


def notebook(*sources, language="python", as_list=True, indent=1, output="[1]"):
    """A Markdown cell, and then these as code cells."""
    outputs = [{"data": {"source": [output], "cells": [{"source": "x\n"}]}}]
    cells = [{"cell_type": "markdown", "source": ['# A "title" [\n', "def"]}]
    for source in sources:
        stored = source.splitlines(keepends=True) if as_list else source
        cells.append({"cell_type": "code", "outputs": outputs, "source": stored})
    metadata = {"kernelspec": {"language": language}}
    return json.dumps({"cells": cells, "metadata": metadata}, indent=indent).encode()


@pytest.fixture
def project(tree):
    return tree.write({"pyproject.toml": INCLUDED, "src/app.py": copy()})


@pytest.mark.parametrize(
    ("cell", "python"),
    [
        ("%matplotlib inline\n!pip install it's\nx = 1", "x = 1"),
        ("for a in b:\n    !echo {a}", "for a in b:\n    pass"),
        ("!echo a \\\n  b c\nx = 1", "x = 1"),
        ("%timeit f(a,\n    b,\n    c)\nx = 1", "x = 1"),
        ("files = !ls\nt = %timeit -o f()", "files = ...\nt = ..."),
        ("len?\nos.path??\n?len", ""),
        ("pip install -q shop", ""),
        ("cd ..\nls\ncd /tmp", "ls"),
        ("%%time\nx = await f()", "x = await f()"),
        ("%%bash\necho $HOME", ""),
        ("\n%%writefile a.py\nx = 1", ""),
        ("  x = 1\n  y = 2", "x = 1\ny = 2"),
    ],
)
def test_ipythons_own_syntax_is_set_aside(cell, python):
    lines = python_lines(cell)
    assert ast.dump(ast.parse("\n".join(lines))) == ast.dump(ast.parse(python))
    assert len(lines) in (0, cell.count("\n") + 1)


@pytest.mark.parametrize(
    "cell",
    [
        "x = (a\n  % b\n  != c)",
        "x = a \\\n  % b",
        'x = """\n%s it\'s\n!no\n"""',
        'print("a=%s" % a)\nx = "b=!"',
        "time = 1\nrun (a)\ncat if a else b\nenv['a'] = 1\ntime -= 1",
        "x = 1  # why?",
    ],
)
def test_python_that_looks_like_a_magic_is_kept(cell):
    assert python_lines(cell) == cell.split("\n")


@pytest.mark.parametrize("as_list", [True, False])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_place_is_a_cell_and_a_line(project, as_list, newline):
    pasted = ("%load_ext a" + copy("other")).replace("\n", newline)
    project.write({"src/n.ipynb": notebook("import a\n\n", "%%sh\nls", pasted, as_list=as_list)})
    for form in ("text", "markdown", "html"):
        assert "src/n.ipynb:cell 4:2" in project.report("--format", form).out
    [finding] = project.report("--format", "json").json["findings"]
    expected = {"id": "src/n.ipynb::other", "cell": 4, "line": 2, "end_line": 7}
    assert finding["functions"][1].items() >= expected.items()


@pytest.mark.parametrize("form", [{}, {"as_list": False}, {"indent": None}])
def test_ci_formats_point_into_the_stored_file(project, form):
    project.write({"src/n.ipynb": notebook("import a", "a = 1\n" + branchy("hard", 12), **form)})
    stored = project.read("src/n.ipynb").split("\n")
    [result] = project.gates("check", "--format", "sarif").json["runs"][0]["results"]
    region = result["locations"][0]["physicalLocation"]["region"]
    [issue] = project.gates("check", "--format", "gitlab").json
    first, last = region["startLine"], issue["location"]["lines"]["end"]
    assert "def hard" in stored[first - 1]
    assert "return x" in stored[last - 1]
    assert region["endColumn"] == len(stored[first - 1]) + 1
    assert f"line={first},endLine={last}," in project.gates("check", "--format", "github").out


def test_a_function_is_explained_and_allowed_by_the_place_that_was_shown(project):
    project.write({"src/n.ipynb": notebook("a = 1\n" * 20, copy("other", "row"))})
    explanation = project.report("--explain", "total", "src/n.ipynb:cell 3:4").out
    assert "src/n.ipynb:cell 3:2 other" in explanation
    project.gates("allow", "total", "src/n.ipynb::other", "--reason", "Shown on purpose.")
    assert project.gates("check").code == 0


@pytest.mark.parametrize(
    ("content", "place", "cause"),
    [
        (notebook("a = 1", "b = 1\nif b:\nc"), ":cell 3:3", "statement on line 2"),
        (b'{\n"cells": [\n<<<<<<< HEAD', ":3", "its JSON is broken"),
        (b"", "", "is empty"),
        (b'{"a": 1}', "", "no list of cells"),
        (b'{"worksheets": []}', "", "format 3"),
        (b'{"cells": [{"cell_type": "code", "source": 1}]}', "", "cell 1 needs"),
        (b'{"cells": "\xe9"}', ":1", "is not UTF-8"),
        (b"[" * 200_000, "", "is not a notebook"),
    ],
    ids=range(8),
)
def test_a_broken_notebook_only_warns_until_included_or_named(project, content, place, cause):
    run = project.write({"src/n.ipynb": content}).gates("check")
    assert run.code == 2
    assert f"src/n.ipynb{place}: error: " in run.out
    assert cause in run.out
    run = project.write({"pyproject.toml": ADVISING}).gates("check")
    assert run.code == 0
    assert f"src/n.ipynb{place}: warn: not checked" in run.out
    assert project.report("src/n.ipynb").code == 2


def test_two_gates_warn_of_a_broken_notebook_once(project):
    project.write({"pyproject.toml": ADVISING, "src/n.ipynb": "{", "src/m.ipynb": notebook(copy())})
    assert project.gates("check").out.count("not checked") == 1


def test_complexity_only_warns_until_notebooks_are_included(project):
    assert project.write({"src/n.ipynb": notebook(branchy("hard", 12))}).gates("check").code == 1
    run = project.write({"pyproject.toml": ADVISING}).gates("check")
    assert run.code == 0
    assert "complexity: passed: 1 warn" in run.out


def test_another_kernel_is_counted_and_never_passes_as_checked(project):
    project.write({"src/r/n.ipynb": notebook("a <- 1", language="R")})
    assert project.report().out.endswith("in 1 file; skipped 1 non-Python notebook\n")
    assert [project.report(path).code for path in ("src/r", "src/r/n.ipynb")] == [2, 2]


def test_outputs_do_not_count_against_the_size_of_source(project):
    project.write({"src/n.ipynb": notebook(copy("other"), output="a" * 11_000_000)})
    assert project.gates("check").code == 1


def test_a_cell_cannot_declare_an_encoding(project):
    project.write({"src/n.ipynb": notebook("# coding: ascii\ncafé = 1")})
    assert project.report().out.endswith("in 2 files\n")
