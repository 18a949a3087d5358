"""The functions in the order of their likeness to a query.

The weights were tuned on the tuning half of `benchmarks/find.py`.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from heapq import nlargest
from itertools import chain
from math import fsum, log, sqrt
from operator import itemgetter
from typing import TypeVar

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

Value = TypeVar("Value", bound=Hashable)


def rank(scan: Scan, query: Query, limit: int) -> list[Scored]:
    """The best functions and their scores. Those that tie stay in the order of the scan."""
    functions = scan.functions
    held_terms = terms.terms_of_functions(scan)
    purpose = _Purpose(query, held_terms)
    nodes = sum(function.size for function in query.draft)
    code_weight = _CODE_WEIGHT * min(1, nodes / _FULL_DRAFT_NODES)
    by_code = _code_scores(query, functions, held_terms) if nodes else [0.0] * len(functions)

    def blend(position: int, by_purpose: float) -> float:
        return code_weight * by_code[position] + (1 - code_weight) * by_purpose

    rough = list(map(blend, range(len(functions)), purpose.scores))
    shortlist = nlargest(max(limit, _SHORTLIST), range(len(functions)), key=rough.__getitem__)
    scored = [
        (functions[position], blend(position, purpose.refined(position, functions[position])))
        for position in sorted(shortlist)
        if rough[position]
    ]
    scored.sort(key=itemgetter(1), reverse=True)
    if nodes:
        finalists = scored[:_FINALISTS]
        scored[:_FINALISTS] = _with_spelling(finalists, scan, query, code_weight * _SPELLING_WEIGHT)
    return scored[:limit]


def _with_spelling(hits: list[Scored], scan: Scan, query: Query, weight: float) -> list[Scored]:
    draft = query.spellings
    found = [spelling_of(function, scan.tree.lines(function.path)) for function, _ in hits]
    by_parameters = _shares([own.parameters for own in draft], [own.parameters for own in found])
    by_phrases = _shares([own.phrases for own in draft], [own.phrases for own in found])
    raised = []
    for (function, score), parameters, phrases in zip(hits, by_parameters, by_phrases, strict=True):
        likeness = (2 * parameters + 3 * phrases) / 5
        raised.append((function, score + weight * likeness))
    return sorted(raised, key=itemgetter(1), reverse=True)


class _Purpose:
    """How well the words of each function say what is wanted."""

    def __init__(self, query: Query, held_terms: list[Sequence[int]]) -> None:
        self._stems, self._names = query.purpose, query.names
        shared, self._rarity = _shared_terms(query.purpose, held_terms)
        self._total = fsum(self._rarity.values()) + _DOUBT
        self._rarest = _rarity(0, len(held_terms))  # Of a word that only a path holds.
        field_weights = list(map(_weight_of_fields, range(terms.FIELDS + 1)))
        weights = {
            term: own_rarity * field_weights[term & terms.FIELDS] / self._total
            for stem, own_rarity in self._rarity.items()
            for term in terms.terms_of(stem)
        }
        self.scores = _shared_weights(
            shared, weights, map(len, held_terms), _USUAL_TERMS, _LENGTH_SHARE
        )

    def refined(self, position: int, function: Unit) -> float:
        """The score, with more for a name that says nothing else, and for a fitting path."""
        name = function.qualified_name.rpartition(".")[2]
        in_name = set(stems_of(name))
        bonus = _NAME_BONUS * len(in_name & self._stems) / (len(in_name) or 1)
        if name in self._names:
            bonus = _SAME_NAME_BONUS
        in_path = self._stems.intersection(stems_of(function.path.removesuffix(".py")))
        path_share = fsum(self._rarity.get(stem, self._rarest) for stem in in_path) / self._total
        return self.scores[position] * (1 + bonus) + _PATH_WEIGHT * path_share


def _code_scores(
    query: Query, functions: list[Unit], held_terms: list[Sequence[int]]
) -> list[float]:
    """The mean share of the draft's stems, words and subtrees. The subtrees count twice."""
    shared, rarities = _shared_terms(query.code, held_terms)
    total = fsum(rarities.values())
    weights = {
        term: rarities[stem] / total if term & terms.CODE else 0.0
        for stem in rarities
        for term in terms.terms_of(stem)
    }
    by_stems = _shared_weights(
        shared, weights, map(len, held_terms), len(query.code | query.purpose)
    )
    by_words = _shares([unit.words for unit in query.draft], [unit.words for unit in functions])
    by_subtrees = _shares(
        [unit.fingerprints for unit in query.draft], [unit.fingerprints for unit in functions]
    )
    columns = zip(by_stems, by_words, by_subtrees, strict=True)
    return [(stems + words + 2 * subtrees) / 4 for stems, words, subtrees in columns]


def _shared_terms(
    stems: frozenset[str], held_terms: list[Sequence[int]]
) -> tuple[Sequence[Collection[int]], dict[str, float]]:
    """The terms of each function that are of these stems, and the rarity of each stem held."""
    if not stems:
        return [()] * len(held_terms), {}
    wanted = set(chain.from_iterable(map(terms.terms_of, stems)))
    shared = list(map(wanted.intersection, held_terms))
    holders: Counter[int] = Counter()
    for term, number in Counter(chain.from_iterable(shared)).items():
        holders[term & ~terms.FIELDS] += number
    counts = {stem: holders[terms.term_of(stem)] for stem in stems}
    return shared, {stem: _rarity(n, len(held_terms)) for stem, n in counts.items() if n}


def _weight_of_fields(fields: int) -> float:
    weight = sum(weight for field, weight in _FIELD_WEIGHTS.items() if fields & field)
    return weight / (weight + _HALF_SATURATION)


def _shares(draft: Sequence[Collection[Value]], held: Sequence[Collection[Value]]) -> list[float]:
    """For each of `held`, its share of the values in `draft`, the rare ones counting more."""
    wanted = set(chain.from_iterable(draft))
    shared = list(map(wanted.intersection, held))
    holders = Counter(chain.from_iterable(shared))
    rarities = {value: _rarity(holders[value], len(held)) for value in wanted}
    total = fsum(rarities.values())
    weights = {value: rarities[value] / total for value in wanted}
    return _shared_weights(shared, weights, map(len, held), sum(map(len, draft)))


def _shared_weights(
    shared: Iterable[Collection[Value]],
    weights: Mapping[Value, float],
    lengths: Iterable[int],
    usual_length: int,
    length_share: float = 0.5,
) -> list[float]:
    """The weight that each function shares, less for a long one, which shares much by chance."""
    weight_of = weights.__getitem__
    base, slope = 1 - length_share, length_share / (usual_length or 1)
    # `fsum` is exact, so that the order of a set cannot break a tie.
    return [
        fsum(map(weight_of, values)) / sqrt(base + slope * length) if values else 0.0
        for values, length in zip(shared, lengths, strict=True)
    ]


def _rarity(holders: int, functions: int) -> float:
    return log(1 + (functions + 1) / (holders or 1))
