"""Binds the hub's TCP port, and recognises the URLs that lead to it."""

import socket
from contextlib import suppress
from urllib.parse import urlsplit

from pilothouse.base.concurrency import ChangeSignal
from pilothouse.base.failures import Category, Failure
from pilothouse.base.origins import OriginPattern, is_loopback, is_site, origin_of
from pilothouse.config.reloader import LiveConfig

_EVERY_INTERFACE = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class WebAddress:
    """The address of the hub's TCP port, which is not bound until a link or a phone needs it."""

    def __init__(self, config: LiveConfig, changes: ChangeSignal) -> None:
        self.listener: socket.socket | None = None  # the hub serves it once it is there
        self.usual_port = 0  # tried first if the config leaves the port open
        self._config = config
        self._changes = changes
        self._local = ""
        self._bound_host = ""

    @property
    def base_url(self) -> str:
        return self._config.settings.web.public_url or self._local

    @property
    def stays_on_loopback(self) -> bool:
        """Whether the config has the port listen for this machine alone."""
        host = self._config.settings.web.host.strip("[]")
        return host not in _EVERY_INTERFACE and is_loopback(host)

    @property
    def is_outdated(self) -> bool:
        """Whether the port is bound, and the config now names another host or port."""
        if not self.listener:
            return False
        web = self._config.settings.web
        return web.host != self._bound_host or web.port not in (0, self.listener.getsockname()[1])

    def bind(self) -> None:
        """Starts listening, unless the port is bound already."""
        if self.listener:
            return
        web = self._config.settings.web
        host = web.host.strip("[]")
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            with suppress(OSError):
                port = web.port or self.usual_port
                self.listener = socket.create_server((host, port), family=family)
            self.listener = self.listener or socket.create_server((host, web.port), family=family)
        except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded
            cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
            raise Failure(
                Category.UPSTREAM_ERROR,
                f"The hub cannot listen on {host}, port {web.port}: {cause}. The operator can "
                "free that port, or change `host` or `port` under [web] in config.toml.",
            ) from None
        self._bound_host = web.host
        host = _EVERY_INTERFACE.get(host, host)
        host = f"[{host}]" if ":" in host else host
        self._local = f"http://{host}:{self.listener.getsockname()[1]}"
        self._changes.notify()

    def patterns(self) -> list[OriginPattern]:
        """Returns patterns that match every URL that `is_own` accepts.

        They match more than that, because a loopback host has many names.
        """
        public, local = (
            _host_and_port(self._config.settings.web.public_url or ""),
            _host_and_port(self._local),
        )
        endpoints = [public, local and ("*", local[1])]
        return [OriginPattern("*", host, str(port)) for host, port in filter(None, endpoints)]

    def is_own(self, url: str) -> bool:
        """Says whether a URL leads to this port.

        The port answers to these names only, and agents are kept from exactly these.
        """
        if not (endpoint := _host_and_port(url)):
            return False
        if endpoint == _host_and_port(self._config.settings.web.public_url or ""):
            return True
        local = _host_and_port(self._local)
        return local is not None and (
            endpoint == local or (endpoint[1] == local[1] and is_loopback(endpoint[0]))
        )


def _host_and_port(url: str) -> tuple[str, int] | None:
    if not is_site(origin := origin_of(url)):
        return None
    parts = urlsplit(origin)
    return parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)
