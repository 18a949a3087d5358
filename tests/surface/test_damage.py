"""Every stored format, damaged at random, gets a verdict or a message, and loses no comment.

To fuzz for longer: GATES_FUZZ_ROUNDS=5000 pytest tests/surface/test_damage.py
"""

import io
import json
import os
import re
import shutil
import sys
from pathlib import Path
from random import Random

import pytest

from pytest_gates.tools.hook.dialects import DIALECTS

STORED = Path(__file__).with_name("stored")
ROUNDS = int(os.environ.get("GATES_FUZZ_ROUNDS", "12"))
READERS = {
    "gates.toml": "check code spec",
    "allowlist.yaml": "check code",
    "registry.yaml": "check lock",
    "registry.lock": "check lock",
    "cases.csv": "check has_digit",
    "specs/tasks.yaml": "spec",
    "specs/tasks.yaml.score": "spec",
    "ledger.yaml": "spec",
    "ledger.json": "ledger show --ledger=ledger.json",
    "trace.jsonl": "trace trace.jsonl",
    "replays.jsonl": "consistency replays.jsonl --max-error=0.5 --format=json",
    "scenario.yaml": "sweep scenario.yaml --no-plots",
    "src/shop.py": "check code",
}
STORED_2 = Path(__file__).with_name("stored_2")
READERS_2 = {
    "gates.toml": "check",
    "allowlist.yaml": "check code",
    "specs/export.md": "spec",
    "lineage/3.json": "spec lineage lineage/2.json lineage/3.json",
    **{f"traces/{path.name}": f"trace traces/{path.name}" for path in STORED_2.glob("traces/*")},
}
STORED_3 = Path(__file__).with_name("stored_3")
EDIT = {"file_path": "src/shop.py", "old_string": "total, 3", "new_string": "total, 4"}
TOOL_EVENT = {"session_id": "s", "cwd": ".", "tool_name": "Edit", "tool_input": EDIT}
PAYLOADS = {
    "claude": {**TOOL_EVENT, "hook_event_name": "PostToolUse", "tool_response": "ok"},
    "gemini": {**TOOL_EVENT, "hook_event_name": "AfterTool", "tool_response": {"llmContent": "ok"}},
    "cursor": {
        **TOOL_EVENT,
        "hook_event_name": "postToolUse",
        "conversation_id": "c",
        "cursor_version": "2",
        "workspace_roots": ["."],
        "tool_output": "{}",
    },
    "copilot": {"sessionId": "s", "cwd": ".", "toolName": "edit", "toolArgs": EDIT},
}
ODD_SHAPES = ("", "null", "[]", "{}", "[[]]", "[null]", '{"a": {}}', '[{"a": 1}]', "true")
ODD_NUMBERS = ("0", "-1", "2", "0.5", "1e999", "NaN", "9" * 400)
ODD_TEXTS = ('""', '" "', '"\\ud800"', '"\\u0000"', '"../é"')
ODD_YAML = ("&a [1]", "*a", "!!x y", "|\n  x", "? x", "2026-02-30")
VALUES = (*ODD_SHAPES, *ODD_NUMBERS, *ODD_TEXTS, *ODD_YAML)
SIGNS = "[]{}:,-#\"'\t\n\r\\|>&*%\0\x85\u2028\ufeff"
PIECES = (*SIGNS, "  ", "\n---\n", "<<: ", "\n<<<<<<< HEAD\n", *VALUES)
VALUE_IN_A_FILE = re.compile(r'(?<=[:=-] )[^\n]+|(?<=":)("[^"]*"|\[[^]]*]|{[^}]*}|[^,}]+)')


def damaged(text, rng):
    for _ in range(rng.choice([1, 1, 2, 4])):
        text = damaged_once(text, rng)
    return text


def damaged_once(text, rng):
    """Replace a value (half of the time), or add or drop a piece or a line."""
    lines = text.splitlines(keepends=True) or [""]
    offset = rng.randrange(len(text) + 1)
    values = list(VALUE_IN_A_FILE.finditer(text))
    value = rng.choice(values) if values else None
    line = rng.randrange(len(lines))
    replaced = text
    if value:
        replaced = text[: value.start()] + rng.choice(VALUES) + text[value.end() :]
    others = [
        text[:offset] + rng.choice(PIECES) + text[offset:],
        text[:offset] + text[offset + rng.choice([1, 3, 20, 10**6]) :],
        "".join([*lines[:line], *lines[line + 1 :]]),
        "".join([*lines[:line], rng.choice(lines), *lines[line:]]),
    ]
    return rng.choice([replaced] * len(others) + others)


def with_comments(lines, rng):
    """Put numbered comments beside some lines, and under others."""
    text = ""
    for number, line in enumerate(lines):
        comment = f"# n{number}n\n"
        indent = " " * rng.randrange(7)
        text += line + rng.choice(["\n", "\n", f"  {comment}", f"\n{indent}{comment}"])
    return text


def run(tree, command):
    outcome = tree.gates(*command.split())
    assert not re.search("Traceback|crashed|Error: .*\n.*File ", outcome.text), outcome.text
    return outcome


