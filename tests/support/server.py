"""A web server on loopback whose replies the test decides."""

import json
import socket
import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Reply:
    body: object = b""  # text, bytes, JSON data, or an iterator of chunks
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    query: dict
    headers: object
    time: float
    connection: socket.socket


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        parts = urlsplit(self.path)
        path, query = unquote(parts.path), dict(parse_qsl(parts.query))
        request = Request(path, query, self.headers, time.monotonic(), self.connection)
        self.server.requests.append(request)
        reply = self.server.routes.get(path, Reply("not found", 404))
        if callable(reply):
            reply = reply(request)
        self._send(reply if isinstance(reply, Reply) else Reply(reply))

    def _send(self, reply):
        body, headers = reply.body, {"Content-Type": "text/html"}
        if isinstance(body, dict | list):
            body, headers = json.dumps(body), {"Content-Type": "application/json"}
        if isinstance(body, str):
            body = body.encode()
        if isinstance(body, bytes):
            body, headers["Content-Length"] = [body], len(body)
        else:
            headers["Connection"] = "close"
        self.send_response(reply.status)
        for name, value in (headers | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in body:
            self.wfile.write(chunk)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """`routes` maps a path to a body, a Reply, or a function from a Request to either."""

    request_queue_size = 64

    def __init__(self, routes=None, host="127.0.0.1", tls=None):
        super().__init__((host, 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.routes = dict(routes or {})
        self.requests = []
        self.origin = f"{'https' if tls else 'http'}://{host}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def url(self, path="/"):
        return self.origin + path

    def paths(self):
        return [request.path for request in self.requests]

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # the crawler hangs up on purpose
            super().handle_error(request, client_address)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
