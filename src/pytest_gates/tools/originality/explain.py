"""`check-originality --explain`: the shared form of a finding, or of any two functions."""

import argparse
from pathlib import Path
from typing import Any

from pytest_gates.code.explain.explanation import HOLE, Explanation
from pytest_gates.code.explain.listing import listing_of
from pytest_gates.code.flags import paths_to_find, run_from
from pytest_gates.code.matching.jaccard import jaccard
from pytest_gates.code.matching.pairs import pair_of
from pytest_gates.code.originality.copies import Copies
from pytest_gates.code.originality.newcomers import Ages
from pytest_gates.code.parse.unit import Span, Unit
from pytest_gates.code.run import Run
from pytest_gates.core import console
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError
from pytest_gates.core.exact import figure, limit_figure
from pytest_gates.core.verdict import Place, place_json
from pytest_gates.core.words import printable
from pytest_gates.report.json_report import to_json
from pytest_gates.tools.allowlist.lookup import find_function

_PLAIN_HOLE = "<{}>"
_COLOURED_HOLE = "\x1b[1;31m<{}>\x1b[0m"


def explain(config: Config, arguments: argparse.Namespace) -> int:
    if arguments.format not in ("text", "json"):
        raise GatesError("--explain has the formats text and json")
    # The flag takes every word that follows it. Any after the second are paths.
    names = arguments.explain[:2]
    paths = [*arguments.paths, *arguments.explain[2:]] or paths_to_find(config, names)
    run = run_from(config, arguments, paths)
    try:
        units = [find_function(run.scan, name, Path.cwd()) for name in names]
    except GatesError as error:
        # The function may be in a file that did not parse.
        raise GatesError(*run.scan.problems, *error.problems) from None

    ages = Ages(run.scan)
    shown = []
    for spans in _families(run, units):
        changed_last = ages.changed_last([span.place for span in spans])
        shown.append((Explanation(run.scan, spans), changed_last))

    if arguments.format == "json":
        documents = [_document(*pair) for pair in shown]
        text = to_json(documents[0] if units[1:] else {"findings": documents})
    else:
        mark = _COLOURED_HOLE if console.wants_colour(arguments.output) else _PLAIN_HOLE
        text = "\n".join(_text(*pair, config, mark) for pair in shown)
    console.emit(text or f"{printable(units[0].id)} is in no finding\n", arguments.output)
    return console.PASSED


def _families(run: Run, units: list[Unit]) -> list[list[Span]]:
    """For one unit, each finding that it is in. For two, the first with both, or else just them."""
    families = []
    copies = run.findings("originality")
    assert isinstance(copies, Copies)
    for finding in copies.findings:
        spans = finding.spans
        if {span.unit for span in spans}.issuperset(units):
            named = [next(span for span in spans if span.unit is unit) for unit in units]
            families.append(list(dict.fromkeys([*named, *spans])))
    if len(units) == 1:
        return families
    # A finding of the whole of both says more than one of some block in them.
    families.sort(key=lambda spans: not (spans[0].is_whole and spans[1].is_whole))
    return families[:1] or [[Span.of(unit) for unit in units]]


def _text(explanation: Explanation, changed_last: Place | None, config: Config, mark: str) -> str:
    first, second, *_ = explanation.form.spans
    fail, warn = config.originality.fail, config.originality.warn_line
    score = figure(jaccard(first.unit, second.unit), fail, warn, 1)
    limits = f"fails from {limit_figure(fail)}, warns from {limit_figure(warn)}"
    headline = f"A and B share {pair_of(first.unit, second.unit).likeness.shared:,} nodes"
    # The score is of whole units, and says nothing about a part.
    if first.is_whole and second.is_whole:
        headline += f" and score {score} ({limits})"
    lines = [headline, *listing_of(explanation, changed_last).as_text(mark)]
    return "\n".join(lines) + "\n"


def _document(explanation: Explanation, changed_last: Place | None) -> dict[str, Any]:
    """Nothing is left out here. A member is named by its position in `functions`."""
    spans = explanation.form.spans
    places = [span.place for span in spans]
    holes = []
    for hole in explanation.form.holes:
        values = explanation.values(hole).items()
        holes.append([{"text": text, "members": members} for text, members in values])
    return {
        "score": float(jaccard(spans[0].unit, spans[1].unit)),
        "shared": pair_of(spans[0].unit, spans[1].unit).likeness.shared,
        "functions": [{"id": span.unit.id, **place_json(span.place)} for span in spans],
        "changed_last": places.index(changed_last) if changed_last else None,
        "summary": explanation.hint,
        "advice": explanation.advice,
        "form": [
            {"code": HOLE.sub(r"<\1>", line.code), "members": line.members, "moved": line.moved}
            for line in explanation.lines
        ],
        "holes": holes,
    }
