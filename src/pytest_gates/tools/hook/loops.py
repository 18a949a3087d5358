"""Telling an agent that it is going round in circles.

The steps are taken from the events. A transcript may lag behind, and not every agent has one.
"""

import json
from hashlib import sha256
from typing import Any

from pytest_gates.core.config.loading import load_config
from pytest_gates.core.errors import GatesError
from pytest_gates.core.masking import mask_data, tagged
from pytest_gates.loop.traces.gate import trace_verdict
from pytest_gates.tools.hook import wording
from pytest_gates.tools.hook.events import Event, Reply
from pytest_gates.tools.hook.store import Store

_MAX_STEPS = 60
_MAX_CHARACTERS = 20_000


def with_loop(reply: Reply, event: Event) -> Reply:
    """Record the event, and add to the reply if its step closes a loop."""
    store = Store(event.folder, event.session)
    store.make_folder()
    log = store.file.with_suffix(".steps")
    call = event.call
    if not call:
        log.write_bytes(b"")  # To repeat a step because the user asks for it is no loop.
        return reply

    step = {"tool": call.tool, "arguments": _brief(call.arguments), "result": _brief(call.result)}
    with log.open("a", encoding="ascii") as file:
        file.write(json.dumps(step) + "\n")
    steps = [json.loads(line) for line in log.read_bytes().splitlines()[-_MAX_STEPS:]]

    options = load_config(event.folder).stagnation
    try:
        loops = [remark for remark in trace_verdict(steps, options).remarks if remark.advice]
    except GatesError:  # Such as steps that are all of ignored tools.
        return reply
    if not loops:
        return reply

    # So the agent hears of it again only after as many repeats again.
    log.write_bytes(b"")
    return reply._replace(feedback=f"{reply.feedback}\n\n{wording.going_round(loops[-1])}".strip())


def _brief(value: Any) -> Any:
    """A long value as its start and a hash, which is equal only where the whole is."""
    value = mask_data(value, hide=tagged)
    text = json.dumps(value)
    if len(text) <= _MAX_CHARACTERS:
        return value
    digest = sha256(text.encode()).hexdigest()
    return f"{text[:200]} {digest}"
