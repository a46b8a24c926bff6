"""Stands in for Anthropic's and OpenAI's APIs: logs each request, and answers "Done."."""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

Event = dict[str, object]

USAGE = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
MESSAGE = {"id": "m", "type": "message", "role": "assistant"}

ANTHROPIC: list[Event] = [
    {"type": "message_start", "message": {**MESSAGE, "model": "scripted", "content": [], "usage": USAGE}},
    {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
    {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "Done."}},
    {"type": "content_block_stop", "index": 0},
    {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": USAGE},
    {"type": "message_stop"},
]
OPENAI: list[Event] = [
    {"type": "response.created", "response": {"id": "r"}},
    {"type": "response.output_item.done", "item": {**MESSAGE, "content": [{"type": "output_text", "text": "Done."}]}},
    {"type": "response.completed", "response": {"id": "r", "usage": USAGE}},
]


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        events = {"/v1/messages": ANTHROPIC, "/v1/responses": OPENAI}.get(self.path.split("?")[0])
        if events is None:
            self.send_error(404)
            return
        with open(sys.argv[1], "ab") as log:
            log.write(body + b"\n")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
