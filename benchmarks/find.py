"""How often `gates find` lists the right function, by a draft and by words, and how fast it is."""

import ast
import json
import re
import shutil
import subprocess
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

from harness import (
    argument_parser,
    children_cpu_seconds,
    corpus,
    medians,
    print_header,
    print_row,
    script,
)
from merged_pairs import PAIRS, TUNING, cut_out, git_show, parses
from pair_tools import Span

from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.rules import Rules
from pytest_gates.code.run import check
from pytest_gates.code.scan.cache import Cache, MemoryCache
from pytest_gates.code.scan.commits import Commits
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.code.scan.tree import Tree
from pytest_gates.code.search.query import read_query
from pytest_gates.code.search.ranking import rank
from pytest_gates.core.config.loading import Config
from pytest_gates.core.git.objects import GitObjects

PLACES = (1, 5, 10)
SCANNER = Scanner(jobs=1, cache=Cache(None), takes_nothing=True)
FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef

# Where the right function stands among the hits, from 1. None is past the last of `PLACES`.
Rank = int | None


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--clones", type=Path, help="a folder with a clone of each repository")
    parser.add_argument("--django", type=Path, help="the `django` package (default: install it)")
    parser.add_argument("--queries", type=int, default=500, help="how many docstrings to ask")
    parser.add_argument("--only", choices=("drafts", "words", "speed"))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # Old code has escapes that today's parser warns of.
    if arguments.clones and arguments.only in (None, "drafts"):
        print_ranks("Drafts", draft_ranks(arguments.clones))
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch)
        package = arguments.django or corpus(arguments.work, "django") / "django"
        shutil.copytree(package, project / "django", ignore=shutil.ignore_patterns("*.[mp]o"))
        if arguments.only in (None, "words"):
            print_ranks("Words", {"Django": word_ranks(project, arguments.queries)})
        if arguments.only in (None, "speed"):
            print_speed(project)


def draft_ranks(clones: Path) -> dict[str, list[Rank]]:
    """Each function of each pair in turn is the draft, in the repository just before the merge."""
    pairs: dict[str, dict[str, list[dict]]] = defaultdict(lambda: defaultdict(list))
    for line in PAIRS.read_text("utf-8").splitlines():
        row = json.loads(line)
        pairs[row["repo"].partition("/")[2]][row["parent"]].append(row)
    ranks: dict[str, list[Rank]] = defaultdict(list)
    for repository, by_commit in pairs.items():
        clone = (clones / repository).absolute()
        half = "Tuning" if repository in TUNING else "Held out"
        for commit, scan in scans_of(clone, list(by_commit)):
            for row in by_commit[commit]:
                both_ways = pair_ranks(scan, clone, row)
                for column in ("All", row["kind"].title(), half):
                    ranks[column] += both_ways
    return ranks


def scans_of(clone: Path, commits: list[str]) -> Iterator[tuple[str, Scan]]:
    """Oldest first, so that each scan finds most files in the cache."""
    by_date = ["git", "-C", clone, "rev-list", "--no-walk", "--reverse", *commits]
    with GitObjects(clone) as objects:
        repository, config = Commits(objects, clone), Config(clone, paths=(".",))
        scanner = SCANNER._replace(cache=MemoryCache())
        for commit in subprocess.check_output(by_date, text=True).split():
            yield commit, check(repository.tree(commit, clone), Rules(config), scanner).scan


def pair_ranks(scan: Scan, clone: Path, row: dict) -> list[Rank]:
    """A function whose file is not scanned, as for its Python 2 syntax, is added by itself."""
    spans = [Span(row[side]["path"], *row[side]["lines"]) for side in "ab"]
    texts = [cut_out(git_show(clone, row["parent"], span.path), span) for span in spans]
    if not all(map(parses, texts)):
        return [None, None]
    alone = {}
    for side, span in enumerate(spans):
        if span.path not in scan.files:
            spans[side] = Span(f"alone{side}.py", 1, texts[side].count(b"\n"))
            alone[spans[side].path] = texts[side]
    if alone:
        sources = Tree(clone, alone, disk=scan.tree.disk)
        unchanged = {path: units for path, units in scan.files.items() if path not in alone}
        scan = SCANNER.scan(scan.config, scan.selection, sources, unchanged)
    one, other = (function_at(scan, span) for span in spans)
    return [
        rank_of(scan, anonymous(texts[0]), other, without=one),
        rank_of(scan, anonymous(texts[1]), one, without=other),
    ]


