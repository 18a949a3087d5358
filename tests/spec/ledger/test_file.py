import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spec_samples import ENTRIES, TOKEN, complete, under_one_key

from pytest_gates.spec import Ledger
from pytest_gates.spec.ledger import file

TYPED = (
    "# Ours.\nEntries:\n- section: Non Goals  # why\n  key: k\n  value: see ticket #12\n"
    "  Source: User Goal\n  confidence: 90%\n# End.\n"
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_adding_keeps_what_was_typed(tree, encoding):
    typed = TYPED.replace("\n", "\r\n")
    tree.write({"ledger.yaml": typed.encode(encoding)})
    assert tree.gates("ledger", "add", "goal", "k", "no", "--source=inference").code == 0
    assert [
        (entry.section, entry.value, entry.confidence)
        for entry in Ledger.load("ledger.yaml").entries
    ] == [
        ("non_goals", "see ticket #12", 0.9),
        ("goal", "no", 0.5),
    ]
    kept = iter((tree.root / "ledger.yaml").read_bytes().decode(encoding).splitlines(True))
    assert all(line in kept for line in typed.splitlines(True))


def test_two_writers_lose_nothing(tmp_path):
    path = tmp_path / "ledger.yaml"
    under_one_key(("a", "inference")).save(path)
    ledgers = [Ledger.load(path) for _ in range(12)]
    for number, ledger in enumerate(ledgers):
        ledger.add("inputs", f"k{number}", "v", source="inference")
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda ledger: ledger.save(path), ledgers))
    assert len(Ledger.load(path).requirements) == len(Ledger.load(path)) == 13


def test_a_save_does_not_undo_an_edit(tree):
    under_one_key(("typo", "user_goal")).save("ledger.yaml")
    ledger = Ledger.load("ledger.yaml")
    tree.edit("ledger.yaml", "typo", f"fixed  # was {TOKEN}")
    ledger.add("inputs", "k", "v", source="inference")
    ledger.save("ledger.yaml")
    assert [entry.value for entry in ledger.entries] == ["fixed", "v"]
    assert [remark.rule for remark in ledger.check(sections=["goal"]).remarks] == ["credential"]


def test_credentials_are_masked_and_the_user_is_told(tree):
    tree.write({"ledger.yaml": TYPED.replace("ticket", TOKEN)})
    shown = tree.gates("spec", "ledger.yaml")
    assert "ledger.yaml:3: fail: non_goals/k holds what looks like a GitHub token" in shown.out
    added = tree.gates(
        "ledger",
        "add",
        "goal",
        "db_password",
        "swordfish",
        "--source=user_goal",
        f"--rationale={TOKEN}",
    )
    assert added.err.count("masked what looks like") == 2
    assert not any(
        secret in shown.text + added.text + tree.read("ledger.yaml")
        for secret in (TOKEN, "swordfish")
    )
    assert Ledger.load("ledger.yaml").entries[0].value == "see [masked] #12"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("User Goal", "hunch", "ledger.yaml:6: source is 'hunch'"),
        ("User Goal", TOKEN, "source is '[masked]'"),
        ("90%", "9", "ledger.yaml:7: confidence is '9'"),
        ("  key: k\n", "", "ledger.yaml:3: an entry needs 'key'"),
        ("# Ours.", "version: 2", "upgrade pytest-gates"),
        ("Entries", "Entires", "did you mean 'entries'"),
    ],
)
def test_a_bad_file_is_named_and_left_alone(tree, old, new, message):
    outcome = tree.write({"ledger.yaml": TYPED.replace(old, new)}).gates(
        "ledger", "add", "a", "b", "c", "--source=blocker"
    )
    assert outcome.code == 2
    assert message in outcome.err
    assert tree.read("ledger.yaml") == TYPED.replace(old, new)