@pytest.mark.parametrize("name", READERS)
def test_a_damaged_file_gets_a_verdict_or_a_message_that_names_a_file(tree, name):
    shutil.copytree(STORED, tree.root, dirs_exist_ok=True)
    assert refusals_of_damage(tree, name, READERS[name]), "no damage was noticed"


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(READERS_2))
def test_so_does_a_damaged_file_of_a_later_format(tree, name):
    shutil.copytree(STORED_2, tree.root, dirs_exist_ok=True)
    refusals = refusals_of_damage(tree, name, READERS_2[name])
    assert refusals or name.endswith(".md"), "no damage was noticed"  # Any text is Markdown.


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sample", "name", "command"),
    [
        ("registry-2.lock", "registry.lock", "check lock"),
        ("replay-baseline.json", "base.json", "consistency replays.jsonl --baseline=base.json"),
    ],
)
def test_so_does_a_damaged_record_of_outcomes(tree, sample, name, command):
    shutil.copytree(STORED, tree.root, dirs_exist_ok=True)
    shutil.copy(sample, name)
    assert refusals_of_damage(tree, name, command), "no damage was noticed"


@pytest.mark.parametrize("agent", DIALECTS)
def test_damaged_settings_of_an_agent_get_the_hooks_or_are_left_alone(tree, agent):
    name = DIALECTS[agent].settings_file
    clean = (STORED_2 / "hooks" / f"{agent}.json").read_text("utf-8")
    tree.write({"gates.toml": "[originality]"})
    for seed in range(ROUNDS):
        before = damaged(clean, Random(f"{agent} {seed}"))
        action = "install" if seed % 2 else "uninstall"
        tree.write({name: before.encode()})
        outcome = run(tree, f"hook {action} --agent {agent}")
        if outcome.code:
            assert (outcome.code, tree.read(name)) == (2, before)
            assert name in outcome.text
        elif action == "install":
            assert "already" in run(tree, f"hook install --agent {agent}").out, before


@pytest.mark.slow
@pytest.mark.parametrize("agent", PAYLOADS)
def test_a_damaged_payload_never_crashes_the_hook(tree, monkeypatch, agent):
    shutil.copytree(STORED_2, tree.root, dirs_exist_ok=True)
    clean = json.dumps(PAYLOADS[agent], separators=(",", ":"))
    for seed in range(ROUNDS):
        text = damaged(clean, Random(f"{agent} {seed}"))
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        assert run(tree, "hook --loops").code == 0, text


@pytest.mark.slow
def test_a_damaged_draft_is_still_looked_for(tree, monkeypatch):
    shutil.copytree(STORED_2, tree.root, dirs_exist_ok=True)
    clean = tree.read("src/shop.py")
    for seed in range(ROUNDS):
        text = damaged(clean, Random(seed))
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        outcome = run(tree, "find -")
        assert outcome.code == 0 or (outcome.code == 2 and outcome.err), text


def refusals_of_damage(tree, name, command):
    clean = tree.read(name)
    refusals = 0
    for seed in range(ROUNDS):
        text = damaged(clean, Random(f"{name} {seed}"))
        tree.write({name: text.encode(errors="surrogatepass")})
        outcome = run(tree, command)
        if outcome.code == 2:
            refusals += 1
            assert name in outcome.text
        else:
            says_failed = re.search(r"\bfailed\b", outcome.out)
            assert outcome.code == (1 if says_failed else 0), outcome.text
    return refusals


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("allowlist.yaml", "tidy"),
        ("allowlist.yaml", "allow order_total extra_total --reason=Meant."),
        ("ledger.yaml", "ledger add goal key value --source=inference"),
    ],
)
def test_an_edit_keeps_every_comment_or_leaves_the_file_alone(tree, name, command):
    shutil.copytree(STORED, tree.root, dirs_exist_ok=True)
    tree.edit("src/shop.py", "quote_total", "extra_total")
    tree.edit("src/shop.py", " else 0 if x == 0", "")
    assert edits_of_damage(tree, name, command)


@pytest.mark.parametrize("command", ["tidy", "allow first_gap --reason=Meant."])
def test_so_does_an_edit_of_inherited_batches(tree, command):
    shutil.copytree(STORED_3, tree.root, dirs_exist_ok=True)
    tree.edit("src/shop.py", "total_net", "net_total")
    assert edits_of_damage(tree, "allowlist.yaml", command)


def edits_of_damage(tree, name, command):
    lines = tree.read(name).splitlines()
    edits = 0
    for seed in range(ROUNDS):
        rng = Random(f"{command} {seed}")
        before = with_comments(lines, rng)
        if seed % 4:
            before = damaged(before, rng)
        tree.write({name: before.encode()})
        outcome = run(tree, command)
        after = tree.read(name)
        comments = set(re.findall(r"(?<!\S)# n\d+n", before))
        assert comments <= set(re.findall(r"# n\d+n", after)), before
        if after != before:
            assert outcome.code == 0, outcome.text
            edits += 1
    return edits
