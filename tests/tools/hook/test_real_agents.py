"""The hooks and `gates trace` against the real agents. Each is skipped unless it is installed."""

import pytest

from helpers import copy
from real_agents import Claude, Codex, Copilot, Gemini, call
from scripted_model import DONE

pytestmark = pytest.mark.slow

BILLING = "src/billing.py"
COPY = copy("invoice_total")
REUSE = "from orders import total\n"


def only(*kinds):
    return pytest.mark.parametrize("cli", kinds, indirect=True)


@pytest.fixture(params=[Claude, Codex, Copilot, Gemini])
def cli(request, project, tmp_path_factory):
    return request.param(project, tmp_path_factory.mktemp("home"))


def mends(cli):
    return cli.writes_by_shell(BILLING, REUSE)


def assert_sent_back_once(session, about="invoice_total: 2 similar functions"):
    _, _, reason = session.heard.partition("try 1 of 3")
    assert about in reason, session.shown
    assert "try 2 of 3" not in session.heard


def traced_steps(cli, session):
    """The number of steps in each run of a session that is not stuck, fewest first."""
    outcome = cli.project.gates("trace", *session.records, "--format", "json")
    assert outcome.code == 0, outcome.text
    return sorted(run["steps"] for run in outcome.json["runs"])


def test_it_hears_of_a_copy_and_is_sent_back_until_that_is_gone(cli):
    session = cli.run(cli.writes(BILLING, COPY), DONE, DONE, mends(cli))
    after_the_edit = session.requests[1]
    assert "gates: this edit added 1 finding" in after_the_edit
    assert "import: from orders import total" in after_the_edit
    assert "try 2 of 3" in session.heard
    assert "try 3 of 3" not in session.heard
    assert cli.project.read(BILLING) == REUSE
    assert traced_steps(cli, session) == [2]


def test_after_three_tries_it_may_stop(cli):
    session = cli.run(cli.writes(BILLING, COPY))
    assert "try 3 of 3" in session.heard
    # The edit, the first stop, and one for each try.
    assert len(session.requests) == 5
    # The others print no notice when they run without a terminal.
    if isinstance(cli, Gemini):
        assert "sent back 3 times" in session.shown


@only(Claude, Copilot)
def test_a_copy_is_held_past_the_notice_of_a_background_task(cli):
    session = cli.run(
        cli.writes_by_shell(BILLING, COPY),
        cli.runs_in_background("sleep 1; touch ~/ended"),
        cli.runs("until [ -e ~/ended ]; do sleep 0.2; done; sleep 2"),
        DONE,
        mends(cli),
    )
    before_the_stop = session.requests[3]
    assert cli.task_notice in before_the_stop
    assert cli.task_notice not in session.requests[0]
    assert_sent_back_once(session)
    # Copilot reads the task's output with a call of its own.
    assert traced_steps(cli, session) == [5 if isinstance(cli, Copilot) else 4]


def test_a_copy_is_held_past_a_subagent(cli):
    session = cli.run(
        cli.writes_by_shell(BILLING, COPY),
        cli.delegates(),
        cli.runs("until [ -e ~/ended ]; do sleep 0.2; done; sleep 2"),
        DONE,
        mends(cli),
        subagent=[cli.runs("touch ~/ended"), cli.returns],
    )
    assert_sent_back_once(session)
    # The copy is not the subagent's to mend.
    assert len(session.subagent_requests) == 2
    subagent_steps = 1 if cli.returns == DONE else 2
    assert traced_steps(cli, session) == [subagent_steps, 4]


def test_the_copy_of_a_subagent_is_held(cli):
    session = cli.run(
        cli.delegates(),
        cli.runs(f"until [ -e {BILLING} ]; do sleep 0.2; done; sleep 2"),
        DONE,
        mends(cli),
        subagent=[cli.writes_by_shell(BILLING, COPY), cli.returns],
    )
    assert_sent_back_once(session)
    assert len(traced_steps(cli, session)) == 2


def test_a_copy_is_held_past_a_commit(cli):
    commits = cli.runs("git add src && git commit -m invoices")
    session = cli.run(cli.writes_by_shell(BILLING, COPY), commits, DONE, mends(cli))
    assert "1 file changed, 7 insertions" in session.heard
    assert_sent_back_once(session)
    assert traced_steps(cli, session) == [3]


@only(Claude)
def test_a_copy_that_is_committed_in_a_new_worktree_is_held(cli):
    session = cli.run(
        call("EnterWorktree", name="invoices"),
        cli.writes_by_shell(BILLING, COPY),
        cli.runs("git add src && git commit -m invoices"),
        DONE,
        mends(cli),
    )
    assert "1 file changed, 7 insertions" in session.heard
    assert not (cli.project.root / BILLING).exists()
    assert_sent_back_once(session)
    assert traced_steps(cli, session) == [4]


def test_a_syntax_error_that_it_leaves_is_held(cli):
    session = cli.run(cli.writes_by_shell(BILLING, "def unfinished(:\n"), DONE, mends(cli))
    assert_sent_back_once(session, about=f"{BILLING}:1")
    assert traced_steps(cli, session) == [2]


def test_a_config_that_it_breaks_is_held(cli):
    breaks = cli.runs("echo '[unclosed' >> pyproject.toml")
    session = cli.run(breaks, DONE, cli.runs("git checkout pyproject.toml"))
    assert_sent_back_once(session, about="pyproject.toml:")
    assert traced_steps(cli, session) == [2]


def test_a_syntax_error_that_was_there_before_does_not_trap_it(cli):
    cli.project.write({"src/old.py": "def unfinished(:\n"})
    session = cli.run(mends(cli))
    assert len(session.requests) == 2
    assert traced_steps(cli, session) == [1]


def test_it_hears_of_a_loop_that_its_session_also_shows(cli):
    # At the fifth, Gemini CLI would step in itself.
    session = cli.run(*[cli.runs("cat src/orders.py")] * 4, flags=["--loops"])
    assert "Suggested persona" in session.heard
    outcome = cli.project.gates("trace", *session.records)
    assert outcome.code == 1, outcome.text
    assert "1 of 1 run stuck; 4 steps" in outcome.text


def test_a_missing_command_does_not_block_it(cli):
    session = cli.run(cli.writes(BILLING, COPY), has_gates=False)
    assert len(session.requests) == 2
    assert "invoice_total" in cli.project.read(BILLING)
    if isinstance(cli, Gemini):
        assert "gates: command not found" in session.shown


@only(Copilot)
def test_calls_that_are_not_allowed_are_no_loop(cli):
    cli.arguments = "--prompt"
    session = cli.run(*[cli.runs("touch made")] * 5)
    assert not (cli.project.root / "made").exists()
    assert traced_steps(cli, session) == [5]
