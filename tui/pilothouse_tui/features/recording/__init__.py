"""Lists the recordings, and lets the operator start, pause, stop and open them."""

from pilothouse_tui.features.feature import FILTER_HELP, ConsoleFeature, HelpTopic, ScreenKey
from pilothouse_tui.features.recording.notifications import announce_failures
from pilothouse_tui.features.recording.screen import RecordingsScreen

FEATURE = ConsoleFeature(
    keys=[
        ScreenKey(
            "R",
            "Recordings",
            "Start, pause, stop and open videos",
            id="app.recordings",
            opens=lambda ctx: RecordingsScreen(ctx.hub, ctx.opener, ctx.selected),
        )
    ],
    help=[
        HelpTopic(
            "Recordings",
            "Videos of sessions: the agents' and your own.",
            {
                "{recording.record}": "Record the session named under the list",
                "{recording.skip-idle}": "Keep idle time in your next video, or leave it out",
                "{recordings.previous-session} {recordings.next-session}": "Choose another session",
                "{recording.pause} {recording.stop}": "Pause or resume; stop",
                "{recording.encode}": "Encode a failed one again",
                "{recording.open}": "Play it",
                **FILTER_HELP,
            },
        )
    ],
    on_start=announce_failures,
)
