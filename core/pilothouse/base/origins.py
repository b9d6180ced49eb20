"""Completes the URLs that agents type, finds their origins, and matches origins with patterns."""

import ipaddress
import re
import socket
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from urllib.parse import urlsplit

BLANK = "about:blank"
FILE = "file://"
OPAQUE = "null"
EVERY_ORIGIN = "*"  # for what reaches all sites at once, such as an init script

_DEFAULT_PORTS = {"http": 80, "https": 443}
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_LOOPBACK = re.compile(r"(([\w-]+\.)*localhost|127(\.\d+){3}|\[::1\])([:/?#]|$)", re.IGNORECASE)
_PATTERN = re.compile(
    r"(?:(?P<scheme>https?|\*)://)?(?P<host>\*|(?:\*\.)?[\w-]+(?:\.[\w-]+)*\.?|\[[0-9a-f:]+\])"
    r"(?::(?P<port>\d+|\*))?/?"
)


def complete_url(typed: str) -> str:
    """Add the scheme that was left out, and drop what a browser's URL parser would drop."""
    url = re.sub(r"[\t\r\n]", "", typed).strip("".join(map(chr, range(33))))
    if not url:
        raise ValueError("the URL is empty")
    if match := _SCHEME.match(url):
        url = match[1].lower() + url[len(match[1]) :]
    elif url.startswith(("/", ".")):
        raise ValueError(f"{url!r} is not a whole URL; add its site, or file:// for a file")
    else:
        url = ("http://" if _LOOPBACK.match(url) else "https://") + url
    if scheme_of(url) in _DEFAULT_PORTS and origin_of(url) == OPAQUE:
        raise ValueError(f"{url!r} has no valid host and port")
    return url


def scheme_of(url: str) -> str:
    return url.partition(":")[0].lower()


def origin_of(url: str) -> str:
    """Return a URL's normalized origin, or `FILE`, `BLANK` or `OPAQUE` if it has no site."""
    scheme = scheme_of(url)
    if scheme == "blob":
        return origin_of(url[len("blob:") :].replace("blob:", ""))
    if scheme == "file":
        return FILE
    if scheme in ("", "about", "chrome-error"):
        return BLANK
    try:
        # Browsers read a backslash as a slash, so http://a\@b is a request to a.
        parts = urlsplit(url.replace("\\", "/"))
        host, port = _ascii_host(parts.hostname or ""), parts.port
    except ValueError:
        return OPAQUE
    if scheme not in _DEFAULT_PORTS or not host:
        return OPAQUE
    host = f"[{host}]" if ":" in host else host
    return f"{scheme}://{host}" + ("" if port in (None, _DEFAULT_PORTS[scheme]) else f":{port}")


def host_of(url: str) -> str:
    """Return a URL's host, with any port that is not the default, or its origin if it has none."""
    origin = origin_of(url)
    return origin.partition("://")[2] or origin


def is_site(origin: str) -> bool:
    """Whether this is an http or https origin."""
    return origin.startswith(("http://", "https://"))


def is_loopback_site(origin: str) -> bool:
    """Whether an origin is written as localhost, 127.x.x.x or [::1]."""
    return bool(_LOOPBACK.match(origin.partition("://")[2]))


def is_loopback(host: str) -> bool:
    """Whether a connection to this host name or address stays on this machine."""
    host = host.removesuffix(".")
    if host == "localhost" or host.endswith(".localhost"):
        return True
    try:
        # inet_aton also knows the short forms that a resolver accepts, such as 127.1.
        address = ipaddress.ip_address(host if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return False
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def _ascii_host(host: str) -> str:
    if len(host) > 1024:  # the encoder takes quadratic time to refuse it
        raise ValueError("the host is too long")
    return host.rstrip(".").encode("idna").decode()


@dataclass(frozen=True)
class OriginPattern:
    """Matches origins by scheme, host and port, each of which may be `*`.

    `example.com` is that host on any scheme and port; `*.example.com` adds its subdomains.
    """

    scheme: str
    host: str
    port: str

    @classmethod
    def parse(cls, text: str) -> "OriginPattern":
        """Parse a pattern as a person writes it, or raise `ValueError`."""
        text = text.strip().lower()
        if text in ("file://", "file:"):
            return cls("file", "*", "*")
        if not (match := _PATTERN.fullmatch(text)):
            raise ValueError(
                f"{text!r} is not an origin pattern; write it without a path, like "
                "'https://example.com', '*.example.com' or 'localhost:*'"
            )
        scheme = match["scheme"] or "*"
        port = match["port"] or str(_DEFAULT_PORTS.get(scheme, "*"))
        return cls(scheme, _ascii_host(match["host"]), port)

    def __str__(self) -> str:
        """Write the pattern so that `parse` reads it back."""
        if self.scheme == "file":
            return FILE
        scheme = "" if self.scheme == "*" else f"{self.scheme}://"
        is_usual = self.port == str(_DEFAULT_PORTS.get(self.scheme, "*"))
        return scheme + self.host + ("" if is_usual else f":{self.port}")

    @property
    def hosts(self) -> list[str]:
        """The host as globs. `*.example.com` needs two, as that glob misses `example.com`."""
        return [self.host, self.host[2:]] if self.host.startswith("*.") else [self.host]

    def overlap(self, other: "OriginPattern") -> "OriginPattern | None":
        """Return the pattern of the origins that both match, or None if there are none."""
        parts = []
        for mine, theirs in zip(astuple(self), astuple(other), strict=True):
            if not (_covers(mine, theirs) or _covers(theirs, mine)):
                return None
            parts.append(theirs if _covers(mine, theirs) else mine)
        return OriginPattern(*parts)

    def matches(self, origin: str) -> bool:
        if not is_site(origin):
            everything = self == EVERYWHERE
            return everything or (self.scheme == "file" and origin == FILE)
        parts = urlsplit(origin)
        host = parts.hostname or ""
        domain = self.host.removeprefix("*.").strip("[]")
        return (
            self.scheme in ("*", parts.scheme)
            and self.port in ("*", str(parts.port or _DEFAULT_PORTS[parts.scheme]))
            and (domain in ("*", host) or (self.host[0] == "*" and host.endswith("." + domain)))
        )


EVERYWHERE = OriginPattern("*", "*", "*")


def _covers(wide: str, narrow: str) -> bool:
    return wide in ("*", narrow) or (wide.startswith("*.") and f".{narrow}".endswith(wide[1:]))


@dataclass(frozen=True)
class Blocklist:
    """Lists patterns, each with whether it blocks. The first match decides; no match allows."""

    entries: tuple[tuple[OriginPattern, bool], ...] = ()

    @classmethod
    def of(cls, entries: Iterable[tuple[OriginPattern, bool]]) -> "Blocklist":
        """Build a list without its trailing allow entries, so one that blocks nothing is empty."""
        kept = list(entries)
        while kept and not kept[-1][1]:
            kept.pop()
        return cls(tuple(kept))

    @property
    def blocked(self) -> list[OriginPattern]:
        return [pattern for pattern, blocks in self.entries if blocks]

    def within(self, allowed: list[OriginPattern]) -> "Blocklist":
        """Return this list, extended to block whatever is not `allowed`."""
        entries = [
            (overlap, blocks)
            for pattern, blocks in (*self.entries, (EVERYWHERE, False))
            for overlap in map(pattern.overlap, allowed)
            if overlap
        ]
        return Blocklist((*entries, (EVERYWHERE, True)))
