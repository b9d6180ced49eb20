"""Fills a saved login into a form on the login's own origin, and checks that the site took it."""

import time
from contextlib import suppress
from itertools import count

import anyio
from playwright.async_api import ElementHandle, Error, Frame

from pilothouse.base.failures import (
    REFRESH_REFS,
    Category,
    Failure,
    invalid,
    policy_blocked,
    upstream_error,
)
from pilothouse.base.origins import origin_of
from pilothouse.browser import errors, isolated_world
from pilothouse.browser.errors import is_detached
from pilothouse.browser.fields import read_field
from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions.reaction import settle
from pilothouse.features.state.login_store import Login
from pilothouse.pipeline.navigation import visit
from pilothouse.pipeline.step_context import StepContext

_FORM_MS = 5_000
_ANSWER_MS = 10_000
_POLL_SECONDS = 0.1
_GONE_POLLS = 5  # a form that is only redrawn comes back within this many
_PASSWORD = "input[type=password]"
# For a form that asks for the name first. Any other text field might be a search box.
_NAME_ALONE = (
    "input:is([autocomplete~=username], [name*=user i], [name*=login i], [name=identifier], "
    "[type=email], [name=email]):not([type=password], [type=checkbox], [type=submit])"
)


def _wrong_origin(url: str, login: Login) -> Failure:
    return policy_blocked(
        f"The password was not filled in: the page went to {origin_of(url)}, "
        f"and this login is only for {login.origin}."
    )


def _seconds_left(ctx: StepContext, default_ms: int) -> float:
    """Returns how long the next wait may take. The caller's own limit covers all waits together."""
    spent = time.monotonic() - ctx.began if ctx.timeout_ms else 0
    return ctx.timeout(default_ms) / 1000 - spent


async def open_login_page(ctx: StepContext, login: Login) -> None:
    """Opens the login's URL. A redirect that is stopped fails, and no approval is asked for it."""
    if ctx.session.tab is None:
        await ctx.browser.new_tab()
    try:
        await visit(ctx, login.url)
    except Error:
        if not ctx.browser.blocked_navigations:
            raise
        # Otherwise the pipeline would ask to follow the redirect, and report that as the result.
        stop, ctx.browser.blocked_navigations = ctx.browser.blocked_navigations[0], []
        raise _wrong_origin(stop.page_request.url, login) from None
    ctx.if_dialog = None


async def sign_in(ctx: StepContext, login: Login) -> IsolatedHandle:
    """Fills in and sends the form, and raises unless it then goes away.

    It returns the password field, which may have left the page.
    """
    field, is_password = await _await_field(ctx, login, or_name=True)
    if not is_password:
        await field.fill(login.username, timeout=ctx.timeout(_FORM_MS))
        await _submit(ctx, login, field)
        field, _ = await _await_field(ctx, login, or_name=False)
    elif name_field := await _name_field(ctx, login, field):
        await name_field.fill(login.username, timeout=ctx.timeout(_FORM_MS))
    filled = await _fill_password(ctx, login, field)
    try:
        response = ctx.tab.response
        await _submit(ctx, login, field)
        await _await_acceptance(ctx, login)
    except (Error, Failure):
        with suppress(Error), anyio.move_on_after(1):
            await filled.evaluate(script("features/state/js/fill-password.js"), "")
        raise
    if (latest := ctx.tab.response) and latest is not response and latest.status >= 400:
        raise upstream_error(
            f"The site answered the sign-in with HTTP {latest.status}.", REFRESH_REFS
        )
    if ctx.page.url.startswith("chrome-error:"):
        raise upstream_error("The form was sent, but the page that it led to did not load.")
    return filled


async def _visible(ctx: StepContext, frame: Frame, selector: str) -> list[ElementHandle]:
    found = await frame.locator(f"css={selector}").filter(visible=True).element_handles()
    return list(map(ctx.handles.hold, found))


async def _related_control(
    ctx: StepContext, field: ElementHandle, part: str
) -> ElementHandle | None:
    """Returns the "username" field or the "submit" button that belongs with a field."""
    hold = ctx.handles.hold
    given = hold(await isolated_world.evaluate_handle(field))
    found = await given.find_handle(script("features/state/js/login-part.js"), part)
    return hold(await (await hold(found).locator()).element_handle()) if found else None


async def _usable(ctx: StepContext, frame: Frame, selector: str) -> list[ElementHandle]:
    found = await _visible(ctx, frame, selector)
    return [each for each in found if await _is_usable(each)]


async def _is_usable(field: ElementHandle) -> bool:
    try:
        return bool(
            await isolated_world.evaluate(field, script("features/state/js/login-field.js"))
        )
    except Error as error:
        if not is_detached(error):
            raise
    return False


async def _find_fields(ctx: StepContext, login: Login, selector: str) -> list[ElementHandle] | None:
    """Returns the usable matches in frames of the login's origin, or None during a navigation."""
    fields = []
    try:
        for frame in ctx.page.frames:
            if origin_of(frame.url) == login.origin:
                found = await _usable(ctx, frame, selector)
                # Checked again: a handle ends with its document, so it is of this origin or dead.
                fields += found if origin_of(frame.url) == login.origin else []
    except Error as error:
        if not errors.is_navigation(error):
            raise
        return None
    return fields


