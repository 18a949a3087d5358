import json
import os
import subprocess
import sys

import pytest

from helpers import BY_SCORE, CONFIG, calls, copy

COMMAND = [
    sys.executable,
    "-c",
    "from pytest_gates.tools.originality.command import main; exit(main())",
]


@pytest.fixture
def pair(tree):
    return tree.write({"src/old.py": copy(), "src/new.py": copy("pasted", "row")})


def test_it_is_advisory_unless_strict(pair):
    assert [pair.report().code, pair.report("--strict").code] == [0, 1]
    assert pair.report().out.endswith("; 2 functions compared in 2 files\n")


def test_the_json_report(pair):
    report = pair.report("--format", "json").json
    [finding] = report["findings"]
    assert [report[key] for key in ("version", "files", "functions", "stale", "errors")] == [
        1,
        2,
        2,
        [],
        [],
    ]
    assert (finding["status"], finding["score"]) == ("fail", 1.0)
    assert (
        finding["functions"][0].items()
        >= {"id": "src/new.py::pasted", "line": 2, "end_line": 7}.items()
    )


@pytest.mark.parametrize(
    ("same", "extra", "status"),
    [(9, 1, "fail"), (89, 10, "warn"), (17, 3, "warn"), (16, 3, "info")],
)
def test_a_score_on_a_line_is_on_it(tree, same, extra, status):
    tree.write({"gates.toml": BY_SCORE})
    tree.write({"a.py": calls("f", same) + calls("g", same, [f"x{n}" for n in range(extra)])})
    assert tree.findings("--threshold", 0.5) == [(status, ["a.py::f", "a.py::g"])]
    assert tree.report("--strict").code == (status == "fail")


@pytest.mark.parametrize(("minimum", "groups"), [(15, 1), (16, 0)])
def test_min_nodes_is_the_smallest_size_compared(tree, minimum, groups):
    assert (
        len(tree.write({"a.py": calls("f", 5) + calls("g", 5)}).findings("--min-nodes", minimum))
        == groups
    )


@pytest.mark.parametrize("callee", ["walk", "self.walk"])
def test_a_recursive_function_pasted_with_only_its_def_renamed(tree, callee):
    source = copy("walk").replace("* rate", f"* {callee}(item, rate=rate)")
    tree.write({"gates.toml": BY_SCORE})
    tree.write({"a.py": source, "b.py": source.replace("def walk", "def pasted")})
    assert tree.findings("--threshold", 0.1) == [("fail", ["a.py::walk", "b.py::pasted"])]
    tree.gates("init")
    assert (tree.gates("tidy").out, tree.gates("check").code) == ("Nothing to tidy.\n", 0)


def test_with_config_a_path_only_filters_the_report(pair):
    assert pair.report("--strict", "src/new.py").code == 0
    pair.write({"pyproject.toml": CONFIG, "src/clean.py": calls("f", 9)})
    assert [pair.report("--strict", name).code for name in ("src/new.py", "src/clean.py")] == [1, 0]


def test_ids_are_relative_to_the_root_from_any_folder(pair, monkeypatch):
    monkeypatch.chdir(pair.write({"pyproject.toml": CONFIG}).root / "src")
    assert pair.findings("new.py") == [("fail", ["src/new.py::pasted", "src/old.py::total"])]


def test_cross_module_leaves_out_pairs_in_one_file(pair):
    pair.write({"src/same.py": calls("f", 9) + calls("g", 9)})
    assert (len(pair.findings()), len(pair.findings("--cross-module"))) == (2, 1)


def test_showing_less_does_not_turn_strict_green(tree):
    tree.write({"a.py": calls("f", 9) + calls("g", 9, ["x"])})
    assert (
        tree.findings("--threshold", 0.95),
        tree.report("--threshold", 0.95, "--strict").code,
    ) == ([], 1)


def test_the_largest_saving_comes_first(pair):
    pair.write({"src/z.py": calls("f", 30) + calls("g", 30, ["x"])})
    assert pair.findings("--top", 1) == [("fail", ["src/z.py::f", "src/z.py::g"])]


def test_the_flags_that_choose_files(pair):
    pair.write({"src/test_a.py": copy("test_a")})
    found = pair.findings("--include-tests", "--exclude", "new.py")
    assert found == [("fail", ["src/old.py::total", "src/test_a.py::test_a"])]


def test_output_goes_to_a_file(pair):
    assert pair.report("--format", "json", "--output", "out/report.json").out == ""
    assert json.loads(pair.read("out/report.json"))["files"] == 2


@pytest.mark.parametrize(
    "arguments",
    [["nowhere"], ["--threshold", "0"], ["--jobs", "0"], ["--exclude", ""], ["--allowlist", "src"]],
)
def test_a_mistake_exits_2_without_a_traceback(pair, arguments):
    outcome = pair.report(*arguments)
    assert outcome.code == 2
    assert "Traceback" not in outcome.text


def test_thousands_of_copies_give_a_short_report(tree):
    tree.write({"a.py": "".join(copy(f"f{n}") for n in range(5000))})
    tree.write({"b.py": "".join(calls(f"g{n}", 20, [f"x{n}"]) for n in range(200))})
    report = tree.report("--strict").out
    assert "5,000 similar functions" in report
    assert "200 similar functions" in report
    assert len(report) < 3000


def test_the_bytes_do_not_depend_on_the_hash_seed_or_the_cache(pair):
    pair.write({"src/m.py": "".join(calls(f"f{n}", 10 + n % 5, [f"x{n % 3}"]) for n in range(20))})
    runs = [
        subprocess.check_output(COMMAND, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"
    ]
    assert runs[0] == runs[1]
    assert b"\x1b" not in runs[0]


def test_a_closed_pipe_is_no_error(pair):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, "--strict"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_is_for_terminals_that_want_it(pair, monkeypatch, no_color, coloured):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_color)
    assert ("\x1b[" in pair.report().out) == coloured
