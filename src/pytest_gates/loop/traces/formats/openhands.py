"""OpenHands events: actions, and the observations that they cause."""

from pytest_gates.core.errors import GatesError
from pytest_gates.loop.traces.items import Item, first_of, item_at, result_of, without, word_at
from pytest_gates.loop.traces.trace import Run, TraceFormat

_NO_STEPS = {
    "message",
    "system",
    "recall",
    "finish",
    "reject",
    "null",
    "start",
    "initialize",
    "change_agent_state",
    "agent_state_changed",
    "condense",
    "condensation",
    "condensation_request",
}
# What the model thought of a call, and whether it was confirmed, do not change what it does.
_NOT_ARGUMENTS = ("thought", "confirmation_state", "security_risk")
_SDK_RESULTS = ("ObservationEvent", "AgentErrorEvent", "UserRejectObservation")


class OpenHands(TraceFormat):
    name = "OpenHands"

    def start(self) -> None:
        self._delegates: list[Run] = []

    def recognises(self, item: Item) -> bool:
        if "history" in item:
            return "instance_id" in item
        if "action" in item:
            return "args" in item and item.keys().isdisjoint(("observation", "result", "output"))
        return "observation" in item and "content" in item

    def read(self, item: Item) -> None:
        if "history" in item:
            self._read_task(item)
            return
        # A delegate's result ends its run, and goes to the agent that asked for it.
        if word_at(item, "observation") == "delegate":
            del self._delegates[-1:]
        if self._delegates:
            self.trace.enter(self._delegates[-1])
        if "action" in item:
            self._read_action(item)
        else:
            self._read_observation(item)

    def _read_task(self, task: Item) -> None:
        run = self.trace.start_run(task["instance_id"])
        run.ended_at_cap = "maximum iteration" in str(task.get("error")).lower()
        history = task["history"] or []
        if not isinstance(history, list):
            raise GatesError("`history` should be a list of events")
        for entry in history:
            # Early versions wrote each action and its observation as a pair.
            self.trace.read(entry if isinstance(entry, list) else [entry])
        self._delegates.clear()

    def _read_action(self, event: Item) -> None:
        action, arguments = word_at(event, "action"), item_at(event, "args")
        if action == "message":
            self.trace.add_talk(event.get("source", "agent"), arguments.get("content"))
        if action in _NO_STEPS:
            return

        notes = () if action == "think" else _NOT_ARGUMENTS
        batch = item_at(event, "tool_call_metadata", "model_response").get("id")
        self.trace.add_step(event.get("id"), action, without(event["args"], *notes), batch)
        if action == "delegate":
            agent = f"{arguments.get('agent')} {event.get('id')}"
            self._delegates.append(self.trace.start_run(self.trace.run.task, agent=agent))

    def _read_observation(self, event: Item) -> None:
        run, kind, extras = self.trace.run, word_at(event, "observation"), item_at(event, "extras")
        if "maximum iteration" in str(extras.get("reason")):
            run.ended_at_cap = True
        if kind in _NO_STEPS:
            return

        content = event["content"]
        code = item_at(extras, "metadata").get("exit_code", extras.get("exit_code"))
        # -1 is a command that is still running.
        failed = kind == "error" or str(content).startswith("ERROR:") or code not in (None, -1, 0)
        refused = kind == "user_rejected"
        run.answer(event.get("cause"), content, failed=failed, was_refused=refused)


class OpenHandsSdk(TraceFormat):
    """The events of OpenHands 1, which say their class in `kind`."""

    def recognises(self, item: Item) -> bool:
        return "source" in item and str(item.get("kind")).endswith(
            ("Event", "Observation", "Condensation", "CondensationRequest")
        )

    def read(self, item: Item) -> None:
        run, kind, call_id = self.trace.run, item["kind"], item.get("tool_call_id")
        if kind == "MessageEvent":
            self.trace.add_talk(item["source"], item_at(item, "llm_message").get("content"))
        elif kind == "ActionEvent":
            # An action that was not valid is null, and only the model's call is left.
            arguments = item.get("action") or item_at(item, "tool_call").get("arguments")
            self.trace.add_call({**item, "arguments": arguments}, item.get("llm_response_id"))
        elif kind in _SDK_RESULTS:
            observation = item_at(item, "observation")
            other = first_of(item, "observation", "error", "rejection_reason")
            result = result_of(observation.get("content") or other)
            failed = kind == "AgentErrorEvent" or observation.get("is_error")
            refused = kind == "UserRejectObservation"
            run.answer(call_id, result, failed=failed, was_refused=refused)
        elif call_id:
            raise GatesError(f"holds a call in an OpenHands event of the unknown kind {kind!r}")
