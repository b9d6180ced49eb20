"""Learns what a page's private fields hold, whoever filled them, before a step can expose it."""

from pilothouse.browser.private_fields import update_marks
from pilothouse.sessions.session import Session


async def learn_private_fields(session: Session) -> None:
    if session.tab:
        await update_marks(session.tab, session.private, session.secrets.released)
