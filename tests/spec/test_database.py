import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest


def generation(number, field="title", **results):
    ac_results = [
        {"ac_index": index, "ac_content": text, "passed": passed}
        for index, (text, passed) in enumerate(results.items())
    ]
    return "lineage.generation.completed", {
        "generation_number": number,
        "ontology_snapshot": {"fields": [{"name": field, "field_type": "string"}]},
        "evaluation_summary": {"ac_results": ac_results} if results else None,
    }


def write_database(*events, name="o.db"):
    with closing(sqlite3.connect(name)) as database, database:
        database.execute("PRAGMA journal_mode=WAL")
        database.execute(
            "CREATE TABLE events (id, aggregate_type, aggregate_id, event_type, payload, timestamp)"
        )
        for time, (event_type, payload) in enumerate(events):
            row = (f"e{time}", event_type, json.dumps(payload), time)
            database.execute("INSERT INTO events VALUES (?, 'lineage', 'tasks', ?, ?, ?)", row)


def test_a_rewind_and_a_replacement_undo_a_regression_and_nothing_is_written(tree):
    write_database(
        generation(1, a=True),
        generation(2, "other", a=False),
        generation(3, "other", a=False),
        ("lineage.rewound", {"to_generation": 1}),
        generation(2, a=False),
        generation(2, a=True),
        name="o #1?.db",
    )
    before = {path: path.read_bytes() for path in Path().glob("o *")}
    outcome = tree.gates("spec", "lineage", "o #1?.db")
    assert outcome.code == 0
    assert "rewound to generation 1, discarding 2, 3" in outcome.out
    assert "converged after 2 generations; 1 rewind; 0 regressions" in outcome.out
    assert {path: path.read_bytes() for path in Path().glob("o *")} == before


@pytest.mark.parametrize(
    ("later", "code", "words"),
    [
        ({"b": True, "a": False}, 1, "'a' last passed in generation 2"),
        ({"a": True, "reworded": True}, 0, "0 regressions"),
        ({"a": True}, 1, "not passing: b"),
        ({}, 1, "0 regressions"),
    ],
)
def test_criteria_are_followed_through_reordering_and_rewording(tree, later, code, words):
    write_database(generation(2, a=True, b=False), generation(4, **later))
    outcome = tree.gates("spec", "lineage", "o.db")
    assert (outcome.code, words in outcome.out) == (code, True)


@pytest.mark.parametrize(
    ("events", "code", "words"),
    [
        ([], 2, "holds no lineage"),
        ([("lineage.rewound", {})], 2, "event 'e0' cannot be read: it lacks 'to_generation'"),
        ([("lineage.created", {})], 1, "no generation was recorded"),
    ],
)
def test_no_silent_pass(tree, events, code, words):
    write_database(*events)
    outcome = tree.gates("spec", "lineage", "o.db")
    assert (outcome.code, words in outcome.out) == (code, True)
