"""Pairs and revokes the devices that answer requests, and shows how notices fare."""

from pilothouse_tui.features.feature import ConsoleFeature, HelpTopic, ScreenKey
from pilothouse_tui.features.phone.screen import PhoneScreen

FEATURE = ConsoleFeature(
    keys=[
        ScreenKey(
            "M",
            "Phone",
            "Pair or revoke a phone; test its notifications",
            id="app.phone",
            opens=lambda ctx: PhoneScreen(ctx.hub, ctx.opener),
        )
    ],
    help=[
        HelpTopic(
            "Phone",
            "A paired device shows the same requests as the console, and the first answer wins. "
            "A notice tells you that one waits.",
            {
                "{phone.pair}": "Pair a device, with a QR code",
                "{list.up} {list.down}": "Select a device",
                "{phone.revoke}": "Revoke it at once",
                "{phone.test}": "Send a test notice to every service",
                "{phone.reach}": "How to let a phone reach the hub",
            },
        )
    ],
)
