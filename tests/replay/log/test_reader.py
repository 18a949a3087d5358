import json
import random

import pytest

from pytest_gates.core.disk_sort import sorted_on_disk
from pytest_gates.core.documents import json_lines as records
from pytest_gates.replay import EpisodeSpec, ReplayRunner, Step, Steps, read_log
from pytest_gates.replay.log import reader as log_reader

from helpers import packed


def lines(*replays):
    return "".join(json.dumps(replay) + "\n" for replay in replays)


LOG = lines(*({"episode": "e", "actions": [action], "outcome": action == "a"} for action in "aabc"))


def consistency(tree, text, *flags):
    return tree.write({"log.jsonl": text}).gates("consistency", "log.jsonl", *flags)


def figures(outcome):
    return outcome.json["disagreement"], outcome.json["error"]


def test_a_log_gives_the_report_of_its_run_in_any_order_and_any_memory(tmp_path, monkeypatch):
    def agent(n, seed):
        rng = random.Random(f"{n} {seed}")
        if seed == 0:
            raise ZeroDivisionError
        steps = Steps([Step(rng.randrange(3), 0.1) for _ in range(rng.randrange(4))])
        return None if rng.randrange(10) == 0 else steps

    episodes = [EpisodeSpec(f"e{n}", n, Steps([0, 1]), family=f"f{n % 2}") for n in range(20)]
    log = tmp_path / "log.jsonl"
    report = ReplayRunner(log=log).run(agent, episodes)
    log.write_text("".join(random.Random(1).sample(log.read_text().splitlines(True), 160)))
    monkeypatch.setattr(log_reader, "_ROWS_IN_MEMORY", 30)
    read = read_log(log, max_episodes=3)
    assert read.by_family == report.by_family
    assert read.by_step == report.by_step
    assert read.episodes == report.episodes[:3]


def test_sorting_on_disk_loses_nothing():
    rows = [(random.Random(n).randrange(50), n, {"é": None}) for n in range(1000)]
    assert list(sorted_on_disk(((row, 1) for row in rows), 333)) == sorted(rows)


@pytest.mark.parametrize(
    "saved",
    [
        LOG,
        LOG.replace("\n", "\r\n").encode("utf-16"),
        LOG.encode("utf-8-sig"),
        packed(LOG.encode()),
        LOG.replace("episode", "Episode").replace("true", '" Pass"').replace("false", "0"),
        LOG.replace('"actions": [', '"action": ').replace("]", ""),
        LOG.replace("true", "null").replace("false", "null").replace("}", ', "expected": "a"}'),
        LOG + '{"episode": "e", "acti',
        json.dumps(
            [{"task_id": 1, "trial": n, "reward": n % 2, "traj": []} for n in range(4)], indent=1
        ),
    ],
)
def test_as_people_save_it(tree, saved):
    assert figures(consistency(tree, saved, "--format", "json")) == (0.5, 0.5)


def test_a_plain_log_may_be_of_any_size_but_not_one_document(tree, monkeypatch):
    monkeypatch.setattr(records, "MAX_UNPACKED_BYTES", 100)
    assert consistency(tree, LOG).code == 0
    assert "over the limit" in consistency(tree, packed(LOG.encode())).out
    assert "over the limit" in consistency(tree, f"[{LOG}]").out
    monkeypatch.setattr(records, "MAX_LINE_BYTES", 20)
    assert "over the limit" in consistency(tree, LOG).out


def test_optional_fields_may_be_missing(tree):
    outcome = consistency(
        tree,
        lines({"episode": 1, "actions": [1, 2]}, {"episode": 1, "actions": [1, 3]}),
        "--format=json",
    )
    assert figures(outcome) == (0.25, None)
    assert tree.gates("consistency", "log.jsonl", "--max-error", "1").code == 2
    judged_elsewhere = LOG + lines({"episode": "e", "actions": ["a"]})
    assert figures(consistency(tree, judged_elsewhere, "--format=json")) == (0.4, 0.4)
    never_judged = LOG + lines({"episode": "e", "actions": ["z"]})
    assert figures(consistency(tree, never_judged, "--format=json")) == (0.6, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LOG + "{oops\n" + LOG, "log.jsonl:5: error: is not valid JSON"),
        (LOG + '{"episode": "e"}\n', "log.jsonl:5: error: a replay needs 'actions'"),
        (LOG + "7\n", "log.jsonl:5: error: expected an object"),
        (LOG.replace("true", '"maybe"'), "log.jsonl:1: error: outcome is 'maybe'"),
        (
            LOG.replace("}", ', "replay": 0}'),
            "log.jsonl:4: error: repeats replay 0 of episode 'e' (first on line 3)",
        ),
        (LOG.replace("}", ', "version": 2}'), "upgrade pytest-gates"),
        ("", "holds no replay"),
    ],
)
def test_damage_is_named(tree, text, message):
    outcome = consistency(tree, text)
    assert (outcome.code, message in outcome.text) == (2, True), outcome.text


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ([], 0),
        (["--max-error=50%"], 0),
        (["--max-error=0.49"], 1),
        (["--max-error=0.5", "--confidence=0.9"], 1),
        (["--max-incoherence=0.9"], 1),
        (["--max-error=2"], 2),
    ],
)
def test_limits_are_flags(tree, flags, code):
    assert consistency(tree, LOG, *flags).code == code


def test_a_replay_without_a_number_is_not_given_one(tree):
    assert "see replay" not in consistency(tree, LOG, "--max-error=0").out
    seeded = consistency(tree, LOG.replace("}", ', "seed": 7}'), "--max-error=0").out
    assert ("see replay" in seeded, "rerun it with k=1, seed=7" in seeded) == (False, True)


def test_one_agent_type_can_be_picked_and_an_outcome_can_abstain(tree):
    log = LOG + lines({"episode": "e", "agent_type": "shy", "action": "x", "outcome": "Abstained"})
    assert consistency(tree, log, "--format=json", "--agent-type=shy").json["abstention"] == 1
    assert "did you mean 'shy'" in consistency(tree, log, "--agent-type=sky").out


def test_an_older_run_cannot_pass_a_newer_agent(tree):
    episodes = [EpisodeSpec(name, expected=1) for name in "ab"]
    ReplayRunner(log="log.jsonl", run_id="old").run(lambda input, seed: 1, episodes)
    ReplayRunner(log="log.jsonl").run(lambda input, seed: 2, episodes[:1])
    newest = tree.gates("consistency", "log.jsonl", "--max-error=0.9")
    assert (newest.code, "left out 16 replays" in newest.out) == (1, True)
    assert tree.gates("consistency", "log.jsonl", "--max-error=0", "--run-id=old").code == 0
    assert tree.gates("consistency", "log.jsonl", "--run-id=none").code == 2


@pytest.mark.parametrize("name", ["text", "html"])
def test_users_text_stays_text(tree, name):
    hostile = "<script>\x1b[2J"
    text = lines(
        *(
            {"episode": hostile, "family": hostile, "action": hostile * n, "outcome": False}
            for n in (1, 2)
        )
    )
    printed = consistency(tree, text + LOG, "--format", name, "--max-error=0").out
    assert "\x1b" not in printed
    assert "\\x1b[2J" in printed
    assert name == "text" or printed.count("<script>") == 1
