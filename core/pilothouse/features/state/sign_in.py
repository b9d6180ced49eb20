"""Fills a saved login into its own origin's form, and sees whether the site took it."""

import time
from contextlib import suppress
from itertools import count

import anyio
from playwright.async_api import ElementHandle, Error, Frame

from pilothouse.base.failures import REFRESH_REFS, Category, Failure, blocked, invalid, refused
from pilothouse.base.origins import origin_of
from pilothouse.browser import errors
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions.fields import read_field
from pilothouse.features.page.actions.reaction import settle
from pilothouse.features.page.verbs.navigation import visit
from pilothouse.features.state.login_store import Login
from pilothouse.pipeline.verbs.context import Stage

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


def _elsewhere(url: str, login: Login) -> Failure:
    return blocked(
        f"The password was not filled in: the page went to {origin_of(url)}, "
        f"and this login is only for {login.origin}."
    )


def _seconds_left(stage: Stage, default_ms: int) -> float:
    """The caller's own limit is for all of the waits together."""
    spent = time.monotonic() - stage.began if stage.timeout_ms else 0
    return stage.patience(default_ms) / 1000 - spent


async def open_login_page(stage: Stage, login: Login) -> None:
    if stage.session.tab is None:
        await stage.browsing.new_tab()
    try:
        await visit(stage, login.url)
    except Error:
        if not stage.browsing.stops:
            raise
        # Or the pipeline would ask to follow the redirect, and report that as this step's result.
        stop, stage.browsing.stops = stage.browsing.stops[0], []
        raise _elsewhere(stop.passage.url, login) from None
    stage.if_dialog = None


async def sign_in(stage: Stage, login: Login) -> ElementHandle:
    """Returns the password's field, which may have left the page."""
    field, is_password = await _await_field(stage, login, or_name=True)
    if not is_password:
        await field.fill(login.username, timeout=stage.patience(_FORM_MS))
        await _submit(stage, login, field)
        field, _ = await _await_field(stage, login, or_name=False)
    elif name_field := await _name_field(stage, login, field):
        await name_field.fill(login.username, timeout=stage.patience(_FORM_MS))
    await _fill_password(stage, login, field)
    try:
        response = stage.tab.response
        await _submit(stage, login, field)
        await _await_answer(stage, login)
    except (Error, Failure):
        with suppress(Error), anyio.move_on_after(1):
            await field.evaluate(script("fill-password"), "")
        raise
    if (answer := stage.tab.response) and answer is not response and answer.status >= 400:
        raise refused(f"The site answered the sign-in with HTTP {answer.status}.", REFRESH_REFS)
    if stage.page.url.startswith("chrome-error:"):
        raise refused("The form was sent, but the page that it led to did not load.")
    return field


async def _visible(stage: Stage, frame: Frame, selector: str) -> list[ElementHandle]:
    found = await frame.locator(f"css={selector}").filter(visible=True).element_handles()
    return list(map(stage.handles.hold, found))


async def _beside(stage: Stage, field: ElementHandle, part: str) -> ElementHandle | None:
    return stage.handles.hold(await field.evaluate_handle(script("login-part"), part)).as_element()


async def _usable(stage: Stage, frame: Frame, selector: str) -> list[ElementHandle]:
    found = await _visible(stage, frame, selector)
    return [each for each in found if await each.evaluate(script("login-field"))]


async def _fields(stage: Stage, login: Login, selector: str) -> list[ElementHandle] | None:
    """In the frames of the login's origin. None while a document is being replaced."""
    fields = []
    try:
        for frame in stage.page.frames:
            if origin_of(frame.url) == login.origin:
                found = await _usable(stage, frame, selector)
                # Looked at again: a handle dies with its document, so it is of this origin or dead.
                fields += found if origin_of(frame.url) == login.origin else []
    except Error as error:
        if not errors.is_navigation(error):
            raise
        return None
    return fields


