"""A sweep's points as CSV, with fixed columns."""

import csv
import io
from dataclasses import asdict

from pytest_gates.core.words import printable
from pytest_gates.replay.sweep.tiers import Sweep

COLUMNS = (
    "version",
    "scenario",
    "lever",
    "factor",
    "level",
    "horizon",
    "branching",
    "noise",
    "episodes",
    "replays",
    "error",
    "error_low",
    "error_high",
    "disagreement",
    "disagreement_low",
    "disagreement_high",
    "incoherence",
    "incoherence_low",
    "incoherence_high",
    "variance_share",
    "abstention",
)
_WITH_INTERVAL = ("error", "disagreement", "incoherence")
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def sweep_csv(sweep: Sweep) -> str:
    """A row for each tier and lever, under a row of headings."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS)
    for point in sweep.points:
        row = {"version": 1, "scenario": sweep.name, **asdict(point)}
        for metric in _WITH_INTERVAL:
            low, high = row[f"{metric}_interval"] or (None, None)
            row[f"{metric}_low"] = low
            row[f"{metric}_high"] = high
        writer.writerow(_cell(row[column]) for column in COLUMNS)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str):
        # Where the separator is a semicolon, one in the text starts a new cell.
        parts = printable(value).split(";")
        return ";".join(map(_inert, parts))
    if isinstance(value, float):
        return round(value, 6)
    return value


def _inert(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if text.lstrip(' "').startswith(_FORMULA_STARTS):
        return f"'{text}"
    return text
