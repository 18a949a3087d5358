"""The code gates as checks."""

from functools import partial
from pathlib import Path

from pytest_gates.code.run import Run
from pytest_gates.core.checks import Check
from pytest_gates.core.errors import GatesError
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
    from pytest_gates.code.page import exhibits
    from pytest_gates.code.page.page_parts import with_exhibits

    if "files" not in verdict.data:
        return verdict
    try:
        overview = exhibits.overview(code)
    except GatesError:
        overview = None  # The gate that met this error reports it.
    return with_exhibits(verdict, exhibits.shared_forms(code.scan, verdict), overview)
