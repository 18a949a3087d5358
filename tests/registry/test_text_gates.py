import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_gates.core.errors import GatesError
from pytest_gates.registry import text as text_gates
from pytest_gates.registry.gates import MAX_TEXT_BYTES
from pytest_gates.registry.text import lexicon, tokens
from pytest_gates.registry.text.cues import Matcher
from pytest_gates.registry.text.gate import MOST_SPANS, Span, rulebook
from pytest_gates.registry.text.tokens import tokenise

RULES = {file.stem: lexicon.read_sections(file) for file in lexicon.data_files("rules")}
GATES = {gate_id: getattr(text_gates, gate_id) for gate_id in RULES}
CASE_FILES = {
    gate_id: files("pytest_gates.registry") / "cases" / f"{gate_id}.yaml" for gate_id in GATES
}
CASES = {gate_id: yaml.safe_load(file.read_text("utf-8")) for gate_id, file in CASE_FILES.items()}
# Capitals are the only sign of a name that is on no list.
READ_CAPITALS = {
    "has_entity_reference",
    "has_coreference",
    "has_social_intent",
    "has_spatial_relation",
}

for_every_gate = pytest.mark.parametrize("gate_id", GATES)


def mistakes(gate_id, retype=str):
    gate = GATES[gate_id]
    missed = [text for text in CASES[gate_id]["positive"] if not gate(retype(text)).fired]
    false_alarms = [text for text in CASES[gate_id]["negative"] if gate(retype(text)).fired]
    return missed + false_alarms


def route(text):
    return [gate(text) for gate in GATES.values()]


def assert_well_formed(text):
    for result in route(text):
        assert 0 <= result.confidence <= 1
        assert isinstance(result.evidence, tuple)
        assert bool(result.evidence) is result.fired
        assert len(result.evidence) <= MOST_SPANS
        for span in result.evidence:
            assert isinstance(span, Span)
            assert span.strip()
            assert text[span.start : span.end] == span


def test_there_are_17_gates():
    assert len(GATES) == 17


@for_every_gate
def test_a_gate_gets_its_cases_right(gate_id):
    assert mistakes(gate_id) == []


@for_every_gate
def test_cases_are_distinct_plentiful_and_credited(gate_id):
    positive, negative = CASES[gate_id]["positive"], CASES[gate_id]["negative"]
    assert min(len(positive), len(negative)) >= 20
    assert len({*positive, *negative}) == len(positive) + len(negative)
    assert "model-written" in CASE_FILES[gate_id].read_text("utf-8").splitlines()[0]


@for_every_gate
@pytest.mark.parametrize(
    "changes",
    [{"'": "’", '"': "”"}, {" ": "\N{NO-BREAK SPACE}"}, {"'": ""}, {" ": "  ", "\n": "\r\n"}],
    ids=ascii,
)
def test_typography_changes_no_answer(gate_id, changes):
    assert mistakes(gate_id, lambda text: text.translate(str.maketrans(changes))) == []


@pytest.mark.parametrize("gate_id", sorted(GATES.keys() - READ_CAPITALS))
@pytest.mark.parametrize("recase", [str.lower, str.upper])
def test_letter_case_changes_no_answer(gate_id, recase):
    assert mistakes(gate_id, recase) == []


@pytest.mark.parametrize(
    "text", ["we met obama in paris", "WE MET OBAMA IN PARIS", "who was ignatz semmelweis"]
)
def test_names_are_found_without_capitals(text):
    assert text_gates.has_entity_reference(text)


@pytest.mark.parametrize(
    "form", ["steal", "steals", "stealing", "stole", "stolen", "swapped", "donating", "bought"]
)
def test_every_form_of_a_listed_verb_counts(form):
    assert text_gates.has_ownership_transfer(f"they {form} things").evidence == (form,)


