"""The code to show beside a loosening."""

from collections.abc import Iterable, Sequence
from textwrap import dedent

from pytest_gates.code.explain.excerpts import Excerpt
from pytest_gates.code.originality.copies import Copies
from pytest_gates.code.parse.syntax import is_bare_string
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.run import Run
from pytest_gates.core.masking import mask
from pytest_gates.core.words import count
from pytest_gates.tools.review.change import Change
from pytest_gates.tools.review.results import Excused, Snippet

_MAX_LINES = 12


def finding(change: Change, run: Run, gate: str, functions: Sequence[Unit]) -> Excused:
    """Some functions of `run`, with the figure that a gate has for them."""
    findings = run.findings(gate)
    spans = {function: (function.line, function.end_line) for function in functions}
    summary = f"{gate} {run.gates[gate].score_now(functions) or 'entry'}"
    if isinstance(findings, Copies):
        for found in findings.findings:
            if found.is_block and set(found.functions) == set(functions):
                spans = {function: (line, end) for function, line, end in found.spans}
                summary = f"a pasted block of {found.closest.shared} nodes"
                break

    at_base = change.base.scan.with_lambdas.by_id
    new_first = sorted(functions, key=lambda function: function.id in at_base)
    snippets = [_snippet(change, function, *spans[function]) for function in new_first]
    return Excused(summary, tuple(snippets))


def plain_code(change: Change, units: Iterable[Unit]) -> tuple[Excused, ...]:
    """The functions among some units, with the largest first."""
    functions = sorted((unit for unit in units if unit.is_function), key=lambda unit: -unit.size)
    snippets = tuple(_snippet(change, unit, unit.line, unit.end_line) for unit in functions)
    return (Excused(count(len(functions), "function"), snippets),) if functions else ()


def _snippet(change: Change, function: Unit, line: int, end_line: int) -> Snippet:
    tree = change.today.tree
    lines = tree.lines(function.path)[line - 1 : end_line]
    is_whole = (line, end_line) == (function.line, function.end_line)
    if is_whole and function.is_function and not function.is_lambda and lines[_MAX_LINES:]:
        lines = _with_docstring_folded(Excerpt(tree, function))

    # Masked as one text, since a private key takes many lines.
    lines = mask("\n".join(lines), spare_code=True).split("\n")
    shown = dedent("\n".join(lines[:_MAX_LINES]).expandtabs(4)).split("\n")
    place = change.moved(function.place_of(line, end_line))
    return Snippet(place, tuple(shown), len(lines[_MAX_LINES:]))


def _with_docstring_folded(excerpt: Excerpt) -> list[str]:
    """A function's lines. A long docstring would fill the snippet, and leave no code to judge."""
    lines = excerpt.lines
    docstring, *code = excerpt.node.body
    if not code or not is_bare_string(docstring):
        return lines
    first, last = docstring.lineno, docstring.end_lineno or 0
    if last in (first, code[0].lineno):
        return lines

    opening = first - excerpt.unit.line
    indent = lines[opening].removesuffix(lines[opening].lstrip())
    note = f"{indent}... {count(last - first, 'more line')} of docstring"
    lines[opening + 1 : opening + 1 + last - first] = [note]
    return lines
