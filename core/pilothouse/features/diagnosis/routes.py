"""Declares the verbs that block requests, or answer them in the server's place."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from playwright.async_api import Error, Request, Route

from pilothouse.base.effects import Effect
from pilothouse.base.failures import invalid
from pilothouse.base.origins import EVERY_ORIGIN, is_site, origin_of
from pilothouse.browser.logs import is_for_tab, page_of
from pilothouse.browser.matching import url_matches
from pilothouse.browser.owner import PageRequest
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.features.diagnosis.requests import RESOURCE_TYPES
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Operand, Requires, Values, verb
from pilothouse.sessions.session import Session, Viewer

ROUTE_LIMIT = 100
_CODE_SOURCE = "routes"  # this module's entry among the browser's sources of agent code
# No other handler uses this pattern, so `unroute` with it removes only ours.
_EVERY_URL = re.compile("(?:routed)?")
_MEDIA_TYPES = {"document": "text/html", "script": "text/javascript", "stylesheet": "text/css"}
# A body can be a script, so the operator is shown all of it, and where it will be served.
_PATTERN = arg_types.ArgType(arg_types.WORDS.read, role="code")
_BODY = arg_types.ArgType(
    lambda text, folder: text and arg_types.CODE.read(text, folder), privacy="secret", role="code"
)


@dataclass(frozen=True)
class Mock:
    """Says what a route does with the requests that it matches."""

    body: str | None  # None: the request is blocked
    allow_origin: str | None
    types: set[str] | None


@dataclass
class Routes:
    """Holds a browser's routes, oldest first."""

    by_pattern: dict[str, Mock] = field(default_factory=dict)

    def find(self, request: Request) -> Mock | None:
        """Returns the mock of the newest route that matches the request."""
        for pattern, mock in reversed(self.by_pattern.items()):
            right_type = not mock.types or request.resource_type in mock.types
            if right_type and (pattern == "*" or url_matches(pattern, request.url)):
                return mock
        return None


async def _handle_request(
    session: Session, browser: SessionBrowser, route: Route, request: Request
) -> None:
    """Blocks or answers a request if a route matches it, and otherwise lets it go on."""
    # During a take-over the person gets the real site, and no pattern is tested on their requests.
    mock = browser.state_for(Routes).find(request) if session.visible_to(Viewer.AGENT) else None
    with suppress(Error):  # the tab may be gone by now
        if mock is None or not _may_mock(browser, request):
            await route.fallback()
        elif mock.body is None:
            await route.abort("blockedbyclient")
        else:
            await route.fulfill(
                body=mock.body,
                content_type=f"{_media_type(request, mock.body)}; charset=utf-8",
                # Without this header, Playwright lets every origin read the body.
                headers={
                    "access-control-allow-origin": mock.allow_origin or origin_of(request.url),
                    "access-control-allow-credentials": str(bool(mock.allow_origin)).lower(),
                },
            )


def _may_mock(browser: SessionBrowser, request: Request) -> bool:
    """Says whether a route may take the request.

    A mocked request never reaches the navigation guard, so one that the guard would stop is passed
    on to the guard.
    """
    if not is_site(origin_of(request.url)):
        return False
    if browser.options.attached and page_of(request) not in [t.page for t in browser.tabs]:
        return False  # the tabs of the browser's owner get the real site
    tab = "some tab" if is_for_tab(request) else None
    page_request = PageRequest(request.url, request.method, tab, request.is_navigation_request())
    return browser.check_request(page_request) is None


def _media_type(request: Request, body: str) -> str:
    if request.resource_type not in ("script", "stylesheet"):
        with suppress(ValueError, RecursionError):
            json.loads(body)
            return "application/json"
    return _MEDIA_TYPES.get(request.resource_type, "text/plain")


def _normalize(raw: Values) -> None:
    if bool(raw["abort"]) == (raw["body"] is not None):
        raise ValueError("give either --abort or --body")
    if raw["abort"] and raw["allow_origin"]:
        raise ValueError("--allow-origin goes with --body")


def _parse_origin(text: str, _: object) -> str:
    if text != "*" and not is_site(origin_of(text)):
        raise ValueError(f"expected an origin like https://example.com, or *, not {text!r}")
    return text if text == "*" else origin_of(text)


@verb(
    "network route",
    Effect.CODE,
    "Block or answer the requests whose URL holds a text or matches a glob. The newest route wins.",
    Operand("pattern", _PATTERN),
    Flag("--abort", "Make them fail."),
    Flag("--body", "Answer them with this text and status 200.", _BODY, "TEXT"),
    Flag(
        "--allow-origin",
        "Let this other origin read the body.",
        arg_types.ArgType(_parse_origin),
        "ORIGIN",
    ),
    Flag("--resource-type", "Only these kinds, such as xhr,fetch.", RESOURCE_TYPES, "TYPES"),
    normalize=_normalize,
    requires=Requires.BROWSER,
    origin=lambda values, page: EVERY_ORIGIN,
    title="Block the requests that match line 1, or answer them with what follows it",
)
async def add_route(
    ctx: StepContext,
    pattern: str,
    abort: bool,
    body: str | None,
    allow_origin: str | None,
    resource_type: set[str] | None,
) -> Outcome:
    browser = ctx.browser
    routes = browser.state_for(Routes).by_pattern
    if len(routes) >= ROUTE_LIMIT and pattern not in routes:
        raise invalid(f"A session takes {ROUTE_LIMIT} routes at most. Remove some first.")
    if not routes:
        await browser.context.route(_EVERY_URL, partial(_handle_request, ctx.session, browser))
    browser.code_sources.add(_CODE_SOURCE)
    routes.pop(pattern, None)
    routes[pattern] = Mock(body, allow_origin, resource_type)
    treatment = "blocked" if abort else "answered with that body"
    return Outcome({"routed": pattern}, f"Requests that match {pattern} will be {treatment}.")


@verb(
    "network unroute",
    Effect.INTERACT,
    "Remove the route with this pattern, or all routes.",
    Operand("pattern", arg_types.WORDS, optional=True),
    requires=Requires.BROWSER,
)
async def remove_route(ctx: StepContext, pattern: str | None) -> Outcome:
    routes = ctx.browser.state_for(Routes).by_pattern
    if pattern and pattern not in routes:
        raise invalid(f"There is no route {pattern}. The routes are: {', '.join(routes) or 'none'}")
    removed = [pattern] if pattern else list(routes)
    for each in removed:
        del routes[each]
    if not routes:
        await ctx.browser.context.unroute(_EVERY_URL)
        ctx.browser.end_code_source(_CODE_SOURCE)
    text = f"Removed: {', '.join(removed)}" if removed else "There were no routes."
    return Outcome({"unrouted": pattern or "all"}, text)
