"""The blocks that no finding on whole functions already shows, and how much each one counts."""

from collections.abc import Callable, Iterable

from pytest_gates.code.matching.blocks import Block, by_saving, find_blocks, outermost
from pytest_gates.code.matching.groups import Group
from pytest_gates.code.matching.passages import find_passages
from pytest_gates.code.originality.wholes import LEVELS, Known, cache_settings
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.cache import Cache
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.verdict import Level

_RISING: tuple[Level, ...] = ("info", "warn", "fail")

# Whether the allowlist accepts every pair among some units.
Accepts = Callable[[Iterable[Unit]], bool]


def find_pasted(
    scan: Scan,
    units: list[Unit],
    groups: list[Group],
    accepts: Accepts,
    cache: Cache,
    *,
    cross_module: bool,
) -> list[Block]:
    options = scan.config.originality
    if not options.block_nodes:
        return []

    def shown_by(findings: list[Group]) -> Callable[[set[Unit]], bool]:
        return _is_shown(findings, accepts, cross_module=cross_module)

    # A pair that only warns hides no pasted block: that is the part that can be extracted.
    copies = [group for group in groups if not group.is_edited and group.score >= options.fail]
    pasted = find_blocks(units, options.block_nodes, shown_by(copies))
    if options.edited == "off":
        return pasted
    cache_name = ("passages", *cache_settings(scan))
    stored = cache.load(*cache_name)
    memo = stored.copy()
    blocks = outermost(pasted + find_passages(units, options.block_nodes, shown_by(groups), memo))
    if memo.keys() != stored.keys():
        cache.save(memo, *cache_name)
    if options.blocks != "info":
        # An edited block around a pasted one may count for less, and must not hide it.
        blocks = sorted({*blocks, *pasted}, key=by_saving)
    return blocks


def block_level(block: Block, scan: Scan) -> Level:
    """The level of a block that no entry accepts."""
    options = scan.config.originality
    levels = [LEVELS[options.blocks]]
    is_in_one_unit = len(block.functions) == 1
    if block.by_words or is_in_one_unit:
        levels.append(LEVELS.get(options.edited, "info"))
    if block.nodes < options.min_block_nodes:
        levels.append("info")
    # An entry names two or more, so a block in one function could never be accepted.
    if sum(not scan.advises_only(unit.path) for unit in block.functions) < 2:
        levels.append("warn")
    return min(levels, key=_RISING.index)


def _is_shown(
    groups: list[Group], accepts: Accepts, *, cross_module: bool
) -> Callable[[set[Unit]], bool]:
    reported = Known(group for group in groups if group.status != "allowed")
    allowed = Known(group for group in groups if group.status == "allowed")

    def is_shown(holders: set[Unit]) -> bool:
        if cross_module and len({unit.path for unit in holders}) == 1:
            return True
        return reported.has(holders) or (allowed.has(holders) and accepts(holders))

    return is_shown
