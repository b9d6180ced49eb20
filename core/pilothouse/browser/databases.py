"""Reads a context's IndexedDB, in an empty page that is no tab and that no server sees.

Playwright's own reader kills its driver on a cyclic value, and turns a Blob into `{}`.
"""

import json
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel

from pilothouse.browser.browsing import Browsing
from pilothouse.browser.scripts import script

_SITE_CHARACTERS = 64 * 2**20


class SiteDatabases(BaseModel):
    origin: str
    databases: list[dict[str, Any]]
    lost: list[str]


async def read_databases(browsing: Browsing, origins: Iterable[str]) -> list[SiteDatabases]:
    async with browsing.backstage() as page:
        cdp = await browsing.context.new_cdp_session(page)
        await cdp.send("Network.enable")
        await cdp.send("Network.setBypassServiceWorker", {"bypass": True})
        await page.route("**", lambda route: route.fulfill(content_type="text/html", body=""))
        sites = []
        for origin in origins:
            await page.goto(origin)
            found = await page.evaluate(script("read-databases"), _SITE_CHARACTERS)
            sites.append(SiteDatabases(**json.loads(found)))
        return sites
