"""Stands in for Anthropic's, OpenAI's and Google's APIs: logs each request, and answers "Done.".

First it makes the tool calls in the file CALLS, if there is one, taking a line for each answer:
{"name": TOOL, "input": ARGUMENTS}. Usage: scripted_model.py LOG CALLS
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from uuid import uuid4

Json = dict[str, object]

LOG, CALLS = map(Path, sys.argv[1:])
USAGE = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
MESSAGE = {"id": "m", "type": "message", "role": "assistant"}


def next_call(request: Json) -> Json | None:
    # Clients also ask for titles and the like, with no tools.
    if not request.get("tools") or not CALLS.exists():
        return None
    first, _, rest = CALLS.read_text().partition("\n")
    CALLS.write_text(rest)
    return json.loads(first) if first else None


def anthropic(call: Json | None) -> list[Json]:
    block: Json = {"type": "text", "text": ""}
    delta: Json = {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": uuid4().hex, "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["input"])}
    message = {**MESSAGE, "id": uuid4().hex, "model": "scripted", "content": [], "usage": USAGE}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": USAGE},
        {"type": "message_stop"},
    ]


def openai(call: Json | None) -> list[Json]:
    item: Json = {**MESSAGE, "content": [{"type": "output_text", "text": "Done."}]}
    if call:
        item = {"type": "function_call", "call_id": uuid4().hex, "arguments": json.dumps(call.pop("input")), **call}
    return [
        {"type": "response.created", "response": {"id": "r"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r", "usage": USAGE}},
    ]


def google(call: Json | None) -> list[Json]:
    part = {"functionCall": {"name": call["name"], "args": call["input"]}} if call else {"text": "Done."}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


APIS = {"/v1/messages": anthropic, "/v1/responses": openai, ":streamGenerateContent": google}


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        api = next((api for end, api in APIS.items() if self.path.split("?")[0].endswith(end)), None)
        if api is None:
            self.send_error(404)
            return
        with LOG.open("ab") as log:
            log.write(body + b"\n")
        events = api(next_call(json.loads(body)))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