async def _await_field(stage: Stage, login: Login, *, or_name: bool) -> tuple[ElementHandle, bool]:
    """The password's field; with `or_name`, the name's if that is all that the form asks for."""
    preferred = f"{_PASSWORD}:not([autocomplete=new-password])"
    passwords = [login.password_selector] if login.password_selector else [preferred, _PASSWORD]
    names = [login.username_selector or _NAME_ALONE] * or_name
    with anyio.move_on_after(_seconds_left(stage, _FORM_MS)):
        for poll in count():
            if origin_of(stage.page.url) != login.origin:
                raise _elsewhere(stage.page.url, login)
            # A page may still be drawing its form, so a lone name field is not taken at once.
            for selector in passwords + names * (poll >= _GONE_POLLS):
                if fields := await _fields(stage, login, selector):
                    which = "password" if selector in passwords else "username"
                    return _only(fields, which), selector in passwords
            await anyio.sleep(_POLL_SECONDS)
    raise Failure(
        Category.SELECTOR_NOT_FOUND,
        f"No usable password field appeared on {login.origin}. Other origins' frames never count.",
        REFRESH_REFS,
    )


def _only(found: list[ElementHandle], which: str) -> ElementHandle:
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
    raise refused("The page took the sign-in form away before it was sent.", REFRESH_REFS)


async def _name_field(stage: Stage, login: Login, password: ElementHandle) -> ElementHandle | None:
    """None if the form asks only for the password, as when the site knows the user."""
    if login.username_selector:
        found = await _usable(stage, await _frame_of(password), login.username_selector)
        return _only(found, "username")
    return await _beside(stage, password, "username")


async def _fill_password(stage: Stage, login: Login, field: ElementHandle) -> None:
    before = await read_field(field)
    if before.type != "password":
        raise blocked("A saved password is filled only into a password field.")
    # The agent has never seen it, so it is masked as if a person had typed it.
    stage.session.private.add(login.password, before.names, typed_by_person=True)
    await field.evaluate(script("fill-password"), login.password)
    await settle(stage, field)
    connected = await field.evaluate("field => field.isConnected")
    if not connected or (await read_field(field)).value != login.password:
        raise refused("The form was not sent: the page replaced or changed the password's field.")


async def _submit(stage: Stage, login: Login, field: ElementHandle) -> None:
    button: ElementHandle | None
    if login.submit_selector:
        buttons = await _visible(stage, await _frame_of(field), login.submit_selector)
        button = _only(buttons, "submit")
    else:
        button = await _beside(stage, field, "submit")
    if button:
        await button.click(timeout=stage.patience(_FORM_MS), no_wait_after=True)
    else:
        await field.press("Enter", no_wait_after=True)


async def _await_answer(stage: Stage, login: Login) -> None:
    """The only evidence that every site gives is that it no longer asks for the password."""
    tab, gone = stage.tab, 0
    document, asked_again = tab.document, 0
    with anyio.move_on_after(_seconds_left(stage, _ANSWER_MS)):
        while gone < _GONE_POLLS and asked_again < _GONE_POLLS:
            await anyio.sleep(_POLL_SECONDS)
            selector = login.password_selector or _PASSWORD
            shown = None if tab.loading else await _shown(stage, login, selector)
            gone = gone + 1 if shown == 0 else 0
            asked_again = asked_again + 1 if shown and tab.document != document else 0
    if gone < _GONE_POLLS:
        state = "has not answered" if tab.loading else "still asks for the password"
        raise refused(f"The form was sent, but the site {state}. See what it says.", REFRESH_REFS)


async def _shown(stage: Stage, login: Login, selector: str) -> int | None:
    """Disabled fields count too: a form is often disabled while the site checks it."""
    frames = [frame for frame in stage.page.frames if origin_of(frame.url) == login.origin]
    try:
        fields = [frame.locator(f"css={selector}").filter(visible=True) for frame in frames]
        return sum([await each.count() for each in fields])
    except Error as error:
        if not errors.is_navigation(error):
            raise
        return None
