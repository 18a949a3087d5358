"""Installing and uninstalling."""

import json
import os
import shutil
import subprocess

import pytest

from pytest_gates.tools.hook.dialects import DIALECTS

CLAUDE = ".claude/settings.json"
THEIRS = {"model": "é", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say"}]}]}}


def hook(tree, action, agent="claude", *flags):
    outcome = tree.gates("hook", action, "--agent", agent, *flags)
    assert outcome.code == 0, outcome.text


@pytest.mark.parametrize("name", DIALECTS)
def test_a_second_install_changes_nothing_and_uninstall_leaves_nothing(tree, name):
    hook(tree, "install", name)
    text = tree.read(DIALECTS[name].settings_file)
    assert text == json.dumps(json.loads(text), indent=2) + "\n"
    assert text.count(f'"command": "gates hook --agent {name}') == 3
    hook(tree, "install", name)
    assert tree.read(DIALECTS[name].settings_file) == text
    hook(tree, "uninstall", name)
    assert [path for path in tree.root.rglob("*") if path.is_file()] == []


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(THEIRS),
        json.dumps(THEIRS, indent="\t", ensure_ascii=False).replace("\n", "\r\n"),
        '\ufeff// Ours.\n{\n    "url": "http://a/*b" // Why.\n    /* The end. */\n}\n',
    ],
    ids=["one line", "tabs", "comments"],
)
def test_all_else_is_kept_to_the_byte(tree, text):
    tree.write({CLAUDE: text.encode()})
    hook(tree, "install")
    hook(tree, "install", "claude", "--loops")
    assert tree.read(CLAUDE).count("gates hook") == tree.read(CLAUDE).count("--loops") == 4
    hook(tree, "uninstall")
    assert tree.read(CLAUDE) == text


def test_a_users_launcher_and_a_hook_beside_ours_are_kept(tree):
    handlers = [{"command": "uv run gates hook"}, {"command": "lint && gates hook"}]
    tree.write({CLAUDE: json.dumps({"hooks": {"Stop": [{"hooks": handlers}]}})[:-1] + ",}"})
    hook(tree, "install")
    assert tree.read(CLAUDE).count('"uv run gates hook --agent claude') == 3
    hook(tree, "uninstall")
    assert json.loads(tree.read(CLAUDE).replace(",}", "}")) == {
        "hooks": {"Stop": [{"hooks": handlers[1:]}]}
    }


def test_a_comment_above_our_entry_does_not_take_in_the_next_one(tree):
    entries = '// Why.\n{"command": "gates hook"}, {"command": "lint"},\n{"command": "say"}'
    tree.write({CLAUDE: f'{{"hooks": {{"Stop": [{entries}]}}}}'})
    hook(tree, "uninstall")
    assert '// Why.\n {"command": "lint"},' in tree.read(CLAUDE)


@pytest.mark.parametrize("text", ['{"a": ', "[]", '{"hooks": []}', '{"hooks": {"Stop": 1}}'])
def test_a_file_that_cannot_be_understood_is_left(tree, text):
    outcome = tree.write({CLAUDE: text}).gates("hook", "install", "--agent", "claude")
    assert (outcome.code, tree.read(CLAUDE)) == (2, text)
    assert outcome.err.startswith(f"error: {CLAUDE}")


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for `gates` is a shell script")
@pytest.mark.parametrize("shell", ["sh", "bash", "zsh", "pwsh"])
@pytest.mark.parametrize(("code", "expected"), [(0, 0), (2, 1), (None, 1)])
def test_a_missing_or_failing_command_is_only_a_warning(tree, shell, code, expected):
    program = shutil.which(shell) or pytest.skip(f"needs {shell}")
    hook(tree, "install", "gemini")
    [entry] = json.loads(tree.read(".gemini/settings.json"))["hooks"]["AfterAgent"]
    command = entry["hooks"][0]["command"]
    assert "||" not in command  # Windows PowerShell 5.1 cannot parse it.
    if code is not None:
        tree.write({"gates": f"#!/bin/sh\nexit {code}\n"})
        (tree.root / "gates").chmod(0o755)
    environment = os.environ | {"PATH": f"{tree.root}:{os.defpath}"}
    done = subprocess.run([program, "-c", command], env=environment, capture_output=True)
    assert (done.returncode, done.stdout) == (expected, b"")
