import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.harness.site import in_background


class Site(ThreadingHTTPServer):
    """A loopback server that answers from `routes` and notes every request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.routes = {}
        self.requests = []
        self.closing = threading.Event()

    @property
    def paths(self):
        return [path for path, _ in self.requests]

    def serve(self, path, body, content_type="text/html", status=200, **headers):
        """The path `*` answers whatever no other route does."""

        def answer(handler):
            handler.send_response(status)
            for name, value in {"content_type": content_type, **headers}.items():
                handler.send_header(name.replace("_", "-"), value)
            handler.end_headers()
            handler.wfile.write(body.encode() if isinstance(body, str) else body)

        self.routes[path] = answer

    def redirect(self, path, target, **headers):
        self.serve(path, "", status=302, location=target, **headers)

    def trickle(self, path):
        """Never finishes, yet never pauses for long."""

        def answer(handler):
            handler.send_response(200)
            handler.end_headers()
            while not self.closing.wait(0.02):
                handler.wfile.write(b"x")

        self.routes[path] = answer

    def handle_error(self, request, client_address):
        """A reader that hangs up at one of its limits is expected."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        answer = self.server.routes.get(self.path) or self.server.routes.get("*")
        if answer:
            answer(self)
        else:
            self.send_error(404)

    def log_message(self, *_):
        pass


@pytest.fixture
def docs():
    with Site() as site, in_background(site):
        yield site
        site.closing.set()
