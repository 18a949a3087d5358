"""A body as clauses, and the seeds by which a search finds the bodies that may share some.

A clause is a simple statement, or the head of a compound one.
"""

import ast
from array import array
from zlib import crc32

from pytest_gates.code.parse.tokens import FIRST_WORD, SIZE_SHIFT
from pytest_gates.code.parse.walk import Walk

# A seed is a hash of so many words in a row, or of so many tokens of structure.
_SEED_WORDS = 3
_SEED_STRUCTURE = 14
_TOKEN_BYTES = 4
# Sharing these says nothing.
_EMPTY_STATEMENTS = frozenset(
    {ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Pass}
)
_TYPE_VARIABLES = frozenset({"TypeVar", "TypeVarTuple", "ParamSpec"})

# A range of tokens, and a first and a last line.
Clause = tuple[int, int, int, int]


def clauses_of(walk: Walk) -> list[Clause]:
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


def seeds_of(tokens: list[int], clauses: list[Clause]) -> list[int]:
    """Two kinds, since a copy may keep only its words, or only its structure. They may repeat."""
    words: list[int] = []
    structure: list[int] = []
    starts = []
    for first, end, _, _ in clauses:
        starts.append(len(structure) * _TOKEN_BYTES)
        for token in tokens[first:end]:
            if token >= FIRST_WORD:
                words.append(token)
            else:
                structure.append(token)

    packed, width = array("I", words).tobytes(), _SEED_WORDS * _TOKEN_BYTES
    positions = range(0, len(packed) - width + 1, _TOKEN_BYTES)
    seeds = [crc32(packed[start : start + width]) for start in positions]

    packed, width = array("I", structure).tobytes(), _SEED_STRUCTURE * _TOKEN_BYTES
    last = len(packed) - width
    seeds += [crc32(packed[start : start + width]) for start in starts if start <= last]
    # All of it, for a body that is too short to have many others.
    seeds.append(crc32(packed, 1))
    return seeds


def _says_nothing(statement: ast.stmt) -> bool:
    """An import, a nested definition, a type variable, or a line such as `self.size = size`."""
    if type(statement) is ast.Assign:
        value = statement.value
        if type(value) is ast.Call:
            return getattr(value.func, "attr", getattr(value.func, "id", "")) in _TYPE_VARIABLES
        return type(value) is ast.Name and type(statement.targets[0]) is ast.Attribute
    return type(statement) in _EMPTY_STATEMENTS
