"""Serves the bundled page, and writes what is posted to /NAME into NAME.json.

python server.py BUNDLE PORT
"""

import sys
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Handler(SimpleHTTPRequestHandler):
    def do_POST(self) -> None:
        draft = Path("draft")
        draft.write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
        draft.replace(f"{Path(self.path).name}.json")
        self.send_response(HTTPStatus.NO_CONTENT)
        self.end_headers()


bundle, port = sys.argv[1:]
ThreadingHTTPServer(("127.0.0.1", int(port)), partial(Handler, directory=bundle)).serve_forever()
