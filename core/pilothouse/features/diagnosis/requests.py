"""Declares the verbs that list and show the requests of a session's pages."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import urldefrag

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import NextAction, invalid
from pilothouse.base.origins import origin_of
from pilothouse.browser.logs import NetworkEntry
from pilothouse.browser.matching import url_matches
from pilothouse.features.diagnosis import bodies
from pilothouse.features.diagnosis.console import CLEAR
from pilothouse.features.page.observe import excerpt
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Operand, Requires, unless_clearing, verb

# Maps Playwright's names for resource types to those of the DevTools protocol.
_TYPES = {
    name.lower(): name
    for name in (
        *("Document", "Stylesheet", "Image", "Media", "Font", "Script", "TextTrack", "XHR"),
        *("Fetch", "EventSource", "WebSocket", "Manifest", "Ping", "Other"),
    )
}


def _parse_types(text: str, _: Path) -> set[str]:
    names = {name.strip().lower() for name in text.split(",")}
    if unknown := names - _TYPES.keys():
        raise ValueError(f"{min(unknown)!r} is not one of {', '.join(_TYPES)}")
    return names


def _parse_statuses(text: str, _: Path) -> range:
    if match := re.fullmatch(r"([1-5])xx", text.lower()):
        return range(int(match[1]) * 100, int(match[1]) * 100 + 100)
    match = re.fullmatch(r"(\d{3})(?:-(\d{3}))?", text)
    if not (match and (codes := range(int(match[1]), int(match[2] or match[1]) + 1))):
        raise ValueError(f"expected a status like 200, 2xx or 400-499, not {text!r}")
    return codes


RESOURCE_TYPES = arg_types.ArgType(_parse_types)


def format_request(entry: NetworkEntry) -> str:
    """Describes a request in one line."""
    request = entry.request
    status = entry.failure or entry.status or "pending"
    return f"[{entry.id}] {request.method} {request.url} ({request.resource_type}) {status}"


def find_request(ctx: StepContext, id: str) -> NetworkEntry:
    """Returns the logged request with this id, if the agent may observe the page that made it."""
    entry = next((each for each in ctx.browser.logs.network if each.id == id), None)
    if entry is None:
        again = NextAction("list-requests", "See the requests' ids.", ("network", "requests"))
        raise invalid(f"The log holds no request {id}.", again)
    ctx.require(Permission(Effect.OBSERVE, origin_of(entry.page_url)))
    return entry


def _request_data(entry: NetworkEntry) -> dict[str, Any]:
    request, response = entry.request, entry.response
    facts: dict[str, Any] = {
        "requestId": entry.id,
        "url": request.url,
        "method": request.method,
        "resourceType": _TYPES.get(request.resource_type, "Other"),
        "timestamp": int(entry.at * 1000),
        "headers": request.headers,
    }
    if response:
        facts["status"], facts["responseHeaders"] = response.status, response.headers
        facts["mimeType"] = bodies.media_type(response.headers)
    return facts | ({"error": entry.failure} if entry.failure else {})


@verb(
    "network requests",
    Effect.OBSERVE,
    "List the requests of the session's pages, oldest first.",
    CLEAR,
    Flag(
        "--filter", "Only URLs that hold this text or match this glob.", arg_types.WORDS, "PATTERN"
    ),
    Flag("--type", "Only these kinds, such as xhr,fetch.", RESOURCE_TYPES, "TYPES"),
    Flag("--method", "Only this HTTP method.", arg_types.WORDS, "METHOD"),
    Flag(
        "--status",
        "Only this status: 200, 2xx or 400-499.",
        arg_types.ArgType(_parse_statuses),
        "STATUS",
    ),
    Flag("--current-origin", "Only requests to the page's origin."),
    Flag("--current-page", "The same as --current-origin."),
    Flag("--current-url", "Only requests for the page's URL."),
    requires=Requires.BROWSER,
    repeatable=True,
    page=unless_clearing,
)
async def list_requests(
    ctx: StepContext,
    clear: bool,
    filter: str | None,
    type: set[str] | None,
    method: str | None,
    status: range | None,
    current_origin: bool,
    current_page: bool,
    current_url: bool,
) -> Outcome:
    log = ctx.browser.logs.network
    if clear:
        log.clear()
        return Outcome({"cleared": True}, "Cleared the requests.")
    shown, masked = excerpt(ctx, log), ctx.session.redactor.text
    rows = [
        each
        for each in shown.entries
        if (not type or each.request.resource_type in type)
        and (not method or each.request.method.upper() == method.upper())
        and (not status or each.status in status)
        # The masked URL is matched, or a filter could reveal a secret letter by letter.
        and (not filter or url_matches(filter, masked(each.request.url)))
    ]
    details = {}
    if current_url or current_origin or current_page:
        part = (lambda url: urldefrag(url).url) if current_url else origin_of
        here, total = part(ctx.page.url), len(rows)
        rows = [each for each in rows if part(each.request.url) == here]
        details["networkRequestsPageFilter"] = {"matchedRows": len(rows), "totalRows": total}
    lines = [format_request(each) for each in rows] or ["No requests."]
    data = {"requests": [_request_data(each) for each in rows], "gaps": shown.gaps}
    return Outcome(data, "\n".join([*lines, *shown.gaps]), details)


@verb(
    "network request",
    Effect.OBSERVE,
    "Show one request with its headers and its text bodies.",
    Operand("id", arg_types.WORDS),
    requires=Requires.BROWSER,
    repeatable=True,
)
async def show_request(ctx: StepContext, id: str) -> Outcome:
    entry = find_request(ctx, id)
    data = _request_data(entry)
    data["headers"], data["responseHeaders"] = await bodies.headers_of(entry)
    if (sent := bodies.request_text(entry.request)) is not None:
        data["postData"] = sent
    try:
        body = data["responseBody"] = bodies.as_text(await bodies.response_body(entry))
    except bodies.NoBody as why:
        data["responseBodyOmitted"], body = str(why), f"(not shown: {why})"
    # As a mapping, a header is masked by its name whatever its value looks like.
    headers = ctx.session.redactor.data([data["headers"], data["responseHeaders"]])
    request_headers, response_headers = (
        "\n".join(f"{k}: {v}" for k, v in each.items()) for each in headers
    )
    parts = {
        "Request headers": request_headers,
        "Request body": sent,
        "Response headers": response_headers,
        "Response body": body,
    }
    blocks = [f"{title}\n{text}" for title, text in parts.items() if text]
    return Outcome(data, "\n\n".join([format_request(entry), *blocks]))
