"""A loopback port that notes all that arrives on it, over TCP or UDP, in any protocol."""

import base64
import hashlib
import re
import socketserver
import threading
from contextlib import ExitStack, contextmanager, suppress

SOCKET = "new Promise(r => {{ s = new {}('ws://{}/{}'); s.onopen = s.onerror = e => r(e.type) }})"

_WEBSOCKET_GUID = b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
_OK = b"HTTP/1.1 204 No Content\r\nAccess-Control-Allow-Origin: *\r\nConnection: close\r\n\r\n"
_UPGRADE = b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"


class Listener:
    def __init__(self):
        self.port = 0
        self.heard = set()  # HTTP paths without their slash, "tcp", "udp" or "message"

    @property
    def host(self):
        return f"127.0.0.1:{self.port}"


@contextmanager
def listening():
    listener = Listener()

    class Stream(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(ConnectionError):
                if not (sent := self.request.recv(65536)):
                    return
                path = re.match(rb"[A-Z]+ /(\S*) HTTP", sent)
                listener.heard.add(path[1].decode() if path else "tcp")
                if not (key := re.search(rb"Sec-WebSocket-Key: (\S+)", sent)):
                    self.request.sendall(_OK)
                    return
                proof = base64.b64encode(hashlib.sha1(key[1] + _WEBSOCKET_GUID).digest())
                self.request.sendall(_UPGRADE + b"Sec-WebSocket-Accept: %s\r\n\r\n" % proof)
                if self.request.recv(65536).startswith(b"\x81"):
                    listener.heard.add("message")

    class Datagram(socketserver.BaseRequestHandler):
        def handle(self):
            listener.heard.add("udp")

    class Streams(socketserver.ThreadingTCPServer):
        daemon_threads, request_queue_size = True, 128

    with ExitStack() as stack:
        datagrams = None
        while not datagrams:
            streams = stack.enter_context(Streams(("127.0.0.1", 0), Stream))
            listener.port = streams.server_address[1]
            with suppress(OSError):  # the port is free for TCP, and may be taken for UDP
                datagrams = socketserver.UDPServer(streams.server_address, Datagram)
        stack.enter_context(datagrams)
        for server in (streams, datagrams):
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            stack.callback(server.shutdown)
        yield listener


def reaches(agent, listener, name):
    """Whether a fetch and a WebSocket get there. The two must agree."""
    agent.value(f"fetch('http://{listener.host}/fetch-{name}').then(String, String)")
    agent.value(SOCKET.format("WebSocket", listener.host, f"socket-{name}"))
    fetched, connected = (f"{kind}-{name}" in listener.heard for kind in ("fetch", "socket"))
    assert fetched == connected, listener.heard
    return fetched
