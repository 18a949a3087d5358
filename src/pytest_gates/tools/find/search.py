"""The functions that are most like a query, with what a person needs to reuse one."""

import ast
from copy import copy

from pytest_gates.code.explain.excerpts import Excerpt
from pytest_gates.code.explain.reuse import import_statement
from pytest_gates.code.parse.syntax import FunctionNode
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.search.query import Query
from pytest_gates.code.search.ranking import rank
from pytest_gates.core.words import count, printable, shorten

_WIDTH = 160


class Search:
    """The hits, best first, as `text` and as `data`. `warnings` say why there may be better."""

    def __init__(self, scan: Scan, query: Query, limit: int) -> None:
        self.warnings = [query.note] if query.note else []
        self.warnings += [f"not searched: {problem}" for problem in scan.problems + scan.warnings]

        blocks, matches = [], []
        for function, score in rank(scan, query, limit):
            node = Excerpt(scan.tree, function).node
            signature = _signature(node)
            summary = (ast.get_docstring(node) or "").strip().partition("\n")[0].strip()
            statement = import_statement(function, scan)

            about = {"signature": signature, "summary": summary, "import": statement}
            matches.append({**function.as_json(), "score": round(score, 3), **about})
            lines = [
                f"{function.place}: {function.name}",
                *(shorten(text, _WIDTH) for text in (signature, summary) if text),
                statement or "(cannot be imported from where it is)",
            ]
            blocks.append("\n  ".join(map(printable, lines)) + "\n")

        searched = len(scan.functions)
        self.text = "\n".join(blocks) or f"Nothing like it among {count(searched, 'function')}.\n"
        self.data = {"functions": searched, "matches": matches, "warnings": self.warnings}


def _signature(node: FunctionNode) -> str:
    """The `def` on one line, without its comments."""
    header = copy(node)
    header.body, header.decorator_list = [], []
    try:
        return ast.unparse(header).removesuffix(":")
    except (RecursionError, ValueError):  # A default that is too deep, or too long a number.
        return f"def {node.name}(...)"
