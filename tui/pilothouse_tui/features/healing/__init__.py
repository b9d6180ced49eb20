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
            "How controls were found again after a site changed",
            id="app.healing",
            opens=lambda ctx: HealingScreen(ctx.hub, ctx.selected),
            in_footer=False,
        )
    ],
    help=[
        HelpTopic(
            "Healing",
            "An agent can give a control a name of its own. If the site changes and the control is "
            "found again, it is healed; wrongly, if the action then fails its check.",
            {**SELECT_HELP, "{list.choose}": "Show the try in full", **FILTER_HELP},
        )
    ],
)
