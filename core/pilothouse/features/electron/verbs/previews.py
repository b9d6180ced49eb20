"""The looks at an app that `electron launch` and `electron probe` add to their replies."""

from pilothouse.base.effects import Effect, Need
from pilothouse.base.failures import refused
from pilothouse.features.page.verbs.snapshot import snapshot
from pilothouse.features.page.verbs.tabs import list_tabs
from pilothouse.pipeline.verbs.context import Stage
from pilothouse.pipeline.verbs.outcome import Outcome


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
