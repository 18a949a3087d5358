"""The functions in the order of their likeness to a query.

The weights were tuned on the tuning half of `benchmarks/find.py`.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence, Sized
from heapq import nlargest
from itertools import chain
from math import fsum, log, sqrt
from operator import itemgetter
from typing import Any

from pytest_gates.code.ids import own_name
from pytest_gates.code.parse.tokens import Memo
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.search import terms
from pytest_gates.code.search.query import Query
from pytest_gates.code.search.terms import phrases_of, stems_of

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
_PHRASE_WEIGHT = 0.6

Scored = tuple[Unit, float]


def rank(scan: Scan, query: Query, limit: int) -> list[Scored]:
    """The best functions and their scores. Those that tie stay in the order of the scan."""
    functions = scan.functions
    by_purpose, share_of = _purpose_scores(query.purpose, terms.terms_of_functions(scan))
    nodes = sum(function.size for function in query.draft)
    code_weight = _CODE_WEIGHT * min(1, nodes / _FULL_DRAFT_NODES)
    by_code = _code_scores(query, functions) if nodes else [0.0] * len(functions)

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
            refined += _PATH_WEIGHT * fsum(map(share_of.__getitem__, in_path))
            scored.append((function, blend(by_code[position], refined)))
    scored.sort(key=itemgetter(1), reverse=True)

    if nodes:
        finalists = scored[:_FINALISTS]
        scored[:_FINALISTS] = _with_phrases(finalists, scan, query, code_weight * _PHRASE_WEIGHT)
    return scored[:limit]


def _purpose_scores(
    stems: frozenset[str], held: list[Sequence[int]]
) -> tuple[list[float], dict[str, float]]:
    """How much of the stems each function has in its terms, and what each stem counts for."""
    stem_of = {term: stem for stem in sorted(stems) for term in terms.terms_of(stem)}
    shared = list(map(set(stem_of).intersection, held))
    holders = Counter(map(stem_of.get, chain.from_iterable(shared)))

    total = _DOUBT + fsum(_rarity(number, len(held)) for number in holders.values())
    share_of = {stem: _rarity(holders[stem], len(held)) / total for stem in stems}
    weights = Memo(lambda term: share_of[stem_of[term]] * _weight_in_purpose(term & terms.FIELDS))
    return _shared_weights(shared, weights, held, _USUAL_TERMS, _LENGTH_SHARE), share_of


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


def _code_scores(query: Query, functions: list[Unit]) -> list[float]:
    """The mean share of the draft's words and subtrees."""
    by_words = _shares([unit.words for unit in query.draft], [unit.words for unit in functions])
    by_subtrees = _shares(
        [unit.fingerprints for unit in query.draft], [unit.fingerprints for unit in functions]
    )
    return [(words + subtrees) / 2 for words, subtrees in zip(by_words, by_subtrees, strict=True)]


def _with_phrases(hits: list[Scored], scan: Scan, query: Query, weight: float) -> list[Scored]:
    found = [phrases_of(function, scan.tree.lines(function.path)) for function, _ in hits]
    raised = []
    for (function, score), likeness in zip(hits, _shares(query.phrases, found), strict=True):
        raised.append((function, score + weight * likeness))
    return sorted(raised, key=itemgetter(1), reverse=True)


def _shares(draft: Iterable[Iterable[object]], held: Sequence[Collection[object]]) -> list[float]:
    """For each function, its share of the draft's values. The rare ones count more."""
    wanted = list(chain.from_iterable(draft))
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
