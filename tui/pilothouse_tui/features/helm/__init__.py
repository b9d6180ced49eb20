"""Lets the operator take over a session's page."""

from pilothouse_tui.features.feature import ConsoleFeature, HelpTopic, ScreenKey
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
    help=[
        HelpTopic(
            "At the helm",
            "You use the page, and the agent waits. The mouse, pastes and all other keys go to it.",
            {
                "{helm.give}": "Give it back: what it asked is done",
                "{helm.give-note}": "The same, with a note",
                "{helm.give-read-only}": "The same, and keep it read-only",
                "{helm.fail}": "Deny what it asked, and say why",
                "{helm.release}": "Release a field to the agent",
                "{helm.address} {helm.next-tab}": "Go to an address; next tab",
                "{helm.back} {helm.forward} {helm.reload}": "Back; forward; reload",
                "{helm.zoom-out} {helm.zoom-in}": "Zoom out; in",
                "{helm.screenshot}": "Real screenshot",
                "{helm.quit}": "Quit",
            },
        )
    ],
)
