"""The code gates as checks."""

from functools import partial
from pathlib import Path

from pytest_gates.code.run import Run
from pytest_gates.core.checks import Check
from pytest_gates.core.verdict import Verdict


def code_check(code: Run, gate: str, anchor: Path) -> Check:
    work = partial(code.verdict, gate)
    return Check(
        gate,
        anchor,
        (gate,),
        work,
        limits_functions=not code.gates[gate].section.holds_groups,
        exhibit=partial(for_the_page, code),
    )


def for_the_page(code: Run, verdict: Verdict) -> Verdict:
    """The verdict with the evidence that the HTML page shows."""
    # Only a page needs these, and they load the parser and the highlighter.
    from pytest_gates.code.page.exhibits import with_exhibits

    return with_exhibits(code, verdict) if "files" in verdict.data else verdict
