"""Adds to a row that has sent a change what its page then said, such as "It was saved"."""

from contextlib import suppress

import anyio
from playwright.async_api import Error

from pilothouse.browser import isolated_world
from pilothouse.browser.scripts import script
from pilothouse.features.recording.privacy_check import origin_check
from pilothouse.pipeline.core import Core
from pilothouse.redaction.excerpts import excerpt
from pilothouse.sessions.session import Session, Viewer

_SECONDS = 5
_LONGEST = 200


async def note_messages(core: Core, session: Session, entry: int) -> None:
    """Reads the page's messages, unless a later step has acted on it first."""
    tab, take_over = session.tab, session.helm_span
    if not tab:
        return
    with suppress(Error), anyio.move_on_after(_SECONDS):
        await core.changes.wait_until(lambda: not (tab.loading or tab.dialog))
        is_last = getattr(session.last_acting_step, "entry", entry) <= entry
        may_show = origin_check(core.permissions, session, session.authorization)
        if is_last and session.visible_to(Viewer.STORAGE) and may_show(tab.origin, False):
            found = await isolated_world.evaluate(
                tab.page, script("features/timeline/js/messages.js")
            )
            if take_over == session.helm_span:
                said = (excerpt(session.redactor, each, _LONGEST) for each in found)
                core.journal.amend(entry, page_said=" · ".join(said))
