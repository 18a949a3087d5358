"""Does this helper exist already? A new function that is like an old one in purpose and words.

The limits were chosen with `benchmarks/questions.py`.
"""

from collections import Counter
from collections.abc import Set

from pytest_gates.code.allowlist.base import Base
from pytest_gates.code.ids import own_name
from pytest_gates.code.parse.tokens import WORDS
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.search.query import query_of
from pytest_gates.code.search.ranking import rank

# A smaller function is quicker to write than to import, and a larger one is no helper.
_HELPER_SIZES = range(12, 200)
_MOST_SIZE_RATIO = 2.5
# Each search reads the words of every function.
_MOST_SEARCHES = 40
_HITS = 8
# A helper that was written afresh scores low, but the right answer is well ahead of the second.
_SURE, _LIKELY, _LEAD = 0.8, 0.3, 1.3
_LEAD_IN_ONE_FILE = 2.5
_SHARED_STEMS = 2
_LARGEST_WRITTEN_AFRESH = 90
_MOST_FROM_ONE_FILE = 2


def rewritten_helpers(scan: Scan, base: Base) -> list[tuple[Unit, Unit]]:
    """Each new function, with the old one that does its job."""
    added = base.added()
    helpers = [unit for unit in added if _is_a_helper(unit) and scan.selection.reports(unit.path)]
    new_code = set(added)
    found = []
    for helper in helpers[:_MOST_SEARCHES]:
        existing = _doing_its_job(helper, new_code, scan)
        if existing:
            found.append((helper, existing))

    # Whoever writes several functions of one file again is porting it, and knows the old ones.
    from_file = Counter(existing.path for _, existing in found)
    return [pair for pair in found if from_file[pair[1].path] <= _MOST_FROM_ONE_FILE]


def _is_a_helper(unit: Unit) -> bool:
    return unit.size in _HELPER_SIZES and not own_name(unit.name).startswith("__")


def _doing_its_job(helper: Unit, added: Set[Unit], scan: Scan) -> Unit | None:
    query = query_of([helper], scan.tree.lines(helper.path))
    hits = [hit for hit in rank(scan, query, _HITS + len(added)) if hit[0] not in added]
    if not hits:
        return None
    existing, score = hits[0]
    runner_up = hits[1][1] if len(hits) > 1 else 0.0

    small, large = sorted((helper.size, existing.size))
    if large > _MOST_SIZE_RATIO * small or _are_related(helper, existing):
        return None
    # In one file, most look-alikes are siblings that their author wrote side by side.
    if existing.path == helper.path:
        return existing if score >= max(_SURE, _LEAD_IN_ONE_FILE * runner_up) else None
    if score >= _SURE:
        return existing

    # A weaker likeness must be to a plain function of the same purpose.
    if "." in existing.name or helper.size > _LARGEST_WRITTEN_AFRESH:
        return None
    purpose = query_of([existing], scan.tree.lines(existing.path)).purpose
    is_ahead = score >= max(_LIKELY, _LEAD * runner_up)
    return existing if is_ahead and len(purpose & query.purpose) >= _SHARED_STEMS else None


def _are_related(one: Unit, other: Unit) -> bool:
    """Whether one calls or holds the other, or they are methods of one class or one interface."""
    owner, _, name = one.qualified_name.rpartition(".")
    other_owner, _, other_name = other.qualified_name.rpartition(".")
    if WORDS[name] in other.words or WORDS[other_name] in one.words:
        return True
    if owner and other_owner:
        return owner == other_owner or name == other_name
    return one.path == other.path and other.line <= one.line <= other.end_line
