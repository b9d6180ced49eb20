"""Shows a session's snapshot, logs, network requests and files."""

from pilothouse_tui.features.feature import FILTER_HELP, ConsoleFeature, HelpTopic, ScreenKey
from pilothouse_tui.features.inspector.screen import InspectorScreen

FEATURE = ConsoleFeature(
    keys=[
        ScreenKey(
            "i",
            "Inspect",
            "Snapshot, console, errors, network and artifacts",
            id="session.inspect",
            opens=lambda ctx: InspectorScreen(ctx.hub, ctx.opener, ctx.session),
            requires="gated session",
        )
    ],
    help=[
        HelpTopic(
            "Inspector",
            "The last snapshot that the agent was given, the page's logs and the session's files.",
            {
                "{inspector.snapshot}–{inspector.artifacts} "
                "{inspector.previous} {inspector.next}": "Choose a part",
                "{inspector.open}": "Open the row",
                **FILTER_HELP,
            },
        )
    ],
)
