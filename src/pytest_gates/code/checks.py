"""The code gates as checks."""

from functools import partial
from pathlib import Path

from pytest_gates.code.run import CodeCheck
from pytest_gates.core.checks import Check
from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import Verdict
from pytest_gates.report.formats import PageParts


def code_check(code: CodeCheck, gate: str, anchor: Path) -> Check:
    work = partial(code.verdict, gate)
    return Check(gate, anchor, (gate,), work, exhibit=partial(code_page_parts, code))


def code_page_parts(code: CodeCheck, verdict: Verdict) -> PageParts:
    """The evidence for the HTML page, from the scan and the findings behind `verdict`."""
    # Only a page needs these, and they load the parser and the highlighter.
    from pytest_gates.code.page import exhibits
    from pytest_gates.code.page.page_parts import page_parts

    if "files" not in verdict.data:
        return {}
    try:
        overview = exhibits.overview(code)
    except GatesError:
        overview = None  # The gate that met this error reports it.
    return page_parts(exhibits.comparisons(code.scan(), verdict), overview)
