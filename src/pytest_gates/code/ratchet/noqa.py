"""Finding the `# noqa: C901` with which a project told flake8 or ruff to accept a function."""

import re
import tokenize
from contextlib import suppress
from io import StringIO

from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.tree import Tree

_NOQA = re.compile(r"#\s*noqa\s*:\s*(?:[A-Z]+\d+[,\s]+)*C901\b", re.IGNORECASE)


def has_complexity_noqa(function: Unit, tree: Tree) -> bool:
    """Only a comment on the logical line of its signature counts."""
    source = "\n".join(tree.lines(function.path)[function.line - 1 : function.end_line])
    # A lambda may start inside a statement, where the tokenizer cannot.
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(StringIO(source).readline):
            if token.type == tokenize.NEWLINE:
                break
            if token.type == tokenize.COMMENT and _NOQA.search(token.string):
                return True
    return False