def function_at(scan: Scan, span: Span) -> Unit:
    return next(
        unit for unit in scan.files[span.path] if unit.is_function and unit.line >= span.first
    )


def anonymous(source: bytes) -> str:
    """A function without its name and its docstring."""
    function = ast.parse(source).body[0]
    text = without_docstrings(source, [function]).decode(errors="replace")
    return re.sub(rf"\bdef\s+{function.name}\b", "def f", text, count=1)


def without_docstrings(source: bytes, functions: list) -> bytes:
    """Each docstring gives way to an empty one, and every line keeps its number."""
    lines = source.splitlines()
    for function in functions:
        if ast.get_docstring(function):
            docstring = function.body[0]
            start = lines[docstring.lineno - 1][: docstring.col_offset]
            blanks = [b""] * (docstring.end_lineno - docstring.lineno)
            lines[docstring.lineno - 1 : docstring.end_lineno] = [start + b'""', *blanks]
    return b"\n".join(lines) + b"\n"


def word_ranks(project: Path, queries: int) -> list[Rank]:
    """The first line of a docstring is the query, in a copy that has no function's docstring."""
    texts, summaries = {}, {}
    for file in project.rglob("*.py"):
        path, source = file.relative_to(project).as_posix(), file.read_bytes()
        functions = [node for node in ast.walk(ast.parse(source)) if isinstance(node, FUNCTIONS)]
        texts[path] = without_docstrings(source, functions)
        for function in functions:
            summaries[path, function.lineno] = (ast.get_docstring(function) or "").split("\n")[0]
    config = Config(project)
    scan = check(Tree(project, texts), Rules(config), SCANNER).scan
    scan = replace(scan, cache=MemoryCache())
    documented = [unit for unit in scan.functions if summaries[unit.path, unit.line]]
    asked = Random(0).sample(documented, min(queries, len(documented)))
    return [rank_of(scan, summaries[unit.path, unit.line], unit) for unit in asked]


def rank_of(scan: Scan, text: str, wanted: Unit, without: Unit | None = None) -> Rank:
    hits = [unit for unit, _ in rank(scan, read_query(text), PLACES[-1] + 1) if unit is not without]
    return hits.index(wanted) + 1 if wanted in hits else None


def print_ranks(title: str, ranks: dict[str, list[Rank]]) -> None:
    print_header(title, "Queries", *(f"Among the first {place}" for place in PLACES))
    for name, found in ranks.items():
        counts = [len([at for at in found if at and at <= place]) for place in PLACES]
        print_row(name, len(found), *(f"{count / len(found):.1%}" for count in counts))


def print_speed(project: Path) -> None:
    gates = script("gates")
    source = (project / "django/utils/text.py").read_text("utf-8")
    draft = re.search(r"(?ms)^def slugify.*?\n\n\n", source)[0]
    commands = {
        "`gates check`": [gates, "check"],
        "`gates find` with words": [gates, "find", "parse an HTTP date"],
        "`gates find` with a draft": [gates, "find", draft],
    }
    for command in ([gates, "init"], *commands.values()):
        cpu_seconds(command, project)
    measures = {name: partial(cpu_seconds, command, project) for name, command in commands.items()}
    print_header("Cached, on Django", "CPU seconds")
    for name, seconds in medians(9, measures).items():
        print_row(name, f"{seconds:.2f}")


def cpu_seconds(command: list, folder: Path) -> float:
    before = children_cpu_seconds()
    subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return children_cpu_seconds() - before


if __name__ == "__main__":
    main()
