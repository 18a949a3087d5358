"""Recall on pairs of functions that their maintainers later merged, beside two peers."""

import argparse
import ast
import json
import shutil
import subprocess
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from harness import argument_parser, corpus, print_header, print_row
from pair_tools import (
    Finding,
    Span,
    another_version,
    by_codeclone,
    by_jscpd,
    ours,
)

PAIRS = Path(__file__).with_name("merged-pairs.jsonl")
TUNING = {"sympy", "sphinx", "networkx", "werkzeug", "datasets"}
COLUMNS = ("All", "Whole", "Fragment", "40+ tokens", "Tuning", "Held out")
LOWERED = "--min-tokens=25 --min-lines=1"
JSCPD_FLAGS = {
    "jscpd, defaults": "",
    # Of the flags tried that mark at most a tenth of Django, the best on the tuning half.
    "jscpd, by similarity": "--similarity=0.9",
    "jscpd, best flags": "--mode=weak --min-tokens=35 --min-lines=1",
    "jscpd, lowered": LOWERED,
    "jscpd, lowered, any names": f"{LOWERED} --mode=weak --ignore-identifiers --ignore-literals",
}
CODECLONE_SIZES = {
    "codeclone, defaults": None,
    "codeclone, lowered": (4, 2),
    "codeclone, no size limit": (1, 1),
}

Tool = Callable[[Path], list[Finding]]


class Pair(NamedTuple):
    """Two functions in `folder`, and the columns that they count in."""

    id: str
    columns: tuple[str, ...]
    folder: Path
    one: Span
    other: Span

    def is_in(self, finding: Finding) -> bool:
        ones, others = finding.places_in(self.one), finding.places_in(self.other)
        return bool(ones and others) and len(ones | others) > 1


def main() -> None:
    arguments = parse_arguments()
    tools = chosen_tools(arguments)
    warnings.simplefilter("ignore")  # Old code has escapes that today's parser warns of.
    with tempfile.TemporaryDirectory() as scratch:
        pairs = lay_out_pairs(arguments.clones, Path(scratch))
        django = Path(scratch, "django")
        package = arguments.django or corpus(arguments.work, "django") / "django"
        shutil.copytree(package, django / "django", ignore=shutil.ignore_patterns("*.[mp]o"))
        functions = functions_in(django)
        sizes = [f"{name} ({len(in_column(pairs, name))})" for name in COLUMNS]
        print_header("Percent", *sizes, f"Django's functions marked ({len(functions):,})")
        for name, tool in tools.items():
            missed = print_rows(name, tool, pairs, django, functions)
            if arguments.missed:
                print("Missed:", *(pair.id for pair in missed))


def parse_arguments() -> argparse.Namespace:
    parser = argument_parser(__doc__)
    parser.add_argument(
        "clones", type=Path, help="a folder with a git clone of each repository, under its name"
    )
    parser.add_argument("--django", type=Path, help="the `django` package (default: install it)")
    parser.add_argument("--released", type=Path, help="the check-originality of another version")
    parser.add_argument("--jscpd", action="append", default=[], help="a row for these flags too")
    parser.add_argument("--only", default="", help="only the rows whose name holds this text")
    parser.add_argument("--missed", action="store_true", help="list the ids of the missed pairs")
    return parser.parse_args()


def chosen_tools(arguments: argparse.Namespace) -> dict[str, Tool]:
    tools: dict[str, Tool] = {
        "Ours, defaults": partial(ours, ""),
    }
    if arguments.released:
        tools["Released, defaults"] = partial(another_version, arguments.released.absolute())
    extra_flags = {f"jscpd {flags}": flags for flags in arguments.jscpd}
    for name, flags in (JSCPD_FLAGS | extra_flags).items():
        tools[name] = partial(by_jscpd, arguments.work, flags)
    for name, sizes in CODECLONE_SIZES.items():
        tools[name] = partial(by_codeclone, arguments.work, sizes)
    return {name: tool for name, tool in tools.items() if arguments.only in name}


