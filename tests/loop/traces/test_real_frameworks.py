"""Agents of the real frameworks, on their fake models. See docs/project/architecture.md."""

import asyncio
import json

import pytest

from pytest_gates.loop import check_trace
from pytest_gates.loop.traces.reading import read_trace
from pytest_gates.replay import read_log

pytestmark = pytest.mark.slow

STUCK = ["a"] * 4
HEALTHY = ["a", "b", "c", "d"]
both_agents = pytest.mark.parametrize("paths", [STUCK, HEALTHY], ids=["stuck", "healthy"])


@pytest.fixture(autouse=True)
def _no_export(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("LANGCHAIN_TRACING_V2", "false")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))


def read(path: str) -> str:
    """Read a file."""
    return f"the text of {path}"


def assert_read(paths, *traces):
    for trace in traces:
        [run] = read_trace(trace)
        steps = [(step.tool, step.arguments, step.result) for step in run.steps]
        assert steps == [("read", {"path": path}, read(path)) for path in paths]
        assert check_trace(trace).passed == (paths is HEALTHY)


def pydantic_agent(paths):
    pydantic_ai = pytest.importorskip("pydantic_ai")
    from pydantic_ai.models.function import FunctionModel

    parts = [pydantic_ai.ToolCallPart("read", {"path": path}) for path in paths]
    script = iter([*parts, pydantic_ai.TextPart("done")])
    model = FunctionModel(lambda *_: pydantic_ai.ModelResponse([next(script)]))
    return pydantic_ai.Agent(model, tools=[read])


@both_agents
def test_pydantic_ai(paths):
    result = asyncio.run(pydantic_agent(paths).run("go"))
    saved = result.all_messages_json()
    assert_read(paths, result, result.all_messages(), saved, saved.decode(), json.loads(saved))


def tracer_in_memory():
    sdk = pytest.importorskip("opentelemetry.sdk.trace")
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    memory, provider = InMemorySpanExporter(), sdk.TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(memory))
    return memory, provider


@both_agents
def test_opentelemetry_spans(paths):
    memory, provider = tracer_in_memory()
    agent = pydantic_agent(paths)
    from pydantic_ai.models.instrumented import InstrumentationSettings

    agent.instrument = InstrumentationSettings(tracer_provider=provider)
    asyncio.run(agent.run("go"))
    assert_read(paths, [span.to_json() for span in memory.get_finished_spans()])


@both_agents
def test_openinference_spans(paths):
    openinference = pytest.importorskip("openinference.instrumentation.langchain")
    memory, provider = tracer_in_memory()
    instrumentor = openinference.LangChainInstrumentor()
    instrumentor.instrument(tracer_provider=provider)
    try:
        graph(paths).invoke({"messages": [("user", "go")]}, {"configurable": {"thread_id": "1"}})
    finally:
        instrumentor.uninstrument()
    spans = [span.to_json() for span in memory.get_finished_spans()]
    [run] = read_trace(spans)
    assert [step.result for step in run.steps] == list(map(read, paths))
    assert check_trace(spans).passed == (paths is HEALTHY)


def graph(paths, *, in_tokens=False, nested=False):
    graphs = pytest.importorskip("langgraph.graph")
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage, AIMessageChunk
    from langchain_core.outputs import ChatGenerationChunk
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.prebuilt import ToolNode, tools_condition

    calls = [{"name": "read", "args": {"path": paths[n]}, "id": str(n)} for n in range(len(paths))]
    script = [*(AIMessage("", tool_calls=[call]) for call in calls), AIMessage("done")]

    class Model(GenericFakeChatModel):
        def _stream(self, *_, **__):
            message = next(self.messages)
            yield ChatGenerationChunk(message=AIMessageChunk(message.content))
            for call in message.tool_calls:
                pieces = [{**call, "args": ""}, *({"args": c} for c in json.dumps(call["args"]))]
                for piece in pieces:
                    token = AIMessageChunk("", tool_call_chunks=[{**piece, "index": 0}])
                    yield ChatGenerationChunk(message=token)

    model = Model(messages=iter(script), disable_streaming=not in_tokens)
    builder = graphs.StateGraph(graphs.MessagesState)
    builder.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    builder.add_node("tools", ToolNode([read]))
    builder.add_edge(graphs.START, "model")
    builder.add_conditional_edges("model", tools_condition)
    builder.add_edge("tools", "model")
    if nested:
        inner, builder = builder.compile(), graphs.StateGraph(graphs.MessagesState)
        builder.add_node("inner", inner)
        builder.add_edge(graphs.START, "inner")
    return builder.compile(checkpointer=InMemorySaver())


