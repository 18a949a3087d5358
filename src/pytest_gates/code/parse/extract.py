"""From one file's source to a compact record of its units."""

import ast
from array import array

from pytest_gates.code.parse import record
from pytest_gates.code.parse.boilerplate import is_boilerplate, only_forwards
from pytest_gates.code.parse.cognitive import cognitive_scores
from pytest_gates.code.parse.functions import Walked, walk_bodies, walk_functions, walk_lambdas
from pytest_gates.code.parse.record import (
    BLOCK_WORDS,
    Row,
    Summary,
    build_record,
    edited_block_nodes,
)
from pytest_gates.code.parse.statements import clause_rows, statement_rows
from pytest_gates.code.parse.syntax import FunctionNode, body_of, deep_recursion, parse
from pytest_gates.code.parse.tokens import digest, vocabulary_of
from pytest_gates.code.parse.walk import Walk


def extract(source: bytes, block_nodes: int = 0) -> bytes:
    """The record of a file's units. Raises UnparsableError.

    With `block_nodes`, the record also serves to find blocks of that size, and so has the code of
    the module and of its classes too.
    """
    module = parse(source)
    functions = walk_functions(module)
    has_lambdas = b"lambda" in source
    lines = source.splitlines() if functions or has_lambdas else []
    with deep_recursion():
        lambdas = walk_lambdas(module, functions, lines) if has_lambdas else []
        scores = cognitive_scores(functions + lambdas)
    nested_shapes = _nested_shapes(functions)
    units = []
    for function in functions:
        nested_shape = nested_shapes.get(function.node, 0)
        units.append(
            _summarise_function(function, scores[function.node], nested_shape, lines, block_nodes)
        )
    for function in lambdas:  # Scored, and followed when they move, but never compared.
        node, walk = function.node, function.walk
        name, row, shape_data, token_data = _summarise(function)
        row = row._replace(
            complexity=walk.complexity, cognitive=scores[node], traits=record.IS_LAMBDA
        )
        units.append(Summary(name, row, shape_data, token_data))
    for body in walk_bodies(module) if block_nodes else ():
        if len(body.walk.tokens) >= block_nodes:
            name, row, shape_data, token_data = _summarise(body)
            words = vocabulary_of(body.walk.tokens)
            token_data.fromlist(words + clause_rows(body.walk))
            units.append(Summary(name, row._replace(word_count=len(words)), shape_data, token_data))
    return build_record(units, source)


def _summarise(unit: Walked) -> Summary:
    """What every kind of unit has: its lines, its fingerprints and its tokens."""
    shape_data = _sorted_fingerprints(unit.walk)
    token_data = array("I", unit.walk.tokens)
    shape, wording = digest(shape_data.tobytes()), digest(token_data.tobytes())
    line, end_line = unit.node.lineno, unit.node.end_lineno or unit.node.lineno
    row = Row(line, end_line, len(shape_data), shape, text_hash=wording, wording=wording)
    return Summary(unit.name, row, shape_data, token_data)


def _summarise_function(
    function: Walked, cognitive: int, nested_shape: int, lines: list[bytes], block_nodes: int
) -> Summary:
    walk, body = function.walk, body_of(function.node)
    traits = _traits(function, body)
    name, row, shape_data, token_data = _summarise(function)
    words = vocabulary_of(walk.tokens)
    token_data.fromlist(words)
    if traits & record.IS_COMPARABLE and 0 < block_nodes <= row.size:
        shape_data.fromlist(statement_rows(walk.suites, block_nodes))
    is_large_enough = 0 < edited_block_nodes(block_nodes) <= row.size
    if is_large_enough and len(words) >= BLOCK_WORDS and not only_forwards(body):
        token_data.fromlist(clause_rows(walk))
    row = row._replace(
        pasted_shape=_pasted_shape(function, row.shape),
        complexity=walk.complexity,
        cognitive=cognitive,
        traits=traits,
        text_hash=digest(b"\n".join(lines[row.line - 1 : row.end_line])),
        nested_shape=nested_shape,
        word_count=len(words),
    )
    return Summary(name, row, shape_data, token_data)


def _traits(function: Walked, body: list[ast.stmt]) -> int:
    traits = record.IS_FUNCTION
    if not is_boilerplate(body):
        traits |= record.IS_COMPARABLE
    if type(function.node) is ast.AsyncFunctionDef:
        traits |= record.IS_ASYNC
    if len(body) == 1 and len(function.walk.suites) == 1:
        traits |= record.IS_ONE_STATEMENT
    return traits


def _pasted_shape(function: Walked, shape: int) -> int:
    """The shape of a renamed copy that still calls the original, or 0 if that is no other shape."""
    if function.pasted is None:
        return 0
    pasted_shape = digest(_sorted_fingerprints(function.pasted).tobytes())
    return 0 if pasted_shape == shape else pasted_shape


def _nested_shapes(functions: list[Walked]) -> dict[FunctionNode, int]:
    """For each shell, a function with much of its work in nested ones, the shape of those."""
    nested: dict[FunctionNode, list[int]] = {}
    for function in functions:
        outer = function.outer
        while outer:
            nested.setdefault(outer.node, []).extend(function.walk.fingerprints)
            outer = outer.outer
    return {
        function.node: digest(array("Q", sorted(nested.get(function.node, ()))).tobytes())
        for function in functions
        if function.walk.definitions
        and 2 * len(nested.get(function.node, ())) >= len(function.walk.fingerprints)
    }


def _sorted_fingerprints(walk: Walk) -> "array[int]":
    return array("Q", sorted(walk.fingerprints, reverse=True))
