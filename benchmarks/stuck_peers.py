"""Other tools' loop detectors, for stuck_runs.py. Each gets the steps of a run as we read them."""

import json
import os
from collections.abc import Callable, Iterator
from functools import partial
from types import SimpleNamespace

from pytest_gates.loop.traces.trace import Run

Detector = Callable[[Run], bool]

# Neither may send anything, or fetch a list of prices.
os.environ.update(
    DEEPEVAL_TELEMETRY_OPT_OUT="1",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    OPENHANDS_SUPPRESS_BANNER="1",
    LOG_LEVEL="ERROR",
)


def deepeval_rows() -> Iterator[tuple[str, Detector]]:
    yield "deepeval, defaults", deepeval_flags
    for repeats in range(2, 9):
        # In strict mode any one of its signs fails a run.
        flags = partial(deepeval_flags, strict_mode=True, repetition_threshold=repeats)
        yield f"deepeval, strict, {repeats} repeats", flags


def openhands_rows() -> Iterator[tuple[str, Detector]]:
    yield "OpenHands, defaults", openhands_flags
    for repeats, alternating in ((3, 6), (3, 4), (2, 6), (2, 4), (2, 3)):
        flags = partial(
            openhands_flags, action_observation=repeats, alternating_pattern=alternating
        )
        yield f"OpenHands, {repeats} repeats, {alternating} alternating", flags


PEERS = {"deepeval": deepeval_rows, "openhands": openhands_rows}


def deepeval_flags(run: Run, **settings: object) -> bool:
    from deepeval.metrics import AgentLoopDetectionMetric
    from deepeval.test_case import LLMTestCase

    spans = [
        {"type": "tool", "name": step.tool, "input": step.arguments, "output": step.result}
        for step in run.steps
    ]
    case = LLMTestCase(input="task", actual_output="done")
    # This is where its @observe leaves a trace.
    case._trace_dict = {"type": "agent", "name": "agent", "children": spans}
    metric = AgentLoopDetectionMetric(async_mode=False, **settings)
    metric.measure(case, _show_indicator=False)
    return not metric.is_successful()


def openhands_flags(run: Run, **settings: int) -> bool:
    """Ask after each step, as OpenHands does while its agent runs."""
    from openhands.sdk.conversation.stuck_detector import StuckDetector
    from openhands.sdk.conversation.types import StuckDetectionThresholds
    from openhands.sdk.event import ActionEvent, ObservationEvent

    events: list[object] = []
    state = SimpleNamespace(active_branch=lambda limit: events[-limit:])
    detector = StuckDetector(state, StuckDetectionThresholds(**settings))
    turn = 0
    for step in run.steps:
        # It looks no further back than the user's last message.
        if step.turn != turn:
            events.clear()
            turn = step.turn
        # It only compares actions and observations, so plain values can stand for them.
        action = json.dumps(step.arguments, sort_keys=True, default=str)
        names = {"id": "", "timestamp": "", "tool_name": step.tool}
        events.append(ActionEvent.model_construct(action=action, thought=[], **names))
        events.append(ObservationEvent.model_construct(observation=step.result, **names))
        if detector.is_stuck():
            return True
    return False
