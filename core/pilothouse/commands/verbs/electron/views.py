"""The looks at an app that `electron launch` and `electron probe` add to their replies."""

from pilothouse.commands.outcome import Outcome
from pilothouse.commands.stage import Stage
from pilothouse.commands.verbs.snapshot import snapshot
from pilothouse.commands.verbs.tabs import list_tabs
from pilothouse.effects import Effect, Need
from pilothouse.failures import refused


async def add_tabs(stage: Stage, outcome: Outcome) -> None:
    await stage.tab.read_title()
    listed = await list_tabs(stage)
    outcome.data |= listed.data
    outcome.text += f"\n\nTabs:\n{listed.text}"


async def add_snapshot(stage: Stage, outcome: Outcome) -> None:
    """As `snapshot -i` would give it, under the same rules."""
    need, agent = Need(Effect.OBSERVE, stage.tab.origin), stage.clearance.agent
    for each in (need, *stage.harbour.checkpoint.framed(need, stage.session, agent)):
        stage.require(each)
    if stage.tab.dialog:
        raise refused("a dialog is open.")
    taken = await snapshot(stage, None, None, None, viewport=False, diff=False, interactive=True)
    if taken.compacted:
        text, data = taken.compacted
        outcome.compacted = f"{outcome.text}\n\n{text}", outcome.data | {"snapshot": data}
    outcome.data["snapshot"] = taken.data
    outcome.text += f"\n\n{taken.text}"
    outcome.details |= taken.details
