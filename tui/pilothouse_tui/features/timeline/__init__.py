"""Shows the journal: the activity feed of the main screen, and the searchable history."""

from pilothouse_tui.features.feature import (
    FILTER_HELP,
    SELECT_HELP,
    ConsoleFeature,
    HelpTopic,
    ScreenKey,
)
from pilothouse_tui.features.timeline.screen import HistoryScreen

FEATURE = ConsoleFeature(
    keys=[
        ScreenKey(
            "h",
            "History",
            "Search the journal",
            id="app.history",
            opens=lambda ctx: HistoryScreen(ctx.hub),
        )
    ],
    help=[
        HelpTopic(
            "Activity",
            "The latest calls and decisions. It follows new rows while the last is selected.",
            {
                **SELECT_HELP,
                "{list.last}": "Follow new rows again",
                "{list.choose}": "Show the row in full",
                **FILTER_HELP,
                "{app.history}": "Search all of the history",
            },
        ),
        HelpTopic(
            "History",
            "The whole journal, newest first. Type to search it: every word must occur.",
            {
                **SELECT_HELP,
                "{list.page-up} {list.page-down}": "Scroll",
                "{history.detail}": "Show the row in full",
                "{history.help}": "This help",
            },
        ),
    ],
)
