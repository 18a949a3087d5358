"""The one exception for a user's mistake."""

from dataclasses import dataclass

from pytest_gates.core.masking import mask


@dataclass(frozen=True)
class Problem:
    """Why something could not be checked, and where."""

    message: str
    path: str | None = None
    line: int | None = None
    # In a notebook, the cell in which `line` counts.
    cell: int | None = None

    def __str__(self) -> str:
        if not self.path:
            return self.message
        return f"{place_text(self.path, self.line, self.cell)}: {self.message}"


def place_text(path: str, line: int | None, cell: int | None) -> str:
    """`path:line`, or `path:cell 3:line` in a notebook."""
    where = f"{path}:cell {cell}" if cell else path
    return f"{where}:{line}" if line else where


class GatesError(ValueError):
    """Input that cannot be checked. `problems` holds every cause that was found."""

    def __init__(self, *problems: Problem | str) -> None:
        super().__init__(*problems)
        self.problems = tuple(
            Problem(problem) if isinstance(problem, str) else problem for problem in problems
        )

    def __str__(self) -> str:
        return mask("\n".join(map(str, self.problems)), spare_code=True)
