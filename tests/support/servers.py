"""Loopback HTTP servers with stubbed responses."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from urllib.parse import urlsplit


@dataclass
class StubResponse:
    body: object = b""
    """Bytes, text, or a function that yields chunks."""
    status: int = 200
    headers: dict = field(default_factory=dict)


def build_redirect(location):
    return StubResponse(status=302, headers={"Location": location})


def stream_slowly():
    for _ in range(100):
        time.sleep(0.1)
        yield b" "


@dataclass
class RecordedRequest:
    target: str
    headers: dict
    received_at: float


class StubServer(ThreadingHTTPServer):
    """`routes` maps a path to a body, a StubResponse, a function of the request target, or a list of these.

    A list is served in order, and its last item repeats.
    """

    def __init__(self, host):
        super().__init__((host, 0), _Handler)
        self.host, self.origin = host, f"http://{host}:{self.server_address[1]}"
        self.routes, self.requests = {}, []
        self.fallback = StubResponse(status=404)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def server_bind(self):
        TCPServer.server_bind(self)  # the base class would do a reverse DNS lookup

    def add(self, path, route):
        self.routes[path] = route
        return self.origin + path

    def count_requests(self, path):
        return sum(urlsplit(request.target).path == path for request in self.requests)

    def get_response(self, target):
        route = self.routes.get(urlsplit(target).path, self.fallback)
        if isinstance(route, list):
            route = route.pop(0) if len(route) > 1 else route[0]
        if callable(route):
            route = route(target)
        return route if isinstance(route, StubResponse) else StubResponse(route)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.requests.append(RecordedRequest(self.path, dict(self.headers), time.monotonic()))
        response = self.server.get_response(self.path)
        body = response.body.encode() if isinstance(response.body, str) else response.body
        with suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in {"Content-Type": "text/html", **response.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in body() if callable(body) else [body]:
                self.wfile.write(chunk)
