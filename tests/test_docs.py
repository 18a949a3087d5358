"""The docs are true: each page's examples run in order, in an empty folder.

A block with a title is a file. In a `console` block, a command exits 0 unless it ends in
`# exits N`, and prints the lines under it in that order, where `...` is any text. A `pycon` block
is a doctest.
"""

import argparse
import doctest
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import get_args

import pytest

from pytest_gates.cli import main
from pytest_gates.core.config.declaring import Looser, declared, keyword
from pytest_gates.core.config.directions import shown
from pytest_gates.core.config.loading import Config
from pytest_gates.core.config.tables import TABLES, CodeGateOptions
from pytest_gates.tools.originality import command as check_originality

from helpers import copy

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+)")?\n((?:.*\n)*?)```$', re.MULTILINE)
COMMANDS_INTRO = """\
# Commands

Exit codes: 0 passed, 1 a gate failed, 2 could not check; 2 wins over 1. \
A path on the command line starts
at the current folder, or at FOLDER after `gates -C FOLDER`.
The default `--format` is text. This page is written from the help text."""
CONFIGURATION = ROOT / "docs/reference/configuration.md"
SECTIONS = {"The top level": Config, "Every code gate": CodeGateOptions}
SECTIONS |= {f"`{name}`": options for name, options in TABLES.items()}
RUNNABLE = [
    page
    for page in PAGES
    if re.search(r"^```(console|pycon)", page.read_text("utf-8"), re.MULTILINE)
]


def run_session(session):
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, *expected_lines = step.splitlines()
        run_command(command, expected_lines)


def run_command(command, expected_lines):
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    done = subprocess.run(
        ["bash", "-c", command], env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    printed = done.stdout + done.stderr
    expected_code = int(command.partition("# exits ")[2] or 0)
    assert done.returncode == expected_code, f"$ {command}\n{printed}"
    # One iterator for all the searches, so that the order of the lines counts.
    remaining = iter(printed.splitlines())
    for expected in expected_lines:
        pattern = ".*".join(map(re.escape, expected.split("...")))
        found = any(re.fullmatch(pattern, line) for line in remaining)
        assert found, f"$ {command}\nlacks: {expected}\n{printed}"


def run_doctest(text, names, page):
    """Run a `pycon` block, and return the names that the page's next one starts with."""
    example = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    report = []
    results = runner.run(example, out=report.append, clear_globs=False)
    assert not results.failed, "".join(report)
    return example.globs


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
            names = run_doctest(text, names, page)


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def links(page):
    """The file and the anchor of each link that stays in the repository."""
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / (path or page.name)).resolve(), anchor


def anchors(page):
    """The anchors that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = [
        f"{target.name}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_index_links_every_page():
    linked = {target for target, _ in links(ROOT / "docs/README.md")}
    pages = {page.resolve() for page in (ROOT / "docs").rglob("*.md")}
    assert pages - linked == set()


def command_parsers(parser):
    """The parsers of the commands that can be run: this one, or those of its subcommands."""
    groups = [
        action for action in parser._actions if isinstance(action, argparse._SubParsersAction)
    ]
    if not groups:
        yield parser
    for group in groups:
        for child in group.choices.values():
            yield from command_parsers(child)


def commands_page():
    gates = main.build_parser(list(main.COMMANDS))
    parsers = [check_originality.build_parser(), *command_parsers(gates)]
    uses = Counter(option for parser in parsers for option in arguments(parser))
    shared = [
        (usage, text)
        for (usage, text), count in uses.items()
        if count > 1 and usage.startswith("--") and not usage.startswith("--format")
    ]
    sections = [command_section(parser, shared) for parser in parsers]
    return "\n\n".join([COMMANDS_INTRO, *sections, "## Shared options", table(shared)]) + "\n"


def arguments(parser):
    """The usage and the meaning of each of a command's arguments."""
    for action in parser._actions:
        if action.dest != "help":
            yield " ".join([*action.option_strings, *placeholders(action)]), meaning(action)


def table(rows):
    lines = [f"| `{usage}` | {text} |" for usage, text in rows]
    return "\n".join(["| Argument | Meaning |", "|---|---|", *lines])


def command_section(parser, shared):
    description = parser.description.rstrip(".")
    text = f"{description[0].upper()}{description[1:]}."
    if parser.epilog:
        text += f" {parser.epilog}"

    own, named = [], []
    for usage, help_text in arguments(parser):
        if usage.startswith("--format"):
            named.append(f"`{usage}`")
        elif (usage, help_text) in shared:
            named.append(f"`{usage.split()[0]}`")
        else:
            own.append((usage, help_text))

    parts = [f"## {parser.prog}", text]
    if own:
        parts.append(table(own))
    if named:
        parts.append(f"[Shared](#shared-options): {', '.join(named)}.")
    return "\n\n".join(parts)


def meaning(action):
    text = (action.help or "") % vars(action)
    if action.required and action.option_strings:
        return f"required; {text}"
    return text


def placeholders(action):
    if action.nargs == 0:
        return []
    if isinstance(action.metavar, tuple):
        return action.metavar
    if action.metavar:
        name = action.metavar
    elif action.choices:
        name = "{" + ",".join(action.choices) + "}"
    else:
        name = action.dest.upper()
    repeated = {"*": f"[{name}...]", "+": f"{name}..."}
    return [repeated.get(action.nargs, name)]


def test_the_commands_page_is_the_help_text():
    assert (ROOT / "docs/reference/commands.md").read_text("utf-8") == commands_page(), (
        "run: python tests/test_docs.py"
    )


def settings_table(options):
    shared = {} if options is CodeGateOptions else declared(CodeGateOptions)
    rows = ["| Key | Default | Looser | Meaning |", "|---|---|---|---|"]
    for key, facts in declared(options).items():
        if facts is not shared.get(key):
            default = shown(getattr(options, keyword(key))).strip("[]") or "none"
            rows.append(f"| `{key}` | {default} | {facts['looser']} | {facts['doc']} |")
    return "\n".join(rows) + "\n"


def configuration_page():
    """The page, with the table under each section's heading written from the declarations."""
    page = CONFIGURATION.read_text("utf-8")
    for heading, options in SECTIONS.items():
        table = re.search(rf"(?m)^## {heading}\n(?:[^|#\n].*\n|\n)*?((?:\|.*\n)+)", page)
        assert table, f"the page needs a section {heading} with a table"
        page = page[: table.start(1)] + settings_table(options) + page[table.end(1) :]
    return page


def test_the_configuration_page_is_the_declarations():
    assert CONFIGURATION.read_text("utf-8") == configuration_page(), (
        "run: python tests/test_docs.py"
    )


@pytest.mark.parametrize("options", SECTIONS.values())
def test_every_setting_declares_the_way_that_loosens_it(options):
    directions = {facts["looser"] for facts in declared(options).values()}
    assert directions
    assert directions <= set(get_args(Looser))


def test_the_readme_shows_a_real_failure(tree):
    tree.write({"src/orders.py": copy("order_total").lstrip(), "gates.toml": "[originality]"})
    tree.write({"src/billing.py": copy("invoice_total", "row").lstrip()})
    _, _, first_block = BLOCK.search((ROOT / "README.md").read_text("utf-8")).groups()
    assert first_block in tree.gates("check").out


if __name__ == "__main__":
    (ROOT / "docs/reference/commands.md").write_text(commands_page(), "utf-8")
    CONFIGURATION.write_text(configuration_page(), "utf-8")
