"""The pages that every tool is given, on loopback."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FORM = """<h1>Harbour office</h1>
<nav><a href="/form">Berths</a> <a href="/rows/10">Fleet</a></nav>
<label>Vessel <input id=vessel></label>
<button onclick="result.textContent = 'Booked for ' + vessel.value">Book</button>
<p id=result></p>"""


def table(rows):
    body = "".join(
        f'<tr><td>{n}<td><a href="/vessel/{n}">Vessel {n}</a><td>Berth {n % 40}'
        "<td><button>Edit</button>"
        for n in range(1, rows + 1)
    )
    return f"<h1>Fleet</h1><table><tr><th>No.<th>Name<th>Berth<th>Action{body}</table>"


def editable_table(rows):
    body = "".join(
        f'<tr><td>{n}<td><a href="/vessel/{n}">Vessel {n}</a><td><input aria-label="Berth">'
        "<td><button onclick=book(this)>Book</button>"
        for n in range(1, rows + 1)
    )
    return f"""<h1>Fleet</h1><p role=status id=result>Nothing is booked</p>
<table><tr><th>No.<th>Name<th>Berth<th>Action{body}</table>
<script>function book(button) {{
  result.textContent = "Booked " + button.closest("tr").querySelector("input").value;
}}</script>"""


TABLES = {"/rows": table, "/editable": editable_table}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        kind, _, rows = self.path.rpartition("/")
        html = TABLES[kind](int(rows)) if kind in TABLES else FORM
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(f"<!doctype html><title>Harbour</title>{html}".encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
