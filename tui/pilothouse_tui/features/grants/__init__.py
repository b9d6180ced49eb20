"""Lists what is in force, and lets the operator revoke grants."""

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
            "List the rules and grants in force; revoke grants",
            id="app.grants",
            opens=lambda ctx: GrantsScreen(ctx.hub),
        )
    ],
    help=[
        HelpTopic(
            "Grants",
            "What is in force: your grants, denials and read-only sessions, which you can revoke, "
            "and the rules and preset, which you change in config.toml.",
            {**SELECT_HELP, "{grant.revoke}": "Revoke it", **FILTER_HELP},
        )
    ],
)
