"""From one file's source to a compact record of its units."""

import ast
from array import array

from pytest_gates.code.parse import record
from pytest_gates.code.parse.boilerplate import is_boilerplate, is_table
from pytest_gates.code.parse.clauses import clauses_of, seeds_of
from pytest_gates.code.parse.cognitive import cognitive_scores
from pytest_gates.code.parse.functions import Walked, walk_bodies, walk_functions, walk_lambdas
from pytest_gates.code.parse.record import Row, Summary, build_record
from pytest_gates.code.parse.syntax import FunctionNode, body_of, deep_recursion, parse
from pytest_gates.code.parse.tokens import digest, vocabulary_of
from pytest_gates.code.parse.walk import Walk

# The code of a module or a class is kept from this size, under which it can share too little.
_SMALLEST_BODY = 20
# A unit with this many repeated seeds may hold a block twice.
_REPEATED_SEEDS = 5


def extract(source: bytes) -> bytes:
    """The record of a file's units. Raises UnparsableError."""
    module = parse(source)
    functions = walk_functions(module)
    has_lambdas = b"lambda" in source
    lines = source.splitlines()
    with deep_recursion():
        lambdas = walk_lambdas(module, functions, lines) if has_lambdas else []
        scores = cognitive_scores(functions + lambdas)

    units = []
    for function in functions:
        body = body_of(function.node)
        traits = record.IS_FUNCTION
        if not is_boilerplate(body):
            traits |= record.IS_COMPARABLE
        if type(function.node) is ast.AsyncFunctionDef:
            traits |= record.IS_ASYNC
        may_share = bool(traits & record.IS_COMPARABLE) or is_table(body)
        units.append(_summarise(function, traits, scores, lines, may_share=may_share))
    for function in lambdas:  # Scored, and followed when they move, but never compared.
        units.append(_summarise(function, record.IS_LAMBDA, scores, lines, may_share=False))
    for code in walk_bodies(module):
        if len(code.walk.tokens) >= _SMALLEST_BODY:
            units.append(_summarise(code, 0, scores, lines, may_share=True))
    return build_record(units, source)


def _summarise(
    unit: Walked,
    traits: int,
    cognitive: dict[FunctionNode, int],
    lines: list[bytes],
    *,
    may_share: bool,
) -> Summary:
    walk = unit.walk
    shape_data, token_data = _sorted_fingerprints(walk), array("I", walk.tokens)
    shape, wording = digest(shape_data.tobytes()), digest(token_data.tobytes())
    line, end_line = unit.node.lineno, unit.node.end_lineno or unit.node.lineno

    words, clauses = vocabulary_of(walk.tokens), clauses_of(walk)
    all_seeds = seeds_of(walk.tokens, clauses) if may_share else []
    seeds = sorted(set(all_seeds))
    if len(all_seeds) - len(seeds) >= _REPEATED_SEEDS:
        traits |= record.IS_REPETITIVE
    token_data.fromlist(words + seeds)
    code_lines = 0
    for clause in clauses:
        token_data.extend(clause)
        code_lines += clause[3] - clause[2] + 1

    row = Row(
        line,
        end_line,
        size=len(shape_data),
        shape=shape,
        pasted_shape=_pasted_shape(unit, shape),
        complexity=walk.complexity,
        cognitive=cognitive.get(unit.node, 0),
        traits=traits,
        text_hash=digest(b"\n".join(lines[line - 1 : end_line])),
        wording=wording,
        code_lines=code_lines,
        word_count=len(words),
        seed_count=len(seeds),
    )
    return Summary(unit.name, row, shape_data, token_data)


def _pasted_shape(function: Walked, shape: int) -> int:
    """The shape of a renamed copy that still calls the original, or 0 if that is no other shape."""
    if function.pasted is None:
        return 0
    pasted_shape = digest(_sorted_fingerprints(function.pasted).tobytes())
    return 0 if pasted_shape == shape else pasted_shape


def _sorted_fingerprints(walk: Walk) -> "array[int]":
    return array("Q", sorted(walk.fingerprints, reverse=True))