async def _await_field(
    ctx: StepContext, login: Login, *, or_name: bool
) -> tuple[ElementHandle, bool]:
    """Waits for the password field, and returns a field and whether it is that one.

    With `or_name`, it returns the user name field if that is all that the form asks for.
    """
    preferred = f"{_PASSWORD}:not([autocomplete=new-password])"
    passwords = [login.password_selector] if login.password_selector else [preferred, _PASSWORD]
    names = [login.username_selector or _NAME_ALONE] if or_name else []
    with anyio.move_on_after(_seconds_left(ctx, _FORM_MS)):
        for poll in count():
            if origin_of(ctx.page.url) != login.origin:
                raise _wrong_origin(ctx.page.url, login)
            # A page may still be drawing its form, so a lone name field is not taken at once.
            for selector in passwords + (names if poll >= _GONE_POLLS else []):
                if fields := await _find_fields(ctx, login, selector):
                    which = "password" if selector in passwords else "username"
                    return _exactly_one(fields, which), selector in passwords
            await anyio.sleep(_POLL_SECONDS)
    raise Failure(
        Category.SELECTOR_NOT_FOUND,
        f"No usable password field appeared on {login.origin}. Other origins' frames never count.",
        REFRESH_REFS,
    )


def _exactly_one(found: list[ElementHandle], which: str) -> ElementHandle:
    if len(found) == 1:
        return found[0]
    if found:
        message = f"{len(found)} elements could be the {which}; choose one with --{which}-selector."
        raise invalid(message, REFRESH_REFS)
    message = f"Nothing usable on the page matches --{which}-selector."
    raise Failure(Category.SELECTOR_NOT_FOUND, message, REFRESH_REFS)


async def _frame_of(field: ElementHandle) -> Frame:
    if frame := await field.owner_frame():
        return frame
    raise upstream_error("The page took the sign-in form away before it was sent.", REFRESH_REFS)


async def _name_field(
    ctx: StepContext, login: Login, password: ElementHandle
) -> ElementHandle | None:
    """Returns the user name field, or None if the form asks only for the password."""
    if login.username_selector:
        found = await _usable(ctx, await _frame_of(password), login.username_selector)
        return _exactly_one(found, "username")
    return await _related_control(ctx, password, "username")


async def _fill_password(ctx: StepContext, login: Login, field: ElementHandle) -> IsolatedHandle:
    """Fills the field, and returns a handle that still reaches it once it has left the page."""
    filled = ctx.handles.hold(await isolated_world.evaluate_handle(field))
    before = await read_field(filled)
    if before.type != "password":
        raise policy_blocked("A saved password is filled only into a password field.")
    # The agent has never seen it, so it is masked as if a person had typed it.
    ctx.session.private.add(login.password, before.names, typed_by_person=True)
    await filled.evaluate(script("features/state/js/fill-password.js"), login.password)
    await settle(ctx, filled)
    connected = await filled.evaluate("field => field.isConnected")
    if not connected or (await read_field(filled)).value != login.password:
        raise upstream_error(
            "The form was not sent: the page replaced or changed the password's field."
        )
    return filled


async def _submit(ctx: StepContext, login: Login, field: ElementHandle) -> None:
    button: ElementHandle | None
    if login.submit_selector:
        buttons = await _visible(ctx, await _frame_of(field), login.submit_selector)
        button = _exactly_one(buttons, "submit")
    else:
        button = await _related_control(ctx, field, "submit")
    if button:
        ctx.tab.mouse.forget()  # Playwright chooses the point
        await button.click(timeout=ctx.timeout(_FORM_MS), no_wait_after=True)
    else:
        await field.press("Enter", no_wait_after=True)


async def _await_acceptance(ctx: StepContext, login: Login) -> None:
    """Waits until the site stops asking for the password, and raises if it does not.

    That is the only evidence of success that every site gives.
    """
    tab, gone = ctx.tab, 0
    document, asked_again = tab.document, 0
    with anyio.move_on_after(_seconds_left(ctx, _ANSWER_MS)):
        while gone < _GONE_POLLS and asked_again < _GONE_POLLS:
            await anyio.sleep(_POLL_SECONDS)
            selector = login.password_selector or _PASSWORD
            shown = None if tab.loading else await _count_visible(ctx, login, selector)
            gone = gone + 1 if shown == 0 else 0
            asked_again = asked_again + 1 if shown and tab.document != document else 0
    if gone < _GONE_POLLS:
        state = "has not answered" if tab.loading else "still asks for the password"
        raise upstream_error(
            f"The form was sent, but the site {state}. See what it says.", REFRESH_REFS
        )


async def _count_visible(ctx: StepContext, login: Login, selector: str) -> int | None:
    """Counts the visible matches on the login's origin, or returns None during a navigation.

    Disabled fields count too: a form is often disabled while the site checks it.
    """
    frames = [frame for frame in ctx.page.frames if origin_of(frame.url) == login.origin]
    try:
        fields = [frame.locator(f"css={selector}").filter(visible=True) for frame in frames]
        return sum([await each.count() for each in fields])
    except Error as error:
        if not errors.is_navigation(error):
            raise
        return None
