"""The one rule for the level of a pair: how alike the two are, and how much they share."""

from fractions import Fraction
from typing import NamedTuple, cast

from pytest_gates.code.matching.likeness import NEARLY_ALL
from pytest_gates.code.matching.pairs import LEAST_SHARED, Pair
from pytest_gates.code.parse.unit import Span, Unit
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.config.tables import OriginalityOptions
from pytest_gates.core.verdict import Level

NEAR_COPY, EDITED_COPY, PASTED_BLOCK = "near-copy", "edited-copy", "pasted-block"
# From the mildest. A pair that is "off" is no finding.
_RISING = ("off", "info", "warn", "fail")
_OFF, _INFO, _WARN, _FAIL = range(len(_RISING))


class Copy(NamedTuple):
    """Two places that share code. `rule` says which kind of likeness gave the level.

    `limit` is the `shared` from which they fail. `let_off_as` says why a pair that is over a limit
    does not.
    """

    level: Level
    rule: str
    one: Span
    other: Span
    score: Fraction
    shared: int
    limit: int
    let_off_as: str


def judged(pair: Pair, scan: Scan, lowest: Fraction) -> Copy | None:
    """It goes by the pair alone, and never falls as the two grow more alike.

    A score from `lowest` up is reported, even if it is under the warn line.
    """
    one, other, likeness = pair
    options = scan.config.originality
    limit = _failing_amount(pair, options)
    rank, rule = _rank(pair, options, lowest, limit)
    let_off_as = ""
    if one is other:  # No entry could accept it, and most such repeats are a function's own rhythm.
        rank, let_off_as = _WARN if rank == _FAIL else _OFF, "in one function"
    elif rank and one.is_async != other.is_async and options.async_twins == "warn":
        rank, let_off_as = rank - 1, "sync and async twins"
    elif rank == _FAIL and (scan.advises_only(one.path) or scan.advises_only(other.path)):
        rank, let_off_as = _WARN, "in a file that only advises"
    elif rank == _WARN and rule == NEAR_COPY and likeness.reaches(options.fail):
        let_off_as = "but they share little"
    if rank == _OFF:
        return None
    spans = Span.of(one), Span.of(other)
    if rule == PASTED_BLOCK:
        spans = (
            _run_in(one, likeness.one_first, likeness.one_last),
            _run_in(other, likeness.other_first, likeness.other_last),
        )
    level = cast(Level, _RISING[rank])
    return Copy(level, rule, *spans, likeness.score, likeness.shared, limit, let_off_as)


def _rank(pair: Pair, options: OriginalityOptions, lowest: Fraction, limit: int) -> tuple[int, str]:
    """The highest that any kind of likeness gives, and that kind."""
    likeness = pair.likeness
    by_score = _by_score(pair, options, lowest)
    least = min(options.min_nodes, LEAST_SHARED) if likeness.holds_one else LEAST_SHARED
    as_whole = min(_by_amount(likeness.whole, least, limit, options), _RISING.index(options.edited))
    as_part = min(_by_amount(likeness.part, least, limit, options), _RISING.index(options.blocks))
    rank = max(by_score, as_whole, as_part)
    if rank == by_score:
        return rank, NEAR_COPY
    # A run that stops short of an edit at either end always shares a little more than the whole.
    # Where that is all that it gains, the two are copies, and the edit is what a reader must see.
    if (as_whole, likeness.whole) >= (as_part, likeness.part * NEARLY_ALL):
        return rank, EDITED_COPY
    return rank, PASTED_BLOCK


def _by_score(pair: Pair, options: OriginalityOptions, lowest: Fraction) -> int:
    one, other, likeness = pair
    if not (one.comparable and other.comparable and likeness.reaches(lowest)):
        return _OFF
    shares_enough = (
        likeness.shared >= _worth_sharing(pair, options) or options.small_lookalikes == "fail"
    )
    if shares_enough and likeness.reaches(options.fail):
        return _FAIL
    return _WARN if likeness.reaches(options.warn_line) else _INFO


def _by_amount(shared: int, least: int, limit: int, options: OriginalityOptions) -> int:
    if shared >= limit:
        return _FAIL
    if shared < least:
        return _OFF
    return _WARN if 4 * shared >= 3 * options.min_block_nodes else _INFO


def _failing_amount(pair: Pair, options: OriginalityOptions) -> int:
    """The shared nodes from which a pair fails, whatever its score."""
    amount = options.min_block_nodes
    if not pair.likeness.holds_one:
        return amount
    return min(amount, max(amount // 2, _worth_sharing(pair, options)))


def _worth_sharing(pair: Pair, options: OriginalityOptions) -> int:
    """Sharing a method takes a base class or a mixin, which a short one does not repay."""
    are_methods = "." in pair.one.name and "." in pair.other.name
    return options.min_nodes * (2 if are_methods else 1)


def _run_in(unit: Unit, first: int, last: int) -> Span:
    clauses = unit.clauses
    if unit.is_function and (first, last) == (0, len(clauses) - 1):
        return Span.of(unit)
    return Span(unit, clauses[first][2], clauses[last][3])
