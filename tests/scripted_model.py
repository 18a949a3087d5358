"""A model that answers from a script, and the command that talks to it.

Run as `python scripted_model.py FOLDER COMMAND...` in a new network namespace. `script.json` in
the folder maps each prompt to its replies, so that a subagent has replies of its own. A reply is
a text, or a tool's name and arguments. Each request is added to `requests.jsonl`.
"""

import fcntl
import itertools
import json
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

# Any port is free, as the namespace is new.
ADDRESS = ("127.0.0.1", 8642)
URL = "http://{}:{}".format(*ADDRESS)
DONE = "Done."

_SET_INTERFACE_FLAGS = 0x8914
_UP = 1


def anthropic_events(reply, key):
    if isinstance(reply, str):
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": reply}
        reason = "end_turn"
    else:
        block = {"type": "tool_use", "id": f"toolu_{key}", "name": reply["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply["arguments"])}
        reason = "tool_use"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{key}", "type": "message", "role": "assistant", "model": "scripted"}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def responses_events(reply, key):
    item = {"id": f"item_{key}"}
    if isinstance(reply, str):
        content = [{"type": "output_text", "text": reply}]
        item |= {"type": "message", "role": "assistant", "content": content}
    elif isinstance(reply["arguments"], str):
        item |= {"type": "custom_tool_call", "call_id": f"call_{key}"}
        item |= {"name": reply["name"], "input": reply["arguments"]}
    else:
        item |= reply | {"type": "function_call", "call_id": f"call_{key}"}
        item["arguments"] = json.dumps(reply["arguments"])
    yield {"type": "response.created", "response": {"id": f"resp_{key}"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"resp_{key}"}}


def chat_events(reply, key):
    if isinstance(reply, str):
        delta, reason = {"content": reply}, "stop"
    else:
        function = {"name": reply["name"], "arguments": json.dumps(reply["arguments"])}
        call = {"index": 0, "id": f"call_{key}", "type": "function", "function": function}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    choice = {"index": 0, "delta": {"role": "assistant"} | delta, "finish_reason": reason}
    chunk = {"id": f"chat_{key}", "object": "chat.completion.chunk", "created": 0}
    yield chunk | {"model": "scripted", "choices": [choice]}


def gemini_events(reply, key):
    if isinstance(reply, str):
        part = {"text": reply}
    else:
        part = {"functionCall": {"name": reply["name"], "args": reply["arguments"]}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    yield {"candidates": [candidate], "responseId": f"resp_{key}"}


PROTOCOLS = {
    "/messages": anthropic_events,
    "/responses": responses_events,
    "/chat/completions": chat_events,
    ":streamGenerateContent": gemini_events,
}


class Model(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(ADDRESS, Handler)
        self.script = json.loads((folder / "script.json").read_text("utf-8"))
        self.log = folder / "requests.jsonl"
        self.keys = itertools.count(1)
        self.lock = threading.Lock()

    def reply_to(self, request):
        # With no tools on offer, it is an errand such as finding a title.
        if not request.get("tools"):
            return DONE
        text = json.dumps(request)
        # The main agent's prompt comes first, as its history also holds the subagent's.
        prompt = next((prompt for prompt in self.script if prompt in text), None)
        with self.lock, self.log.open("a", encoding="utf-8") as log:
            log.write(json.dumps({"prompt": prompt, "request": request}) + "\n")
            replies = self.script.get(prompt)
            return replies.pop(0) if replies else DONE


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        """Standard error is the agent's."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        path = self.path.partition("?")[0]
        ending = next(filter(path.endswith, PROTOCOLS), None)
        if ending is None:
            self.send_error(404)
            return
        reply = self.server.reply_to(json.loads(body))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in PROTOCOLS[ending](reply, next(self.server.keys)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())


def main(folder, *command):
    interfaces = [name for _, name in socket.if_nameindex()]
    if interfaces != ["lo"]:
        sys.exit(f"refusing to run with a network: {interfaces}")
    # A new namespace has its loopback down.
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    with Model(Path(folder)) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
