import os
import shutil
import sys

import pytest

from pytest_gates.code.matching import measure, pairs
from pytest_gates.code.parse import extract
from pytest_gates.code.scan import cache, scanner, workers

from helpers import calls, copy

PAIR = [("fail", ["a.py::total", "b.py::other"])]


@pytest.fixture
def pair(tree):
    return tree.write({"a.py": copy(), "b.py": copy("other")})


@pytest.fixture
def parsed(monkeypatch):
    """The sources that this process parses."""
    sources, real = [], extract.extract
    monkeypatch.setattr(extract, "extract", lambda source: sources.append(source) or real(source))
    return sources


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf" + copy("other").encode(),
        copy("other").replace("\n", "\r\n").encode(),
        f"# coding: latin-1\n# café{copy('other')}".encode("latin-1"),
        f'PATTERN = "\\d"{copy("other")}'.encode(),
    ],
    ids=["bom", "crlf", "latin-1", "invalid escape"],
)
def test_source_as_editors_save_it(pair, data):
    assert pair.write({"b.py": data}).findings() == PAIR


@pytest.mark.parametrize(
    ("data", "line", "cause"),
    [
        (b"x = 1\ndef f(:\n", 2, "newer than Python"),
        (b"x = 1\ny = '\xff'\n", 2, "cannot be decoded"),
        (b"x = 1\n\n\0", 3, "NUL byte"),
        ("x = 1".encode("utf-16"), 1, "UTF-16"),
        (b"# coding: klingon\n", 1, "cannot be decoded"),
        (b"x = " + b"-" * 100_000 + b"1", None, "nested too deeply"),
        (b"#" * (10 * 1024 * 1024 + 1), None, "over the limit of 10 MB"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_a_bad_file_is_named_and_the_rest_is_still_reported(pair, data, line, cause):
    outcome = pair.write({"bad.py": data}).report("--format", "json")
    [error] = outcome.json["errors"]
    assert (outcome.code, error["path"], error["line"], len(outcome.json["findings"])) == (
        2,
        "bad.py",
        line,
        1,
    )
    assert cause in error["message"]
    assert 'exclude = ["bad.py"]' in pair.report().out


@pytest.mark.skipif(sys.platform == "win32", reason="needs pipes and links")
def test_a_pipe_or_a_broken_link_is_an_error_and_no_hang(pair):
    os.mkfifo("pipe.py")
    os.symlink("nowhere", "link.py")
    assert [error["path"] for error in pair.report("--format", "json").json["errors"]] == [
        "link.py",
        "pipe.py",
    ]


def test_only_changed_content_is_parsed_again_even_in_a_fresh_checkout(
    pair, parsed, tmp_path, monkeypatch
):
    pair.report()
    shutil.copytree(pair.root, tmp_path / "clone", copy_function=shutil.copy)
    shutil.copytree(pair.cache, cache.cache_folder(tmp_path / "clone"), copy_function=shutil.copy)
    monkeypatch.chdir(tmp_path / "clone")
    (tmp_path / "clone/b.py").write_text(copy("third"))
    parsed.clear()
    assert pair.findings() == [("fail", ["a.py::total", "b.py::third"])]
    assert parsed == [copy("third").encode()]


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(pair):
    before = os.stat("b.py")
    assert pair.findings() == PAIR
    pair.write({"b.py": copy("other", attribute="width")})
    os.utime("b.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert pair.findings() == []


@pytest.fixture
def scorer(tmp_path_factory, monkeypatch):
    """A copy of the scorer's source, which the cache takes for the real one."""
    folder = tmp_path_factory.mktemp("scorer")
    for top in ("core", "code"):
        no_bytecode = shutil.ignore_patterns("__pycache__")
        shutil.copytree(cache._PACKAGE_FOLDER / top, folder / top, ignore=no_bytecode)
    monkeypatch.setattr(cache, "_PACKAGE_FOLDER", folder)
    cache.scorer_revision.cache_clear()
    yield folder
    cache.scorer_revision.cache_clear()


def test_an_edit_to_any_file_of_the_scorer_voids_the_cache(pair, parsed, scorer):
    pair.report()
    revisions = {cache.scorer_revision()}
    modules = sorted(scorer.rglob("*.py"))
    assert {scorer / "code/parse/walk.py", scorer / "core/config/tables.py"} <= set(modules)
    for module in modules:
        module.write_bytes(module.read_bytes() + b"# edited\n")
        cache.scorer_revision.cache_clear()
        revisions.add(cache.scorer_revision())
    assert len(revisions) == len(modules) + 1
    parsed.clear()
    pair.report()
    assert len(parsed) == 2


@pytest.mark.parametrize(
    "damage", [lambda d: b"", lambda d: d[:-3], lambda d: d[:-20] + bytes(20), lambda d: d[::-1]]
)
def test_a_damaged_cache_costs_time_only(pair, damage):
    expected = pair.report("--format", "json").out
    for path in pair.cache.glob("*.bin"):
        path.write_bytes(damage(path.read_bytes()))
    assert pair.report("--format", "json").out == expected


def test_a_cache_that_cannot_be_written_costs_time_only(pair):
    pair.cache.parent.mkdir(exist_ok=True)
    pair.cache.write_text("a file in the way")
    assert pair.findings() == PAIR


def test_nothing_is_cached_in_the_checkout_even_on_request(pair, monkeypatch):
    before = set(pair.root.rglob("*"))
    assert pair.findings() == PAIR
    monkeypatch.setenv("XDG_CACHE_HOME", str(pair.root / ".cache"))
    assert pair.findings() == PAIR
    assert set(pair.root.rglob("*")) == before


def test_a_new_project_clears_out_our_old_files_and_no_others(pair):
    ours = f"functions-{'0' * 16}.bin"
    gone, shared, live = (pair.cache.with_name(f"project-{digit * 16}") for digit in "123")
    for file in (gone / ours, shared / ours, shared / "model.bin", live / ours):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
        if file.parent != live:
            os.utime(file, (0, 0))
    pair.report()
    assert not gone.exists()
    assert (os.listdir(shared), os.listdir(live)) == (["model.bin"], [ours])


def test_no_cache_leaves_nothing_behind(pair):
    assert pair.findings("--no-cache") == PAIR
    assert not pair.cache.exists()


@pytest.fixture
def large(tree, monkeypatch):
    monkeypatch.setattr(scanner, "BYTES_PER_JOB", 100)
    monkeypatch.setattr(pairs, "PAIRS_PER_JOB", 2)
    tree.write(
        {f"m{n} é.py": calls(f"f{n}", 20, [f"x{n % 4}"]) for n in range(12)} | {"bad.py": "def"}
    )
    return tree.report("--format", "json", "--no-cache", "--jobs", 1).out


def test_workers_do_their_share_and_give_the_same_bytes(tree, large, parsed, monkeypatch):
    assert tree.report("--format", "json", "--no-cache", "--jobs", 3).out == large
    parsed.clear()
    monkeypatch.setattr(workers, "_drawn", lambda pipe, count: iter(()))
    monkeypatch.setattr(measure, "measure", None)
    assert tree.report("--format", "json", "--no-cache", "--jobs", 3).out == large
    assert parsed == []


@pytest.mark.parametrize("count", [0, 1, 249, 250, 251, 2_003])
def test_the_tickets_cover_every_task_once(count, parsed, monkeypatch):
    monkeypatch.setattr(workers, "_start", lambda *_: [])
    sources = [b"x = %d" % number for number in range(count)]
    workers.share_out(extract.records_of, sources, count, processes=2)
    assert parsed == sources


@pytest.mark.parametrize("fault", ["dies", "cannot start"])
def test_the_work_of_a_lost_worker_is_done_anyway(tree, large, monkeypatch, fault):
    if fault == "dies":
        monkeypatch.setattr(
            workers, "_START", "import os; os.write(1, b'half a record'); os._exit(9)"
        )
    else:
        monkeypatch.setattr(sys, "executable", str(tree.root / "no-python"))
    assert tree.report("--format", "json", "--no-cache", "--jobs", 3).out == large


@pytest.mark.parametrize(
    ("required", "advice", "excludes"),
    [(">=3.99", "this project needs Python >=3.99", 0), (">=3.9", "if the syntax is newer", 1)],
)
def test_advice_on_newer_syntax_is_given_once(tree, required, advice, excludes):
    config = f'[project]\nrequires-python = "{required}"\n[tool.gates.complexity]\n'
    files = {f"m{number}.py": f"x{number} = $\n" for number in range(20)}
    printed = tree.write({"pyproject.toml": config, "ok.py": copy(), **files}).gates("check").out
    assert (printed.count("syntax error"), printed.count(advice)) == (20, 1)
    assert printed.count("exclude = ") == excludes
