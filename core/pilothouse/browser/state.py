"""A context's cookies and storage as one document, which is also the format of state files."""

import json
from pathlib import Path
from typing import Any, Literal

from playwright.async_api import Error, Page
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from pilothouse.browser import errors
from pilothouse.browser.browsing import LIST_TABS, Browsing
from pilothouse.browser.databases import read_databases
from pilothouse.browser.scripts import script
from pilothouse.browser.tab import Tab
from pilothouse.concurrency import spawn
from pilothouse.failures import NextAction, invalid, refused
from pilothouse.origins import BLANK, is_site, origin_of

FORMAT = 1
FILE_MEGABYTES = 64


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, allow_inf_nan=False)


class Cookie(_Part):
    name: str
    value: str
    domain: str
    path: str = "/"
    expires: float = -1
    http_only: bool = False
    secure: bool = False
    same_site: Literal["Strict", "Lax", "None"] | None = None
    partition_key: str | None = None


class Item(_Part):
    name: str
    value: str


class SiteStorage(_Part):
    origin: str
    local_storage: list[Item] = []
    session_storage: list[Item] = []
    databases: list[dict[str, Any]] = Field(default=[], alias="indexedDB")


class State(_Part):
    """Playwright's and agent-browser's files have this shape, without the version."""

    version: int = FORMAT
    cookies: list[Cookie] = []
    origins: list[SiteStorage] = []
    not_kept: list[str] | None = None  # what of IndexedDB had to be left out

    def document(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude_none=True)

    @property
    def summary(self) -> str:
        return f"{len(self.cookies)} cookies, {len(self.origins)} origins"

    @property
    def warnings(self) -> list[str]:
        return [f"IndexedDB data that could not be saved: {each}." for each in self.not_kept or []]


def read_state_file(path: Path) -> State:
    if not path.is_file():
        raise invalid(f"There is no state file at {path}.")
    if path.stat().st_size > FILE_MEGABYTES * 2**20:
        raise invalid(f"{path} is over {FILE_MEGABYTES} MiB, the limit for a state file.")
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise invalid(f"{path} is not a saved state, as it is not JSON: {error}") from None
    if not isinstance(document, dict) or not {"cookies", "origins"} & document.keys():
        raise invalid(f"{path} is not a saved state: it has neither cookies nor origins.")
    if isinstance(document.get("version"), int) and document["version"] > FORMAT:
        raise invalid(f"{path} was saved by a newer Pilothouse; upgrade this one.")
    try:
        return State.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]  # not the error's own text, which quotes the values
        where = ".".join(map(str, first["loc"]))
        raise invalid(f"{path} is not a saved state. At {where}, {first['msg'].lower()}.") from None


async def capture(browsing: Browsing) -> State:
    state = await _shared_state(browsing)
    sites = {site.origin: site for site in state.origins}
    # Each tab has its own sessionStorage. Of two on one origin, the active one counts.
    for tab in sorted(browsing.tabs, key=lambda tab: tab is browsing.active):
        if is_site(origin := origin_of(tab.page.url)) and (items := await _session_storage(tab)):
            sites.setdefault(origin, SiteStorage(origin=origin)).session_storage = items
    return state.model_copy(update={"origins": list(sites.values())})


async def apply(browsing: Browsing, tab: Tab, state: State) -> list[str]:
    """Adds `state` to what the context has. Returns its origins that are not web sites."""
    context = browsing.context
    sites = {origin_of(site.origin): site for site in state.origins}
    sites = {origin: site for origin, site in sites.items() if is_site(origin)}
    stored = {o: site for o, site in sites.items() if site.local_storage or site.databases}
    if stored:
        held = await _shared_state(browsing)
        if held.not_kept:
            raise refused(
                "Nothing was loaded: that rewrites the session's IndexedDB, which would lose "
                f"{'; '.join(held.not_kept)}. Load the state into a new session."
            )
        present = {site.origin: site for site in held.origins}
        stored = present | {o: _merged(o, present.get(o), site) for o, site in stored.items()}
        _refuse_open_databases(browsing, stored)
    # First, because it changes nothing if Chromium refuses a cookie; the next call clears all.
    await context.add_cookies(state.document()["cookies"])
    if stored:
        browsing.origins.update(stored)
        whole: Any = State(origins=list(stored.values())).document()
        await context.set_storage_state(whole | {"cookies": await context.cookies()})
    for origin, site in sites.items():
        if site.session_storage:
            await _seed_session_storage(tab, origin, site.session_storage)
    return [site.origin for site in state.origins if origin_of(site.origin) not in sites]


async def _session_storage(tab: Tab) -> list[Item]:
    try:
        found = await tab.page.evaluate(script("web-storage"), ["session", "get"])
    except Error as error:
        if errors.is_navigation(error):
            return []  # there is no telling now which origin's it would be
        raise
    return [Item(**item) for item in found["items"]]


async def _shared_state(browsing: Browsing) -> State:
    state = State.model_validate(await browsing.context.storage_state())
    sites = {site.origin: site for site in state.origins}
    origins = sorted(filter(is_site, browsing.origins.union(sites)))
    lost = []
    for found in await read_databases(browsing, origins) if origins else []:
        lost += [f"{each} of {found.origin}" for each in found.lost]
        if found.databases:
            site = sites.setdefault(found.origin, SiteStorage(origin=found.origin))
            site.databases = found.databases
    return state.model_copy(update={"origins": list(sites.values()), "not_kept": lost or None})


def _merged(origin: str, old: SiteStorage | None, new: SiteStorage) -> SiteStorage:
    site = SiteStorage(origin=origin)
    for part in filter(None, (old, new)):
        site.local_storage += part.local_storage  # they are set in order, so the later one wins
        names = [database.get("name") for database in part.databases]
        site.databases = [d for d in site.databases if d.get("name") not in names] + part.databases
    return site


def _refuse_open_databases(browsing: Browsing, sites: dict[str, SiteStorage]) -> None:
    """Playwright deletes and rebuilds every database, and would wait for a page that uses one."""
    for tab in browsing.tabs:
        site = sites.get(origin_of(tab.page.url))
        if site and site.databases:
            leave = NextAction("leave-page", "Then load the state again.", ("open", BLANK))
            raise refused(
                f"Nothing was loaded: tab {tab.id} is on {site.origin}, whose IndexedDB cannot be "
                "rewritten under an open page. Leave that page first.",
                leave if tab is browsing.active else LIST_TABS,
            )


async def _seed_session_storage(tab: Tab, origin: str, items: list[Item]) -> None:
    """Only a page on the origin can write it, so this waits for the tab's first visit there."""
    seed, arguments = script("seed-session-storage"), [origin, [i.model_dump() for i in items]]
    if origin_of(tab.page.url) == origin:
        await tab.page.evaluate(seed, arguments)
        return
    waiting = await tab.cdp.send(
        "Page.addScriptToEvaluateOnNewDocument", {"source": f"({seed})({json.dumps(arguments)})"}
    )

    def withdraw(page: Page) -> None:
        if origin_of(page.url) == origin:
            page.remove_listener("domcontentloaded", withdraw)
            spawn(tab.cdp.send("Page.removeScriptToEvaluateOnNewDocument", waiting))

    tab.page.on("domcontentloaded", withdraw)
