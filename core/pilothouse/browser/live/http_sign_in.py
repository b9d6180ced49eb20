"""Lets the person at the helm answer a site's request for HTTP authentication.

No request waits for the person. The site's 401 is let through, and the answer asks for that address
again, with credentials that only its origin is given. Chromium then keeps them in the context's
memory, as it does after its own prompt.
"""

import asyncio
import ipaddress
import re
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urldefrag, urlsplit

import anyio
from playwright.async_api import Error, Response

from pilothouse.base.concurrency import spawn
from pilothouse.base.origins import origin_of
from pilothouse.browser import errors, isolated_world
from pilothouse.browser.logs import page_of
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.browser.tab import Tab
from pilothouse.protocol.state import SignInInfo

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_SCHEME = re.compile(rf"{_QUOTED}|(?:^|[,\n])\s*(basic|digest)(?=\s|,|$)", re.IGNORECASE)
_REALM = re.compile(rf"\brealm\s*=\s*({_QUOTED}|[^\s,]*)", re.IGNORECASE)
_REPEAT = "([url, method]) => fetch(url, { method, cache: 'no-store' }).then((it) => it.status)"
_ANSWER_SECONDS = 20
_RESTORE_SECONDS = 5


def read_challenge(header: str) -> tuple[str, str] | None:
    """Returns the scheme and realm that Chromium would choose from `WWW-Authenticate`, if any."""
    header = header[:4000]
    starts = {found[1].lower(): found.end() for found in _SCHEME.finditer(header) if found[1]}
    if not starts:
        return None
    scheme = "digest" if "digest" in starts else "basic"
    realm = found[1] if (found := _REALM.search(header, starts[scheme])) else ""
    return scheme, re.sub(r"\\(.)", r"\1", realm.removeprefix('"').removesuffix('"'))[:200]


async def allowing_sign_in(navigation: Awaitable[object]) -> None:
    """Awaits a navigation, for which a site's request to sign in is no failure."""
    try:
        await navigation
    except Error as error:
        if "ERR_INVALID_AUTH" not in error.message:
            raise


@dataclass(eq=False)
class _Challenge:
    info: SignInInfo
    response: Response
    cancelled: bool = False


