"""Each page's examples run in order, in an empty folder.

A block with a title is a file. In a `console` block, a command exits 0 unless it ends in `# exits N`,
and prints the lines under it in that order, where `...` is any text. A `pycon` block is a doctest.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+)")?\n((?:.*\n)*?)```$', re.MULTILINE)
RUNNABLE = [page for page in PAGES if re.search(r"^```(console|pycon)", page.read_text("utf-8"), re.MULTILINE)]


def run_session(session):
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, *expected = step.splitlines()
        done = subprocess.run(["bash", "-c", command], env=os.environ | {"PATH": path}, capture_output=True, text=True)
        printed = done.stdout + done.stderr
        assert done.returncode == int(command.partition("# exits ")[2] or 0), f"$ {command}\n{printed}"
        lines = iter(printed.splitlines())
        for line in expected:
            pattern = ".*".join(map(re.escape, line.split("...")))
            assert any(re.fullmatch(pattern, each) for each in lines), f"$ {command}\nlacks: {line}\n{printed}"


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_the_examples_run(page, tree):
    names = {}
    for language, title, text in BLOCK.findall(page.read_text("utf-8")):
        if title:
            tree.write({title: text})
        elif language == "console":
            run_session(text)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
            report = []
            runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
            assert not runner.run(example, out=report.append, clear_globs=False).failed, "".join(report)
            names = example.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
