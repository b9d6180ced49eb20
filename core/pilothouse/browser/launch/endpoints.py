"""Reads and masks the addresses of running browsers. Any part after the port may be a token."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

from platformdirs import user_config_path

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.origins import host_of, is_site, origin_of
from pilothouse.browser.launch.chrome_profiles import BROWSERS
from pilothouse.redaction import MASK

USUAL_PORTS = (9222, 9229)
_ATTACHING = "attaching to "


def read_endpoint(text: str) -> str:
    """Returns the URL that a port or a URL stands for. The error never quotes the text."""
    text = text.strip()
    if re.fullmatch(r"[0-9]{1,5}", text) and 0 < int(text) < 2**16:
        return f"http://127.0.0.1:{int(text)}"
    # Playwright knows other schemes, which read profiles or start a browser.
    shape = re.fullmatch(r"(?i)(wss?|https?)(://[^\s\\]+)", text)
    if shape and text.isprintable() and is_site(site_of(url := shape[1].lower() + shape[2])):
        return url.removesuffix("/") if _is_bare(url) else url
    raise ValueError("expected a port from 1 to 65535, or a ws, wss, http or https URL")


def site_of(endpoint: str) -> str:
    """Returns an endpoint's origin, as that of a web page on the same port."""
    return origin_of(re.sub(r"(?i)^ws", "http", endpoint))


def address_of(endpoint: str) -> str:
    """Returns an endpoint's host and port, which are safe to show."""
    return host_of(site_of(endpoint))


def mask_endpoint(text: str) -> str:
    """Returns a port or a URL as it was typed, but with any part that may be a token masked."""
    try:
        read_endpoint(text := text.strip())
    except ValueError:
        return MASK
    if text.isdigit() or _is_bare(text):
        return text
    return f"{text.partition(':')[0]}://{address_of(text)}/{MASK}"


def permission_to_attach(endpoint: str | None) -> Permission:
    """Returns the permission to attach to an endpoint or, with None, to use `--auto-connect`."""
    where = site_of(endpoint) if endpoint else "the browser that --auto-connect finds"
    return Permission(Effect.LAUNCH, subject=_ATTACHING + where)


def attached_site(permission: Permission) -> str:
    """Returns the site in a permission to attach, or "" for any other permission."""
    return (
        permission.subject.removeprefix(_ATTACHING)
        if permission.subject.startswith(_ATTACHING)
        else ""
    )


def likely_endpoints() -> list[str]:
    """Lists where a browser of this user may be listening, the surest first."""
    found = []
    for browser in BROWSERS:
        with suppress(OSError, ValueError):
            port, path = (user_config_path() / browser / "DevToolsActivePort").read_text().split()
            if port.isdigit() and path.startswith("/"):
                found.append(read_endpoint(f"ws://127.0.0.1:{port}{path}"))
    return [*found, *(read_endpoint(str(port)) for port in USUAL_PORTS)]


def _is_bare(url: str) -> bool:
    parts = urlsplit(url)
    return parts.path in ("", "/") and not (parts.query or parts.fragment or "@" in parts.netloc)
