"""Parsing source without disturbing the host process, and small questions about its nodes."""

import ast
import io
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from itertools import groupby
from typing import Any, cast

from pytest_gates.core.gc_pause import without_collection

# Deeper than any tree that the parser builds. Calls between Python functions use no C stack.
_WALK_RECURSION_LIMIT = 200_000
# The modules to which Python ascribes a warning about the source that `ast.parse` is given.
_PARSER_MODULES = r"(<unknown>|ast)\Z"
_KEPT_BYTES = 16 * 1024 * 1024
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_DECODING_SIGNS = ("codec can't decode", "encoding", "Non-UTF-8")

_EMPTY_FUNCTION = cast(ast.FunctionDef, ast.parse("def _(): pass").body[0])

# Warnings filters, the recursion limit and the collector belong to the whole process. Threads take
# turns with them, or one would save another's temporary setting and restore it for good.
_PROCESS_SETTINGS = threading.RLock()

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class UnparsableError(Exception):
    """Source that Python cannot parse. `line` is None where no one line is at fault."""

    def __init__(self, cause: str, line: int | None, may_be_newer_syntax: bool = False) -> None:
        super().__init__(cause, line, may_be_newer_syntax)
        self.cause = cause
        self.line = line


def parse(source: bytes | str) -> ast.Module:
    """The syntax tree of `source`. Raises UnparsableError, and never warns."""
    try:
        with _PROCESS_SETTINGS, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module=_PARSER_MODULES)
            return ast.parse(source)
    except (RecursionError, MemoryError):
        cause = "is too large, or nested too deeply for Python's parser"
        raise UnparsableError(cause, None) from None
    except (SyntaxError, ValueError, LookupError) as error:
        data = source if isinstance(source, bytes) else source.encode(errors="replace")
        raise _diagnose(error, data) from None


def decode_source(source: bytes) -> str:
    """Source text as Python reads it, with every line end as a line feed.

    Before 3.14 the parser lets undecodable bytes pass in a comment, so they are replaced here.
    Raises UnparsableError if the source declares an encoding that Python cannot use.
    """
    import tokenize  # Workers never decode, and should start quickly.

    well_formed = source.decode(errors="replace").encode()
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(well_formed).readline)
        return io.TextIOWrapper(io.BytesIO(source), encoding, errors="replace").read()
    except (SyntaxError, ValueError, LookupError) as error:
        raise _diagnose(error, source) from None


@contextmanager
def parsing() -> Iterator[None]:
    """Speed up a batch of parses: trees hold no cycles, so the collector can rest."""
    with _PROCESS_SETTINGS, without_collection():
        yield


def keep_freed_memory() -> None:
    """Before many parses, stop glibc from giving each tree's memory back to the system.

    It keeps twice the largest block that it has freed. This one is never touched, so it is free.
    """
    bytes(_KEPT_BYTES)


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Let a walk go as deep as any tree.

    Never parse inside it: the parser relies on the recursion limit to protect the C stack.
    """
    with _PROCESS_SETTINGS:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(limit, _WALK_RECURSION_LIMIT))
        try:
            yield
        finally:
            sys.setrecursionlimit(limit)


def body_of(function: FunctionNode) -> list[ast.stmt]:
    """A function's statements without its docstring."""
    if is_bare_string(function.body[0]):
        return function.body[1:]
    return function.body


def as_function(statements: list[ast.stmt]) -> ast.FunctionDef:
    """A function with no name or parameters around statements that are in none."""
    function = copy(_EMPTY_FUNCTION)
    function.body = statements
    return function


def is_bare_string(statement: ast.stmt) -> bool:
    return (
        isinstance(statement, ast.Expr)
        and isinstance(statement.value, ast.Constant)
        and isinstance(statement.value.value, str)
    )


def parameters(arguments: ast.arguments) -> list[str]:
    """The names of all parameters, in the order of the signature."""
    declared = arguments.posonlyargs + arguments.args
    if arguments.vararg:
        declared.append(arguments.vararg)
    declared += arguments.kwonlyargs
    if arguments.kwarg:
        declared.append(arguments.kwarg)
    return [parameter.arg for parameter in declared]


def heading_of(definition: Definition) -> list[ast.expr]:
    """What a `def` or a `class` line evaluates: its decorators, and its defaults or bases."""
    if isinstance(definition, ast.ClassDef):
        keywords = [keyword.value for keyword in definition.keywords]
        return [*definition.decorator_list, *definition.bases, *keywords]
    arguments = definition.args
    return [*definition.decorator_list, *arguments.defaults, *filter(None, arguments.kw_defaults)]


def operator_runs(expression: ast.BoolOp) -> int:
    """How many runs of like operators it has from left to right: 3 in `a or b and c or d`."""
    return len(list(groupby(_operators(expression))))


def without_await(node: Any) -> Any:
    """What an `await` waits for. Any other node is returned as it is."""
    while type(node) is ast.Await:
        node = node.value
    return node


def formatted_parts(string: ast.JoinedStr) -> list[ast.expr]:
    """The parts of an f-string, with adjacent texts joined and empty ones dropped.

    Python versions differ in the empty and the split texts that they leave.
    """
    parts: list[ast.expr] = []
    for part in string.values:
        if not isinstance(part, ast.Constant):
            parts.append(part)
        elif parts and isinstance(parts[-1], ast.Constant):
            parts[-1] = ast.Constant(f"{parts[-1].value!s}{part.value!s}")
        elif part.value:
            parts.append(part)
    return parts


def _diagnose(error: Exception, source: bytes) -> UnparsableError:
    """Say what a person must fix, which Python's own message often does not."""
    if source.startswith(_UTF_16_MARKS):
        return UnparsableError("is saved as UTF-16, which Python cannot run; save it as UTF-8", 1)
    if b"\0" in source:
        return UnparsableError("holds a NUL byte", _line_at(source, source.index(b"\0")))

    cause = str(getattr(error, "msg", error))
    line = max(getattr(error, "lineno", None) or 1, 1)
    if any(sign in cause for sign in _DECODING_SIGNS):
        return UnparsableError(f"cannot be decoded: {cause}", _undecodable_line(source) or line)
    may_be_newer = not isinstance(error, IndentationError)
    return UnparsableError(f"syntax error: {cause}", line, may_be_newer)


def _undecodable_line(source: bytes) -> int | None:
    try:
        source.decode()
    except UnicodeDecodeError as error:
        return _line_at(source, error.start)
    return None


def _line_at(source: bytes, offset: int) -> int:
    return source.count(b"\n", 0, offset) + 1


def _operators(expression: ast.BoolOp) -> list[type]:
    found: list[type] = []
    for position, operand in enumerate(expression.values):
        if position:
            found.append(type(expression.op))
        if isinstance(operand, ast.BoolOp):
            found += _operators(operand)
    return found
