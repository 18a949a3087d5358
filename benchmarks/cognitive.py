"""Our cognitive complexity against complexipy's, on every function of Django.

Each known difference has a rewrite that takes its cause out of a function. A function is explained
if the two agree once that is done. The exit code is 1 if any is left.
"""

import ast
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from harness import argument_parser, corpus, pip_install, print_header, print_row

from pytest_gates.code.parse.extract import extract
from pytest_gates.code.parse.syntax import FunctionNode, body_of, decode_source

COMPLEXIPY = "complexipy==9.0.0"
LIMIT = 15


class Scores(NamedTuple):
    ours: int
    theirs: int

    @property
    def gap(self) -> int:
        return self.ours - self.theirs


class WithoutComprehensions(ast.NodeTransformer):
    """Comprehensions"""

    def visit(self, node):
        self.generic_visit(node)
        if not hasattr(node, "generators"):
            return node
        parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        for clause in node.generators:
            parts += [clause.iter, *clause.ifs]
        return ast.List(parts, ast.Load())


class WithoutGuards(ast.NodeTransformer):
    """The guard of a `case`"""

    def visit_match_case(self, node):
        node.guard = None
        return self.generic_visit(node)


class WithoutNearDecorators(ast.NodeTransformer):
    """A nested function and a `return` of something else"""

    def visit(self, node):
        if isinstance(node, FunctionNode):
            match body_of(node):
                case [ast.FunctionDef() | ast.AsyncFunctionDef() as inner, ast.Return(value)]:
                    if getattr(value, "id", None) != inner.name:
                        node.body.append(ast.Pass())
        return self.generic_visit(node)


REWRITES = [WithoutComprehensions, WithoutGuards, WithoutNearDecorators]


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--folder", type=Path, help="code to score in place of Django")
    arguments = parser.parse_args()
    sys.path.insert(0, str(pip_install(arguments.work / "peers" / "complexipy", COMPLEXIPY)))
    folder = arguments.folder or corpus(arguments.work, "django")

    tally: Counter[str] = Counter()
    unexplained = []
    for path in sorted(folder.rglob("*.py")):
        source = decode_source(path.read_bytes())
        scores = both_scores(source)
        tally["In all"] += len(scores)
        tally["With the same score"] += sum(not score.gap for score in scores.values())
        tally[f"Over {LIMIT} here"] += sum(score.ours > LIMIT for score in scores.values())
        tally[f"Over {LIMIT} in complexipy"] += sum(
            score.theirs > LIMIT for score in scores.values()
        )
        causes, left = explain(source, scores)
        tally.update(causes)
        unexplained += [f"{path}::{name}: {scores[name]}" for name in left]

    print_header("", "Functions")
    for row in (*tally.items(), ("Unexplained", len(unexplained))):
        print_row(*row)
    print(*unexplained, sep="\n")
    return 1 if unexplained else 0


def both_scores(source: str) -> dict[str, Scores]:
    """Of each function that complexipy lists, by our name for it."""
    from complexipy import code_complexity

    units = [unit for unit in extract(source.encode()) if unit.is_function]
    scores = {}
    for theirs in code_complexity(source, no_ignore=True, with_plans=False).functions:
        ours = next(unit for unit in units if unit.line >= theirs.line_start)
        scores[ours.name] = Scores(ours.cognitive, theirs.complexity)
    return scores


def explain(source: str, scores: dict[str, Scores]) -> tuple[list[str], list[str]]:
    """A cause for each rewrite that changes a gap, and the functions that still differ."""
    causes = []
    gaps = {name: score.gap for name, score in scores.items() if score.gap}
    for rewrite in REWRITES:
        if not gaps:
            break
        source = ast.unparse(rewrite().visit(ast.parse(source)))
        rewritten = both_scores(source)
        causes += [rewrite.__doc__ for name in gaps if rewritten[name].gap != gaps[name]]
        gaps = {name: rewritten[name].gap for name in gaps if rewritten[name].gap}
    return causes, list(gaps)


if __name__ == "__main__":
    sys.exit(main())
