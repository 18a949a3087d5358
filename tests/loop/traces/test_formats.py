import json
from unittest.mock import ANY

import pytest

from pytest_gates.core.documents import json_lines
from pytest_gates.loop import check_trace

from helpers import packed, tool_steps


def lines(items):
    return "".join(json.dumps(item) + "\n" for item in items)


def openai(tools):
    for number, tool in enumerate(tools):
        arguments = '{"a": 1, "b": 2}' if number % 2 else '{"b":2,"a":1}'
        yield {
            "role": "assistant",
            "tool_calls": [{"id": "1", "function": {"name": tool, "arguments": arguments}}],
        }
        yield {"role": "tool", "tool_call_id": "1", "content": "same"}


def openai_responses(tools):
    for number, tool in enumerate(tools):
        yield {"type": "reasoning", "summary": []}
        yield {"type": "function_call", "call_id": f"c{number}", "name": tool, "arguments": "{}"}
        yield {"type": "function_call_output", "call_id": f"c{number}", "output": "same"}


def anthropic(tools):
    for number, tool in enumerate(tools):
        result = "same" if number % 2 else [{"type": "text", "text": "same"}]
        yield {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": number, "name": tool, "input": {}}],
        }
        yield {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": number or tool, "content": result}],
        }


def test_a_result_goes_to_the_nearest_unanswered_call_of_its_id():
    lost, _ = openai("x")
    (remark,) = check_trace([lost, *openai("aaa")]).remarks
    assert remark.message == "the run is stuck at step 4: spinning"
    assert all(line.endswith("-> same") for line in remark.detail)


@pytest.mark.parametrize(("together", "passed"), [(True, True), (False, False)])
def test_calls_made_before_any_result_are_one_try(together, passed):
    calls = [{"id": f"c{n}", "name": "grep", "arguments": f"settle_{n}"} for n in range(8)]
    messages = []
    for batch in [calls] if together else [[call] for call in calls]:
        messages.append({"role": "assistant", "tool_calls": batch})
        messages += [{"role": "tool", "tool_call_id": call["id"], "content": ""} for call in batch]
    assert check_trace(messages).passed == passed


def test_calls_with_empty_ids_get_their_results_by_name():
    calls = [{"id": "", "function": {"name": name, "arguments": "{}"}} for name in ("poll", "b")]
    messages = []
    for number in range(3):
        messages.append({"role": "assistant", "tool_calls": calls})
        for name, content in (("poll", f"{number} done"), ("b", "same")):
            messages.append({"role": "tool", "tool_call_id": "", "name": name, "content": content})
    assert check_trace(messages).passed


FILES = {
    "openai": json.dumps(list(openai("xaaa"))),
    "request": json.dumps({"model": "m", "messages": list(openai("xaaa"))}, indent=2),
    "anthropic lines": lines(anthropic("xaaa")),
    "openai responses": lines(openai_responses("xaaa")),
    "transcript": lines({"type": "event", "message": message} for message in anthropic("xaaa")),
    "swe-agent": json.dumps(
        {"trajectory": [{"action": f"{tool} f.py\n", "observation": ""} for tool in "xaaa"]},
        indent=1,
    ),
    "tau-bench": json.dumps(
        [{"task_id": 4, "trial": 0, "traj": list(openai("xaaa"))}, {"task_id": 5, "traj": []}]
    ),
    "own": lines(tool_steps("xaaa")),
    "own, retyped": "\r\n"
    + lines(tool_steps("xaaa")).replace("\n", ", \r\n\r\n").replace('"tool"', '"Tool"'),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    "save",
    [str.encode, lambda text: text.encode("utf-16"), lambda text: packed(text.encode("utf-8-sig"))],
)
def test_formats_are_told_apart_by_content(tree, name, save):
    tree.write({"run.dat": save(FILES[name])})
    outcome = tree.gates("trace", "run.dat", "--format", "json")
    run = outcome.json["runs"][0]
    assert outcome.code == 1
    assert run.get("task") == (4 if name == "tau-bench" else None)
    assert run["findings"] == [
        {"pattern": "spinning", "step": 4, "steps": [2, 3, 4], "persona": "hacker"}
        | {"line": ANY, "steps_after": ANY}
    ]


def test_lines_of_different_runs_are_kept_apart(tree):
    (step,) = tool_steps("a")
    tree.write(
        {"runs.jsonl": lines(step | {"task": "t", "trial": trial} for trial in (0, 1, 0, 1))}
    )
    outcome = tree.gates("trace", "runs.jsonl")
    assert outcome.out == "runs.jsonl: passed: 0 of 2 runs stuck; 4 steps\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "bad: error: the trace holds no tool call"),
        ('[{"role": "user", "content": "hi"}]', "no tool call"),
        ('{"name": "x"}', "bad:1: error: is in no known trace format"),
        ("plain words", "bad:1: error: is not valid JSON"),
        ('{"tool": "a", "output": 1}', "bad:1: error: a step needs"),
        ('\n{"type": "tool_use"}', "bad:2: error: a tool call has no name"),
        ('{"role": "assistant", "tool_calls": 3}', "bad:1: error: `tool_calls` should be a list"),
        ('{"version": 2, "tool": "a"}', "upgrade"),
        (FILES["own"][:-9], "bad:4: error: is not valid JSON: it is cut off"),
        (
            "\n".join(FILES["request"].splitlines()[:9]),
            "bad:9: error: is not valid JSON: it is cut off",
        ),
        (packed(FILES["own"].encode())[:-4], "bad:5: error: is cut off"),
        (packed(b" " * 3_000_000), "over the limit"),
        ("[" * 200_000, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_checked_is_never_a_pass(tree, monkeypatch, content, message):
    monkeypatch.setattr(json_lines, "MAX_UNPACKED_BYTES", 2_000_000)
    outcome = tree.write({"bad": content, "stuck": FILES["own"]}).gates("trace", "bad", "stuck")
    assert outcome.code == 2
    assert message in outcome.out
    assert "spinning" in outcome.out


def test_results_are_kept_when_their_ids_are_lost_and_json_may_break_its_lines_anywhere(tree):
    call = {
        "role": "assistant",
        "tool_calls": [{"id": "1", "function": {"name": "poll", "arguments": "{}"}}],
    }
    polling = []
    for number in range(3):
        polling += [call, {"role": "tool", "tool_call_id": "?", "content": str(number)}]
    wrapped = json.dumps({"messages": polling}).replace("}]}, ", "}]},\n")
    tree.write({"wrapped.json": wrapped, "lists.jsonl": (json.dumps(polling) + "\n") * 2})
    assert [check_trace(name).summary for name in ("wrapped.json", "lists.jsonl")] == [
        "0 of 1 run stuck; 3 steps",
        "0 of 2 runs stuck; 6 steps",
    ]
