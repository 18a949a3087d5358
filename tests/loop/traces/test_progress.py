"""Stuck means no progress: what healthy agents repeat, and what stuck ones do."""

import json
from dataclasses import asdict, replace

import pytest

from pytest_gates.loop import TraceStep, check_trace

# A format that says all that a step and a run can hold.
CONFTEST = """
from pytest_gates.loop import TraceFormat, TraceStep

class WholeSteps(TraceFormat):
    def recognises(self, item):
        return "steps" in item

    def read(self, item):
        run = self.trace.run_of(agent=item.get("agent"))
        run.ended_at_cap = item.get("ended_at_cap", False)
        run.steps += [TraceStep(**step) for step in item["steps"]]

def pytest_gates_trace_formats():
    return [WholeSteps]
"""


def step(tool, result, **arguments):
    return TraceStep(tool, arguments, result, None)


def bash(command, result="", **arguments):
    return step("Bash", result, command=command, **arguments)


def edit(number):
    return step("Edit", "saved", path="a.py", new=number)


def read(number):
    return step("Read", f"text {number}", path=f"{number}.py")


def each(make, times=3):
    return [made for number in range(times) for made in make(number)]


@pytest.fixture
def judged(tree):
    def judge(steps, **run):
        record = json.dumps({"steps": list(map(asdict, steps)), **run})
        tree.write({"conftest.py": CONFTEST, "run.json": record})
        return tree.gates("trace", "run.json", "--format", "json").json

    return judge


RED = bash("pytest", "1 failed")
GREEN = bash("pytest", "2 passed")
POLL = step("job", "still running", id=7)
CLICK = step("click", "ok", name="Next")
GIVE_UP = step("transfer_to_human", "done")

IDS = ["7fQ2", "x91K", "Lm04", "b3Zt", "9Hw5", "c6Vn", "T8sd"]
TERMS = ["TODO", "pdb", "eval(", "pickle", "md5", "shell=", "mktemp", "assert", "global"]
APOLOGIES = ["Sorry,", "I regret that", "Alas,"]


def lines(first, last):
    text = "\n".join(f"{number}: total += {number}" for number in range(first, last))
    return step("Read", text, path="a.py", offset=first, end=last)


def failing(number):
    report = "".join(f"FAILED test_a.py::test_{name} - assert no\n" for name in TERMS[number:])
    return bash("pytest", f"{report}{9 - number} failed")


HEALTHY = {
    "a checklist": [step("grep", "No matches found", pattern=term, path="a/b/c") for term in TERMS],
    "a checklist between looks": each(
        lambda n: [read("main"), step("grep", "No matches found", pattern=TERMS[n])], 5
    ),
    "tests mended one by one": each(lambda n: [edit(n), failing(n)], 9),
    "reading on": each(lambda n: [lines(10 * n, 10 * n + 15)], 12),
    "a queue": each(lambda n: [step("pop", f"Processed order {n} with success")], 12),
    "red check after each edit": each(lambda n: [edit(n), RED]),
    "green check after each edit": each(lambda n: [edit(n), GREEN], 9),
    "edits by shell": each(lambda n: [bash(f"sed -i s/a/{n}/ a.py"), RED]),
    "edits by redirect": each(lambda n: [bash(f"echo {n} > a.py"), RED]),
    "edits by an unknown tool": each(lambda n: [step("tweak", "ok", to=n), RED], 4),
    "paging": each(lambda n: [CLICK, step("snapshot", f"week {n}")]),
    "clicks, then a look": [CLICK] * 4 + [step("snapshot", "week 5")],
    "a job that ends": [POLL] * 30 + [replace(POLL, result="done")],
    "a job seen to end by another call": [bash("sleep 9")] * 4 + [bash("cat log", "built")],
    "sleep and poll": [bash("sleep 9"), POLL] * 4 + [replace(POLL, result="done")],
    "a server that comes up": [bash("curl x", "Connection refused")] * 3 + [bash("curl x", "hi")],
    "asked for again": each(lambda n: [replace(GREEN, turn=n)]),
    "a cycle asked for again": each(lambda n: [replace(read(k), turn=n) for k in "ab"]),
    "one file read among others": each(lambda n: [read("main"), read(n)]),
    "rejected calls": [replace(RED, was_refused=True)] * 5,
    "one failure for a batch": each(lambda n: [replace(bash(f"t {n}", "Error: x"), batch=1)], 10),
    "work on many items": each(lambda n: [step("process", "ok", item=n)], 20),
    "many silent commands": each(lambda n: [bash(f"mkdir d{n}")], 20),
    "no error": each(lambda n: [replace(bash("make", "Output: x\nError: (none)"), turn=n)]),
    "thoughts": each(lambda n: [step("think", "", thought=f"idea {n}")], 20),
    "new descriptions": each(lambda n: [step("update_ticket", "ok", id=1, description=n)]),
}
STUCK = {
    "fresh ids": [step("get", f"Error: the service is down (request {one})") for one in IDS],
    "numbered shells": each(lambda n: [bash("make", f"no rule for all\n<shell {n} exit code 2>")]),
    "a long cycle": [read(number) for number in range(9)] * 2,
    "the same lines again": [lines(1, 99), *each(lambda n: [lines(20 + n, 50 - n)], 7)],
    "polite refusals": [
        step("pay", f"{word} sums so large need a second signature") for word in APOLOGIES
    ],
    "edits that leave the failure": each(lambda n: [edit(n), RED], 7),
    "a search reworded": [
        step("search", f"No results for 'tax rules {one}'", q=f"tax rules {one}") for one in IDS
    ],
    "known lines between": [lines(1, 99), *each(lambda n: [read(1), lines(n + 1, 50)])],
    "reading between": each(lambda n: [RED, read(n)]),
    "reading by shell between": each(lambda n: [RED, bash(f"cat {n}.py | head 2>&1", f"x{n}")]),
    "viewing between": each(lambda n: [RED, step("edit_tool", f"x{n}", command="view", path=n)]),
    "planning between": each(lambda n: [RED, step("TodoWrite", f"ok {n}", todos=n)]),
    "talk between": each(lambda n: [replace(RED, turn=n)]),
    "failed edits between": each(lambda n: [RED, replace(edit(n), failed=True)]),
    "reworded notes": each(lambda n: [bash("make", "no rule", description=f"try {n}")]),
    "mended only later": [RED] * 3 + [edit(1), GREEN],
    "a job that never ends": [POLL] * 4 + [GIVE_UP],
    "a click that does nothing": [CLICK, step("snapshot", "week 1")] * 3,
    "an edit and its undoing": [edit(1), RED, edit(2), RED] * 2,
    "varied failures": each(lambda n: [bash(f"pip install x=={n}", "Error: offline")], 8),
    "varied searches": each(lambda n: [step("grep", "", pattern=f"settle_{n}")], 8),
    "varied queries": each(lambda n: [step("sql", "[]", text=f"select {n} from orders")], 8),
    "tasks between": each(lambda n: [RED, step("TaskUpdate", f"ok {n}", id=n)]),
    "an edit that works in the end": [replace(edit(1), result="Error: unread")] * 3 + [edit(1)],
    "chunk ids": each(lambda n: [bash("ls", f"Chunk ID: a{n}\nWall time: 0.{n} seconds\nx")]),
    "test times": each(lambda n: [bash("pytest", f"== 1 failed in 0.1{n}s ==")]),
}


