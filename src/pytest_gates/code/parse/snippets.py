"""The functions in a piece of source that is no file."""

from textwrap import dedent

from pytest_gates.code.parse.extract import extract
from pytest_gates.code.parse.syntax import UnparsableError, parsing
from pytest_gates.code.parse.unit import Unit, read_units
from pytest_gates.core.errors import GatesError, Problem

_SOURCE_LABEL = "<source>"


def functions_in(source: str) -> list[Unit]:
    """The units of a piece of source, which may be indented as a method is."""
    try:
        with parsing():
            record = extract(_unindented(source).encode(errors="backslashreplace"))
    except UnparsableError as error:
        raise GatesError(Problem(error.cause, _SOURCE_LABEL, error.line)) from None
    functions = [unit for unit in read_units(_SOURCE_LABEL, record) if unit.is_function]
    if not functions:
        raise GatesError(Problem("holds no function", _SOURCE_LABEL))
    return functions


def _unindented(source: str) -> str:
    source = dedent(source)
    # A method that holds a string at the left margin cannot be dedented.
    is_still_indented = source.lstrip("\r\n")[:1].isspace()
    return f"if True:\n{source}" if is_still_indented else source
