"""Recall on real functions copied under seeded disguises, beside jscpd and pylint."""

import ast
import json
import re
import shutil
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random

from disguises import DISGUISES, reformatted
from harness import (
    Command,
    argument_parser,
    corpus,
    jscpd_clones,
    print_header,
    print_row,
    python_peer,
    script,
)

from pytest_gates.code.explain.excerpts import Excerpt
from pytest_gates.code.parse.syntax import body_of
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.rules import Rules
from pytest_gates.code.run import check
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.loading import Config

SIZES = {
    "15-29": range(15, 30),
    "30-59": range(30, 60),
    "60-119": range(60, 120),
    "120+": range(120, 10**6),
}
# Every flag of its own that sees through a disguise, with its size limits lowered to ours.
JSCPD_FLAGS = (
    "--similarity --ignore-identifiers --ignore-literals --ignore-annotations --max-gap-lines=2 "
    "--mode=weak --min-nodes=15 --min-lines=1 --min-tokens=25"
)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--corpus", default="django", choices=["django", "sympy"])
    parser.add_argument(
        "--each", dest="per_size", type=int, default=50, help="functions of each size"
    )
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    project = corpus(arguments.work, arguments.corpus)
    samples = sample(project, arguments.per_size, Random(arguments.seed))
    tools = {"Fails": failing, "Reported": reported, "jscpd": by_jscpd, "pylint": by_pylint}
    print(f"Recall in percent, for functions of {' / '.join(SIZES)} nodes:")
    print_header("Disguise", *tools)
    for disguise in DISGUISES:
        folder = arguments.work / "detection"
        sizes = write_pairs(folder, samples, disguise, arguments.seed)
        recalls = [recall(tool(folder, arguments.work), sizes) for tool in tools.values()]
        print_row(disguise.__name__.replace("_", " "), *recalls)


def sample(project: Path, per_size: int, rng: Random) -> list[tuple[str, str]]:
    """Draw functions of distinct shapes, as pairs of a size's name and source."""
    functions = check(Tree(project), Rules(Config(project))).scan.functions
    large_enough = [function for function in functions if function.size >= 15]
    comparable = [function for function in large_enough if function.comparable]
    print(
        f"Not sampled: {len(large_enough) - len(comparable):,} stubs, tables and forwarding calls, "
        f"of {len(large_enough):,} large enough."
    )
    by_shape = {function.shape: function for function in comparable}
    sources = Tree(project)
    samples = []
    for name, size in SIZES.items():
        candidates = [function for function in by_shape.values() if function.size in size]
        for function in rng.sample(candidates, per_size):
            samples.append((name, bare_source(function, sources)))
    return samples


def bare_source(function: Unit, sources: Tree) -> str:
    """The source without docstring or decorators, which would help the line-based tools."""
    excerpt = Excerpt(sources, function)
    excerpt.node.body = body_of(excerpt.node)
    excerpt.node.decorator_list = []
    return ast.unparse(excerpt.node)


def write_pairs(
    folder: Path, samples: list[tuple[str, str]], disguise: Callable, seed: int
) -> dict[int, str]:
    """Write originals as aN.py and their copies as bN.py, and return the size of each pair N."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    sizes = {}
    for number, (size, source) in enumerate(samples):
        copy = disguise(ast.parse(source).body[0], Random(f"{seed} {number}"))
        if copy is None:
            continue
        copied_source = ast.unparse(ast.fix_missing_locations(copy))
        (folder / f"a{number}.py").write_text(source + "\n", "utf-8")
        (folder / f"b{number}.py").write_text(copied_source + "\n", "utf-8")
        sizes[number] = size
    if disguise is reformatted:
        formatter = [script("ruff"), "format", "--isolated", "--line-length=40"]
        output([*formatter, *folder.glob("b*.py")], folder)
    return sizes


def output(command: Command, folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if not done.stdout:
        raise SystemExit(f"{command[0]} printed nothing: {done.stderr}")
    return done.stdout


def ours(folder: Path) -> list[dict]:
    (folder / "gates.toml").write_text("", "utf-8")
    report = json.loads(output([script("check-originality"), ".", "--format=json"], folder))
    if report["errors"]:
        raise SystemExit(report["errors"])
    return report["findings"]


def files_of(finding: dict) -> list[str]:
    return [function["path"] for function in finding["functions"]]


def failing(folder: Path, work: Path) -> list[list[str]]:
    return [files_of(finding) for finding in ours(folder) if finding["status"] == "fail"]


def reported(folder: Path, work: Path) -> list[list[str]]:
    """The files of every finding, with warnings and pasted blocks."""
    return [files_of(finding) for finding in ours(folder)]


def by_jscpd(folder: Path, work: Path) -> list[list[str]]:
    clones = jscpd_clones(work, folder, JSCPD_FLAGS.split())
    return [[place["name"] for place in clone] for clone in clones]


def by_pylint(folder: Path, work: Path) -> list[list[str]]:
    command = [
        python_peer(work, "pylint"),
        "--disable=all",
        "--enable=duplicate-code",
        "--min-similarity-lines=1",
        *sorted(folder.glob("*.py")),
    ]
    return [
        re.findall(r"^==(\w+):", message, re.MULTILINE)
        for message in output(command, folder).split("R0801")
    ]


def recall(groups: Iterable[list[str]], sizes: dict[int, str]) -> str:
    found = {number for group in groups for number in pairs_in(group)}
    percentages = []
    for size in SIZES:
        pairs = {number for number in sizes if sizes[number] == size}
        percentages.append(100 * len(pairs & found) // len(pairs))
    return " / ".join(map(str, percentages))


def pairs_in(files: list[str]) -> set[int]:
    """The pairs that one finding detects: it must hold both the copy and its original."""
    originals = {pair_number(name) for name in files if name.startswith("a")}
    copies = {pair_number(name) for name in files if name.startswith("b")}
    return originals & copies


def pair_number(file_name: str) -> int:
    return int(re.sub(r"\D", "", file_name))


if __name__ == "__main__":
    main()
