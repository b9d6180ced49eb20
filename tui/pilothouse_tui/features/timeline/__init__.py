"""Shows the timeline: its latest rows, its own screen, and what happened while nobody looked."""

from pilothouse_tui.features.feature import (
    FILTER_HELP,
    SELECT_HELP,
    ConsoleFeature,
    HelpTopic,
    ScreenKey,
)
from pilothouse_tui.features.timeline.screen import TimelineScreen

FEATURE = ConsoleFeature(
    keys=[
        ScreenKey(
            "h",
            "Timeline",
            "Step through what the agents did, with pictures",
            id="app.history",
            opens=lambda ctx: TimelineScreen(ctx.hub, ctx.opener),
        )
    ],
    help=[
        HelpTopic(
            "Timeline",
            "The latest steps. It follows new rows while the last is selected. Δ marks a change "
            "that was sent. What an agent “says” is its own claim.",
            {
                **SELECT_HELP,
                "{list.last}": "Follow new rows again",
                "{list.choose}": "Show the row with its picture",
                **FILTER_HELP,
                "{app.history}": "Show all of the timeline",
            },
        ),
        HelpTopic(
            "Timeline steps",
            "Every step of open and closed sessions, with the page as it was.",
            {
                "{list.up} {list.down} {list.first} {list.last}": "Select a row",
                "{timeline.previous-picture} {timeline.next-picture}": "Previous picture; next",
                "{timeline.session}": "Choose a session, or all",
                "{timeline.changes}": "Changes only; all rows",
                "{list.filter}": "Search by control, page or value",
                "{history.detail}": "Show the row in full",
                "{timeline.large} {view.in} {view.out}": "Large picture; zoom in; out",
                "{timeline.pan-left} {timeline.pan-down}": "Pan the picture; also right and up",
                "{timeline.open} {timeline.video}": "Open the real picture; the video",
                "{timeline.export}": "Export to .html or .json",
                "{timeline.delete-pictures}": "Delete the session's pictures",
            },
        ),
        HelpTopic(
            "Coming back",
            "The changes, missed requests and failures since an operator last used a console.",
            {
                **SELECT_HELP,
                "{list.choose}": "Show it in the timeline",
                "{queue.next}": "Read a request that waits now",
                "{screen.back}": "Close this, and count it as seen",
            },
        ),
    ],
)
