"""Serves the hub's TCP port: pages and links, but only to callers who use the hub's own name."""

from functools import partial
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.routing import BaseRoute, Route, Router, WebSocketRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from pilothouse.features.links.address import WebAddress
from pilothouse.features.links.cdp_socket import cdp_route
from pilothouse.features.links.live_socket import LiveLinkRoutes
from pilothouse.features.links.registry import Links
from pilothouse.pipeline.core import Core


def _routes(core: Core) -> list[BaseRoute]:
    live = LiveLinkRoutes(core)
    return [
        cdp_route(core),
        Route("/assets/{name}", live.files.asset),
        Route("/live/{token}", partial(live.page, "live")),
        Route("/view/{token}", partial(live.page, "view")),
        Route("/live/{token}/", live.without_slash),
        Route("/view/{token}/", live.without_slash),
        WebSocketRoute("/live/{token}", partial(live.socket, "live")),
        WebSocketRoute("/view/{token}", partial(live.socket, "view")),
        *(route for feature in core.features for route in feature.web_routes()),
    ]


def web_app(core: Core) -> ASGIApp:
    """Builds the port's ASGI app, which checks each request's host and origin before routing."""
    router = Router(_routes(core), redirect_slashes=False)
    address = core.service(Links).address

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if not (reason := _refusal_reason(address, Headers(scope=scope))):
            await router({**scope, "path": _strip_prefix(address, scope["path"])}, receive, send)
        elif scope["type"] == "http":
            await PlainTextResponse(reason, 403)(scope, receive, send)
        else:
            await send({"type": "websocket.close"})  # before an accept, this is a 403

    return app


def _refusal_reason(address: WebAddress, headers: Headers) -> str | None:
    """Says why a request with these headers is refused, if it is."""
    host = headers.get("host", "")
    if not (address.is_own(f"http://{host}") or address.is_own(f"https://{host}")):
        return "The hub does not go by this name. Behind a proxy, set public_url under [web]."
    if "origin" in headers:
        return None if address.is_own(headers["origin"]) else "Other sites may not call the hub."
    # Images, scripts and prefetches come with no Origin. Other sites may only link or frame.
    foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    if "sec-purpose" in headers or (foreign and headers.get("sec-fetch-mode") != "navigate"):
        return "Other sites may not load from the hub."
    return None


def _strip_prefix(address: WebAddress, path: str) -> str:
    """Removes the public URL's path from a request's, since only some proxies do that."""
    rest = path.removeprefix(urlsplit(address.base_url).path)
    # Every route has two parts or more, which tells the prefix /live from the route /live/KEY.
    return rest if rest.startswith("/") and rest.count("/") > 1 else path
