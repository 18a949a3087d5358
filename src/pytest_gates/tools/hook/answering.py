"""From an agent's payload to our reply. Whatever goes wrong, the agent carries on."""

import json
import os
from pathlib import Path

from pytest_gates.code.scan.kinds import CODE_SUFFIXES, is_script
from pytest_gates.core import console
from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.reading import MEGABYTE
from pytest_gates.core.masking import mask_data
from pytest_gates.core.words import shorten
from pytest_gates.tools.hook.dialects import (
    COPILOT,
    CURSOR,
    DIALECTS,
    EDIT_TOOLS,
    read_event,
    sender_of,
    write_reply,
)
from pytest_gates.tools.hook.events import Event, Json, Reply, native

MAX_EVENT_BYTES = 100 * MEGABYTE


def answer(data: bytes, installed_for: str | None, *, watches_loops: bool) -> None:
    dialect = DIALECTS[installed_for or "claude"]
    event = Event("abort", "", "", Path())
    try:
        payload = _payload(data)
        dialect = sender_of(payload)
        event = read_event(dialect, payload)
        with console.prints_to_stderr():
            # An agent that runs another's hooks beside its own is answered only through its own.
            if installed_for == "claude" and dialect in (CURSOR, COPILOT):
                from pytest_gates.tools.hook.settings import is_installed

                if is_installed(event.folder, dialect):
                    return
            reply = _reply(event, watches_loops=watches_loops)
    except GatesError as error:
        reply = Reply(notice=f"gates hook could not check: {error.problems[0]}")
    except (Exception, SystemExit) as error:
        reply = Reply(
            notice=f"gates hook crashed, and checked nothing: {shorten(repr(error), 300)}"
        )
    if reply.notice:
        console.tell(reply.notice)
    output = write_reply(dialect, event, reply)
    if output:
        console.emit(json.dumps(mask_data(output, spare_code=True)) + "\n")


def _payload(data: bytes) -> Json:
    if len(data) > MAX_EVENT_BYTES:
        raise GatesError(f"the event is over the limit of {MAX_EVENT_BYTES // MEGABYTE} MB")
    try:
        payload = json.loads(data)
    except RecursionError:
        raise GatesError("the event is nested too deeply") from None
    except ValueError as error:
        raise GatesError(f"the event is not JSON: {error}") from error
    if not isinstance(payload, dict):
        raise GatesError("the event is not a JSON object")
    if not isinstance(payload.get("hook_event_name", ""), str):
        raise GatesError("the event's `hook_event_name` is not a text")
    return payload


def _reply(event: Event, *, watches_loops: bool) -> Reply:
    files = _edited_code(event)
    reply = Reply()
    if files or event.kind in ("start", "stop"):
        from pytest_gates.tools.hook import replies

        reply = replies.reply_to(event, files)
    if watches_loops and event.kind in ("start", "tool"):
        from pytest_gates.tools.hook import loops

        reply = loops.with_loop(reply, event)
    return reply


def _edited_code(event: Event) -> list[Path]:
    call = event.call
    # `str_replace_editor` also views files, which does no harm: nothing is told twice.
    if not call or call.failed or call.tool not in EDIT_TOOLS:
        return []
    # Unlike `Path.is_file`, this says no to a name that the system cannot hold.
    named = filter(os.path.isfile, (event.folder / native(path) for path in call.paths))
    files = map(Path.resolve, named)
    return [file for file in files if file.suffix in CODE_SUFFIXES or is_script(str(file))]
