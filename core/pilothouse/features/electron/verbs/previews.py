"""Adds an app's tabs and snapshot to the replies of `electron launch` and `electron probe`."""

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import upstream_error
from pilothouse.features.page.verbs.snapshot import snapshot
from pilothouse.features.page.verbs.tabs import list_tabs
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import Outcome


async def add_tabs(ctx: StepContext, outcome: Outcome) -> None:
    await ctx.tab.read_title()
    listed = await list_tabs(ctx)
    outcome.data |= listed.data
    outcome.text += f"\n\nTabs:\n{listed.text}"


async def add_snapshot(ctx: StepContext, outcome: Outcome) -> None:
    """Adds what `snapshot -i` would give, and needs the same permissions."""
    permission, agent = Permission(Effect.OBSERVE, ctx.tab.origin), ctx.authorization.agent
    for each in (
        permission,
        *ctx.core.permissions.frame_permissions(permission, ctx.session, agent),
    ):
        ctx.require(each)
    if ctx.tab.dialog:
        raise upstream_error("a dialog is open.")
    taken = await snapshot(ctx, None, None, None, viewport=False, diff=False, interactive=True)
    if taken.compacted:
        text, data = taken.compacted
        outcome.compacted = f"{outcome.text}\n\n{text}", outcome.data | {"snapshot": data}
    outcome.data["snapshot"] = taken.data
    outcome.text += f"\n\n{taken.text}"
    outcome.details |= taken.details
