"""Asks once before a signed-in session sends what its agent has composed to a new site."""

from contextlib import suppress

import anyio
from playwright.async_api import Error

from pilothouse.base.effects import NEW_SITE, Effect, Permission
from pilothouse.base.origins import origin_of
from pilothouse.browser import isolated_world
from pilothouse.browser.scripts import script
from pilothouse.pipeline.core import Core
from pilothouse.sessions.session import Authorization, Session
from pilothouse.sessions.signed_in import KnownSites

_ANSWER_SECONDS = 2


def _strangers_to(core: Core, session: Session, agent: str, url: str) -> list[KnownSites]:
    """Lists the sign-ins to which the URL's site is new.

    A call's own throwaway session, as that of `capture`, answers for its agent's other sessions.
    """
    others = [each for each in core.sessions.live if each.agent == agent]
    sessions = [session, *others] if session.kind == "script" else [session]
    return [each.known_sites for each in sessions if each.known_sites.is_new(url)]


def is_new(core: Core, session: Session, agent: str, url: str) -> bool:
    return bool(_strangers_to(core, session, agent, url))


def require_site(core: Core, session: Session, authorization: Authorization, url: str) -> None:
    """Raises unless the agent may send its own address or text to this URL's site."""
    if not (strangers := _strangers_to(core, session, authorization.agent, url)):
        return
    origin = origin_of(url)
    permission = Permission(Effect.COMMIT, origin, NEW_SITE)
    # A person who has approved the visit or the read has seen this very address.
    visits = {Permission(effect, origin) for effect in (Effect.NAVIGATE, Effect.FETCH)}
    if visits.isdisjoint(authorization.approved):
        core.permissions.require(permission, session, authorization)
    if authorization.approved & {permission, *visits}:
        for known in strangers:
            known.add([url])


async def is_linked(session: Session, url: str) -> bool:
    """Says whether the active tab shows this very address, or has a link to it."""
    frames = [frame for frame in session.tab.page.frames if frame.url] if session.tab else []
    if session.tab and not session.tab.dialog:
        with anyio.move_on_after(_ANSWER_SECONDS):
            for frame in frames:
                with suppress(Error):
                    if await isolated_world.evaluate(
                        frame, script("features/commits/js/links-to.js"), url
                    ):
                        return True
    return False
