"""The files of evaluation tools and tracers are read with every call, in the right run."""

import json
import sys
import zipfile

import pytest

from pytest_gates.core.errors import GatesError
from pytest_gates.loop import check_trace
from pytest_gates.loop.traces.reading import read_trace
from pytest_gates.replay import read_log

ARGUMENTS = {"path": "a"}
STEP = ("read", ARGUMENTS, "missing")
GEN_AI = {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "read",
    "gen_ai.tool.call.arguments": json.dumps(ARGUMENTS),
    "gen_ai.tool.call.result": "missing",
}


def steps_of(run):
    return [(step.tool, step.arguments, step.result) for step in run.steps]


def span(span_id, attributes=GEN_AI, parent=None, trace="t", **more):
    context = {"trace_id": trace, "span_id": span_id}
    return {"name": "s", "context": context, "parent_id": parent, "attributes": attributes, **more}


def typed_span():
    attributes = [{"key": key, "value": {"stringValue": text}} for key, text in GEN_AI.items()]
    return {"traceId": "t", "spanId": "1", "name": "s", "attributes": attributes}


TAGS = [{"key": key, "type": "string", "value": text} for key, text in GEN_AI.items()]
NESTED = {"tool": {"name": "read"}, "input": {"value": ARGUMENTS}, "output": {"value": "missing"}}
ENVELOPES = {
    "otlp": {"resourceSpans": [{"scopeSpans": [{"spans": [typed_span()]}]}]},
    "tempo": {"batches": [{"instrumentationLibrarySpans": [{"spans": [typed_span()]}]}]},
    "tempo v2": {"trace": {"resourceSpans": [{"scopeSpans": [{"spans": [typed_span()]}]}]}},
    "jaeger": {"data": [{"spans": [{"traceID": "t", "operationName": "s", "tags": TAGS}]}]},
    "zipkin": [{"traceId": "t", "id": "1", "name": "s", "tags": GEN_AI}],
    "plain": {"spans": [span("1")]},
    "phoenix": {"data": [span("1", NESTED, span_kind="TOOL")]},
    "table": [{"context.span_id": "1", **{f"attributes.{key}": GEN_AI[key] for key in GEN_AI}}],
}


@pytest.mark.parametrize("envelope", ENVELOPES)
def test_every_envelope_gives_the_same_step(envelope):
    assert list(map(steps_of, read_trace(ENVELOPES[envelope]))) == [[STEP]]


def test_spans_are_ordered_by_start_grouped_by_trace_and_read_once():
    late = span("1", {**GEN_AI, "gen_ai.tool.name": "late"}, start_time=10**18 + 1)
    first, other = read_trace([late, late, span("2", start_time=10**18), span("3", trace="u")])[
        ::-1
    ]
    assert [step.tool for step in first.steps] == ["read", "late"]
    assert (other.task, len(other.steps)) == ("u", 1)


def test_an_agent_span_inside_another_is_a_run():
    agent = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "finder"}
    spans = [span("3", parent="1"), span("4", parent="2"), span("2", agent, "1"), span("1", agent)]
    assert [run.agent for run in read_trace(spans)] == [None, "finder 2"]


def test_a_langchain_message_in_a_span_loses_its_ids():
    message = {"type": "tool", "data": {"content": "missing", "tool_call_id": "1"}}
    [run] = read_trace([span("1", {**GEN_AI, "gen_ai.tool.call.result": json.dumps(message)})])
    assert steps_of(run) == [STEP]


def test_a_failed_span_has_its_message_as_result():
    attributes = {**GEN_AI, "gen_ai.tool.call.result": None}
    [run] = read_trace([span("1", attributes, status={"code": 2, "message": "missing"})])
    assert (steps_of(run), run.steps[0].failed) == ([STEP], True)


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ({**GEN_AI, "gen_ai.tool.call.arguments": None, "acme.in": "1"}, "no arguments.*acme.in"),
        ({**GEN_AI, "gen_ai.tool.call.result": None}, "no result"),
        ({"llm.output_messages.0.message.tool_calls.0.id": "1"}, "no tool has a span"),
    ],
)
def test_spans_that_hide_their_calls_are_refused(attributes, cause):
    with pytest.raises(GatesError, match=cause):
        read_trace([span("1", attributes)])


def atif(*results, **more):
    calls = [{"tool_call_id": name, "function_name": name, "arguments": {}} for name in "ab"]
    step = {"source": "agent", "tool_calls": calls, "observation": {"results": list(results)}}
    return {"schema_version": "ATIF-v1.7", "steps": [step], **more}


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        ([{"source_call_id": "b", "content": "2"}, {"source_call_id": "a", "content": "1"}], "12"),
        ([{"content": "1"}, {"content": "2"}], "12"),
        ([{"content": "1"}], "11"),
    ],
)
def test_atif_pairs_results_within_a_step(results, expected):
    [run] = read_trace(atif(*results))
    assert [step.result for step in run.steps] == list(expected)


