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
    field: tuple[str, str] | None = None  # a name and a value that the request has
    unless: str = ""  # the name of a field with which it does act


_CONVENTIONS = (
    # Django's admin and WordPress first show a page that asks.
    _Convention("POST", "/", ("action", "delete_selected"), unless="post"),
    _Convention("GET", r"/wp-admin/users\.php", ("action", "delete")),
    # Jupyter copies a file as it is opened, and TiddlyWiki saves which tiddlers are open.
    _Convention("POST", "/api/contents/.+/checkpoints"),
    _Convention("PUT", r"/tiddlers/\$:/StoryList"),
    # GraphQL's two socket protocols end a subscription.
    _Convention(SOCKET, "graphql.*", ("type", "stop"), unless="payload"),
    _Convention(SOCKET, "graphql.*", ("type", "complete"), unless="payload"),
)


def is_harmless_by_convention(payload: Payload) -> bool:
    return any(
        each.method == payload.method
        and re.search(f"{each.path}$", unquote(urlsplit(payload.url).path)[-500:])
        and (not each.field or each.field in payload.fields)
        and not any(name.partition(".")[0] == each.unless for name, _ in payload.fields if name)
        for each in _CONVENTIONS
    )
