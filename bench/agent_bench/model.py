"""A model on loopback that plays prepared replies and records what it is asked."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .dialects import Reply

_TURN_PATHS = ("/v1/chat/completions", "/v1/responses")


@dataclass(frozen=True)
class Request:
    body: bytes
    arrived: float
    """When its last byte was read. The reply is ready, so this is also when that leaves."""


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.requests: list[Request] = []
        self._replies: Iterator[Reply] = iter(())

    def play(self, replies: list[Reply]) -> None:
        self.requests = []
        self._replies = iter(replies)

    def answer(self, body: bytes) -> Reply | None:
        self.requests.append(Request(body, time.perf_counter()))
        return next(self._replies, None)


@contextmanager
def serving() -> Iterator[ScriptedModel]:
    with ScriptedModel() as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: ScriptedModel
    protocol_version = "HTTP/1.1"
    # Nagle's algorithm would hold each body back for 40 ms after its headers.
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self.send_error(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path not in _TURN_PATHS:
            self.send_error(HTTPStatus.NOT_FOUND)
        elif (reply := self.server.answer(body)) is None:
            self.send_error(HTTPStatus.BAD_REQUEST, "The script is over")
        else:
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", reply.content_type)
            self.send_header("Content-Length", str(len(reply.body)))
            self.end_headers()
            self.wfile.write(reply.body)

    def handle(self) -> None:
        # An agent that exits resets the connection that it kept open.
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Writing a line for each request would be timed."""
