"""What a change lets past the code gates."""

from collections.abc import Iterator

from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.core.verdict import Place
from pytest_gates.core.words import count
from pytest_gates.tools.review.change import Change
from pytest_gates.tools.review.entries import EntryReview
from pytest_gates.tools.review.evidence import finding
from pytest_gates.tools.review.results import Loosening
from pytest_gates.tools.review.rules import gates_on
from pytest_gates.tools.review.sides import Sides
from pytest_gates.tools.review.takeovers import takeovers
from pytest_gates.tools.review.unscanned import Unscanned


def code_loosenings(change: Change, scanner: Scanner) -> Iterator[Loosening]:
    were_on, are_on = gates_on(change.old), gates_on(change.new)
    if not were_on and not are_on:
        return
    sides = Sides(change, scanner)
    for gate in dict.fromkeys(were_on + are_on):
        yield from _of_one_gate(sides, gate, was_on=gate in were_on)
    # With no gate left, that is the news, and not each file.
    if were_on and are_on:
        yield from Unscanned(sides).loosenings()


def _of_one_gate(sides: Sides, gate: str, *, was_on: bool) -> Iterator[Loosening]:
    entries = EntryReview(sides, gate, sides.let_in(gate) if was_on else [])
    edited = list(entries.loosenings())
    yield from edited
    if was_on and gate in sides.today.gates_on:
        places = {loosening.place for loosening in edited}
        yield from (taken for taken in takeovers(sides, gate) if taken.place not in places)
    code = [finding(sides, sides.old_rules, gate, found) for found in entries.unexplained]
    if code:
        findings = count(len(code), f"{gate} finding")
        message = f"{findings} would fail by the base's rules, and today's let that pass"
        yield Loosening("finding", message, Place(sides.change.config_name), gate, code=tuple(code))
