"""Lets the operator send a session's agent a note."""

from pilothouse_tui.features.feature import ConsoleFeature, HelpTopic, ScreenKey
from pilothouse_tui.features.notes.screen import NoteScreen

NOTE = ScreenKey(
    "m",
    "Note",
    "Tell this session's agent something",
    id="session.note",
    opens=lambda ctx: NoteScreen(ctx.hub, ctx.session),
    requires="gated session",
)

FEATURE = ConsoleFeature(
    keys=[NOTE],
    help=[
        HelpTopic(
            "Notes",
            "A note reaches the agent once, at the top of its next reply. "
            "Its session shows whether it has arrived.",
            {
                "{session.note}": "Write one to the selected session",
                "{note.send}": "Send it",
                "{note.pause}": "Send, and pause or resume the session",
                "{note.pause-agent} {note.pause-all}": "The same for its agent; every agent",
                "{note.cancel-call}": "Send, and cancel its call or task",
                "{note.close-session}": "Send, and close the session",
                "{helm.give-note}": "At the helm: give it back with a note",
            },
        )
    ],
)
