"""Learns what a page's private fields hold, whoever filled them, before a step can expose it."""

from contextlib import suppress

import anyio
from playwright.async_api import Error

from pilothouse.browser.scripts import on_all_fields
from pilothouse.sessions.session import Session

_PATIENCE_SECONDS = 1


async def learn_private_fields(session: Session) -> None:
    tab = session.tab
    if tab is None or tab.dialog or tab.loading:
        return
    known = {typed.value for typed in session.private}
    with anyio.move_on_after(_PATIENCE_SECONDS):
        for frame in (each for each in tab.page.frames if each.url):  # the others never answer
            with suppress(Error, ValueError, TypeError):  # a page can break our script
                for value, names in await frame.evaluate(on_all_fields("private-fields")):
                    if value not in known:
                        session.private.add(str(value), map(str, names), typed_by_person=False)
