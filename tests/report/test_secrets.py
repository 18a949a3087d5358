"""No secret, and no part of one, reaches a terminal or a file."""

import json

import pytest

from pytest_gates.replay import EpisodeSpec, ReplayRunner, read_log

from helpers import copy

# Made up, and joined at run time so that no scanner takes this file for a leak.
TAIL = "Zq8" + "Wm3Kx7Vb2Nj5" * 3
OTHER = TAIL[::-1]
TOKEN = "gh" + "p_" + TAIL
KEY_LINE = "-----{} RSA PRIVATE" + " KEY-----"


def leaks(text):
    pieces = [tail[at : at + 6] for tail in (TAIL, OTHER) for at in range(len(tail) - 5)]
    return [piece for piece in pieces if piece in text]


def holding(name, statement):
    return copy(name).replace("    result = 0\n", f"    {statement}\n    result = 0\n")


@pytest.fixture(
    params=[
        "login('gh" + "p_{}')",
        "login(password='{}')",
        f"login('''{KEY_LINE.format('BEGIN')}\n    {{}}\n    {KEY_LINE.format('END')}''')",
    ],
    ids=["prefix", "name", "lines"],
)
def copies(request, tree):
    """Two copies that differ in their secrets alone."""
    config = "[tool.gates.originality]\nmin-nodes = 5\nsmall-lookalikes = 'fail'\n"
    first = holding("one", request.param.format(TAIL))
    tree.write({"pyproject.toml": config, "src/a.py": first}).commit()
    return tree.write({"src/b.py": holding("two", request.param.format(OTHER))})


def test_no_report_shows_a_secret(copies):
    for name in ("text", "json", "sarif", "github", "gitlab", "markdown", "html"):
        done = copies.gates("check", "--format", name)
        assert (done.code, leaks(done.text)) == (1, []), name
    explained = copies.report("--explain", "one", "two", "--format", "json")
    assert "[masked]" in json.dumps(explained.json)
    assert not leaks(explained.text)


def test_a_failing_gate_shows_no_secret_under_pytest(copies, pytester):
    done = pytester.runpytest("--gates", copies.root)
    done.assert_outcomes(failed=1)
    assert "2 similar functions" in done.stdout.str()
    assert not leaks(done.stdout.str())


def test_a_failing_fixture_shows_no_secret(pytester, monkeypatch):
    monkeypatch.setenv("SECRET", TOKEN)
    pytester.makepyfile("""
        from os import environ
        from pytest_gates.replay import EpisodeSpec

        def test_stuck(stagnation):
            for _ in range(4):
                stagnation.record(environ["SECRET"])

        def test_unsettled(convergence):
            convergence.record({"draft": 1})
            convergence.record({environ["SECRET"]: 1})
            convergence.assert_converged()

        def test_wrong(replay):
            report = replay(lambda _, seed: environ["SECRET"], [EpisodeSpec("sum", 1, "2")])
            report.assert_within(max_error=0)
    """)
    done = pytester.runpytest()
    done.assert_outcomes(failed=3)
    done.stdout.re_match_lines([r".*step 1: \[masked", r".*\+\[masked", r'.*8 x "\[masked'])
    assert not leaks(done.stdout.str())


def test_neither_a_reason_nor_its_review_shows_a_secret(copies):
    assert copies.gates("allow", "one", "two", "--reason", f"They sign in with {TOKEN}").code == 0
    (allowlist,) = copies.root.glob("*.y*ml")
    assert "They sign in with [masked]" in allowlist.read_text()
    for name in ("text", "json", "markdown"):
        shown = copies.gates("review", "--since", "HEAD", "--format", name).text
        assert "[masked]" in shown
        assert not leaks(shown), name


@pytest.mark.parametrize(
    "before",
    [
        *("gl" + "pat-", "h" + "f_", "np" + "m_", "py" + "pi-AgE", "ya" + "29.", "gs" + "k_"),
        *("xo" + "xb-", "s" + "k_live_", "wh" + "sec_", "hv" + "s.", "S" + f"G.{'a' * 22}."),
        *("Authorization: Token ", "X-API-Key: ", "Cookie: a=b; sessionid=", "AccountKey="),
        *("login --password ", "curl -u me:", "https://hooks.slack" + ".com/services/T1/B1/"),
        *("https://files.example/a?sig=", "first line\\ngh" + "p_", "x" * 80 + " gh" + "p_"),
    ],
)
def test_a_trace_is_quoted_without_its_secret(tree, before):
    step = json.dumps({"tool": "shell", "arguments": {}, "result": before + TAIL})
    done = tree.write({"run.jsonl": f"{step}\n" * 4}).gates("trace", "run.jsonl")
    assert (done.code, leaks(done.text)) == (1, [])


@pytest.mark.parametrize(
    "statement",
    [
        "login(password=password, api_key=self.api_key)",
        "password = form['password']",
        "token = compute_sha256_digest(items)",
        "secret = rate",
        "hf_hub_download('3f786850e387550fdab836ed7e6dc881de23001b')",
    ],
)
def test_code_that_only_handles_secrets_is_shown(tree, statement):
    tree.write({"a.py": holding("one", statement) + holding("two", statement)})
    assert statement in tree.report("--explain", "one", "two").out


def test_a_masked_log_is_judged_and_resumed_as_the_run_was(tmp_path):
    log = tmp_path / "log.jsonl"
    episodes = [EpisodeSpec("sign in", 1, TOKEN)]

    def agent(_input, seed):
        return TOKEN if seed % 2 else TOKEN + "x"

    runner = ReplayRunner(log=log, run_id="v1")
    first = runner.run(agent, episodes)
    resumed = runner.run(agent, episodes, resume=True)
    assert not leaks(log.read_text())
    assert resumed.reused == 8
    assert first.episodes == resumed.episodes == read_log(log).episodes