@pytest.mark.parametrize("name", HEALTHY)
def test_a_run_that_gets_somewhere_passes(judged, name):
    assert judged(HEALTHY[name])["messages"] == []


@pytest.mark.parametrize("name", STUCK)
def test_a_run_without_progress_is_stuck(judged, name):
    assert judged(STUCK[name])["runs"][0]["findings"]


def test_a_step_cap_only_warns(judged):
    remarks = judged(each(lambda n: [edit(n), RED], 5), ended_at_cap=True)["messages"]
    assert [(remark["level"], remark["rule"]) for remark in remarks] == [("warn", "step-cap")]


def test_an_agent_that_only_repeats_its_message_is_stuck():
    said = [f"{start} I will change the config and then test it." for start in ("So", "OK", "Now")]
    messages = [{"role": "assistant", "content": text} for text in said]
    (remark,) = check_trace(messages).remarks
    assert "it said the same 3 times, and called no tool" in remark.message

    call = {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "ls"}}]}
    question = {"role": "user", "content": "And then?"}
    assert check_trace([call, *(turn for message in messages for turn in (message, question))])


def test_a_finding_names_its_subagent_and_the_steps_after_it(judged):
    (remark,) = judged([RED] * 5, agent="a1")["messages"]
    assert remark["message"] == "subagent a1 is stuck at step 3: spinning; 2 steps came after it"


def test_arguments_are_ignored_by_name():
    steps = [{"tool": "pay", "arguments": {"nonce": n}, "result": "no"} for n in range(3)]
    assert check_trace(steps)
    assert not check_trace(steps, ignore_arguments="nonce")


def test_max_steps_fails_at_the_first_step_past_it(tree):
    lines = [json.dumps({"tool": "count", "result": n}) + "\n" for n in range(3)]
    tree.write({"run.jsonl": "".join(lines)})
    assert tree.gates("trace", "run.jsonl", "--max-steps", "3").code == 0
    outcome = tree.gates("trace", "run.jsonl", "--max-steps", "2")
    assert outcome.code == 1
    assert "run.jsonl:3: fail: the run took 3 steps, and max-steps is 2" in outcome.out


def test_a_repeated_message_is_seen_in_a_claude_code_session():
    message = {"role": "assistant", "content": [{"type": "text", "text": "I will do it now."}]}
    assert not check_trace([{"type": "assistant", "sessionId": "s", "message": message}] * 3)
