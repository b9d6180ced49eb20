"""Holds a call to what the operator saw: if any of that has changed, the call asks again."""

import os
from dataclasses import replace
from pathlib import Path

from pilothouse.base.effects import Effect, Permission
from pilothouse.pipeline import gate
from pilothouse.pipeline.call import Call
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.shown import Shown
from pilothouse.pipeline.uploads import give_copies, uploads_of
from pilothouse.sessions.permissions import ApprovalNeeded, RecheckPermissions

_LOADING_SECONDS = 5


class Changed(ApprovalNeeded):
    def __init__(self, needs: frozenset[Permission], changes: list[str]) -> None:
        super().__init__(*needs)
        self.changes = changes


def depends_on_page(call: Call) -> bool:
    """Whether the call's next step waits on a page that was shown."""
    shown = call.shown
    return bool(shown and shown.pages and shown.next_step is call.remaining[0])


async def check(core: Core, call: Call) -> None:
    """The gate, for a call that may have been asked about before."""
    shown, session = call.shown, call.session
    if shown is None:
        return gate.check(core, call)
    changes = []
    if depends_on_page(call):
        tab = session.tab
        await core.changes.wait_until(lambda: not (tab and tab.loading), _LOADING_SECONDS)
        changes = await shown.page_changes(core, session)
    files = await shown.changed_files(uploads_of(call.remaining))
    return _ask_again(core, call, shown, changes, files)


async def prepare_step(core: Core, call: Call) -> None:
    """Carries the approval into the step, which has passed `check`."""
    shown, step = call.shown, call.remaining[0]
    if shown is None:
        return
    if files := await give_copies(call.session, step, shown.files):
        _ask_again(core, call, shown, [], files)

    def check_page() -> None:
        if shown.has_moved(core, call.session):
            raise RecheckPermissions  # `check` then says what has changed

    step.check_page = check_page if depends_on_page(call) else None


async def what_to_show(core: Core, call: Call, needs: frozenset[Permission]) -> Shown:
    asked = needs | call.authorization.approved
    files = [path for path in uploads_of(call.remaining) if _need_of(path) in asked]
    return await _pages(core, call, asked).examined(core, call.session, files)


def note_pause(core: Core, call: Call) -> None:
    """An approved call gives up its turn part-way, so its pages may change before it goes on."""
    if call.shown and call.remaining and call.shown.next_step is not call.remaining[0]:
        pages = _pages(core, call, frozenset(call.authorization.approved))
        call.shown = replace(pages, files=call.shown.files)


def _pages(core: Core, call: Call, asked: frozenset[Permission]) -> Shown:
    session, agent = call.session, call.caller.agent
    # What is allowed for the whole of an origin holds for each of its pages.
    asked -= {
        permission
        for permission in asked
        if core.permissions.once_per_origin(permission, session, agent)
    }
    forecast = zip(call.remaining, gate.needs_by_step(core, call), strict=True)
    by_step = {step: needs & asked for step, needs in forecast}
    return Shown.of(core, session, by_step, fresh=gate.starts_fresh(call))


def _ask_again(core: Core, call: Call, shown: Shown, changes: list[str], files: list[Path]) -> None:
    """Runs the gate. What has changed asks whatever the policy says of the new page."""
    again = set(map(_need_of, files))
    if changes:
        for step, needs in zip(call.remaining, gate.needs_by_step(core, call), strict=True):
            again |= {
                permission
                for permission in needs
                if permission.effect in shown.classes.get(step, ())
            }
    elif (request := call.request) and request.pending and request.info.changes:
        again |= request.needs
    changes = [*changes, *(f"The content of {path.name} is not what was shown." for path in files)]
    try:
        gate.check(core, call, again)
    except ApprovalNeeded as unapproved:
        raise Changed(unapproved.needs, changes) if changes else unapproved from None


def _need_of(upload: Path) -> Permission:
    return Permission(Effect.FILES, subject=os.path.realpath(upload))
