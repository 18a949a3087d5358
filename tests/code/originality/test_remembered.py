"""What is remembered between runs never changes a report."""

import json
from fractions import Fraction
from random import Random

import pytest

from pytest_gates.code.matching import pairs, proposals
from pytest_gates.code.rules import Rules
from pytest_gates.code.run import check
from pytest_gates.code.scan.cache import Cache, MemoryCache
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.loading import Config
from pytest_gates.core.documents import yaml_reader
from pytest_gates.core.documents.nodes import Node, as_rows, from_rows

from helpers import CONFIG, allowlist, calls, copy

STEPS = "".join(f"    total = load{n}(total, row.field{n}) * {n + 3}\n" for n in range(6))
FILES = {
    "pyproject.toml": CONFIG,
    "allowlist.yaml": allowlist(["total", "other"], extra="    expires: 2999-01-01\n"),
    "a.py": copy() + calls("first", 12) + calls("second", 12),
    "b.py": copy("other"),
    "c.py": f"def one(row, total):\n{STEPS}" + calls("", 20).partition("\n")[2],
    "d.py": f"def two(row, total):\n    row.check()\n{STEPS}    return total\n",
}
OVERRIDE = '[[tool.gates.overrides]]\npaths = ["a.py"]\noriginality = { min-nodes = 50 }\n'
CHANGES = {
    "a new copy": lambda tree: tree.write({"e.py": copy("third")}),
    "an edit": lambda tree: tree.edit("b.py", "price", "width"),
    "lines moved": lambda tree: tree.write({"d.py": "\n\n" + FILES["d.py"]}),
    "a file renamed": lambda tree: tree.move("a.py", "z.py"),
    "an entry dropped": lambda tree: tree.write({"allowlist.yaml": "version: 1\n"}),
    "an entry changed": lambda tree: tree.edit("allowlist.yaml", "total, other", "first, second"),
    "an entry expired": lambda tree: tree.edit("allowlist.yaml", "2999-01-01", "2026-01-06"),
    "a setting": lambda tree: tree.write({"pyproject.toml": CONFIG + 'blocks = "off"\n'}),
    "an override": lambda tree: tree.write({"pyproject.toml": CONFIG + OVERRIDE}),
}


@pytest.fixture
def project(tree):
    return tree.write(FILES)


def report(tree, *flags):
    return tree.report("--format", "json", *flags).json


def test_an_unchanged_run_neither_searches_nor_parses_yaml(project, monkeypatch):
    first = report(project)
    assert {finding["status"] for finding in first["findings"]} >= {"fail", "allowed"}
    assert "pasted-block" in {finding["rule"] for finding in first["findings"]}
    monkeypatch.delattr(pairs, "Search")
    monkeypatch.delattr(yaml_reader, "parse_yaml")
    assert report(project) == first


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_seen(project, change):
    before = report(project)
    CHANGES[change](project)
    assert before != report(project) == report(project, "--no-cache")


def test_another_view_is_searched_anew(project):
    before = report(project)
    across = report(project, "--cross-module")
    assert before != across == report(project, "--cross-module", "--no-cache")


def test_a_cell_that_is_added_above_reorders_blocks_as_it_does_without_a_cache(tree):
    def write_notebook(notes):
        texts = [FILES["c.py"], FILES["d.py"]]
        texts += [text.replace("load", "fetch").replace("def ", "def re_") for text in texts]
        cells = [{"cell_type": "markdown", "source": "A note."}] * notes
        cells += [{"cell_type": "code", "source": text} for text in texts]
        tree.write({"n.ipynb": json.dumps({"nbformat": 4, "metadata": {}, "cells": cells})})

    write_notebook(0)
    assert len(report(tree)["findings"]) > 1
    write_notebook(7)
    assert report(tree) == report(tree, "--no-cache")


def test_an_edit_leaves_the_records_of_other_files_unwritten(project):
    project.write(
        {f"m{n}.py": calls(f"f{n}", 0, [f"g{n}_{k}" for k in range(40)]) for n in range(9)}
    )
    project.report()
    [settled] = project.cache.glob("functions-*")
    before = settled.read_bytes()
    project.edit("b.py", "price", "width").report()
    assert settled.read_bytes() == before
    for number in range(30):
        project.write({"b.py": copy("other", attribute=f"width{number}")}).report()
    assert settled.read_bytes() != before


def test_a_cached_document_keeps_all_of_each_node():
    def described(value):
        if isinstance(value, Node):
            return {slot: described(getattr(value, slot)) for slot in Node.__slots__}
        if isinstance(value, dict):
            return {key: described(child) for key, child in value.items()}
        return list(map(described, value)) if isinstance(value, list) else value

    root = yaml_reader.parse_yaml("a: &x [1, 'two']\nb:\n  - c: see #12\n    d: *x\n", "file")
    assert described(from_rows(as_rows(root))) == described(root)


def pairs_among(files, root, cache, lowest):
    (root / "empty.py").touch()
    tree = Tree(root, {name: text.encode() for name, text in files.items()})
    scan = check(tree, Rules(Config(root)), Scanner(cache=cache)).scan
    listed = pairs.find_pairs(scan, scan.units, Fraction(lowest))
    return [(one.id, other.id, likeness) for one, other, likeness in listed]


@pytest.mark.parametrize("crowd", [3, 6, 32])
@pytest.mark.parametrize(("seed", "lowest"), [(0, "0.8"), (1, "0.8"), (2, "0.1")])
def test_after_any_edits_the_pairs_are_those_of_a_fresh_search(
    monkeypatch, tmp_path, seed, lowest, crowd
):
    for module in (pairs, proposals):
        monkeypatch.setattr(module, "CROWD", crowd)
    random = Random(seed)

    def function():
        family = random.randrange(6)
        steps = [f"f{family}_{step}(a.x{step})" for step in range(random.choice([7, 8, 8, 9]))]
        steps.insert(random.randrange(7), random.choice(["pass", "g(a)", "h(a)", "f(a)"]))
        return "def f(a):\n" + "".join(f"    {step}\n" for step in steps)

    files, cache = {}, MemoryCache()
    for _ in range(60):
        name = f"m{random.randrange(30)}.py"
        if name in files and random.random() < 0.4:
            files[f"m{random.randrange(30)}.py"] = files.pop(name)
        else:
            files[name] = function()
        found = pairs_among(files, tmp_path, cache, lowest)
        assert found == pairs_among(files, tmp_path, Cache(None), lowest)
    assert found


def test_a_crowd_that_grows_one_shape_at_a_time_is_noticed(monkeypatch, tmp_path):
    for module in (pairs, proposals):
        monkeypatch.setattr(module, "CROWD", 3)
    monkeypatch.setattr(proposals.Search, "_by_seeds", lambda _: [])

    def function(lacking):
        parts = [part for part in range(5) if part != lacking]
        return calls("f", 0, [f"g{part}_{step}" for part in parts for step in range(4)])

    # Each small function lacks one part of the large one, so it is like that and like no other.
    files, cache, counts = {"large.py": function(None)}, MemoryCache(), []
    for lacking in range(5):
        files[f"m{lacking}.py"] = function(lacking)
        found = pairs_among(files, tmp_path, cache, "0.78")
        assert found == pairs_among(files, tmp_path, Cache(None), "0.78")
        counts.append(len(found))
    assert counts == [1, 2, 3, 2, 2]
