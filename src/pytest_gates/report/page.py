"""Self-contained HTML pages: no network use, and every user's text escaped."""

from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pytest_gates import __version__
from pytest_gates.core.verdict import Verdict, distinct_remarks, overall_status
from pytest_gates.core.words import printable
from pytest_gates.report.folding import fold, names_in
from pytest_gates.report.registry_table import registry_rows
from pytest_gates.report.terminal import gate_rows

_TEMPLATES = Path(__file__).with_name("templates")


def html_report(verdicts: Sequence[Verdict]) -> str:
    ranked = sorted(distinct_remarks(verdicts), key=lambda remark: remark.gravity)
    return render_page(
        "gates.html",
        title="Gates",
        status=overall_status(verdicts),
        gates=gate_rows(verdicts),
        levels=Counter(remark.level for remark in ranked),
        findings=fold(ranked),
        names_in=names_in,
        code=next((verdict.overview for verdict in verdicts if verdict.overview), None),
        registry=registry_rows(verdicts),
    )


def render_page(template: str, **context: Any) -> str:
    """Fill a template that extends page.html, with the style and the script inlined."""
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printable_if_text,
    )
    style = (_TEMPLATES / "page.css").read_text("utf-8")
    script = (_TEMPLATES / "page.js").read_text("utf-8")
    # The page's policy lets this one script run, and no other.
    script_hash = b64encode(sha256(script.encode()).digest()).decode()
    page = environment.get_template(template).render(
        style=style, script=script, script_hash=script_hash, version=__version__, **context
    )
    return page + "\n"


def _printable_if_text(value: object) -> object:
    # Not isinstance: markup that a template marks as safe is a subclass of str.
    return printable(value) if type(value) is str else value
