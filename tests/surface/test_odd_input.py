"""Input that is huge, deep or oddly saved is read, or is refused with the cause."""

import io
import json
import lzma
import os
import sqlite3
import sys
import zipfile
from contextlib import closing, suppress
from pathlib import Path

import pytest

from pytest_gates.core.errors import GatesError
from pytest_gates.loop.traces import eval_archive
from pytest_gates.tools.editor.questions import Questions
from pytest_gates.tools.hook import answering

from helpers import CONFIG, copy

STORED = Path(__file__).with_name("stored_2")
DEEP = "[" * 100_000 + "]" * 100_000
SETTINGS = ".claude/settings.json"


@pytest.fixture
def pipe(monkeypatch):
    def piped(text):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))

    return piped


def write_archive(*samples):
    header = json.loads((STORED / "traces/inspect_ai.json").read_bytes())
    del header["samples"]
    with zipfile.ZipFile("run.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.json", json.dumps(header))
        for number, sample in enumerate(samples):
            archive.writestr(f"samples/{number}.json", sample)


@pytest.mark.parametrize(("padding", "code"), [(0, 1), (90_000, 2)])
def test_an_archive_may_be_large_unless_it_expands_hugely(tree, monkeypatch, padding, code):
    monkeypatch.setattr(eval_archive, "MAX_UNPACKED_BYTES", 100_000)
    monkeypatch.setattr(eval_archive, "_MAX_EXPANSION", 20)
    [sample] = json.loads((STORED / "traces/inspect_ai.json").read_bytes())["samples"]
    write_archive(*[json.dumps(sample) + " " * padding] * 120)
    outcome = tree.gates("trace", "run.eval")
    assert (outcome.code, "20 times its own size" in outcome.text) == (code, code == 2)


@pytest.mark.parametrize(
    ("sample", "cause"),
    [
        pytest.param(DEEP, "samples/0.json, line 1, is nested too deeply", id="deep"),
        ('{\n"epoch" 1}', "samples/0.json, line 2, is not valid JSON"),
        (b'"\xe9"', "samples/0.json is not text in UTF-8"),
    ],
)
def test_damage_in_an_archive_is_placed(tree, sample, cause):
    write_archive(sample)
    outcome = tree.gates("trace", "run.eval")
    assert (outcome.code, cause in outcome.text) == (2, True)


@pytest.mark.parametrize(
    ("data", "name"), [(lzma.compress(b"{}"), "xz"), (b"\x28\xb5\x2f\xfd\0\0", "Zstandard")]
)
def test_another_packing_is_named(tree, data, name):
    outcome = tree.write({"run": data}).gates("trace", "run")
    assert (outcome.code, f"is packed with {name}" in outcome.text) == (2, True)


def write_database(payload):
    with closing(sqlite3.connect("o.db")) as database, database:
        database.execute(
            "CREATE TABLE events (id, aggregate_type, aggregate_id, event_type, payload, timestamp)"
        )
        row = ("e1", "lineage", "tasks", "lineage.rewound", payload, 1)
        database.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", row)


def test_a_database_that_is_cut_off_is_refused(tree):
    write_database('{"to_generation": 1}')
    os.truncate("o.db", os.path.getsize("o.db") - 100)
    outcome = tree.gates("spec", "lineage", "o.db")
    assert (outcome.code, "is cut off" in outcome.text) == (2, True)


def test_a_call_in_a_new_kind_of_inspect_event_is_a_step(tree):
    log = (STORED / "traces/inspect_ai.json").read_text("utf-8")
    renamed = log.replace('"event": "tool"', '"event": "action"')
    assert renamed != log
    assert "5 steps" in tree.write({"log.json": renamed}).gates("trace", "log.json").out


def test_deep_markdown_is_refused_at_its_line(tree):
    outcome = tree.write({"spec.md": "# Goal\n\n" + ">" * 200}).gates("spec", "spec.md")
    assert (outcome.code, "spec.md:3: error: is nested over" in outcome.text) == (2, True)


@pytest.mark.skipif(os.name == "nt", reason="Windows takes a long path for a missing one")
@pytest.mark.parametrize("text", ["a\0b.py", "\ud83d.py", "a/" * 3000 + "b.py"], ids=range(3))
def test_an_agents_argument_that_the_system_cannot_hold_is_refused(tree, text):
    questions = Questions(tree.write({"pyproject.toml": CONFIG, "src/a.py": copy()}).commit().root)
    with pytest.raises(GatesError):
        questions.check_draft(copy(), text)
    with suppress(GatesError):
        assert questions.check_changes(text).startswith("Could not check")


def test_a_deep_event_of_a_lineage_is_named(tree):
    write_database(DEEP)
    outcome = tree.gates("spec", "lineage", "o.db")
    assert (outcome.code, "event 'e1' cannot be read" in outcome.text) == (2, True)


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        pytest.param(DEEP, "nested too deeply", id="deep"),
        pytest.param(" " * 300_001, "over the limit", id="large"),
        ('{"hook_event_name": []}', "`hook_event_name` is not a text"),
        ('{"hook_event_name": "Stop", "cwd": 3}', "is no path"),
        ('{"hook_event_name": "stop", "conversation_id": "c", "workspace_roots": 3}', "is no path"),
    ],
)
def test_a_hook_says_why_it_cannot_read_an_event(tree, pipe, monkeypatch, payload, cause):
    monkeypatch.setattr(answering, "MAX_EVENT_BYTES", 300_000)
    pipe(payload)
    outcome = tree.gates("hook")
    assert (outcome.code, cause in outcome.err) == (0, True)


@pytest.mark.parametrize(
    "text", ["{" + "/* " * 100_000, '{"a": "' + '\\"' * 100_000], ids=["comment", "string"]
)
def test_settings_that_never_end_are_left_alone(tree, text):
    outcome = tree.write({SETTINGS: text}).gates("hook", "install", "--agent=claude")
    assert (outcome.code, tree.read(SETTINGS)) == (2, text)
    assert f"{SETTINGS}:1: is not valid JSON" in outcome.err


def test_half_an_emoji_in_an_event_is_text_like_any_other(tree, pipe):
    tree.write({"pyproject.toml": CONFIG, "src/shop.py": copy()})
    edit = {"file_path": "src/shop.py", "old_string": "\ud83d", "new_string": "\ud83e"}
    event = {"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": edit}
    pipe(json.dumps(event | {"tool_response": "cut at \ud83d"}))
    assert tree.gates("hook", "--loops").text == ""


def test_installing_again_keeps_what_the_user_tuned(tree):
    installed = (STORED / "hooks/claude.json").read_text("utf-8")
    tuned = installed.replace('"timeout": 120', '"timeout": 600, "statusMessage": "Gates"')
    assert tuned != installed
    outcome = tree.write({SETTINGS: tuned}).gates("hook", "install", "--agent=claude", "--loops")
    assert (outcome.code, tree.read(SETTINGS)) == (0, tuned)


def test_a_draft_may_be_indented_with_no_break_spaces(tree, pipe):
    tree.write({"pyproject.toml": CONFIG, "src/shop.py": copy()})
    pipe(copy("bill"))
    clean = tree.gates("find", "-")
    pipe(copy("bill").replace(" ", "\u00a0"))
    assert "total" in clean.out
    assert tree.gates("find", "-") == clean
