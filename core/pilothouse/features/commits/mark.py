"""Checks that the mark in a held commit's prompt is on its control, and on no other."""

import itertools
import time

import anyio

from pilothouse.base.concurrency import ChangeSignal
from pilothouse.features.commits.actions import Action
from pilothouse.sessions.holds import Hold
from pilothouse.sessions.requests import OperatorRequest

_GROWTH_SECONDS = 0.05  # of the gap between two looks: a page mostly moves soon after a press
_LONGEST_GAP_SECONDS = 1


async def seen_in_place(action: Action, hold: Hold) -> float | None:
    """Returns the latest time at which the control was in its box, or None if it has left it."""
    tab, at = action.tab, time.monotonic()
    if not (tab and action.read_again) or tab.dialog or tab.document != action.document:
        return None
    if hold.session.helm or (hold.blocks_page and action.repeated_by):
        return None
    now, at = action.reported if hold.blocks_page else (await action.read_again(), at)
    return at if now.stands_as(action.control) else None


async def follow_control(
    action: Action, hold: Hold, request: OperatorRequest, changes: ChangeSignal
) -> None:
    """Looks at the control until it has left its box, and then takes the request's mark away."""
    for count in itertools.count(1):
        await anyio.sleep(min(count * _GROWTH_SECONDS, _LONGEST_GAP_SECONDS))
        request.control_seen_at = await seen_in_place(action, hold)
        changes.notify()
        if request.control_seen_at is None:
            return
