"""Scoring a scan with a project's own function from a syntax tree to a number."""

import ast
import math
from collections import ChainMap
from collections.abc import Callable
from itertools import groupby
from numbers import Real
from operator import attrgetter
from typing import Any

from pytest_gates.code.parse.syntax import FunctionNode, UnparsableError, parse
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.ratchet.metric import Metric
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.importing import describe
from pytest_gates.core.words import excerpt, quoted

_LARGEST = 10**15


def own_metric(name: str, function: Callable[[Any], Any]) -> Metric:
    scores = _Scores(name, function)
    noun = name.replace("-", " ").replace("_", " ")
    return Metric(
        name, noun, f"{name}-too-high", scores.of, prepare=scores.prepare, heeds_noqa=False
    )


class _Scores:
    """The scores of a scan and its base. A rescan keeps the units of most files, and so the scores.

    None is cached on disk, as the function may read anything.
    """

    def __init__(self, name: str, function: Callable[[Any], Any]) -> None:
        self._name = name
        self._function = function
        self._scores: ChainMap[Unit, int] = ChainMap()
        self._scans: list[dict[str, list[Unit]]] = []

    def of(self, unit: Unit) -> int:
        return self._scores[unit] if unit.is_function else 0

    def prepare(self, scan: Scan) -> None:
        if any(scan.files is files for files in self._scans):
            return
        scores = {}
        for path, functions in groupby(scan.functions, attrgetter("path")):
            nodes: dict[int, ast.AST] = {}
            for unit in functions:
                if unit in self._scores:
                    scores[unit] = self._scores[unit]
                    continue
                nodes = nodes or _functions_by_line(scan.tree.read(path))
                if unit.line not in nodes:
                    raise GatesError(Problem("changed while it was checked; run again", path))
                scores[unit] = self._score(nodes[unit.line], unit)
        self._scans = [scan.files, *self._scans[:1]]
        self._scores = ChainMap(scores, self._scores.maps[0])

    def _score(self, node: ast.AST, unit: Unit) -> int:
        try:
            score = self._function(node)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            # sys.exit() and pytest.skip() too: neither may pass for success.
            raise self._fault(unit, f"raised {excerpt(describe(error), 300)}") from error
        is_number = isinstance(score, Real) and not isinstance(score, bool)
        if not is_number:
            raise self._fault(unit, f"returned {quoted(score)}, which is not a number")
        if not abs(score) < _LARGEST:
            raise self._fault(unit, "returned NaN, or a number of over 15 digits")
        # Limits are whole, so rounding up leaves a score on its side of each.
        return math.ceil(float(score))

    def _fault(self, unit: Unit, what: str) -> GatesError:
        called = getattr(self._function, "__name__", type(self._function).__name__)
        message = f"cannot score {unit.name} for {self._name}: {called}() {what}"
        place = unit.place
        return GatesError(Problem(message, place.path, place.line, place.cell))


def _functions_by_line(source: bytes) -> dict[int, ast.AST]:
    """Python lets no two functions start on one line."""
    try:
        module = parse(source)
    except UnparsableError:
        return {}
    return {node.lineno: node for node in ast.walk(module) if isinstance(node, FunctionNode)}
