"""Ambiguity from text: the fixture and `gates spec`, with a scorer and with a model."""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.util import find_spec
from threading import Thread

import pytest
from spec_samples import GOOD, KEY

VAGUE = json.dumps(
    {
        "goal": {"score": 0.7, "reason": "Which export?", "question": "Which one?"},
        "constraint": {"score": 0.9, "reason": "Few apply.", "question": "Any limits?"},
        "success": {"score": 0.1, "reason": "No target.", "question": "How many seconds?"},
    }
)
MODEL = "[ambiguity]\nmodel = 'llamacpp:small'\n"
SCORER = "[spec]\nfiles = 'r.md'\nscorer = 'model.py:ask'\n"
NO_KEY = {"model.py": "raise SystemExit('CI has no key')"}


def answering(tree, reply, config=MODEL + SCORER):
    scorer = f"def ask(prompt):\n    assert {KEY!r} not in prompt\n    return {reply!r}\n"
    return tree.write({"gates.toml": config, "model.py": scorer, "r.md": "Speed up the export."})


@pytest.fixture
def run(tree, pytester):
    """Run one call of the fixture as a test, and give its exit code and output."""

    def run_call(call):
        tree.write({"test_it.py": f"def test_it(ambiguity):\n    ambiguity.{call}\n"})
        result = pytester.runpytest(tree.root / "test_it.py", "--import-mode=importlib")
        return result.ret, result.stdout.str()

    return run_call


def test_a_failure_gives_every_reason_and_the_question_on_the_weakest(tree, run):
    answering(tree, VAGUE)
    code, out = run("assert_ready('Speed it up')")
    outcome = tree.gates("spec")
    assert (code, outcome.code) == (1, 1)
    for text in (out, outcome.out):
        assert "Clarify success first. How many seconds?" in text
        assert "goal: Which export?" in text
        assert "constraint: Few apply." in text
    assert run("assert_blocked('Speed it up')")[0] == 0


def test_a_scorer_that_asks_no_question_gets_a_standard_one(tree, run):
    answering(tree, GOOD, SCORER)
    assert "What can be run or observed" in run("assert_ready('Add it', max=0.1)")[1]


def test_a_request_is_pinned_by_its_text_and_model(tree, run):
    answering(tree, GOOD)
    assert run(f"assert_ready('Use\\n{KEY}')")[0] == 0
    [pin] = (tree.root / "ambiguity-scores").iterdir()
    assert KEY not in pin.read_text()

    tree.write(NO_KEY)
    assert run(f"assert_ready(' Use\\r\\n{KEY}\\n')")[0] == 0
    assert "CI has no key" in run("assert_ready('Use another')")[1]
    assert "CI has no key" in run(f"assert_ready('Use\\n{KEY}', model='a:b')")[1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("assert_ready('Add it')", 'set model = "provider:name"'),
        ("assert_blocked('Add it')", 'set model = "provider:name"'),
        ("assert_blocked('')", "the request is empty"),
        ("assert_ready('Add it', goal=1)", "settings only, not goal"),
    ],
)
def test_what_cannot_be_scored_never_passes(run, call, message):
    code, out = run(call)
    assert (code, message in out) == (1, True)


def test_plain_markdown_is_scored_once_and_again_for_another_model(tree):
    assert answering(tree, GOOD).gates("spec").code == 0
    assert tree.write(NO_KEY).gates("spec").code == 0
    assert tree.edit("gates.toml", "small", "large").gates("spec").code == 2
    assert "was not scored by llamacpp:large" in tree.gates("check").out


def test_an_empty_file_fails_whatever_the_model_says(tree):
    assert answering(tree, GOOD).write({"r.md": "\n"}).gates("spec").code == 1


def test_a_missing_extra_says_how_to_install_it(tree, monkeypatch):
    monkeypatch.setitem(sys.modules, "any_llm", None)
    outcome = answering(tree, GOOD, MODEL).gates("spec", "r.md")
    assert (outcome.code, "pytest-gates[llm]" in outcome.text) == (2, True)


@pytest.mark.skipif(not find_spec("any_llm"), reason="needs the llm extra")
def test_a_named_model_is_asked_once(tree):
    asked = []

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            message = {"role": "assistant", "content": VAGUE}
            choice = {"index": 0, "finish_reason": "stop", "message": message}
            reply = {"id": "1", "object": "chat.completion", "created": 1, "model": "small"}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({**reply, "choices": [choice]}).encode())

    with HTTPServer(("127.0.0.1", 0), Model) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        answering(tree, "", f"{MODEL}api-base = 'http://127.0.0.1:{server.server_port}/v1'")
        first = tree.gates("spec", "r.md")
        server.shutdown()
    assert "How many seconds?" in first.out
    assert tree.gates("spec", "r.md").out == first.out
    [request] = asked
    assert request["model"] == "small"
    assert "Speed up the export." in request["messages"][0]["content"]
