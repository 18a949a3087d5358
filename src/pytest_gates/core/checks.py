"""One runnable check: a test item under pytest, and a line of `gates check`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.verdict import Remark, Verdict, unchecked

_TRACEBACK_FRAMES = 8


@dataclass(frozen=True, eq=False)
class Check:
    """One test item: `names` follow the path of `anchor` in its id. Nothing runs until `run`.

    `exhibit` adds to the verdict what only the HTML page shows. Checks with `limits_functions`
    list a function once between them.
    """

    gate: str
    anchor: Path
    names: tuple[str, ...]
    work: Callable[[], Verdict]
    slow: bool = False
    limits_functions: bool = False
    exhibit: Callable[[Verdict], Verdict] = lambda verdict: verdict

    def run(self) -> Verdict:
        return guarded("::".join(self.names), self.work)


def guarded(gate: str, work: Callable[[], Verdict]) -> Verdict:
    """A gate that cannot check, or that crashes, gives a verdict that says so."""
    try:
        return work()
    except GatesError as error:
        return unchecked(gate, error.problems)
    except MemoryError:
        return unchecked(gate, (Problem("ran out of memory"),))
    except Exception as error:
        import traceback

        trace = "".join(traceback.format_exception(error, limit=-_TRACEBACK_FRAMES))
        detail = tuple(trace.splitlines())
        crash = Remark("error", "crash", f"the gate crashed: {error!r}", detail=detail)
        return Verdict(gate, "could not check", (crash,))


def broken(gate: str, anchor: Path, problems: tuple[Problem, ...]) -> Check:
    """Stands in for the checks that could not be listed."""
    return Check(gate, anchor, (gate,), partial(unchecked, gate, problems))