class HttpSignIn:
    """Keeps each tab's unanswered request for a name and a password, during one take-over."""

    def __init__(
        self,
        browser: SessionBrowser,
        is_typing: Callable[[Tab], Awaitable[bool]],
        on_change: Callable[[], None],
    ) -> None:
        self._browser = browser
        self._is_typing = is_typing
        self._on_change = on_change
        self._challenges: dict[Tab, _Challenge] = {}
        self._seen: dict[Tab, Response | None] = {}
        self._listening = False
        self._answering = asyncio.Lock()

    @property
    def info(self) -> SignInInfo | None:
        """Describes the active tab's request. Its page may have loaded before the take-over."""
        challenge = self._of(self._browser.active) if self._browser.active else None
        return challenge.info if challenge and not challenge.cancelled else None

    def listen(self) -> None:
        """Also notes the requests of frames and scripts from now on."""
        if not self._listening:
            self._listening = True
            self._browser.context.on("response", self._on_response)

    def stop(self) -> None:
        if self._listening:
            self._listening = False
            self._browser.context.remove_listener("response", self._on_response)

    def require(self, id: str) -> SignInInfo:
        """Returns the open request if it has this id, or raises `ValueError`."""
        if not (info := self.info) or info.id != id:
            raise ValueError("The site is no longer asking you to sign in.")
        return info

    def cancel(self, id: str) -> None:
        """Closes the request. The tab asks no more until it loads a page."""
        for challenge in self._challenges.values():
            challenge.cancelled |= challenge.info.id == id
        self._on_change()

    async def answer(self, id: str, name: str, password: str) -> None:
        """Signs in, or raises `ValueError` and leaves the request open."""
        info, browser, tab = self.require(id), self._browser, self._browser.active
        assert tab
        if any(each.dialog for each in browser.tabs):  # that tab would never take the credentials
            raise ValueError("Answer the dialog in the other tab first.")
        challenge, browser.has_persons_sign_in = self._challenges[tab], True
        async with self._answering:
            try:
                with anyio.fail_after(_ANSWER_SECONDS):
                    await browser.context.set_http_credentials(
                        {"username": name, "password": password, "origin": info.origin}
                    )
                    refused = await _ask_again(challenge.response)
            finally:
                with anyio.move_on_after(_RESTORE_SECONDS, shield=True), suppress(Error):
                    await browser.context.set_http_credentials(browser.http_credentials or [])
        latest = self._of(tab)
        if latest is challenge and not refused:
            del self._challenges[tab]
        elif latest and (latest.info.origin, latest.info.realm) == (info.origin, info.realm):
            latest.info = info
            raise ValueError("The site did not accept that name and password.")
        self._on_change()

    async def finish(self) -> None:
        """Returns once no credentials are on offer, so that no step of the agent's meets them."""
        async with self._answering:
            pass

    def _of(self, tab: Tab) -> _Challenge | None:
        if self._seen.get(tab) is not tab.response:
            self._seen[tab] = tab.response
            self._challenges.pop(tab, None)
            if tab.response and (info := _describe(tab.response)):
                self._challenges[tab] = _Challenge(info, tab.response)
        return self._challenges.get(tab)

    def _on_response(self, response: Response) -> None:
        if not (info := _describe(response)):
            return
        page, request = page_of(response.request), response.request
        tab = next((each for each in self._browser.tabs if each.page is page), None)
        if not tab:
            return
        # As in a browser, a picture from another site, or a script's own sign-in, asks nothing.
        is_own_fetch = (
            request.resource_type in ("fetch", "xhr")
            and info.origin == origin_of(response.frame.url)
            and "authorization" not in request.headers
        )
        is_frame = request.is_navigation_request() and response.frame.parent_frame
        if (is_own_fetch or is_frame) and not self._of(tab):
            spawn(self._note_background(tab, tab.document, _Challenge(info, response)))
        self._on_change()

    async def _note_background(self, tab: Tab, document: int, challenge: _Challenge) -> None:
        """Keeps the request of a script or a frame, which can come in the middle of a password."""
        while_typing = await self._is_typing(tab)
        if self._listening and tab.document == document and not self._of(tab):
            challenge.info = challenge.info.model_copy(update={"while_typing": while_typing})
            self._challenges[tab] = challenge
            self._on_change()


def _describe(response: Response) -> SignInInfo | None:
    header = response.headers.get("www-authenticate", "") if response.status == 401 else ""
    if not (challenge := read_challenge(header)):
        return None
    scheme, realm = challenge
    address = urlsplit(response.url)
    exposed = scheme == "basic" and address.scheme == "http" and not _is_local(address.hostname)
    origin = origin_of(response.url)
    return SignInInfo(id=secrets.token_hex(4), origin=origin, realm=realm, in_the_clear=exposed)


def _is_local(host: str | None) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host or "").is_loopback
    return host == "localhost"


async def _ask_again(response: Response) -> bool:
    """Asks for a refused address again, with no body. Says whether it is refused once more."""
    request, frame = response.request, response.frame
    url = urldefrag(response.url).url
    if not request.is_navigation_request():
        method = "GET" if request.method == "GET" else "HEAD"
        return bool(await isolated_world.evaluate(frame, _REPEAT, [url, method]) == 401)
    try:
        # The same address with a fragment would only scroll.
        answer = await frame.goto(url, wait_until="commit")
    except Error as error:
        if errors.is_http_error(error) or errors.is_download(error):
            return "ERR_INVALID_AUTH" in error.message
        raise
    return bool(answer and answer.status == 401)
