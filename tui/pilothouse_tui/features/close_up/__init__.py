"""Enlarges one picture, canvas or QR code of a page."""

from pilothouse_tui.features.close_up.screen import CloseUpScreen
from pilothouse_tui.features.feature import ConsoleFeature, HelpTopic, ScreenKey

CLOSE_UP = ScreenKey(
    "z",
    "Close-up",
    "Enlarge a picture, a canvas or a QR code",
    id="session.close-up",
    opens=lambda ctx: CloseUpScreen.of_tab(ctx.hub, ctx.session, ctx.tab),
    requires="session",
    in_footer=False,
)

FEATURE = ConsoleFeature(
    keys=[CLOSE_UP],
    help=[
        HelpTopic(
            "Close-up",
            "One picture of the page, as large as fits. A QR code is redrawn so that it scans.",
            {
                "{session.close-up}": "Open or close it; a click on a picture opens it too",
                "{close-up.next} {close-up.previous}": "Next picture; previous",
                "{view.in} {view.out}": "Zoom in; out, to the page around it",
                "{view.left} {view.up} {view.down} {view.right}": "Pan; so does the wheel",
                "{helm.close-up}": "At the helm: open it; next picture",
                "{helm.zoom-in} {helm.zoom-out}": "At the helm: zoom in; out",
                "{helm-close-up.left}": "At the helm: pan, likewise with the other arrows",
                "{helm-close-up.back}": "At the helm: back. Other keys and clicks go to the page",
            },
        )
    ],
)
