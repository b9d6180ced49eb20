"""Loopback stand-ins for the services that Apprise sends to."""

import email
import email.policy
import json
import socketserver
import threading
from collections import defaultdict
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Services:
    """Takes `json://`, `ntfy://` and `mailto://` notices, and keeps them by path or topic."""

    def __init__(self):
        self.got = defaultdict(list)
        self.status = defaultdict(lambda: 200)  # None: it never answers
        self.mail = []
        self.closing = threading.Event()
        self.port = self.mail_port = 0

    def json_url(self, name):
        return f"json://127.0.0.1:{self.port}/{name}?rto=600"

    def ntfy_url(self, topic):
        return f"ntfy://127.0.0.1:{self.port}/{topic}?mode=private"

    def mail_url(self):
        return f"mailto://127.0.0.1:{self.mail_port}?from=hub@example.test&to=me@example.test"


@contextmanager
def serving_notices():
    services = Services()

    class Web(BaseHTTPRequestHandler):
        def do_POST(self):
            notice = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            name = notice.get("topic") or self.path.strip("/")
            status = services.status[name]
            services.got[name].append(notice | {"headers": dict(self.headers)})
            if status is None:
                services.closing.wait()
                return
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps({"error": name, "code": status * 100 + 1}).encode())

        def log_message(self, *_):
            pass

    class Mail(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"220 ready\r\n")
            for line in self.rfile:
                if line.upper().startswith(b"DATA"):
                    self.wfile.write(b"354 go on\r\n")
                    sent = b"".join(iter(self.rfile.readline, b".\r\n"))
                    services.mail.append(email.message_from_bytes(sent, policy=email.policy.SMTP))
                self.wfile.write(b"250 ok\r\n")

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Web) as web,
        socketserver.ThreadingTCPServer(("127.0.0.1", 0), Mail) as mail,
    ):
        services.port, services.mail_port = web.server_port, mail.server_address[1]
        for server in (web, mail):
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield services
        finally:
            services.closing.set()
            web.shutdown()
            mail.shutdown()
