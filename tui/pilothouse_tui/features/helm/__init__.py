"""Lets the operator take over a session's page."""

from pilothouse_tui.features.feature import ConsoleFeature, HelpTopic, ScreenKey
from pilothouse_tui.features.helm.clipboard import pass_copies_on
from pilothouse_tui.features.helm.screen import HelmScreen

TAKE_HELM = ScreenKey(
    "t",
    "Take helm",
    "Use this session's page yourself",
    id="session.take-helm",
    opens=lambda ctx: HelmScreen(ctx.hub, ctx.opener, ctx.session),
    requires="session",
)

FEATURE = ConsoleFeature(
    keys=[TAKE_HELM],
    on_start=pass_copies_on,
    help=[
        HelpTopic(
            "At the helm",
            "You use the page, and the agent waits. The mouse, pastes and all other keys go to it.",
            {
                "{helm.give}": "Give it back: what it asked is done",
                "{helm.give-alt}": "The same",
                "{helm.give-note}": "The same, with a note",
                "{helm.give-read-only}": "The same, and keep it read-only",
                "{helm.later}": "Give it back, and leave the request open",
                "{helm.link}": "Pass it to the live link; the agent waits on",
                "{helm.fail}": "Deny what it asked, and say why",
                "{helm.release}": "Release a field to the agent",
                "{helm.address} {helm.next-tab}": "Go to an address; next tab",
                "{helm.sign-in}": "Open a sign-in that came while you typed",
                "{helm.back} {helm.forward} {helm.reload}": "Back; forward; reload",
                "{helm.zoom-out} {helm.zoom-in}": "Zoom out; in",
                "{helm.pixels} {helm.close-up}": "Pixels or text; close-up of a picture",
                "{helm.screenshot}": "Real screenshot",
                "ctrl+c ctrl+x": "Copy, or cut, the selection to your clipboard",
                "space": "On a date or a colour: enter its value",
                "{helm.quit}": "Quit",
            },
        )
    ],
)
