"""Tells the agent of a file chooser that its action has opened."""

import shlex

from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import Outcome

_ARRIVAL_SECONDS = 2


async def note_file_chooser(ctx: StepContext, outcome: Outcome) -> bool:
    """Adds to `outcome` how to answer a chooser that the step has opened. Says whether it has."""
    choosers = ctx.tab.choosers if ctx.session.tab else None
    if not (choosers and choosers.is_announced):
        return False
    choosers.is_announced = False
    with ctx.busy.move_on_after(_ARRIVAL_SECONDS):
        await ctx.core.changes.wait_until(lambda: choosers.open)
    if not choosers.open:
        outcome.text += (
            "\nThe page asked for a picker that has no file input, which `upload` cannot answer."
        )
        return True
    choosers.is_announced = False
    choosers.opener = next(iter(ctx.step.with_role("target")), "body")
    is_multiple = choosers.open.is_multiple()
    outcome.data["fileChooser"] = {"target": choosers.opener, "multiple": is_multiple}
    command = f"upload {shlex.quote(choosers.opener)} {'FILE...' if is_multiple else 'FILE'}"
    outcome.text += f"\nA file chooser opened. Answer it with `{command}`."
    return True
