"""A body's statements as rows of numbers, which the searches for repeated blocks read."""

import ast
from array import array
from collections.abc import Iterator

from pytest_gates.code.parse.boilerplate import is_plain
from pytest_gates.code.parse.record import FILLER, LINE_SHIFT, STATEMENT_WIDTH
from pytest_gates.code.parse.tokens import SIZE_SHIFT, TOKENS, word_marks
from pytest_gates.code.parse.walk import Suite, Walk

_GAP = (0,) * STATEMENT_WIDTH
_NO_KIND = 0
_PLAIN_ASSIGNMENT = 2
_NO_SEED = 0
_SEED_MASK = (1 << 63) - 1
_IMPORTS = (ast.Import, ast.ImportFrom)
_SINGLE_VALUES = (ast.Name, ast.Attribute, ast.Constant)

NO_ANCHOR = 0
_ANCHOR_TOKENS = 12
_ANCHOR_WORDS = 3
_HASH_MASK = 0xFFFFFFFF
# Sharing these says nothing.
_EMPTY_STATEMENTS = frozenset(
    {ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Pass}
)
_TYPE_VARIABLES = frozenset({"TypeVar", "TypeVarTuple", "ParamSpec"})

# A range of tokens, and a first and a last line.
_Clause = tuple[int, int, int, int]


def statement_rows(suites: list[Suite], min_nodes: int) -> list[int]:
    """A row for each statement of the suites that could hold a pasted block of `min_nodes`.

    A row is a fingerprint, lines, a kind and a seed. A row of zeros stands before and after each
    suite. The seed hashes the shortest run from this statement that is large enough to report, so
    two functions share a block just when they share a seed.
    """
    rows: list[int] = []
    for statements, fingerprints, _ in suites:
        # The hashes can only carry upward into the sizes, so no large enough suite is left out.
        if sum(fingerprints) >> SIZE_SHIFT < min_nodes:
            continue
        seeds = _seeds(fingerprints, min_nodes)
        for statement, fingerprint, seed in zip(statements, fingerprints, seeds, strict=True):
            lines = statement.lineno << LINE_SHIFT | (statement.end_lineno or 0)
            # A statement of no kind is alike only to those of its own shape.
            kind = _kind(statement) or fingerprint
            rows += (fingerprint, lines, kind, seed)
        rows += _GAP
    return [*_GAP, *rows] if rows else []


def clause_rows(walk: Walk) -> list[int]:
    """A row for each simple statement and each head of a compound one, to find edited blocks.

    A row is a hash of its tokens, an anchor, its range of tokens and its lines. The anchor hashes
    the shortest run from this clause that is distinctive enough to start a search from.
    """
    tokens = tuple(walk.tokens)
    marks = word_marks(array("I", walk.tokens).tobytes())
    clauses = _clauses(walk)
    contents = []
    # How many tokens, and how many words, are in the clauses before each.
    tokens_before, words_before = [0], [0]
    for first_token, end_token, _, _ in clauses:
        contents.append(hash(tokens[first_token:end_token]))
        tokens_before.append(tokens_before[-1] + end_token - first_token)
        words_before.append(words_before[-1] + marks.count(1, first_token, end_token))

    rows: list[int] = []
    count, end = len(clauses), 0
    for start, clause in enumerate(clauses):
        enough_tokens = tokens_before[start] + _ANCHOR_TOKENS
        enough_words = words_before[start] + _ANCHOR_WORDS
        while end <= count and (
            tokens_before[end] < enough_tokens or words_before[end] < enough_words
        ):
            end += 1
        anchor = hash(tuple(contents[start:end])) & _HASH_MASK | 1 if end <= count else NO_ANCHOR
        rows += (contents[start] & _HASH_MASK, anchor)
        rows += clause
    return rows


def _seeds(fingerprints: tuple[int, ...], min_nodes: int) -> Iterator[int]:
    """The seed of each statement, from a window that slides over the suite."""
    end = 0
    nodes = 0
    for start, fingerprint in enumerate(fingerprints):
        while nodes < min_nodes and end < len(fingerprints):
            nodes += fingerprints[end] >> SIZE_SHIFT
            end += 1
        if nodes >= min_nodes:
            # The lowest bit is set so that a seed is never taken for `_NO_SEED`.
            yield hash(fingerprints[start:end]) & _SEED_MASK | 1
        else:
            yield _NO_SEED
        nodes -= fingerprint >> SIZE_SHIFT


def _kind(statement: ast.stmt) -> int:
    """What makes statements items of one list, such as being calls of `add_argument`."""
    value = getattr(statement, "value", None)
    if value is None:
        return FILLER if type(statement) in _IMPORTS else _NO_KIND
    if type(value) is ast.Call:
        return _kind_of_call(statement, value)
    if type(value) in _SINGLE_VALUES:
        return _PLAIN_ASSIGNMENT
    if type(value) is not ast.Await and is_plain([value]):
        return FILLER
    return _NO_KIND


def _kind_of_call(statement: ast.stmt, call: ast.Call) -> int:
    """The name called, unless the result is used and the arguments hold logic."""
    if type(statement) is not ast.Expr and not is_plain([*call.args, *call.keywords]):
        return _NO_KIND
    if type(call.func) is ast.Attribute:
        return TOKENS[call.func.attr]
    return TOKENS[getattr(call.func, "id", "")]


def _clauses(walk: Walk) -> list[_Clause]:
    """In source order. A compound statement's head is its tokens before its first statement."""
    by_start: dict[int, tuple[int, ast.stmt]] = {}
    # Inner suites come first. So `try`, which starts where its first line does, is passed over.
    for suite, fingerprints, end in walk.suites:
        position = len(suite)
        while position:  # Quicker than `zip` and `reversed`, as most suites are short.
            position -= 1
            start = end - (fingerprints[position] >> SIZE_SHIFT)
            if start not in by_start:
                by_start[start] = end, suite[position]
            end = start

    clauses = []
    next_start = len(walk.tokens)
    for start in sorted(by_start, reverse=True):
        end, statement = by_start[start]
        line = statement.lineno
        if next_start < end:
            clauses.append((start, next_start, line, line))
        elif not _says_nothing(statement):
            clauses.append((start, end, line, statement.end_lineno or line))
        next_start = start
    clauses.reverse()
    return clauses


def _says_nothing(statement: ast.stmt) -> bool:
    """An import, a nested definition, a type variable, or a line such as `self.size = size`."""
    if type(statement) is ast.Assign:
        value = statement.value
        if type(value) is ast.Call:
            return getattr(value.func, "attr", getattr(value.func, "id", "")) in _TYPE_VARIABLES
        return type(value) is ast.Name
    return type(statement) in _EMPTY_STATEMENTS
