"""The least that an MCP client can be, so that its own time does not blur the servers'."""

import itertools
import json
import subprocess


class Server:
    def __init__(self, command, env, folder):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(command, env=env, cwd=folder, **pipes)
        self._ids = itertools.count(1)
        client = {"name": "benchmark", "version": "1"}
        self._ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._send({"method": "notifications/initialized"})

    def call(self, tool, **arguments):
        """The text of a call that must succeed."""
        succeeded, text = self.attempt(tool, **arguments)
        if not succeeded:
            raise RuntimeError(f"{tool} failed: {text}")
        return text

    def attempt(self, tool, **arguments):
        """Whether a call succeeded, and its text."""
        result = self._ask("tools/call", name=tool, arguments=arguments)
        text = "\n".join(part.get("text", "") for part in result["content"])
        return not result.get("isError"), text

    def close(self):
        self.process.stdin.close()
        self.process.wait(30)

    def _ask(self, method, **params):
        id = next(self._ids)
        self._send({"id": id, "method": method, "params": params})
        replies = map(json.loads, self.process.stdout)
        return next(reply for reply in replies if reply.get("id") == id)["result"]

    def _send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()