@both_agents
@pytest.mark.filterwarnings("ignore:.*in beta")
def test_langgraph(paths):
    agent = graph(paths)
    from langchain_core.load import dumps
    from langchain_core.messages import messages_to_dict

    start, config = {"messages": [("user", "go")]}, {"configurable": {"thread_id": "1"}}
    state = agent.invoke(start, config)
    messages = state["messages"]
    assert_read(paths, state, messages, agent.get_state(config))
    assert_read(paths, list(graph(paths).stream(start, config)))
    assert_read(paths, messages_to_dict(messages), dumps(messages), dumps(state).encode())
    assert_read(paths, graph(paths).invoke(start, config, version="v2"))


MODES = ["values", "updates", "messages", "debug", "tasks", "checkpoints"]


@pytest.mark.filterwarnings("ignore:.*in beta")
@pytest.mark.parametrize("mode", [*MODES, MODES], ids=str)
@pytest.mark.parametrize("version", ["v1", "v2"])
@pytest.mark.parametrize("subgraphs", [False, True])
@pytest.mark.parametrize("in_tokens", [False, True])
def test_langgraph_streams(mode, version, subgraphs, in_tokens):
    agent = graph(STUCK, in_tokens=in_tokens, nested=subgraphs)
    from langchain_core.load import dumps

    start, config = {"messages": [("user", "go")]}, {"configurable": {"thread_id": "1"}}
    options = {"stream_mode": mode, "version": version, "subgraphs": subgraphs}
    chunks = list(agent.stream(start, config, **options))
    for trace in (chunks, dumps(chunks)):
        steps = [step for run in read_trace(trace) for step in run.steps]
        assert [(step.arguments, step.result) for step in steps] == [({"path": "a"}, read("a"))] * 4
        assert not check_trace(trace).passed


def openai_agent(paths):
    agents = pytest.importorskip("agents")
    from agents.testing import ScriptedModel, assistant_message, function_call

    agents.set_tracing_disabled(True)
    calls = [[function_call("read", {"path": paths[n]}, call_id=str(n))] for n in range(len(paths))]
    model = ScriptedModel([*calls, [assistant_message("done")]])
    return agents, agents.Agent("reader", model=model, tools=[agents.function_tool(read)])


@both_agents
def test_openai_agents(paths):
    agents, agent = openai_agent(paths)
    result = asyncio.run(agents.Runner.run(agent, "go"))
    items = result.to_input_list()
    assert_read(paths, result, result.new_items, items, json.dumps(items))
    assert_read(paths, result.to_state().to_json(), result.to_state().to_string())


def test_an_openai_agent_that_hits_its_cap():
    agents, agent = openai_agent(STUCK)
    with pytest.raises(agents.MaxTurnsExceeded) as raised:
        asyncio.run(agents.Runner.run(agent, "go", max_turns=len(STUCK)))
    assert_read(STUCK, raised.value)


@pytest.mark.parametrize("log_format", ["eval", "json"])
def test_inspect_ai(tmp_path, log_format):
    inspect_ai = pytest.importorskip("inspect_ai")
    from inspect_ai import dataset, model, scorer, solver, tool

    @tool.tool(name="read")
    def reader():
        async def execute(path: str) -> str:
            """Read a file.

            Args:
                path: Its name.
            """
            return read(path)

        return execute

    script = []
    for paths, answer in [(HEALTHY, "yes"), (STUCK, "no"), (HEALTHY, "yes")]:
        script += [model.ModelOutput.for_tool_call("m", "read", {"path": path}) for path in paths]
        script.append(model.ModelOutput.from_content("m", answer))
    for output in script:
        output.usage = model.ModelUsage()  # Or it would download a tokeniser to count.
    task = inspect_ai.Task(
        [dataset.Sample("go", target="yes")],
        solver=[solver.use_tools(reader()), solver.generate()],
        scorer=scorer.match(),
        epochs=3,
    )
    mock = model.get_model("mockllm/model", custom_outputs=script)
    settings = {"log_dir": str(tmp_path), "log_format": log_format, "display": "none"}
    [log] = inspect_ai.eval(task, model=mock, max_samples=1, **settings)

    accuracy = log.results.scores[0].metrics["accuracy"].value
    assert read_log(log.location).pass_hat_k[1] == pytest.approx(accuracy) == 2 / 3
    for trace in (log.location, log):
        assert check_trace(trace).summary == "1 of 3 runs stuck; 12 steps"