def test_a_ledger_too_long_for_yaml_is_saved_as_json(tmp_path, monkeypatch):
    monkeypatch.setattr(file, "MAX_YAML_BYTES", 500)
    path = tmp_path / "ledger.yaml"
    complete().save(path)
    assert len(json.loads(path.read_text())["entries"]) == len(Ledger.load(path)) == 10


def test_ouroboros_json_keeps_its_verdicts_and_its_form(tree):
    def ouroboros_entry(key, value, source, status):
        return {
            "key": key,
            "value": value,
            "source": source,
            "confidence": 0.9,
            "status": status,
            "evidence": ["e"],
        }

    entries = [
        ouroboros_entry("a", "new", "inference", "inferred"),
        ouroboros_entry("a", "old", "user_goal", "weak"),
        ouroboros_entry("b", "alone", "repo_fact", "conflicting"),
        ouroboros_entry("c", "stand-in", "non_goal", "defaulted"),
    ]
    tree.write(
        {
            "o.json": json.dumps(
                {
                    "sections": {"goal": {"name": "goal", "entries": entries}},
                    "question_history": [1],
                }
            )
        }
    )
    ledger = Ledger.load("o.json")
    assert [(entry.value, entry.provenance) for entry in ledger.requirements] == [
        ("new", "model_inferred"),
        ("stand-in", "model_inferred"),
    ]
    ledger.save("copy.yaml")
    assert Ledger.load("copy.yaml").entries == ledger.entries
    assert tree.gates("ledger", "settle", "goal", "b", "this", "--ledger=o.json").code == 0
    saved = json.loads(tree.read("o.json"))
    entries[2] |= {"status": "weak", "evidence": ["e", "first recorded as conflicting"]}
    assert (saved["sections"]["goal"]["entries"][:4], saved["question_history"]) == (
        entries,
        [1],
    )
    assert Ledger.load("o.json").active("goal", "b").settled


@pytest.mark.parametrize("name", ["ledger.yaml", "ledger.json"])
@given(entries=st.lists(st.tuples(ENTRIES, st.text(max_size=12)), max_size=4))
def test_any_text_survives_saving_one_entry_at_a_time(tmp_path_factory, name, entries):
    ledger, path = Ledger(), tmp_path_factory.mktemp("ledger") / name
    for entry, text in entries:
        ledger.add(**(entry | {"value": entry["value"] + text}), rationale=text)
        ledger.save(path)
    ledger.save(path)
    assert Ledger.load(path).entries == ledger.entries
    assert len(ledger) == len(entries)


def test_a_copy_is_not_blamed_for_the_credential_in_its_original(tree):
    tree.write({"ledger.yaml": TYPED.replace("ticket", TOKEN)})
    ledger = Ledger.load("ledger.yaml")
    assert not ledger.check(sections=["non_goals"])

    ledger.save("copy.yaml")

    assert TOKEN not in tree.read("copy.yaml")
    assert ledger.check(sections=["non_goals"])


def test_a_save_masks_a_credential_in_an_ouroboros_ledger(tree):
    entry = {"key": "k", "value": f"use {TOKEN}", "source": "user_goal", "status": "confirmed"}
    tree.write({"o.json": json.dumps({"ledger": {"sections": {"goal": {"entries": [entry]}}}})})
    ledger = Ledger.load("o.json")
    assert [remark.rule for remark in ledger.check(sections=["goal"]).remarks] == ["credential"]

    ledger.save("o.json")

    assert TOKEN not in tree.read("o.json")
    assert ledger.check(sections=["goal"])


def test_a_yaml_ledger_is_not_saved_past_its_limit(tree, monkeypatch):
    tree.write({"ledger.yaml": TYPED})
    monkeypatch.setattr(file, "MAX_YAML_BYTES", len(TYPED) + 10)

    outcome = tree.gates("ledger", "add", "goal", "k", "v", "--source=inference")

    assert (outcome.code, "save the ledger as a .json file" in outcome.err) == (2, True)
    assert tree.read("ledger.yaml") == TYPED
