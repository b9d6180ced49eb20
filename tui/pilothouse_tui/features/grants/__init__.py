"""Lists the grants, and lets the operator revoke them."""

from pilothouse_tui.features.feature import (
    FILTER_HELP,
    SELECT_HELP,
    ConsoleFeature,
    HelpTopic,
    ScreenKey,
)
from pilothouse_tui.features.grants.screen import GrantsScreen

FEATURE = ConsoleFeature(
    keys=[
        ScreenKey(
            "g",
            "Grants",
            "List and revoke grants",
            id="app.grants",
            opens=lambda ctx: GrantsScreen(ctx.hub),
        )
    ],
    help=[
        HelpTopic(
            "Grants",
            "What agents may do without asking, because you allowed it for a session or always.",
            {**SELECT_HELP, "{grant.revoke}": "Revoke it", **FILTER_HELP},
        )
    ],
)
