"""Holds a call to what the operator saw: if any of that has changed, the call asks again."""

import os
from dataclasses import replace
from pathlib import Path

from pilothouse.base.effects import Effect, Need
from pilothouse.pipeline import gate
from pilothouse.pipeline.call import Call
from pilothouse.pipeline.core import Harbour
from pilothouse.pipeline.shown import Shown
from pilothouse.pipeline.uploads import give_copies, uploads_of
from pilothouse.sessions.permissions import Unapproved

_LOADING_SECONDS = 5


class Changed(Unapproved):
    def __init__(self, needs: frozenset[Need], changes: list[str]) -> None:
        super().__init__(*needs)
        self.changes = changes


def depends_on_page(call: Call) -> bool:
    """Whether the call's next step waits on a page that was shown."""
    shown = call.shown
    return bool(shown and shown.pages and shown.next_step is call.remaining[0])


async def check(harbour: Harbour, call: Call) -> None:
    """The gate, for a call that may have been asked about before."""
    shown, session = call.shown, call.session
    if shown is None:
        return gate.check(harbour, call)
    changes = []
    if depends_on_page(call):
        tab = session.tab
        await harbour.beacon.until(lambda: not (tab and tab.loading), _LOADING_SECONDS)
        changes = await shown.page_changes(harbour, session)
    files = await shown.changed_files(uploads_of(call.remaining))
    return _ask_again(harbour, call, shown, changes, files)


async def prepare_step(harbour: Harbour, call: Call) -> None:
    """Carries the approval into the step, which has passed `check`."""
    shown, step = call.shown, call.remaining[0]
    if shown is None:
        return
    if files := await give_copies(call.session, step, shown.files):
        _ask_again(harbour, call, shown, [], files)

    def check_page() -> None:
        if shown.has_moved(harbour, call.session):
            raise Unapproved  # back to `check`, which says how

    step.check_page = check_page if depends_on_page(call) else None


async def what_to_show(harbour: Harbour, call: Call, needs: frozenset[Need]) -> Shown:
    asked = needs | call.clearance.approved
    files = [path for path in uploads_of(call.remaining) if _need_of(path) in asked]
    return await _pages(harbour, call, asked).examined(harbour, call.session, files)


def note_pause(harbour: Harbour, call: Call) -> None:
    """An approved call gives up its turn part-way, so its pages may change before it goes on."""
    if call.shown and call.remaining and call.shown.next_step is not call.remaining[0]:
        pages = _pages(harbour, call, frozenset(call.clearance.approved))
        call.shown = replace(pages, files=call.shown.files)


def _pages(harbour: Harbour, call: Call, asked: frozenset[Need]) -> Shown:
    session, agent = call.session, call.caller.agent
    # What is allowed for the whole of an origin holds for each of its pages.
    asked -= {need for need in asked if harbour.checkpoint.once_per_origin(need, session, agent)}
    forecast = zip(call.remaining, gate.needs_by_step(harbour, call), strict=True)
    by_step = {step: needs & asked for step, needs in forecast}
    return Shown.of(harbour, session, by_step, fresh=gate.starts_fresh(call))


def _ask_again(
    harbour: Harbour, call: Call, shown: Shown, changes: list[str], files: list[Path]
) -> None:
    """Runs the gate. What has changed asks whatever the policy says of the new page."""
    again = set(map(_need_of, files))
    if changes:
        for step, needs in zip(call.remaining, gate.needs_by_step(harbour, call), strict=True):
            again |= {need for need in needs if need.effect in shown.classes.get(step, ())}
    elif (ticket := call.ticket) and ticket.pending and ticket.info.changes:
        again |= ticket.needs
    changes = [*changes, *(f"The content of {path.name} is not what was shown." for path in files)]
    try:
        gate.check(harbour, call, again)
    except Unapproved as unapproved:
        raise Changed(unapproved.needs, changes) if changes else unapproved from None


def _need_of(upload: Path) -> Need:
    return Need(Effect.FILES, subject=os.path.realpath(upload))