def test_an_atif_subagent_is_a_run():
    runs = read_trace(atif(subagent_trajectories=[atif(trajectory_id="finder")]))
    assert [(run.agent, len(run.steps)) for run in runs] == [(None, 2), ("finder", 2)]


def test_an_atif_action_in_text_is_a_step_without_its_reasoning():
    message = json.dumps({"analysis": "hm", "commands": ["ls"]})
    step = {"source": "agent", "message": message, "observation": {"results": [{"content": "a"}]}}
    [run] = read_trace(atif(steps=[{**step, "is_copied_context": True}, step]))
    assert steps_of(run) == [("message", {"commands": ["ls"]}, "a")]


def test_openhands_has_a_run_for_each_task_and_delegate():
    history = [
        {"id": 0, "action": "message", "source": "user", "args": {}},
        {"id": 1, "action": "delegate", "args": {"agent": "Browser"}},
        {"id": 2, "action": "read", "args": {**ARGUMENTS, "thought": "hm"}},
        {"id": 3, "observation": "error", "cause": 2, "content": "missing"},
        {"id": 4, "observation": "delegate", "cause": 1, "content": "gave up"},
        {"id": 5, "action": "finish", "args": {}},
    ]
    task = {"instance_id": "x", "history": history, "error": "Agent reached maximum iteration"}
    main, delegate = read_trace(task)
    assert steps_of(main) == [("delegate", {"agent": "Browser"}, "gave up")]
    assert (steps_of(delegate), delegate.steps[0].failed, main.ended_at_cap) == ([STEP], True, True)


def test_openhands_1_events_are_read():
    call = {"source": "agent", "tool_name": "read", "tool_call_id": "1"}
    events = [
        {**call, "kind": "ActionEvent", "action": ARGUMENTS},
        {**call, "kind": "AgentErrorEvent", "error": "missing"},
    ]
    assert steps_of(read_trace(events)[0]) == [STEP]


def exchange(fence, answer):
    text = f"Let me look.\n```{fence}\nls\n```"
    return [{"role": "assistant", "content": text}, {"role": "user", "content": answer}]


@pytest.mark.parametrize("fence", ["bash", "mswea_bash_command"])
def test_mini_swe_agent_output_is_no_user_turn(fence):
    output = "<returncode>1</returncode>"
    [run] = read_trace(exchange(fence, output) + exchange(fence, ""))
    assert steps_of(run) == [("bash", "ls", output), ("bash", "ls", "")]
    assert (run.turn, run.steps[0].failed) == (0, True)


def test_a_chat_that_shows_a_command_has_no_call():
    with pytest.raises(GatesError, match="no tool call"):
        read_trace(exchange("bash", "Thanks"))


def test_mini_swe_agent_tool_calls_are_read_once():
    actions = [{"command": "ls", "tool_call_id": "1"}]
    messages = [
        {"role": "assistant", "tool_calls": [{"id": "1"}], "extra": {"actions": actions}},
        {"role": "tool", "tool_call_id": "1", "content": "a", "extra": {"returncode": 0}},
    ]
    info = {"exit_status": "LimitsExceeded"}
    [run] = read_trace(
        {"trajectory_format": "mini-swe-agent-1.1", "info": info, "messages": messages}
    )
    assert (steps_of(run), run.ended_at_cap) == ([("bash", "ls", "a")], True)


def simulation(trial, reward, requestor="assistant"):
    messages = [
        {"role": requestor, "tool_calls": [{"id": "1", "name": "read", "arguments": ARGUMENTS}]},
        {"role": "tool", "id": "1", "content": "missing", "requestor": requestor, "error": True},
    ]
    ending = {"reward_info": reward and {"reward": reward}, "termination_reason": "max_steps"}
    return {"task_id": "7", "trial": trial, "messages": messages * 2, **ending}


def test_tau2_keeps_the_users_calls_apart():
    agent, _, user = read_trace({"simulations": [simulation(0, 1), simulation(1, 1, "user")]})
    assert (steps_of(agent), agent.ended_at_cap, agent.steps[0].failed) == ([STEP] * 2, True, True)
    assert (steps_of(user), user.agent) == ([STEP] * 2, "user")


def sample(epoch, score="C", **more):
    call = {"id": "1", "function": "read", "arguments": {"path": "attachment://p"}}
    messages = [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "", "error": {"message": "missing"}},
    ]
    record = {"id": 7, "epoch": epoch, "messages": messages * 3, "attachments": {"p": "a"}}
    return {**record, "scores": {"match": {"value": score}}, **more}


