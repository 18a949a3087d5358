"""Finding the `# noqa: C901` with which a project told flake8 or ruff to accept a function."""

import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.tree import Tree

_NOQA = re.compile(r"#\s*noqa\s*:\s*(?:[A-Z]+\d+[,\s]+)*C901\b", re.IGNORECASE)
_DEPTHS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


def has_complexity_noqa(function: Unit, tree: Tree) -> bool:
    lines = islice(tree.lines(function.path), function.line - 1, function.end_line)
    # A lambda may start inside a statement, where the tokenizer cannot.
    with suppress(tokenize.TokenError, SyntaxError):
        return any(map(_NOQA.search, _signature_comments(f"{line}\n" for line in lines)))
    return False


def _signature_comments(lines: Iterator[str]) -> Iterator[str]:
    """The comments up to the end of the line that has the signature's colon."""
    depth = 0
    last_line = None
    for token in tokenize.generate_tokens(partial(next, lines, "")):
        if last_line and token.start[0] > last_line:
            return
        if token.type == tokenize.COMMENT:
            yield token.string
        elif token.type == tokenize.OP:
            depth += _DEPTHS.get(token.string, 0)
            if token.string == ":" and depth == 0:
                last_line = token.start[0]
