"""Shows a session's live link, to open or copy."""

from pilothouse_tui.features.feature import ConsoleFeature, ScreenKey
from pilothouse_tui.features.links.screen import LinkScreen

LIVE_LINK = ScreenKey(
    "l",
    "Link",
    "Open or copy the live link",
    id="link.live",
    opens=lambda ctx: LinkScreen(ctx.hub, ctx.opener, ctx.session, "live"),
    requires="gated session",
)
VIEW_LINK = ScreenKey(
    "L",
    "View-only link",
    "Open or copy a link that cannot steer",
    id="link.view",
    opens=lambda ctx: LinkScreen(ctx.hub, ctx.opener, ctx.session, "view"),
    requires="gated session",
    in_footer=False,
)

FEATURE = ConsoleFeature(
    keys=[LIVE_LINK, VIEW_LINK],
)
