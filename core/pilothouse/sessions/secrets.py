"""Shares a session's private values with the hub's store, by the sites that the session visits."""

import ipaddress
import secrets
from collections.abc import Collection
from contextlib import suppress
from urllib.parse import urlsplit

from pilothouse.base.failures import Failure
from pilothouse.base.origins import FILE, is_site, origin_of
from pilothouse.redaction import PrivateValues
from pilothouse.redaction.typed import MaskScope
from pilothouse.storage.secret_store import SecretStore

_MAX_LATER_SITES = 16


def site_of(url: str) -> str:
    """Returns the site whose masks apply to a URL: its domain, or a host's address and port.

    The domain is a guess that errs on the wide side, which only masks more.
    """
    origin = origin_of(url)
    if not is_site(origin):
        return "local files" if origin == FILE else ""
    address = urlsplit(origin)
    labels = (address.hostname or "").split(".")
    with suppress(ValueError):
        ipaddress.ip_address(address.hostname or "")
        return address.netloc
    if len(labels) == 1:
        return address.netloc
    under_registry = len(labels[-1]) == 2 and labels[-2] in ("ac", "co", "com", "gov", "net", "org")
    return ".".join(labels[-3 if under_registry else -2 :])


class SessionSecrets:
    """Stores a session's private values by site, and loads those of the sites that it visits.

    A value is stored under the site where it was typed. A rare one is also stored under the next
    sites that the session goes to, since a sign-in or a payment often ends on another site, which
    may show it.
    """

    def __init__(self, store: SecretStore | None) -> None:
        self.private = PrivateValues()
        self.released: set[str] = set()  # fields whose marks are to come off their pages
        self._store = store
        self._id = secrets.token_hex(8)
        self._url = ""
        self._visited: set[str] = set()
        self._shared_with: list[str] = []  # the sites that get this session's values
        self._sites_left = 0  # how many more sites may be added
        if store:
            self.private.on_change = self._on_typing
            store.listeners[self] = SessionSecrets._on_store_change

    def load_masks(self, url: str) -> None:
        """Loads the stored masks of a URL's site. Raises if they cannot be read."""
        if self._store and (site := site_of(url)) and site not in self._visited:
            has_masks = self._store.values(site)
            self._visited.add(site)
            if has_masks:
                self._inherit()

    def note_url(self, url: str) -> None:
        """Notes that the active tab shows this URL."""
        if url == self._url:
            return
        self._url, site = url, site_of(url)
        if site and site != self.private.site:
            self.private.site = site
            with suppress(Failure):  # the request for the page is what fails
                self.load_masks(url)
            if self._sites_left and site not in self._shared_with:
                self._sites_left -= 1
                self._shared_with.append(site)
                self._share()

    def note_browser_gone(self) -> None:
        """Notes that the browser has gone. The values stay masked, and spread no further."""
        self._sites_left = 0

    def release(self, fields: Collection[str], sources: Collection[str]) -> None:
        """Stops masking the values from `sources`, and has the marks taken off `fields`."""
        if fields:
            self.released.update(fields)
            released = self.private.release(sources)
            for site in self._visited if self._store else ():
                assert self._store
                self._store.forget(site, released)

    async def save(self) -> None:
        if self._store:
            await self._store.save()

    def _on_typing(self) -> None:
        if self.private.site and self.private.site not in self._shared_with:
            self._shared_with.append(self.private.site)
        self._sites_left = _MAX_LATER_SITES
        self._share()

    def _share(self) -> None:
        """Writes the session's values to the store, under each site that gets them."""
        assert self._store
        values = self.private.lasting
        for site in self._shared_with:
            own = [v for v in values if v.site == site or v.scope is MaskScope.ANYWHERE]
            with suppress(Failure):  # a file that cannot be read is not written over
                self._store.put(site, self._id, own)

    def _on_store_change(self, site: str) -> None:
        if site in self._visited:
            self._inherit()

    def _inherit(self) -> None:
        """Masks the values that other sessions have stored for the visited sites."""
        assert self._store
        groups = [self._store.values(site, but=self._id) for site in sorted(self._visited)]
        self.private.inherit(value for group in groups for value in group)
