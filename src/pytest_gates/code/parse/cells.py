"""From a line of a notebook's Python to a cell and a line in it, and back."""

from bisect import bisect_right
from typing import NamedTuple

from pytest_gates.core.verdict import Place


class Cell(NamedTuple):
    """A code cell. `offset` lines of the notebook's Python come before its own `length`."""

    number: int
    offset: int
    length: int


class Cells(NamedTuple):
    """The Python cells of one notebook, in order. All cells count in their numbers, from 1."""

    cells: tuple[Cell, ...]

    def place(self, path: str, line: int, end_line: int = 0, name: str = "") -> Place:
        """Where some lines are. A stretch that runs on into another cell ends with its first."""
        following = bisect_right(self.cells, line - 1, key=lambda cell: cell.offset)
        cell = self.cells[max(following - 1, 0)]
        first = min(max(line - cell.offset, 1), cell.length)
        last = min(max(end_line - cell.offset, first), cell.length)
        return Place(path, first, last, name, cell.number)

    def offset_of(self, number: int | None) -> int | None:
        """What to add to a line of that cell, if it is one of these."""
        return next((cell.offset for cell in self.cells if cell.number == number), None)