def header(status="success"):
    planned = {"dataset": {"sample_ids": [7]}, "config": {"epochs": 3}}
    return {"version": 2, "status": status, "eval": planned}


def written(tmp_path, document):
    path = tmp_path / "log.json"
    path.write_text(json.dumps(document, indent=1))
    return path


def archive(tmp_path, samples, module=zipfile, method=zipfile.ZIP_DEFLATED):
    path = tmp_path / "log.eval"
    with module.ZipFile(path, "w", method) as file:
        file.writestr("header.json", json.dumps(header()))
        for one in samples:
            file.writestr(f"samples/7_epoch_{one['epoch']}.json", json.dumps(one))
    return path


def test_an_archive_has_its_samples_in_order_with_their_attachments(tmp_path):
    path = archive(tmp_path, [sample(10), sample(2)])
    runs = read_trace(path)
    assert [(run.trial, steps_of(run)) for run in runs] == [(2, [STEP] * 3), (10, [STEP] * 3)]
    assert not check_trace(path).passed


def test_an_archive_may_be_compressed_with_zstandard(tmp_path):
    name = "zipfile" if sys.version_info >= (3, 14) else "backports.zstd.zipfile"
    module = pytest.importorskip(name)
    [run] = read_trace(archive(tmp_path, [sample(1)], module, module.ZIP_ZSTANDARD))
    assert steps_of(run) == [STEP] * 3


def test_a_cut_off_archive_is_refused(tmp_path):
    path = archive(tmp_path, [sample(1)])
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(GatesError, match=r"log\.eval: is a zip that is damaged or cut off"):
        read_trace(path)


def test_an_archive_with_a_strange_sample_is_refused(tmp_path):
    with pytest.raises(GatesError, match=r"7_epoch_1\.json lacks the usual keys"):
        read_trace(archive(tmp_path, [{"epoch": 1}]))


def test_an_inspect_subagent_is_a_run():
    call = {"event": "tool", "function": "read", "arguments": ARGUMENTS, "result": "missing"}
    events = [
        {**call, "id": "1"},
        {"event": "span_begin", "id": "s", "type": "agent", "name": "finder"},
        {**call, "id": "2", "span_id": "s"},
        {**call, "id": "3", "function": "submit"},
    ]
    main, subagent = read_trace({**header(), "samples": [sample(1, events=events)]})
    assert (len(main.steps), subagent.agent, steps_of(subagent)) == (4, "finder 2", [STEP])


def test_epochs_and_trials_are_replays(tmp_path):
    rewards = [1, 1, 0.5]
    results = [{"task_id": 7, "trial": trial, "reward": rewards[trial]} for trial in range(3)]
    expected = read_log(written(tmp_path, results)).pass_hat_k
    samples = [sample(1, "C"), sample(2, True), sample(3, "P")]
    trials = [simulation(trial, rewards[trial]) for trial in range(3)]
    assert expected[1] == pytest.approx(2 / 3)
    assert read_log(archive(tmp_path, samples)).pass_hat_k == expected
    assert read_log(written(tmp_path, {**header(), "samples": samples})).pass_hat_k == expected
    assert read_log(written(tmp_path, {"simulations": trials})).pass_hat_k == expected


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        ([], "is an inspect_ai log with no samples"),
        ([sample(1, scores=None)], "epoch 1 has no score"),
        ([sample(1, 7)], "has the score 7"),
        ([sample(1, {"style": "C"})], "neither right nor wrong"),
    ],
)
def test_a_log_without_usable_scores_is_refused(tmp_path, samples, cause):
    with pytest.raises(GatesError, match=cause):
        read_log(written(tmp_path, {**header(), "samples": samples}))


def test_a_cancelled_evaluation_does_not_pass(tmp_path):
    log = {**header("cancelled"), "samples": [sample(1), sample(2)]}
    verdict = read_log(written(tmp_path, log)).check(max_error=1)
    assert not verdict.passed
    assert "1 of its 3 replays" in str(verdict)


def test_the_case_of_a_role_loses_no_call():
    said, answer = exchange("mswea_bash_command", "a")
    [run] = read_trace([{**said, "role": "Assistant "}, {**answer, "role": "USER"}])
    assert steps_of(run) == [("bash", "ls", "a")]


def test_an_atif_subagent_in_another_file_is_not_passed_over_in_silence():
    result = {"source_call_id": "c", "subagent_trajectory_ref": [{"trajectory_path": "sub.json"}]}
    call = {"tool_call_id": "c", "function_name": "delegate", "arguments": {}}
    step = {"source": "agent", "tool_calls": [call], "observation": {"results": [result]}}
    [remark] = check_trace({"schema_version": "ATIF-v1.5", "steps": [step]}).remarks
    assert remark.level == "warn"
    assert "sub.json" in remark.message
