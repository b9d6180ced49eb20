"""Shows the timeline: its latest rows, its own screen, and what happened while nobody looked."""

from pilothouse_tui.features.feature import (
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
            "What the agents did. Δ marks a change that was sent, and what an agent “says” is its "
            "own claim. The main screen has the latest rows, and the timeline's screen has all.",
            {
                "{list.up} {list.down} {list.first} {list.last}": "Select; the last row follows",
                "{list.filter}": "Search by control, page or value",
                "{app.history} {list.choose}": "Open the screen, which also has:",
                "{timeline.previous-picture} {timeline.next-picture}": "Previous picture; next",
                "{timeline.session}": "Choose a session, or all",
                "{timeline.changes}": "Changes only; all rows",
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
            "What was sent, missed, denied or failed since an operator last used a console.",
            {
                **SELECT_HELP,
                "{list.choose}": "Show it in the timeline",
                "{queue.next}": "Read a request that waits now",
                "{screen.back}": "Close this, and count it as seen",
            },
        ),
    ],
)
