"""Binds an approval to what its prompt showed. If any of that changes, the call asks again."""

import os
from dataclasses import replace
from pathlib import Path

from pilothouse.base.effects import Effect, Permission
from pilothouse.pipeline import gate
from pilothouse.pipeline.approval_scope import ApprovalScope
from pilothouse.pipeline.call import Call
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.uploads import copy_uploads, uploads_of
from pilothouse.sessions.permissions import ApprovalNeeded, RecheckPermissions

_LOADING_SECONDS = 5


class ScopeChanged(ApprovalNeeded):
    """Asks for approval again, because of the `changes` since the last prompt."""

    def __init__(self, needs: frozenset[Permission], changes: list[str]) -> None:
        super().__init__(*needs)
        self.changes = changes


def depends_on_page(call: Call) -> bool:
    """Whether the call's next step is the one for which a prompt showed a page."""
    scope = call.scope
    return bool(scope and scope.pages and scope.next_step is call.remaining[0])


async def check(core: Core, call: Call) -> None:
    """Runs the gate.

    Raises `ScopeChanged` if a page or file differs from the call's last prompt.
    """
    scope, session = call.scope, call.session
    if scope is None:
        return gate.check(core, call)
    changes = []
    if depends_on_page(call):
        tab = session.tab
        await core.changes.wait_until(lambda: not (tab and tab.loading), _LOADING_SECONDS)
        changes = await scope.page_changes(core, session)
    files = await scope.changed_files(uploads_of(call.remaining))
    return _ask_again(core, call, scope, changes, files)


async def prepare_step(core: Core, call: Call) -> None:
    """Binds the next step, which has passed `check`, to the approved files and page."""
    scope, step = call.scope, call.remaining[0]
    if scope is None:
        return
    if files := await copy_uploads(call.session, step, scope.files):
        _ask_again(core, call, scope, [], files)

    def check_page() -> None:
        if scope.has_moved(core, call.session):
            raise RecheckPermissions  # `check` then says what has changed

    step.check_page = check_page if depends_on_page(call) else None


async def read_scope(core: Core, call: Call, needs: frozenset[Permission]) -> ApprovalScope:
    """Reads the pages, controls and files that a prompt for these permissions must show."""
    asked = needs | call.authorization.approved
    files = [path for path in uploads_of(call.remaining) if _upload_permission(path) in asked]
    return await _page_scope(core, call, asked).with_details(core, call.session, files)


def note_pause(core: Core, call: Call) -> None:
    """Records the pages of an approved call that gives up its turn part-way.

    They may change before the call goes on, and `check` must notice that.
    """
    if call.scope and call.remaining and call.scope.next_step is not call.remaining[0]:
        pages = _page_scope(core, call, frozenset(call.authorization.approved))
        call.scope = replace(pages, files=call.scope.files)


def _page_scope(core: Core, call: Call, asked: frozenset[Permission]) -> ApprovalScope:
    """Returns the scope of the pages that these permissions depend on, without reading them."""
    session, agent = call.session, call.caller.agent
    # What is allowed for the whole of an origin holds for each of its pages.
    asked -= {
        permission
        for permission in asked
        if core.permissions.once_per_origin(permission, session, agent)
    }
    per_step = zip(call.remaining, gate.needs_by_step(core, call), strict=True)
    by_step = {step: needs & asked for step, needs in per_step}
    return ApprovalScope.of(core, session, by_step, fresh=gate.starts_fresh(call))


def _ask_again(
    core: Core, call: Call, scope: ApprovalScope, changes: list[str], files: list[Path]
) -> None:
    """Runs the gate, and asks again about what has changed even if the policy now allows it."""
    again = set(map(_upload_permission, files))
    if changes:
        for step, needs in zip(call.remaining, gate.needs_by_step(core, call), strict=True):
            again |= {
                permission
                for permission in needs
                if permission.effect in scope.effects_by_step.get(step, ())
            }
    elif (request := call.request) and request.pending and request.info.changes:
        again |= request.needs
    changes = [*changes, *(f"The content of {path.name} is not what was shown." for path in files)]
    try:
        gate.check(core, call, again)
    except ApprovalNeeded as needed:
        raise ScopeChanged(needed.needs, changes) if changes else needed from None


def _upload_permission(upload: Path) -> Permission:
    return Permission(Effect.FILES, subject=os.path.realpath(upload))
