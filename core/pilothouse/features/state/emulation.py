"""Declares the `set` verbs, which emulate a device or a network in present and future tabs."""

import difflib
from typing import Any

from pilothouse.base.effects import Effect
from pilothouse.base.failures import invalid, upstream_error
from pilothouse.browser import isolated_world
from pilothouse.browser.screenshots import Screen, emulate
from pilothouse.features.state.arguments import every_site
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.arg_types import ArgType
from pilothouse.pipeline.verbs.global_flags import HEADERS
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.tab_settings import (
    for_every_tab,
    refuse_attached,
    refuse_open_dialogs,
    set_media,
)
from pilothouse.pipeline.verbs.table import Operand, PageNeed, Requires, verb

_PIXELS = arg_types.number(1, 10_000, whole=True)
_EVERY_TAB = "reach its owner's tabs too"  # why an attached browser is refused
# Device names that agent-browser has and Playwright lacks, each with Playwright's nearest.
_DEVICE_ALIASES = {"ipad": "ipad (gen 11)", "ipad pro": "ipad pro 11", "galaxy s25": "galaxy s24"}
_MEDIA = {
    "dark": ("color_scheme", "dark"),
    "light": ("color_scheme", "light"),
    "no-preference": ("color_scheme", "no-preference"),
    "reduced-motion": ("reduced_motion", "reduce"),
}


async def _emulate_screen(ctx: StepContext, screen: Screen) -> dict[str, Any]:
    """Emulates the screen in every tab, checks that the page reports it, and returns its data."""
    await for_every_tab(ctx.browser, "screen", lambda tab: emulate(tab, screen))
    width, scale = await isolated_world.evaluate(ctx.page, "() => [screen.width, devicePixelRatio]")
    if width != screen.width or abs(scale - screen.scale) > 0.01:
        raise upstream_error(f"The page reports a screen {width} wide, at a scale of {scale:g}.")
    return {
        "width": screen.width,
        "height": screen.height,
        "deviceScaleFactor": screen.scale,
        "mobile": screen.mobile,
    }


@verb(
    "set viewport",
    Effect.INTERACT,
    "Size the viewport in CSS pixels; a SCALE of 2 is a retina screen. It undoes `set device`.",
    Operand("width", _PIXELS),
    Operand("height", _PIXELS),
    Operand("scale", arg_types.number(0.25, 5), optional=True),
    repeatable=True,
    page=PageNeed.NONE,
)
async def set_viewport(ctx: StepContext, width: int, height: int, scale: float | None) -> Outcome:
    data = await _emulate_screen(ctx, Screen(width, height, scale or 1))
    return Outcome(data, f"The viewport is {width}x{height}, at a scale of {scale or 1:g}.")


@verb(
    "set device",
    Effect.INTERACT,
    'Emulate the screen, touch and user agent of a device, such as "iPhone 16" or "Pixel 9".',
    Operand("name", arg_types.WORDS, rest=True),
    repeatable=True,
    page=PageNeed.NONE,
)
async def set_device(ctx: StepContext, name: str) -> Outcome:
    devices = (await ctx.core.sessions.pool.driver.running()).devices
    known = {each.lower(): each for each in devices}
    wanted = " ".join(name.lower().split())
    if not (found := known.get(wanted) or known.get(_DEVICE_ALIASES.get(wanted, ""))):
        nearest = ", ".join(known[each] for each in difflib.get_close_matches(wanted, known, 5, 0))
        raise invalid(f"There is no device {name[:80]!r}. The nearest names are {nearest}.")
    device = devices[found]
    # A phone's own `screen` stays upright in its landscape entry.
    size = device["viewport"] if "landscape" in found else device.get("screen", device["viewport"])
    screen = Screen(
        size["width"],
        size["height"],
        device["device_scale_factor"],
        device["is_mobile"],
        device["has_touch"],
        device["user_agent"],
    )
    data = await _emulate_screen(ctx, screen) | {"device": found}
    text = f"Emulating {found}, {screen.width}x{screen.height}. Reload for the site to notice."
    return Outcome(data, text)