def test_forms_follow_english_spelling():
    assert lexicon.verb_forms("plan") == {"plan", "plans", "planned", "planning"}
    assert lexicon.verb_forms("dry") == {"dry", "dries", "dried", "drying"}
    assert lexicon.verb_forms("die") == {"die", "dies", "died", "dying"}
    assert {"traveled", "travelled"} <= lexicon.verb_forms("travel")
    assert "children" in lexicon.noun_forms("child")
    assert "@comparative" in lexicon.word_classes()["bigger"]
    assert "@superlative" in lexicon.word_classes()["happiest"]


def test_offsets_are_into_the_original_text():
    """Lower-casing İ makes it two characters."""
    text = "İİİ 😀\r\n  We DON’T know."
    (span,) = text_gates.has_logical_negation(text).evidence
    assert (span, span.start) == ("DON’T", text.index("DON"))


def test_a_false_sense_hides_only_itself():
    assert text_gates.has_temporal_relation("He looks after the dog before work.").evidence == (
        "before",
    )


@for_every_gate
def test_evidence_is_well_formed_on_the_cases(gate_id):
    for text in CASES[gate_id]["positive"]:
        assert_well_formed(text)


@pytest.mark.parametrize(
    "text",
    ["", " \t\n", "???", "\x00", "\ud800", "今日は晴れです。", "Привет, мир", "مرحبا"],
    ids=ascii,
)
def test_text_without_english_fires_no_gate_on_relations(text):
    assert_well_formed(text)
    assert not any(GATES[gate_id](text) for gate_id in GATES.keys() - {"has_entity_reference"})


@pytest.mark.parametrize(
    "piece", ["a", "1", "1,", " ", "'", "a'", "\n", "(", ".", ".!", "not ", "a-", "Tom gave her 2 "]
)
def test_long_repetitive_text(piece):
    assert_well_formed(piece * (50_000 // len(piece)) + "x")


@settings(deadline=None)
@given(st.text())
def test_any_text(text):
    assert_well_formed(text)


@for_every_gate
@pytest.mark.parametrize(
    ("value", "cause"), [("a" * (MAX_TEXT_BYTES + 1), "1 MB"), ([], "str")], ids=["large", "list"]
)
def test_what_is_refused(gate_id, value, cause):
    with pytest.raises(GatesError, match=cause):
        GATES[gate_id](value)


def test_threads_get_the_same_answers():
    texts = [text for cases in CASES.values() for text in cases["positive"]]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(route, texts)) == list(map(route, texts))


def test_a_gate_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(text_gates.is_math)) is text_gates.is_math


@pytest.mark.parametrize(
    ("cue", "text", "hits"),
    [
        ("give+ _? up", "gave it up, gives up", [(1, 3), (5, 6)]),
        ("^ red", "red red. red", [(1, 1), (4, 4)]),
        ("red !wine", "red wine red car", [(3, 3)]),
        ("@numeral!two", "two three", [(2, 2)]),
        ("a ... z", "a b z. a. z", [(1, 3)]),
    ],
)
def test_the_cue_language(cue, text, hits):
    assert Matcher([("group", cue)]).find(tokenise(text)[0]) == {"group": hits}


@for_every_gate
def test_conditions_name_every_group_and_nothing_else(gate_id):
    """A misspelt name would switch a rule off in silence."""
    named = set()
    for condition in rulebook()[0][gate_id]:
        named.update(condition.needs, condition.forbids)
    assert named - GATES.keys() == RULES[gate_id].keys() - {"fires", "ignore"}


def cues_of(gate_id):
    for group, lines in RULES[gate_id].items():
        if group != "fires":
            yield from ", ".join(lines).split(", ")


@for_every_gate
def test_cues_name_only_classes_that_exist(gate_id):
    known = {*tokens._SHAPES, *tokens._SYMBOLS}
    known.update(*lexicon.word_classes().values())
    # Between them, these get the tags that code gives and no table lists.
    passage = "Zork's cat saw NATO, an iPod and X in the old box?\nIt was in the old box all along."
    for sample in (passage, "x"):
        known.update(*tokenise(sample)[0])
    for cue in cues_of(gate_id):
        assert set(re.findall(r"@[^\s|!?]*", cue)) - known == set(), cue
