"""Shows one page on the whole screen, without taking the helm."""

from pilothouse_tui.features.feature import ConsoleFeature, HelpTopic, ScreenKey
from pilothouse_tui.features.watch.screen import WatchScreen

WATCH = ScreenKey(
    "v",
    "View",
    "Watch on the whole screen",
    id="session.watch",
    opens=lambda ctx: WatchScreen(ctx.hub, ctx.opener, ctx.session, ctx.tab),
    requires="session",
)

FEATURE = ConsoleFeature(
    keys=[WATCH],
    help=[
        HelpTopic(
            "Large view",
            "One page on the whole screen. Its agent goes on.",
            {
                "{view.left} {view.up} {view.down} {view.right}": "Pan; so does the wheel",
                "{view.in} {view.out}": "Zoom in; out",
                "{view.pixels}": "Real pixels, or text",
                "{session.close-up}": "Close-up of a picture or QR code",
                "{session.take-helm}": "Take the helm",
                "{session.note}": "Send its agent a note",
                "{view.screenshot}": "Real screenshot",
                "{link.live} {link.view}": "Live link; view-only link",
            },
        )
    ],
)
