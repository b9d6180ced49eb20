"""Reads and writes a site's IndexedDB, in an empty page that is no tab and that no server sees.

Playwright's own reader kills its driver on a cyclic value, and turns a Blob into `{}`. Its writer
takes minutes over a large database. Here the records travel as JSON text, a piece at a time.
"""

import json
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from typing import Any, NamedTuple, NotRequired

from playwright.async_api import Page
from typing_extensions import TypedDict  # the one that pydantic reads before Python 3.12

from pilothouse.base.failures import Failure, upstream_error
from pilothouse.browser import isolated_world
from pilothouse.browser.errors import answered_within
from pilothouse.browser.scripts import script
from pilothouse.browser.session_browser import OPERATION_MS, SessionBrowser

SITE_CHARACTERS = 64 * 2**20
_READ_MS = 120_000
_PIECE_CHARACTERS = 2**19
_PIECE_RECORDS = 2_000


class ObjectStore(TypedDict):
    """Holds one object store with its records, as Playwright's state files do."""

    name: str
    records: list[dict[str, Any]]
    indexes: NotRequired[list[dict[str, Any]]]
    autoIncrement: NotRequired[bool]
    keyPath: NotRequired[str | None]
    keyPathArray: NotRequired[list[str] | None]


class IndexedDatabase(TypedDict):
    """Holds one database, as Playwright's state files do."""

    name: str
    version: int
    stores: list[ObjectStore]


class SiteDatabases(NamedTuple):
    """Holds the databases that were read from one origin, and says what was left out."""

    databases: list[IndexedDatabase]
    lost: list[str]  # all that was left out, in words
    skipped: list[str]  # the names of the databases that were left out whole


@asynccontextmanager
async def storage_page(browser: SessionBrowser) -> AsyncIterator[Page]:
    """Opens a hidden page that is empty on whatever origin it goes to."""
    async with browser.hidden_page() as page:
        cdp = await browser.context.new_cdp_session(page)
        await cdp.send("Network.enable")
        await cdp.send("Network.setBypassServiceWorker", {"bypass": True})
        await page.route("**", lambda route: route.fulfill(content_type="text/html", body=""))
        yield page


async def read_databases(page: Page, characters: int) -> SiteDatabases:
    """Reads those databases of the page's origin that fit in `characters` of JSON."""
    with answered_within(_READ_MS):
        texts = await isolated_world.evaluate_handle(
            page, script("browser/js/read-databases.js"), characters
        )

    async def piece(number: int) -> Any:
        with answered_within(OPERATION_MS):
            text = await texts.evaluate("(texts, number) => texts[number]", number)
        return json.loads(text)

    outline = await piece(0)
    for number in range(outline["pieces"]):
        database, store, records = await piece(number + 1)
        outline["databases"][database]["stores"][store]["records"] += records
    return SiteDatabases(outline["databases"], outline["lost"], outline["skipped"])


async def write_database(
    page: Page, database: IndexedDatabase, former: IndexedDatabase | None
) -> None:
    """Writes a database in place of `former`, which is put back if the browser refuses it."""
    writer = await isolated_world.evaluate_handle(page, script("browser/js/write-databases.js"))

    async def call(method: str, text: str) -> None:
        with answered_within(OPERATION_MS):
            cause = await writer.evaluate(f"(writer, text) => writer.{method}(text)", text)
        if cause:
            raise upstream_error(
                f"The IndexedDB database {database['name']} did not load: {cause}."
            )

    async def write(whole: IndexedDatabase) -> None:
        stores = [{**store, "records": []} for store in whole["stores"]]
        await call("create", json.dumps({**whole, "stores": stores}))
        for store in whole["stores"]:
            for records in _pieces(store["records"]):
                await call("add", f"[{json.dumps(store['name'])},[{','.join(records)}]]")

    try:
        await write(database)
    except Failure:
        await (write(former) if former else call("remove", json.dumps(database["name"])))
        raise


def _pieces(records: list[dict[str, Any]]) -> Iterator[list[str]]:
    piece: list[str] = []
    length = 0
    for record in records:
        piece.append(json.dumps(record, separators=(",", ":")))
        length += len(piece[-1])
        if length > _PIECE_CHARACTERS or len(piece) == _PIECE_RECORDS:
            yield piece
            piece, length = [], 0
    if piece:
        yield piece
