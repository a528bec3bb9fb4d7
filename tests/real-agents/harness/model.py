"""A model on loopback that makes a fixed list of tool calls and records all that it is sent."""

import json
import threading
from collections.abc import Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer

from .wire import Call, Wire, stream

# Every run has a network namespace of its own, so the port is always free.
ADDRESS = ("127.0.0.1", 8099)
URL = f"http://{ADDRESS[0]}:{ADDRESS[1]}"


class Model(HTTPServer):
    def __init__(self, wire: Wire, calls: Iterator[tuple[str, Call]]) -> None:
        """Takes each call, with its id, only when the agent asks for it."""
        super().__init__(ADDRESS, Handler)
        self.wire = wire
        self.calls = calls
        self.requests: list[str] = []
        self.results: dict[str, str] = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def saw(self, text: str) -> bool:
        """Looks at whole requests, since mentions and context arrive outside tool results."""
        return any(text in request for request in self.requests)

    def answer(self, path: str, body: str) -> str | None:
        self.requests.append(body)
        if not path.partition("?")[0].endswith(self.wire.endpoint):
            return None
        request = json.loads(body)
        for call_id, result in self.wire.results(request):
            self.results.setdefault(call_id, json.dumps(result))
        end_of_turn = (f"end_{len(self.requests)}", None)
        # A request that offers no tools is a side job, such as naming the conversation.
        call_id, call = next(self.calls, end_of_turn) if request.get("tools") else end_of_turn
        return stream(self.wire, call, call_id)


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        reply = self.server.answer(self.path, body)
        if reply is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(reply.encode())

    def log_message(self, format: str, *args: object) -> None:
        """Stays quiet: the requests are kept instead."""
