"""Declares `capture`, which takes one picture of one URL in a session that ends with the call."""

import re
from pathlib import Path
from typing import Any

import anyio
from playwright.async_api import Error

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import Failure, policy_blocked, upstream_error
from pilothouse.base.origins import scheme_of
from pilothouse.browser.screenshots import Screen, emulate
from pilothouse.features.capture import screenshots
from pilothouse.features.page.verbs.wait import wait
from pilothouse.pipeline.navigation import visit
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.arg_types import ArgType
from pilothouse.pipeline.verbs.outcome import Artifact, Outcome
from pilothouse.pipeline.verbs.table import Flag, Operand, OwnSession, Requires, Values, verb
from pilothouse.sessions.permissions import ApprovalNeeded

WAIT_LIMIT_MS = 30_000
_PIXELS = arg_types.number(1, 10_000, whole=True)


def _parse_url(text: str, folder: Path) -> str:
    url: str = arg_types.PAGE_URL.read(text, folder)
    if scheme_of(url) == "javascript":
        raise ValueError("a javascript: URL is not a page")
    return url


def _parse_viewport(text: str, folder: Path) -> Screen:
    if not (size := re.fullmatch(r"(\d+)[x×,](\d+)", text.strip().lower())):
        raise ValueError(f"expected a size such as 1280x720, not {text!r}")
    return Screen(_PIXELS.read(size[1], folder), _PIXELS.read(size[2], folder))


def _normalize(raw: Values) -> None:
    raw["format"] = screenshots.choose_format(raw["path"], raw["format"])
    if raw["quality"] is not None and raw["format"].lower() == "png":
        raise ValueError("--quality is for JPEG; add --format jpeg, or name a .jpg file")


@verb(
    "capture",
    Effect.OBSERVE,
    "Save a picture of a URL, taken in a new session that is closed again.",
    Operand("url", ArgType(_parse_url, arg_types.PAGE_URL.needs, role="url")),
    Operand("path", arg_types.OUTPUT_FILE, optional=True),
    Flag("--viewport", "The window's size (1280x720).", ArgType(_parse_viewport), "WxH"),
    Flag("--full", "The whole page.", short="-f"),
    Flag(
        "--format",
        "png or jpeg; else by the file's name.",
        arg_types.choice("png", "jpeg"),
        "FORMAT",
    ),
    Flag("--quality", "For JPEG (80).", arg_types.number(0, 100, whole=True), "N"),
    Flag(
        "--wait",
        f"Wait this long first, {WAIT_LIMIT_MS} at most. With --wait-text, give up after it.",
        arg_types.number(0, WAIT_LIMIT_MS, whole=True),
        "MS",
    ),
    Flag("--wait-text", "Wait until this text is visible.", arg_types.WORDS, "TEXT"),
    normalize=_normalize,
    requires=Requires.BROWSER,
    own_session=OwnSession("temporary", refused_flags=("restore", "idle_timeout")),
    allowance_ms=2 * WAIT_LIMIT_MS,
    repeatable=True,
    in_scripts=False,
)
async def capture(
    ctx: StepContext, url: str, path: Path | None, full: bool, format: str, **flags: Any
) -> Outcome:
    ctx.browser.dismisses_dialogs = True
    if flags["viewport"]:
        await emulate(ctx.tab, flags["viewport"])
    try:
        await _load(ctx, url, flags["wait"], flags["wait_text"])
    except (Error, Failure):
        _raise_if_navigation_stopped(ctx)
        raise
    ctx.require(Permission(Effect.OBSERVE, ctx.tab.origin))  # a redirect may have led elsewhere
    picture = await screenshots.take(ctx, None, full=full, type=format, quality=flags["quality"])
    title = await ctx.tab.read_title()
    _raise_if_navigation_stopped(ctx)
    path = path or ctx.core.temp_files.path("capture", ".jpg" if format == "jpeg" else ".png")
    ctx.check_output(path)
    screenshots.save(path, picture)
    return Outcome(
        {"path": str(path), "url": ctx.page.url, "title": title},
        f"Saved {path}\nIt shows {ctx.page.url}",
        artifacts=[Artifact(path, "image")],
        from_page=True,
    )


async def _load(ctx: StepContext, url: str, milliseconds: int | None, text: str | None) -> None:
    """Opens the URL, then waits for `text` if it is given, and otherwise for `milliseconds`."""
    if (await visit(ctx, url)).data.get("download"):
        raise upstream_error("The URL is a file, not a page, so there is nothing to capture.")
    if text:
        other_conditions = dict.fromkeys(("target", "state", "url", "load", "fn"))
        limit = ctx.timeout(WAIT_LIMIT_MS) if milliseconds is None else max(1, milliseconds)
        await wait(ctx, None, limit, False, None, text=text, **other_conditions)
    elif milliseconds:
        await anyio.sleep(milliseconds / 1000)


def _raise_if_navigation_stopped(ctx: StepContext) -> None:
    """Raises if a navigation was stopped for approval or by the policy.

    The pipeline would only follow an approved redirect. Raising `ApprovalNeeded` makes it run the
    whole capture again.
    """
    blocked_navigations, ctx.browser.blocked_navigations = ctx.browser.blocked_navigations, []
    for stop in blocked_navigations:
        if isinstance(stop.reason, Permission):
            raise ApprovalNeeded(stop.reason)
        raise policy_blocked(
            f"The navigation to {stop.page_request.url} was stopped. {stop.reason.message}"
        )
