"""From one file's source to its units."""

import ast
from array import array
from collections.abc import Iterable, Sequence
from itertools import starmap
from typing import NamedTuple

from pytest_gates.code.parse.boilerplate import is_boilerplate, is_table
from pytest_gates.code.parse.clauses import clauses_of, seeds_of
from pytest_gates.code.parse.cognitive import cognitive_scores
from pytest_gates.code.parse.functions import Walked, walk_module
from pytest_gates.code.parse.syntax import (
    FunctionNode,
    UnparsableError,
    body_of,
    deep_recursion,
    keep_freed_memory,
    parse,
    parsing,
)
from pytest_gates.code.parse.tokens import digest, vocabulary_of
from pytest_gates.code.parse.unit import (
    CLAUSE,
    IS_ASYNC,
    IS_COMPARABLE,
    IS_FUNCTION,
    IS_LAMBDA,
    IS_REPETITIVE,
    Unit,
    content_key,
    record_of,
)
from pytest_gates.code.parse.walk import Walk

# The code of a module or a class is kept from this size, under which it can share too little.
_SMALLEST_BODY = 20
# A unit with this many repeated seeds may hold a block twice.
_REPEATED_SEEDS = 5


class _File(NamedTuple):
    path: str
    key: bytes
    lines: list[bytes]
    cognitive: dict[FunctionNode, int]


def records_of(sources: Sequence[bytes], positions: Iterable[int]) -> dict[int, object]:
    """A job for workers: the record of each source, or the arguments of its UnparsableError."""
    records: dict[int, object] = {}
    keep_freed_memory()
    with parsing():
        for position in positions:
            try:
                records[position] = record_of(extract(bytes(sources[position])))
            except UnparsableError as error:
                records[position] = error.args
    return records


def extract(source: bytes, path: str = "") -> list[Unit]:
    """Raises UnparsableError."""
    functions, lambdas, bodies = walk_module(parse(source), has_lambdas=b"lambda" in source)
    with deep_recursion():
        scores = cognitive_scores(functions + lambdas)
    file = _File(path, content_key(source), source.splitlines(), scores)

    units = []
    for function in functions:
        body = body_of(function.node)
        is_comparable = not is_boilerplate(body)
        traits = IS_FUNCTION | IS_COMPARABLE if is_comparable else IS_FUNCTION
        if type(function.node) is ast.AsyncFunctionDef:
            traits |= IS_ASYNC
        units.append(_unit(file, function, traits, may_share=is_comparable or is_table(body)))

    # A lambda is scored, and followed when it moves, but never compared.
    units += [_unit(file, function, IS_LAMBDA, may_share=False) for function in lambdas]
    for code in bodies:
        if len(code.walk.tokens) >= _SMALLEST_BODY:
            units.append(_unit(file, code, 0, may_share=True))
    return units


def _unit(file: _File, code: Walked, traits: int, *, may_share: bool) -> Unit:
    walk, node = code.walk, code.node
    line, end_line = node.lineno, node.end_lineno or node.lineno
    fingerprints, tokens = _sorted_fingerprints(walk), array("I", walk.tokens).tobytes()
    shape = digest(fingerprints)
    # That of a renamed copy that still calls the original.
    pasted_shape = digest(_sorted_fingerprints(code.pasted)) if code.pasted else shape

    clauses = clauses_of(walk)
    all_seeds = seeds_of(walk.tokens, clauses) if may_share else []
    seeds = set(all_seeds)
    if len(all_seeds) - len(seeds) >= _REPEATED_SEEDS:
        traits |= IS_REPETITIVE

    return Unit(
        file.path,
        code.name,
        line,
        end_line,
        size=len(walk.tokens),
        shape=shape,
        pasted_shape=0 if pasted_shape == shape else pasted_shape,
        complexity=walk.complexity,
        cognitive=file.cognitive.get(node, 0),
        traits=traits,
        text_hash=digest(b"\n".join(file.lines[line - 1 : end_line])),
        wording=digest(tokens),
        code_lines=sum([last - first + 1 for _, _, first, last in clauses]),
        source_key=file.key,
        fingerprint_data=fingerprints,
        token_data=tokens,
        word_data=array("I", vocabulary_of(walk.tokens)).tobytes(),
        seed_data=array("I", list(seeds)).tobytes(),
        clause_data=b"".join(starmap(CLAUSE.pack, clauses)),
    )


def _sorted_fingerprints(walk: Walk) -> bytes:
    return array("Q", sorted(walk.fingerprints, reverse=True)).tobytes()
