"""The real Gemini CLI on canned replies, with no key, an empty home and only loopback."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from helpers import copy

GEMINI = shutil.which("gemini")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (GEMINI and shutil.which("unshare")), reason="needs gemini and unshare"),
]

USER_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key", "useExternal": True}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}
DONE = {"text": "Done."}


def writes(content):
    arguments = {"file_path": "src/billing.py", "content": content}
    return {"functionCall": {"name": "write_file", "args": arguments}}


def canned(part):
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return json.dumps(
        {"method": "generateContentStream", "response": [{"candidates": [candidate]}]}
    )


@pytest.fixture
def gemini(project, tmp_path_factory):
    """Gives what the user saw, and the record of what the model was sent."""

    def run(*parts, flags=(), has_gates=True):
        project.gates("hook", "install", "--agent", "gemini", *flags)
        home = tmp_path_factory.mktemp("home")
        (home / ".gemini").mkdir()
        (home / ".gemini/settings.json").write_text(json.dumps(USER_SETTINGS))
        (home / "replies").write_text("\n".join(map(canned, parts)))
        folders = [os.path.dirname(shutil.which("node")), "/usr/bin", "/bin"]
        folders += [os.path.dirname(sys.executable)] if has_gates else []
        environment = {
            "HOME": str(home),
            "PATH": os.pathsep.join(folders),
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        command = [shutil.which("unshare"), "--map-root-user", "--net", GEMINI]
        command += ["--fake-responses", home / "replies", "--model", "gemini-2.5-flash"]
        command += ["--approval-mode", "auto_edit", "--prompt", "Add an invoice total."]
        done = subprocess.run(
            command, env=environment, input="", capture_output=True, text=True, timeout=180
        )
        assert done.returncode == 0, done.stdout + done.stderr
        chats = "".join(path.read_text("utf-8") for path in home.rglob("chats/*.json*"))
        return done.stdout + done.stderr, chats

    return run


def test_it_is_sent_back_until_the_copy_is_gone(project, gemini):
    reuse = "from orders import total\n"
    shown, chats = gemini(writes(copy("invoice_total")), DONE, DONE, writes(reuse), DONE)
    assert "gates: this edit added 1 finding" in chats
    assert "import: from orders import total" in chats
    assert "try 2 of 3" in chats
    assert "try 3 of 3" not in chats + shown
    assert project.read("src/billing.py") == reuse


def test_after_three_tries_it_stops_and_the_user_is_told(gemini):
    shown, chats = gemini(writes(copy("invoice_total")), DONE, DONE, DONE, DONE)
    assert "try 3 of 3" in chats
    assert "sent back 3 times" in shown


def test_it_hears_of_a_loop(gemini):
    reads = {"functionCall": {"name": "read_file", "args": {"file_path": "src/orders.py"}}}
    _, chats = gemini(reads, reads, reads, DONE, flags=["--loops"])
    assert "Suggested persona" in chats


def test_a_missing_command_does_not_block_it(project, gemini):
    shown, _ = gemini(writes(copy("invoice_total")), DONE, has_gates=False)
    assert "gates: command not found" in shown
    assert "invoice_total" in project.read("src/billing.py")