@verb(
    "set geo",
    Effect.INTERACT,
    "Let pages read this position.",
    Operand("latitude", arg_types.number(-90, 90)),
    Operand("longitude", arg_types.number(-180, 180)),
    aliases=("set geolocation",),
    requires=Requires.BROWSER,
    repeatable=True,
)
async def set_geo(ctx: StepContext, latitude: float, longitude: float) -> Outcome:
    refuse_attached(ctx.browser, _EVERY_TAB)
    context = ctx.browser.context
    await context.set_geolocation({"latitude": latitude, "longitude": longitude})
    await context.grant_permissions(["geolocation"])
    data = {"latitude": latitude, "longitude": longitude}
    return Outcome(data, f"The position is {latitude}, {longitude}.")


@verb(
    "set offline",
    Effect.INTERACT,
    "Cut the session off from the network, or with `off` connect it again.",
    Operand("on_or_off", arg_types.choice("on", "off", "true", "false"), optional=True),
    requires=Requires.BROWSER,
    repeatable=True,
)
async def set_offline(ctx: StepContext, on_or_off: str | None) -> Outcome:
    refuse_attached(ctx.browser, _EVERY_TAB)
    offline = on_or_off not in ("off", "false")
    await ctx.core.sessions.pool.set_offline(ctx.browser, offline)
    return Outcome({"offline": offline}, f"The session is {'offline' if offline else 'online'}.")


@verb(
    "set headers",
    Effect.CREDENTIALS,
    "Send these headers to every site; {} stops that. The flag --headers is for one origin.",
    Operand("json", ArgType(HEADERS.read, privacy="secret")),
    requires=Requires.BROWSER,
    origin=every_site,
    repeatable=True,
)
async def set_headers(ctx: StepContext, json: dict[str, str]) -> Outcome:
    refuse_attached(ctx.browser, _EVERY_TAB)
    refuse_open_dialogs(ctx.browser)
    await ctx.browser.context.set_extra_http_headers(json)
    text = f"Every site now gets {', '.join(json)}." if json else "No extra headers are sent."
    return Outcome({"set": True}, text)


@verb(
    "set credentials",
    Effect.CREDENTIALS,
    "Answer any site's HTTP authentication with this name and password.",
    Operand("username", arg_types.SECRET),
    Operand("password", arg_types.SECRET),
    aliases=("set auth",),
    requires=Requires.BROWSER,
    origin=every_site,
    repeatable=True,
)
async def set_credentials(ctx: StepContext, username: str, password: str) -> Outcome:
    refuse_attached(ctx.browser, _EVERY_TAB)
    refuse_open_dialogs(ctx.browser)
    ctx.browser.http_credentials = {"username": username, "password": password}
    await ctx.browser.context.set_http_credentials(ctx.browser.http_credentials)
    ctx.session.private.add(password, typed_by_person=False)
    return Outcome({"set": True}, "Any site that asks for HTTP authentication now gets these.")


@verb(
    "set media",
    Effect.INTERACT,
    "Prefer dark, light or no-preference, and reduced-motion if that is named.",
    Operand("preferences", arg_types.choice(*_MEDIA), many=True),
    repeatable=True,
    page=PageNeed.NONE,
)
async def set_preferences(ctx: StepContext, preferences: list[str]) -> Outcome:
    chosen = dict(_MEDIA[word] for word in preferences)
    if len(chosen) < len(set(preferences)):
        raise invalid("Choose one of dark, light and no-preference.")
    for feature, value in ({"reduced_motion": "no-preference"} | chosen).items():
        await set_media(ctx.browser, feature, value)
    return Outcome({"set": True}, f"Pages now see {' and '.join(preferences)}.")
