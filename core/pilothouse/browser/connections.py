"""Stops the connections that CDP's Fetch domain never sees: WebSocket, WebTransport and WebRTC.

Chromium itself takes the blocked WebSocket addresses offline, which also silences the sockets that
are open. It has no such switch for the other two, nor one that is in time for an empty popup or a
shared worker, so a script guards the constructors as well.
"""

import base64
import codecs
import itertools
import json
import re
import secrets
from contextlib import AsyncExitStack, suppress

from playwright.async_api import CDPSession, Error

from pilothouse.base.origins import Blocklist, OriginPattern, is_loopback_site, origin_of
from pilothouse.browser.cdp_channel import Channel, Message
from pilothouse.browser.scripts import call_script
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.browser.targets import NO_BODIES, Command, Target, TargetWatcher, has_documents

_UNTHROTTLED = {"latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}
_PAUSE_BEFORE_SCRIPT: list[Command] = [
    ("Debugger.enable", {}),
    ("Debugger.setInstrumentationBreakpoint", {"instrumentation": "beforeScriptExecution"}),
]
_SOCKET_SCHEMES = {"http": ["ws"], "https": ["wss"], "*": ["ws", "wss"]}
# A page can see the name under which the script takes a new list, but not the key to it.
_NAME, _KEY = f"_{secrets.token_hex(8)}", secrets.token_hex(16)
_AWAIT_FILTER = f"for(let t=Date.now();!self.{_NAME}&&Date.now()-t<2e4;)debugger;self.{_NAME}();"
_STRICT = re.compile(rb"""(?:\s|//[^\n]*+|/\*.*?\*/)*+(["'])use strict\1""", re.DOTALL)
_versions = itertools.count(1)


class ConnectionFilter:
    """Applies one blocklist to one session's connections.

    For another list, start a new filter and close this one.
    """

    def __init__(
        self, session: SessionBrowser, cdp: CDPSession, blocklist: Blocklist, *, offline: bool
    ) -> None:
        """Prepares the rules.

        The list's exceptions override Playwright's offline mode, so `offline` repeats that.
        """
        self.blocklist = blocklist
        self.offline = offline
        self.watcher = TargetWatcher(session, cdp, self._commands, self._on_message)
        self._session = session
        self._cdp = cdp
        self._exit = AsyncExitStack()
        entries = [(each, blocks) for each, blocks in blocklist.entries if each.scheme != "file"]
        self._conditions = [
            {"urlPattern": url, "offline": blocks or offline, **_UNTHROTTLED}
            for pattern, blocks in entries
            for url in _socket_urls(pattern)
        ]
        rules = [(_regex(pattern), blocks) for pattern, blocks in entries]
        arguments = json.dumps([_NAME, _KEY, next(_versions), rules, bool(session.place)])[1:-1]
        self._source = call_script("browser/js/filter-connections.js", "globalThis", arguments)
        self._evaluation: Command = (
            "Runtime.evaluate",
            {"expression": self._source, "disableBreaks": True},
        )

    async def start(self) -> None:
        if not self._session.options.attached:  # where the context holds other people's tabs
            # Playwright lets an empty popup run without waiting for the watcher.
            added = await self._session.context.add_init_script(self._source)
            self._exit.push_async_exit(added)
        self._exit.push_async_callback(self.watcher.close)
        await self.watcher.start()

    async def close(self) -> None:
        with suppress(Error):
            await self._exit.aclose()

    async def prepare_shared_worker(self, paused: Message) -> bool:
        """Says whether a paused request is for a shared worker's script, and prepares for that.

        If it is, the caller must pass the response to `delay_worker`.
        """
        await self.watcher.settled()
        target = self.watcher.find(paused.get("networkId", ""))
        if not (target and target["type"] == "shared_worker"):
            return False
        if is_loopback_site(origin := origin_of(target["url"])):
            # A script that was rewritten counts as the internet's, which may not call this machine.
            default = self._session.options.persistent or self._session.options.attached
            where = {} if default else {"browserContextId": target["browserContextId"]}
            for name in ("loopback-network", "local-network"):
                grant = {"permission": {"name": name}, "setting": "granted", "origin": origin}
                with suppress(Error):  # an older Chromium has no such restriction
                    await self._cdp.send("Browser.setPermission", grant | where)
        return True

    def _commands(self, target: Target, starting: bool) -> list[Command]:
        conditions = {"matchedNetworkConditions": self._conditions}
        offline = ("Network.emulateNetworkConditionsByRule", conditions)
        if has_documents(target):
            source = {"source": self._source, "runImmediately": True}
            return [offline, ("Page.enable", {}), ("Page.addScriptToEvaluateOnNewDocument", source)]
        # A worker that is starting gets WebTransport only just before its first statement.
        # Playwright may resume it between any two of these commands. With the pause set first,
        # either the pause comes before that statement or the evaluation comes after it.
        pause = _PAUSE_BEFORE_SCRIPT if starting else []
        return [("Network.enable", NO_BODIES), offline, *pause, self._evaluation]

    def _on_message(self, target: Target, method: str, event: Message) -> list[Command]:
        if method != "Debugger.paused":
            return []
        return [*self._commands(target, False), ("Debugger.disable", {})]


async def delay_worker(channel: Channel, paused: Message) -> None:
    """Answers the paused response for a shared worker's script with one that awaits the filter.

    Playwright starts such a worker without waiting for other debuggers.
    """
    request, status = {"requestId": paused["requestId"]}, paused.get("responseStatusCode", 0)
    if not 200 <= status < 300:
        await channel.call("Fetch.continueRequest", request)
        return
    reply = await channel.call("Fetch.getResponseBody", request)
    body = base64.b64decode(reply["body"]) if reply["base64Encoded"] else reply["body"].encode()
    body = re.sub(rb"\A#!", b"//", body.removeprefix(codecs.BOM_UTF8))
    strict = b'"use strict";' if _STRICT.match(body) else b""
    body = strict + _AWAIT_FILTER.encode() + body
    outdated = ("content-length", "content-encoding")
    response = {
        "responseCode": status,
        "responseHeaders": [
            h for h in paused["responseHeaders"] if h["name"].lower() not in outdated
        ],
        "body": base64.b64encode(body).decode(),
    }
    await channel.call("Fetch.fulfillRequest", request | response)


def _socket_urls(pattern: OriginPattern) -> list[str]:
    """Lists the WebSocket addresses that a pattern covers, in the syntax of URLPattern."""
    hosts = [host.replace(":", r"\:") for host in pattern.hosts]
    hosts += [f"{host}." for host in hosts if host[-1] not in "*]"]
    schemes = _SOCKET_SCHEMES[pattern.scheme]
    return [f"{scheme}://{host}:{pattern.port}/*" for scheme in schemes for host in hosts]


def _regex(pattern: OriginPattern) -> str:
    """Converts a pattern to a regular expression for origins that state their port."""
    scheme, port, *hosts = (
        re.escape(part).replace(r"\*", ".*")
        for part in (pattern.scheme, pattern.port, *pattern.hosts)
    )
    return rf"^{scheme}://({'|'.join(hosts)})\.?:{port}$"