def lay_out_pairs(clones: Path, scratch: Path) -> list[Pair]:
    """Give each pair's files a folder of their own.

    In one tree, a file's other versions would join groups, and take jscpd's matches from it.
    """
    folders: dict[frozenset[tuple[str, bytes]], Path] = {}
    pairs = []
    for line in PAIRS.read_text("utf-8").splitlines():
        row = json.loads(line)
        repository = row["repo"].partition("/")[2]
        files, spans = files_of(row, clones / repository)
        folder = folders.setdefault(frozenset(files.items()), scratch / row["id"])
        for path, source in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(source)
        half = "Tuning" if repository in TUNING else "Held out"
        columns = ["All", row["kind"].title(), half]
        if min(row["a"]["tokens"], row["b"]["tokens"]) >= 40:
            columns.append("40+ tokens")
        pairs.append(Pair(row["id"], tuple(columns), folder, *spans))
    return pairs


def files_of(row: dict, clone: Path) -> tuple[dict[str, bytes], list[Span]]:
    """A pair's files and where it is in them. Of Python 2 files, only the two functions."""
    spans = [Span(row[side]["path"], *row[side]["lines"]) for side in "ab"]
    files = {span.path: git_show(clone, row["parent"], span.path) for span in spans}
    if all(map(parses, files.values())):
        return files, spans
    names = ("a.py", "b.py")
    alone = {name: cut_out(files[span.path], span) for name, span in zip(names, spans, strict=True)}
    return alone, [Span(name, 1, source.count(b"\n")) for name, source in alone.items()]


@cache
def git_show(clone: Path, commit: str, path: str) -> bytes:
    done = subprocess.run(["git", "-C", clone, "show", f"{commit}:{path}"], capture_output=True)
    if done.returncode:
        raise SystemExit(f"{clone}: {done.stderr.decode().strip()}")
    return done.stdout


@cache
def parses(source: bytes) -> bool:
    try:
        ast.parse(source)
    except SyntaxError:
        return False
    return True


def cut_out(source: bytes, function: Span) -> bytes:
    lines = source.splitlines()[function.first - 1 : function.last]
    indent = lines[0].removesuffix(lines[0].lstrip())
    return b"".join(line.removeprefix(indent) + b"\n" for line in lines)


def functions_in(folder: Path) -> list[Span]:
    """Every `def`, however small."""
    functions = []
    for file in folder.rglob("*.py"):
        path = file.relative_to(folder).as_posix()
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                functions.append(Span(path, node.lineno, node.end_lineno))
    return functions


def print_rows(
    name: str, tool: Tool, pairs: list[Pair], django: Path, functions: list[Span]
) -> list[Pair]:
    """Print what the tool reports and, if it has levels, what fails. Return the missed pairs."""
    findings = cache(tool)
    reported = {pair for pair in pairs if any(map(pair.is_in, findings(pair.folder)))}
    print_row(name, *recalls(reported, pairs), marked(functions, findings(django)))
    failing = {pair for pair in reported if any(map(pair.is_in, failures(findings(pair.folder))))}
    if failing:
        share = marked(functions, failures(findings(django)))
        print_row(f"{name}: fails", *recalls(failing, pairs), share)
    return [pair for pair in pairs if pair not in reported]


def failures(findings: list[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.fails]


def in_column(pairs: Collection[Pair], column: str) -> list[Pair]:
    return [pair for pair in pairs if column in pair.columns]


def recalls(found: set[Pair], pairs: list[Pair]) -> list[str]:
    return [percent(in_column(found, name), in_column(pairs, name)) for name in COLUMNS]


def marked(functions: list[Span], findings: list[Finding]) -> str:
    by_path = defaultdict(list)
    for function in functions:
        by_path[function.path].append(function)
    found = set()
    for finding in findings:
        for place in finding.places:
            found.update(span for span in by_path[place.path] if finding.is_in(place, span))
    return percent(found, functions)


def percent(part: Collection, whole: Collection) -> str:
    return f"{100 * len(part) / len(whole):.1f}"


if __name__ == "__main__":
    main()
