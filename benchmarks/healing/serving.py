"""One origin whose content can be changed, as a site's is by a release."""

import mimetypes
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

STATIC = {f"/static/{each.name}": each for each in (Path(__file__).parent / "static").iterdir()}


class Handler(BaseHTTPRequestHandler):
    """Serves the scene as HTML at every path, except those of the static files."""

    def do_GET(self):
        if file := STATIC.get(self.path):
            self.answer(file.read_bytes(), mimetypes.guess_type(file)[0])
        else:
            self.answer(self.server.scene.encode(), "text/html; charset=utf-8")

    def answer(self, body, kind, status=200):
        static = self.path.startswith("/static/")
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Cache-Control", "max-age=3600" if static else "no-store")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(handler=Handler):
    """Yields a function that puts a scene on show and returns the origin."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def show(scene):
            server.scene = scene
            return f"http://127.0.0.1:{server.server_port}"

        try:
            yield show
        finally:
            server.shutdown()
