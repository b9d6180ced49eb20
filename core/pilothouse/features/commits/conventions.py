"""Lists the requests of widely used software that look like changes, and are none."""

import re
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from pilothouse.browser.outgoing import SOCKET
from pilothouse.features.commits.payload import Payload


@dataclass(frozen=True)
class _Convention:
    method: str
    path: str  # a pattern for its end
    field: tuple[str, str] | None = None  # a name that the request has, and a pattern for its value
    unless: str = ""  # the name of a field with which it does act


_CONVENTIONS = (
    # Django's admin and WordPress first show a page that asks.
    _Convention("POST", "/", ("action", "delete_selected"), unless="post"),
    _Convention("GET", r"/wp-admin/users\.php", ("action", "delete")),
    # Jupyter copies a file as it is opened, and TiddlyWiki saves which tiddlers are open.
    _Convention("POST", "/api/contents/.+/checkpoints"),
    _Convention("PUT", r"/tiddlers/\$:/StoryList"),
    # GraphQL's two socket protocols end a subscription.
    _Convention(SOCKET, "graphql.*", ("type", "stop|complete"), unless="payload"),
    # A grid of ASP.NET turns its page, or sorts.
    _Convention("POST", "", ("__EVENTARGUMENT", r"(Page|Sort)\$.+")),
)


# Analytics, error reports and bot checks, as patterns for the host and the start of the path.
_COLLECTORS = re.compile(
    r"([\w-]+\.)*(google-analytics\.com|googletagmanager\.com|doubleclick\.net|clarity\.ms"
    r"|nr-data\.net|ingest(\.\w+)?\.sentry\.io|i\.posthog\.com|api2?\.amplitude\.com"
    r"|api\.segment\.io|api-js\.mixpanel\.com|hotjar\.io|browser-intake-datadoghq\.(com|eu)"
    r"|bat\.bing\.com|px\.ads\.linkedin\.com|challenges\.cloudflare\.com)/"
    r"|www\.facebook\.com/tr\b|plausible\.io/api/event|www\.google\.com/recaptcha/|[^/]+/cdn-cgi/"
)


def is_harmless_by_convention(payload: Payload) -> bool:
    if _COLLECTORS.match(payload.url.partition("://")[2][:300]):
        return True
    return any(
        each.method == payload.method
        and re.search(f"{each.path}$", unquote(urlsplit(payload.url).path)[-500:])
        and (not each.field or _has(payload, *each.field))
        and not any(name.partition(".")[0] == each.unless for name, _ in payload.fields if name)
        for each in _CONVENTIONS
    )


def _has(payload: Payload, wanted: str, pattern: str) -> bool:
    return any(name == wanted and re.fullmatch(pattern, value) for name, value in payload.fields)
