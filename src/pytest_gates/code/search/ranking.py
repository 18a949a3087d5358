"""The functions in the order of their likeness to a query.

The weights were tuned on the tuning half of `benchmarks/find.py`.
"""

from collections import Counter
from collections.abc import Callable, Sequence, Sized
from heapq import nlargest
from itertools import chain
from math import fsum, log, sqrt
from operator import attrgetter, itemgetter
from typing import Any

from pytest_gates.code.ids import own_name
from pytest_gates.code.parse.tokens import Memo
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.search import terms
from pytest_gates.code.search.query import Query
from pytest_gates.code.search.terms import spelling_of, stems_of

# What a word of the purpose counts for in each part of a function. The sum gives ever less.
_FIELD_WEIGHTS = {
    terms.NAME: 3.0,
    terms.SUMMARY: 2.0,
    terms.REPEATED: 0.8,
    terms.OWNER: 0.6,
    terms.CODE: 0.6,
    terms.DOCSTRING: 0.5,
}
_HALF_SATURATION = 1.5
# A purpose of one word, such as the name `helper`, is never a full match.
_DOUBT = 6.0
_USUAL_TERMS = 25
_LENGTH_SHARE = 0.3
_NAME_BONUS = 0.4
_SAME_NAME_BONUS = 1.5
_PATH_WEIGHT = 0.2
# The most that a draft's code counts for beside its purpose, and the nodes from which it does.
_CODE_WEIGHT = 0.85
_FULL_DRAFT_NODES = 20
# So many of the best are scored again, by what is too slow to work out for all.
_SHORTLIST = 200
_FINALISTS = 30
_SPELLING_WEIGHT = 0.6

Scored = tuple[Unit, float]


def rank(scan: Scan, query: Query, limit: int) -> list[Scored]:
    """The best functions and their scores. Those that tie stay in the order of the scan."""
    functions = scan.functions
    held = terms.terms_of_functions(scan)
    purpose = _Stems(query.purpose, held, _DOUBT)
    by_purpose = purpose.shares(_weight_in_purpose, _USUAL_TERMS, _LENGTH_SHARE)
    nodes = sum(function.size for function in query.draft)
    code_weight = _CODE_WEIGHT * min(1, nodes / _FULL_DRAFT_NODES)
    by_code = _code_scores(query, functions, held) if nodes else [0.0] * len(functions)

    def blend(code: float, words: float) -> float:
        return code_weight * code + (1 - code_weight) * words

    rough = list(map(blend, by_code, by_purpose))
    shortlist = nlargest(max(limit, _SHORTLIST), range(len(functions)), key=rough.__getitem__)
    scored = []
    for position in sorted(shortlist):
        if rough[position]:
            function = functions[position]
            in_path = query.purpose.intersection(stems_of(function.path.removesuffix(".py")))
            refined = by_purpose[position] * (1 + _name_bonus(function, query))
            refined += _PATH_WEIGHT * fsum(map(purpose.share_of, in_path))
            scored.append((function, blend(by_code[position], refined)))
    scored.sort(key=itemgetter(1), reverse=True)

    if nodes:
        finalists = scored[:_FINALISTS]
        scored[:_FINALISTS] = _with_spelling(finalists, scan, query, code_weight * _SPELLING_WEIGHT)
    return scored[:limit]


class _Stems:
    """Some stems of a query, set against the terms that each function holds."""

    def __init__(self, stems: frozenset[str], held: list[Sequence[int]], doubt: float = 0) -> None:
        self._held = held
        self._stem_of = {term: stem for stem in sorted(stems) for term in terms.terms_of(stem)}
        self._shared = list(map(set(self._stem_of).intersection, held))
        self._holders = Counter(map(self._stem_of.get, chain.from_iterable(self._shared)))
        self._total = doubt + fsum(_rarity(number, len(held)) for number in self._holders.values())

    def share_of(self, stem: str) -> float:
        """What one counts for among them all."""
        return _rarity(self._holders[stem], len(self._held)) / self._total

    def shares(
        self, weigh: Callable[[int], float], usual_length: int, length_share: float = 0.5
    ) -> list[float]:
        """How much of them each function has. `weigh` is given the fields that hold a stem."""
        weights = Memo(lambda term: self.share_of(self._stem_of[term]) * weigh(term & terms.FIELDS))
        return _shared_weights(self._shared, weights, self._held, usual_length, length_share)


def _weight_in_purpose(fields: int) -> float:
    weight = sum(weight for field, weight in _FIELD_WEIGHTS.items() if fields & field)
    return weight / (weight + _HALF_SATURATION)


def _name_bonus(function: Unit, query: Query) -> float:
    """More for a name that says nothing but what is wanted."""
    name = own_name(function.name)
    if name in query.names:
        return _SAME_NAME_BONUS
    in_name = set(stems_of(name))
    return _NAME_BONUS * len(in_name & query.purpose) / (len(in_name) or 1)


def _code_scores(query: Query, functions: list[Unit], held: list[Sequence[int]]) -> list[float]:
    """The mean share of the draft's stems, words and subtrees. The subtrees count twice."""
    code = _Stems(query.code, held)
    by_stems = code.shares(
        lambda fields: bool(fields & terms.CODE), len(query.code | query.purpose)
    )
    by_words = _shares("words", query.draft, functions)
    by_subtrees = _shares("fingerprints", query.draft, functions)
    columns = zip(by_stems, by_words, by_subtrees, strict=True)
    return [(stems + words + 2 * subtrees) / 4 for stems, words, subtrees in columns]


def _with_spelling(hits: list[Scored], scan: Scan, query: Query, weight: float) -> list[Scored]:
    found = [spelling_of(function, scan.tree.lines(function.path)) for function, _ in hits]
    by_parameters = _shares("parameters", query.spellings, found)
    by_phrases = _shares("phrases", query.spellings, found)
    raised = []
    for (function, score), parameters, phrases in zip(hits, by_parameters, by_phrases, strict=True):
        likeness = (2 * parameters + 3 * phrases) / 5
        raised.append((function, score + weight * likeness))
    return sorted(raised, key=itemgetter(1), reverse=True)


def _shares(feature: str, draft: Sequence[object], functions: Sequence[object]) -> list[float]:
    """For each function, its share of the draft's values of a feature. The rare ones count more."""
    wanted = list(chain.from_iterable(map(attrgetter(feature), draft)))
    held = list(map(attrgetter(feature), functions))
    shared = list(map(set(wanted).intersection, held))

    holders = Counter(chain.from_iterable(shared))
    rarities = {value: _rarity(holders[value], len(held)) for value in wanted}
    total = fsum(rarities.values())
    weights = {value: rarities[value] / total for value in wanted}
    return _shared_weights(shared, weights, held, len(wanted))


def _shared_weights(
    shared: list[set[Any]],
    weights: dict[Any, float],
    held: Sequence[Sized],
    usual_length: int,
    length_share: float = 0.5,
) -> list[float]:
    """The weight that each function shares, less for a long one, which shares much by chance."""
    weight_of = weights.__getitem__
    base, slope = 1 - length_share, length_share / (usual_length or 1)
    # `fsum` is exact, so that the order of a set cannot break a tie.
    return [
        fsum(map(weight_of, values)) / sqrt(base + slope * len(own)) if values else 0.0
        for values, own in zip(shared, held, strict=True)
    ]


def _rarity(holders: int, functions: int) -> float:
    return log(1 + (functions + 1) / (holders or 1))
