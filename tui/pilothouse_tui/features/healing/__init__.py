"""Shows how intents were resolved to elements."""

from pilothouse_tui.features.feature import (
    FILTER_HELP,
    SELECT_HELP,
    ConsoleFeature,
    HelpTopic,
    ScreenKey,
)
from pilothouse_tui.features.healing.screen import HealingScreen

FEATURE = ConsoleFeature(
    keys=[
        ScreenKey(
            "H",
            "Healing",
            "How intents were resolved",
            id="app.healing",
            opens=lambda ctx: HealingScreen(ctx.hub, ctx.selected),
            in_footer=False,
        )
    ],
    help=[
        HelpTopic(
            "Healing",
            "How the targets of intents were found: the figures, and one session's latest steps.",
            {**SELECT_HELP, "{list.choose}": "Show the step in full", **FILTER_HELP},
        )
    ],
)
